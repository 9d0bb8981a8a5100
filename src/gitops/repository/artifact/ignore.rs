//! The patterns by which Flux leaves files out of a source. They are git's, with one difference:
//! a later pattern can take back a file whose folder an earlier one has left out.

use std::collections::BTreeMap;

use fast_glob::glob_match;

use crate::gitops::repository::Repository;
use crate::gitops::repository::file::IGNORE_FILE;
use crate::rules::manifest::Location;

const ALWAYS: &str = ".git/ .gitignore .gitmodules .gitattributes";
/// These count only as long as the user has no pattern at all.
const BY_DEFAULT: &str = "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ \
    .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml \
    codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml";

pub(super) struct Pattern {
    glob: String,
    takes_back: bool,
    is_for_folders: bool,
    /// Otherwise it matches a name at any depth.
    is_anchored: bool,
}

impl Pattern {
    pub fn all_in(text: &str) -> Vec<Self> {
        text.lines().filter_map(Self::new).collect()
    }

    fn new(line: &str) -> Option<Self> {
        if line.starts_with('#') || line.trim().is_empty() {
            return None;
        }
        let rest = line.strip_prefix('!');
        let pattern = rest.unwrap_or(line).trim_end_matches(' ');
        let path = pattern.strip_suffix('/').unwrap_or(pattern);
        // Braces and a second `!` mean nothing to Flux, and something to the matcher.
        let glob = path
            .trim_start_matches('/')
            .replace('{', r"\{")
            .replace('}', r"\}");
        Some(Self {
            glob: if glob.starts_with('!') {
                format!(r"\{glob}")
            } else {
                glob
            },
            takes_back: rest.is_some(),
            is_for_folders: pattern.ends_with('/'),
            is_anchored: path.contains('/'),
        })
    }

    /// `file` starts at the pattern's own folder.
    fn matches(&self, file: &Location) -> bool {
        let file = file.as_str();
        let folders = file.match_indices('/').map(|(end, _)| &file[..end]);
        let mut paths = folders.chain((!self.is_for_folders).then_some(file));
        paths.any(|path| {
            let name = path.rsplit('/').next().unwrap_or(path);
            glob_match(&self.glob, if self.is_anchored { path } else { name })
        })
    }
}

/// The `.sourceignore` files of a repository.
pub(super) struct IgnoreFiles {
    top: Location,
    by_folder: BTreeMap<Location, Vec<Pattern>>,
    always: Vec<Pattern>,
    by_default: Vec<Pattern>,
}

impl IgnoreFiles {
    pub fn of(repository: &Repository) -> Self {
        let mut by_folder = BTreeMap::new();
        for (file, source) in repository.files.iter().zip(repository.sources()) {
            let location = &file.location;
            if location.name() == IGNORE_FILE && location.is_within(&repository.top) {
                // Flux takes the bytes as they are, so a byte order mark is a part of the first pattern.
                let patterns = Pattern::all_in(&String::from_utf8_lossy(&source.bytes()));
                by_folder.insert(location.folder(), patterns);
            }
        }
        by_folder.retain(|_, patterns| !patterns.is_empty());
        let listed = |words: &str| words.split(' ').filter_map(Pattern::new).collect();
        Self {
            top: repository.top.clone(),
            by_folder,
            always: listed(ALWAYS),
            by_default: listed(BY_DEFAULT),
        }
    }

    /// The last pattern that matches decides. A source's own `more` come last.
    pub fn leave_out(&self, file: &Location, more: &[Pattern]) -> bool {
        let verdict = |folder: &Location, patterns: &[Pattern]| {
            patterns.first()?;
            let below = file.relative_to(folder);
            let last = patterns.iter().rfind(|pattern| pattern.matches(&below));
            last.map(|pattern| !pattern.takes_back)
        };
        let of_files = || {
            let mut folders = file.ancestors().take_while(|_| !self.by_folder.is_empty());
            folders.find_map(|folder| verdict(&folder, self.by_folder.get(&folder)?))
        };
        let has_none = self.by_folder.is_empty() && more.is_empty();
        verdict(&self.top, more)
            .or_else(of_files)
            .or_else(|| verdict(&self.top, &self.always))
            .or_else(|| verdict(&self.top, &self.by_default).filter(|_| has_none))
            .unwrap_or(false)
    }
}
