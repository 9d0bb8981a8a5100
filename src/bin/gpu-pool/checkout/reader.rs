//! Fills a repository from the disk: with the given files and folders, and whatever they lead to.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use gpu_pool_composer::repository::Repository;
use ignore::WalkBuilder;

use super::places::{Place, checkout_of, folders_above, is_checkout, real_place_of_file};
use crate::builds::Builder;
use crate::files::{self, is_document, is_stdin};
use crate::report::{Failure, Outcome};

/// The one hidden file that is always read, because it tells Flux what to leave out.
pub const IGNORE_FILE: &str = ".sourceignore";
/// Terraform's files, and the helpers of a Helm chart.
const PROGRAM_ENDINGS: [&str; 4] = ["tf", "tfvars", "tofu", "tpl"];
/// These are read only beside a `Pulumi.yaml`.
const PULUMI_ENDINGS: [&str; 6] = ["cs", "go", "java", "js", "py", "ts"];

#[derive(Default)]
pub struct Reader {
    repository: Repository,
    /// Where the repository's paths start, and nothing above which is read: the top of the git
    /// checkout, or else of the disk.
    top: PathBuf,
    /// Whether Flux paths start there too.
    is_top_known: bool,
    /// Other files are named from the first given path.
    first: Option<Place>,
    has_folder: bool,
    /// It stands before the name of each file.
    label: String,
    /// The files that were read, and the links that were followed.
    done: BTreeSet<String>,
    reads_programs: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Hidden {
    Skipped,
    Read,
}

impl Reader {
    pub fn open(paths: &[PathBuf]) -> Outcome<Self> {
        let on_disk = paths.iter().filter(|path| !is_stdin(path));
        let places: Vec<Place> = on_disk
            .map(|path| Place::of(path))
            .collect::<Outcome<_>>()?;
        let checkout = checkout_of(&places);
        let mut reader = Self {
            is_top_known: checkout.is_some(),
            top: checkout.unwrap_or_else(|| {
                folders_above(&places)
                    .last()
                    .map(PathBuf::from)
                    .unwrap_or_default()
            }),
            first: places.first().cloned(),
            ..Self::default()
        };
        if let Some(stdin) = paths.iter().find(|path| is_stdin(path)) {
            reader.repository.add_file("-", files::read(stdin)?);
        }
        let (folders, named): (Vec<_>, Vec<_>) = places.iter().partition(|it| it.real.is_dir());
        named
            .into_iter()
            .try_for_each(|place| reader.add_named(place))?;
        folders
            .into_iter()
            .try_for_each(|place| reader.add_folder(place))?;
        Ok(reader)
    }

    /// A place that does not exist counts as empty.
    pub fn in_checkout(top: &Path, place: Place, is_folder: bool, label: String) -> Outcome<Self> {
        let mut reader = Self {
            top: top.into(),
            is_top_known: true,
            first: Some(place.clone()),
            label,
            ..Self::default()
        };
        if is_folder {
            reader.add_folder(&place)?;
        } else if place.real.exists() {
            reader.add_named(&place)?;
        }
        Ok(reader)
    }

    fn add_named(&mut self, place: &Place) -> Outcome {
        let location = self.location(&place.real);
        if self.done.insert(location.clone()) {
            let source = files::read_as(&place.real, &self.shown(&place.typed))?;
            self.repository.add_file(&location, source);
        }
        Ok(())
    }

    fn add_folder(&mut self, place: &Place) -> Outcome {
        self.has_folder = true;
        self.repository.add_folder(&self.location(&place.real));
        match place.real.is_dir() {
            true => self.search(&place.real, &place.typed, Hidden::Skipped),
            false => Ok(()),
        }
    }

    /// Whether the two are different folders of one checkout.
    pub fn shares_checkout_with(&self, other: &Self) -> bool {
        let real = |it: &Self| it.first.clone().map(|place| place.real);
        self.has_folder && other.has_folder && self.top == other.top && real(self) != real(other)
    }

    pub fn without_known_top(self) -> Self {
        Self {
            is_top_known: false,
            ..self
        }
    }

    /// Adds all else that git does not ignore, without the checkouts that lie within this one. Outside
    /// of a checkout, that is only the rest of the given folder.
    pub fn with_whole_checkout(mut self) -> Outcome<Self> {
        let Some(first) = self.first.clone().filter(|_| self.has_folder) else {
            return Ok(self);
        };
        self.reads_programs = true;
        let mut walk = WalkBuilder::new(if self.is_top_known {
            &self.top
        } else {
            &first.real
        });
        walk.standard_filters(false)
            .git_ignore(true)
            .git_exclude(true)
            .require_git(false);
        walk.sort_by_file_name(Ord::cmp).filter_entry(|entry| {
            let is_folder = entry.file_type().is_some_and(|it| it.is_dir());
            entry.file_name() != ".git" && !(is_folder && is_checkout(entry.path()))
        });
        for entry in walk.build() {
            let entry = entry
                .map_err(|error| Failure::Trouble(format!("cannot read the checkout: {error}")))?;
            let (path, kind) = (entry.path(), entry.file_type());
            if kind.is_some_and(|it| it.is_symlink()) {
                self.add_link(path);
            } else if kind.is_some_and(|it| it.is_file()) && self.is_wanted(path) {
                self.add_file(path, &first.name_of(path))?;
            }
        }
        Ok(self)
    }

    /// Adds what the repository asks for, and has every folder built that needs it.
    pub fn complete(mut self, builder: &mut Builder) -> Outcome<&'static mut Repository> {
        if !self.is_top_known {
            self.repository
                .find_top(|path| self.top.join(path).is_dir());
        }
        loop {
            let needs = self.repository.needs();
            if !needs.paths.is_empty() {
                needs.paths.iter().try_for_each(|path| self.fetch(path))?;
            } else if !needs.builds.is_empty() {
                builder.build(&needs.builds, &mut self.repository);
            } else {
                return Ok(self.into_repository());
            }
        }
    }

    pub fn into_repository(self) -> &'static mut Repository {
        Box::leak(Box::new(self.repository))
    }

    fn location(&self, path: &Path) -> String {
        path.strip_prefix(&self.top)
            .unwrap_or(path)
            .to_string_lossy()
            .into()
    }

    fn shown(&self, name: &Path) -> String {
        format!("{}{}", self.label, name.to_string_lossy())
    }

    fn is_wanted(&self, path: &Path) -> bool {
        let ends_in = |endings: &[&str]| {
            path.extension()
                .is_some_and(|it| endings.iter().any(|ending| it == *ending))
        };
        let is_program = || {
            ends_in(&PROGRAM_ENDINGS)
                || (ends_in(&PULUMI_ENDINGS) && path.with_file_name("Pulumi.yaml").exists())
        };
        is_document(path) || path.ends_with(IGNORE_FILE) || (self.reads_programs && is_program())
    }

    /// Adds what the repository has asked for, unless it lies outside of the checkout. Standard input
    /// alone leads nowhere.
    fn fetch(&mut self, location: &str) -> Outcome {
        let path: PathBuf = self.top.join(location).components().collect();
        let is_inside = |real: &PathBuf| real.starts_with(&self.top) && !location.starts_with("..");
        let name = self.first.as_ref().map(|first| first.name_of(&path));
        let found = fs::canonicalize(&path).ok().filter(is_inside).zip(name);
        self.repository.mark_searched(location, found.is_some());
        let Some((real, name)) = found else {
            return Ok(());
        };
        if real != path {
            self.add_link(&path);
        }
        if real.is_dir() {
            self.search(&path, &name, Hidden::Read)
        } else if real.is_file() {
            self.add_file(&path, &name)
        } else {
            Ok(())
        }
    }

    fn add_file(&mut self, path: &Path, name: &Path) -> Outcome {
        let location = self.location(path);
        if self.done.insert(location.clone()) {
            let source = files::read_as(path, &self.shown(name))?;
            self.repository.add_file(&location, source.discovered());
        }
        Ok(())
    }

    /// Gives its target, unless that is gone.
    fn add_link(&mut self, link: &Path) -> Option<PathBuf> {
        let target = fs::canonicalize(link).ok()?;
        self.repository
            .add_link(&self.location(link), &self.location(&target));
        Some(target)
    }

    fn search(&mut self, folder: &Path, name: &Path, hidden: Hidden) -> Outcome {
        for (path, kind) in files::entries(folder)? {
            let last = path.file_name().unwrap_or_default();
            let is_hidden = last.as_encoded_bytes().starts_with(b".") && last != IGNORE_FILE;
            if is_hidden && (hidden == Hidden::Skipped || last == ".git") {
                continue;
            } else if kind.is_dir() {
                self.search(&path, &name.join(last), hidden)?;
            } else if kind.is_file() && self.is_wanted(&path) {
                self.add_file(&path, &name.join(last))?;
            } else if kind.is_symlink() {
                self.follow_link(&path, &name.join(last), hidden)?;
            }
        }
        Ok(())
    }

    fn follow_link(&mut self, link: &Path, name: &Path, hidden: Hidden) -> Outcome {
        let place = real_place_of_file(link)?;
        let Some(target) = self.add_link(link).filter(|it| it.starts_with(&self.top)) else {
            return Ok(());
        };
        // Another name for a file of the same folder would only collide with it.
        if target.is_file() && is_document(link) && target.parent() != place.parent() {
            self.add_file(link, name)?;
        } else if target.is_dir()
            && !place.starts_with(&target)
            && self.done.insert(self.location(&place))
        {
            self.search(link, name, hidden)?;
        }
        Ok(())
    }
}
