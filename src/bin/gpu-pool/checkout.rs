//! Reads the given files and folders from the disk, and whatever they lead to.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use gpu_pool_composer::repository::Repository;

use crate::builds::Builder;
use crate::files::{self, is_document, is_stdin};
use crate::report::{self, Failure, Outcome};

/// The one hidden file that is always read, because it tells Flux what to leave out.
pub const IGNORE_FILE: &str = ".sourceignore";
/// The hidden folders that Flux leaves out of a source.
const NEVER_APPLIED: [&str; 3] = [".git", ".github", ".circleci"];

/// Reads the paths, and has every folder built that needs it.
pub fn read(paths: &[PathBuf], builder: &mut Builder) -> Outcome<&'static mut Repository> {
    let mut checkout = Checkout::open(paths)?;
    loop {
        let needs = checkout.repository.needs();
        if !needs.paths.is_empty() {
            needs
                .paths
                .iter()
                .try_for_each(|path| checkout.fetch(path))?;
        } else if !needs.builds.is_empty() {
            builder.build(&needs.builds, &mut checkout.repository);
        } else {
            return Ok(checkout.into_repository());
        }
    }
}

/// Reads the paths, and nothing that they lead to.
pub fn read_as_given(paths: &[PathBuf]) -> Outcome<&'static mut Repository> {
    Ok(Checkout::open(paths)?.into_repository())
}

/// The given files, and the request files at any depth of the given folders, each once.
pub fn request_files(paths: &[PathBuf]) -> Outcome<Vec<PathBuf>> {
    files::refuse_stdin_twice(paths)?;
    let mut found = Vec::new();
    for path in paths {
        if is_stdin(path) || !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        let checkout = Checkout::open(std::slice::from_ref(path))?;
        let count = found.len();
        found.extend(
            checkout
                .repository
                .request_files()
                .map(|file| file.name().into()),
        );
        if found.len() == count {
            report::note(format_args!(
                "error: there is no request in {}; to get one from manifests, run `gpu-pool import`",
                path.display()
            ));
            return Err(Failure::Refused);
        }
    }
    let mut seen = BTreeSet::new();
    found.retain(|path| seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.clone())));
    Ok(found)
}

struct Checkout {
    repository: Repository,
    /// Where the repository's paths start: at the top of the git checkout, or else of the disk.
    top: PathBuf,
    /// A given path as it was typed, and as it really is. Other files are named from there.
    first: Option<(PathBuf, PathBuf)>,
    /// The files that were read, and the links that were followed.
    done: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Hidden {
    Skipped,
    Read,
}

impl Checkout {
    fn open(paths: &[PathBuf]) -> Outcome<Self> {
        let mut given = Vec::new();
        for path in paths.iter().filter(|path| !is_stdin(path)) {
            given.push((path.clone(), real_place(path)?));
        }
        let mut checkout = Self {
            repository: Repository::default(),
            top: top_of(&given),
            first: given.first().cloned(),
            done: BTreeSet::new(),
        };
        if let Some(stdin) = paths.iter().find(|path| is_stdin(path)) {
            let source = files::read(stdin)?;
            checkout.repository.add_file("-", source);
        }
        let (folders, named): (Vec<_>, Vec<_>) = given.iter().partition(|(_, real)| real.is_dir());
        for (typed, real) in named {
            let location = checkout.location(real);
            if checkout.done.insert(location.clone()) {
                checkout.repository.add_file(&location, files::read(typed)?);
            }
        }
        for (typed, real) in folders {
            let location = checkout.location(real);
            checkout.repository.add_folder(&location);
            checkout.search(real, typed, Hidden::Skipped)?;
        }
        Ok(checkout)
    }

    /// It is needed until the command ends, and freeing a large one would only delay that.
    fn into_repository(self) -> &'static mut Repository {
        Box::leak(Box::new(self.repository))
    }

    fn location(&self, path: &Path) -> String {
        path.strip_prefix(&self.top)
            .unwrap_or(path)
            .to_string_lossy()
            .into()
    }

    /// Adds what the repository has asked for, unless it lies outside of the checkout.
    fn fetch(&mut self, location: &str) -> Outcome {
        let path: PathBuf = self.top.join(location).components().collect();
        let is_inside = |real: &PathBuf| real.starts_with(&self.top) && !location.starts_with("..");
        let found = fs::canonicalize(&path)
            .ok()
            .filter(is_inside)
            .zip(self.name_of(&path));
        self.repository.mark_searched(location, found.is_some());
        let Some((real, name)) = found else {
            return Ok(());
        };
        if real != path {
            self.repository.add_link(location, &self.location(&real));
        }
        if real.is_dir() {
            self.search(&path, &name, Hidden::Read)
        } else if real.is_file() {
            self.add_file(&path, &name)
        } else {
            Ok(())
        }
    }

    /// The path as the user would type it. Standard input alone leads nowhere.
    fn name_of(&self, path: &Path) -> Option<PathBuf> {
        let (typed, real) = self.first.as_ref()?;
        let mut name = typed.clone();
        for ancestor in real.ancestors() {
            if let Ok(rest) = path.strip_prefix(ancestor) {
                return Some(name.join(rest));
            }
            match name.components().next_back() {
                Some(Component::Normal(_)) => _ = name.pop(),
                _ => name.push(".."),
            }
        }
        Some(path.into())
    }

    fn add_file(&mut self, path: &Path, name: &Path) -> Outcome {
        let location = self.location(path);
        if self.done.insert(location.clone()) {
            let source = files::read_as(path, &name.to_string_lossy())?;
            self.repository.add_file(&location, source.discovered());
        }
        Ok(())
    }

    fn search(&mut self, folder: &Path, name: &Path, hidden: Hidden) -> Outcome {
        for (path, kind) in files::entries(folder)? {
            let last = path.file_name().unwrap_or_default();
            let is_wanted = is_document(&path) || last == IGNORE_FILE;
            let is_hidden = last.as_encoded_bytes().starts_with(b".") && last != IGNORE_FILE;
            if is_hidden
                && (hidden == Hidden::Skipped || NEVER_APPLIED.iter().any(|it| last == *it))
            {
                continue;
            } else if kind.is_dir() {
                self.search(&path, &name.join(last), hidden)?;
            } else if kind.is_file() && is_wanted {
                self.add_file(&path, &name.join(last))?;
            } else if kind.is_symlink() {
                self.follow_link(&path, &name.join(last), hidden)?;
            }
        }
        Ok(())
    }

    fn follow_link(&mut self, link: &Path, name: &Path, hidden: Hidden) -> Outcome {
        let (Ok(target), place) = (fs::canonicalize(link), real_place_of_file(link)?) else {
            return Ok(());
        };
        // Another name for a file of the same folder would only collide with it.
        let is_file = target.is_file() && is_document(link) && target.parent() != place.parent();
        let is_folder =
            target.is_dir() && target.starts_with(&self.top) && !place.starts_with(&target);
        if target.is_dir() || is_file {
            self.repository
                .add_link(&self.location(link), &self.location(&target));
        }
        if is_file {
            self.add_file(link, name)?;
        } else if is_folder && self.done.insert(self.location(&place)) {
            self.search(link, name, hidden)?;
        }
        Ok(())
    }
}

/// The path without links and `..`. A file keeps its own name, since it may be a pipe.
fn real_place(path: &Path) -> Outcome<PathBuf> {
    if path.is_dir() {
        canonical(path, path)
    } else {
        real_place_of_file(path)
    }
}

fn real_place_of_file(path: &Path) -> Outcome<PathBuf> {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    Ok(canonical(&folder, path)?.join(path.file_name().unwrap_or_default()))
}

fn canonical(path: &Path, shown: &Path) -> Outcome<PathBuf> {
    fs::canonicalize(path)
        .map_err(|error| Failure::about(format_args!("cannot read {}", shown.display()), error))
}

fn top_of(given: &[(PathBuf, PathBuf)]) -> PathBuf {
    let ancestors = given
        .first()
        .into_iter()
        .flat_map(|(_, real)| real.ancestors());
    let mut top = Path::new("");
    for ancestor in
        ancestors.filter(|ancestor| given.iter().all(|(_, real)| real.starts_with(ancestor)))
    {
        top = ancestor;
        if top.join(".git").exists() {
            break;
        }
    }
    top.into()
}
