//! Reads files and writes them back, with no other run in between.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use gpu_pool_composer::Source;
use tempfile::TempPath;

use super::locks::Locks;
use super::staging;
use crate::files;
use crate::report::{Failure, Outcome};

pub struct LockedFiles {
    files: Vec<File>,
    locks: Locks,
}

struct File {
    /// As the user has typed it.
    path: PathBuf,
    /// Where it really is, past any symbolic link.
    target: PathBuf,
    as_read: Vec<u8>,
}

/// Reads a command's files. If they `are_written` back, they stay locked until then.
pub fn read_for_editing(
    paths: &[PathBuf],
    are_written: bool,
) -> Outcome<(Vec<Source>, Option<LockedFiles>)> {
    if !are_written {
        return Ok((files::read_each(paths)?, None));
    }
    if paths.iter().any(|path| files::is_stdin(path)) {
        return Err(Failure::Trouble(
            "--write needs a file, not standard input".into(),
        ));
    }
    let locked = LockedFiles::open(paths)?;
    let source = |file: &File| Source::new(file.path.to_string_lossy(), &file.as_read);
    Ok((locked.files.iter().map(source).collect(), Some(locked)))
}

/// Makes a file, whole or not at all. It fails if there is one.
pub fn create_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = fs::canonicalize(path.parent().unwrap_or(&path))?;
    let _locks = Locks::on(&BTreeSet::from([folder]))?;
    if path.symlink_metadata().is_ok() {
        return Err(io::Error::new(
            io::ErrorKind::AlreadyExists,
            "it exists already",
        ));
    }
    Ok(staging::stage(&path, content)?.persist_noclobber(&path)?)
}

impl LockedFiles {
    fn open(paths: &[PathBuf]) -> Outcome<Self> {
        let targets = paths
            .iter()
            .map(|it| fs::canonicalize(it).map_err(cannot("read", it)));
        let targets: Vec<PathBuf> = targets.collect::<Outcome<_>>()?;
        let folders = targets
            .iter()
            .filter_map(|target| Some(target.parent()?.into()));
        let locks = Locks::on(&folders.collect());
        let locks = locks.map_err(|error| Failure::about("cannot lock the files", error))?;
        let mut read = Vec::new();
        for (path, target) in paths.iter().zip(targets) {
            read.push(File {
                as_read: files::content_of(&target).map_err(cannot("read", path))?,
                path: path.clone(),
                target,
            });
        }
        Ok(Self { files: read, locks })
    }

    /// Replaces each file atomically, unless it has its content already. Whatever can be refused is
    /// done before the first is replaced.
    pub fn replace<'a>(self, contents: impl IntoIterator<Item = &'a [u8]>) -> Outcome {
        let mut staged: Vec<(&File, TempPath)> = Vec::new();
        for (file, content) in self.files.iter().zip(contents) {
            if content != file.as_read {
                let replacement = staging::stage(&file.target, content);
                staged.push((file, replacement.map_err(cannot("write", &file.path))?));
            }
        }
        for (file, _) in &staged {
            staging::require_unchanged(&file.target, &file.as_read)
                .map_err(cannot("write", &file.path))?;
        }
        for (file, replacement) in staged {
            self.persist(file, replacement)
                .map_err(cannot("write", &file.path))?;
        }
        Ok(())
    }

    fn persist(&self, file: &File, replacement: TempPath) -> io::Result<()> {
        let lock = self
            .locks
            .briefly(file.target.parent().unwrap_or(&file.target))?;
        if lock.is_some() {
            staging::require_unchanged(&file.target, &file.as_read)?;
        }
        Ok(replacement.persist(&file.target)?)
    }
}

fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |error| Failure::about(format_args!("cannot {verb} {}", path.display()), error)
}
