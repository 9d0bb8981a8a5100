//! How much of a checkout each command reads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, slice};

use gpu_pool_composer::repository::Repository;

use super::commit::Commit;
use super::places::{Place, checkout_of};
use super::reader::Reader;
use crate::builds::Builder;
use crate::files::{self, is_stdin};
use crate::invocation::{as_argument, command_line};
use crate::report::{self, Failure, Outcome};

/// It is needed until the command ends, and freeing a large one would only delay that.
type State = &'static mut Repository;

/// Reads the paths. If one is a folder of a git checkout, it reads all of that checkout.
pub fn read(paths: &[PathBuf], builder: &mut Builder) -> Outcome<State> {
    Reader::open(paths)?
        .with_whole_checkout()?
        .complete(builder)
}

/// Reads the paths, and only what they lead to.
pub fn read_what_is_applied(paths: &[PathBuf], builder: &mut Builder) -> Outcome<State> {
    Reader::open(paths)?.complete(builder)
}

/// Reads the paths, and nothing that they lead to.
pub fn read_as_given(paths: &[PathBuf]) -> Outcome<State> {
    Ok(Reader::open(paths)?.into_repository())
}

/// The old and the new state. Two folders of one checkout are each taken for a repository of its own.
pub fn read_two(old: &PathBuf, new: &PathBuf, builder: &mut Builder) -> Outcome<[State; 2]> {
    let (old, new) = (
        Reader::open(slice::from_ref(old))?,
        Reader::open(slice::from_ref(new))?,
    );
    let share_checkout = old.shares_checkout_with(&new);
    let mut complete = |reader: Reader| {
        let reader = if share_checkout {
            reader.without_known_top()
        } else {
            reader
        };
        reader.with_whole_checkout()?.complete(builder)
    };
    Ok([complete(old)?, complete(new)?])
}

/// The path as it is in this commit, and as it is now. Either may lack it.
pub fn read_since(revision: &str, path: &Path, builder: &mut Builder) -> Outcome<[State; 2]> {
    let now = Place::of(path).or_else(|_| Place::missing(path))?;
    let top = checkout_of(slice::from_ref(&now)).ok_or_else(|| {
        Failure::Trouble(format!(
            "--base needs a git checkout, and {} is in none",
            path.display()
        ))
    })?;
    let commit = Commit::export(&top, revision)?;
    let inside = now.real.strip_prefix(&top).unwrap_or(&now.real);
    let then = Place {
        real: commit.top.join(inside).components().collect(),
        typed: inside.into(),
    };
    if !then.real.exists() && !now.real.exists() {
        return Err(Failure::Trouble(format!(
            "{} is neither here nor in {revision}",
            path.display()
        )));
    }
    let is_folder = then.real.is_dir() || now.real.is_dir();
    let mut read = |top: &Path, place: Place, label: String| {
        Reader::in_checkout(top, place, is_folder, label)?
            .with_whole_checkout()?
            .complete(builder)
    };
    Ok([
        read(&commit.top, then, format!("{revision}:"))?,
        read(&top, now.clone(), String::new())?,
    ])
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
        let repository = read_as_given(slice::from_ref(path))?;
        let count = found.len();
        found.extend(repository.request_files().map(|file| file.name().into()));
        if found.len() == count {
            report::note(format_args!(
                "error: there is no request in {}; to get one from manifests, run {}",
                path.display(),
                command_line(&["import", &as_argument(&path.to_string_lossy())])
            ));
            return Err(Failure::Refused);
        }
    }
    let mut seen = BTreeSet::new();
    found.retain(|path| seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.clone())));
    Ok(found)
}
