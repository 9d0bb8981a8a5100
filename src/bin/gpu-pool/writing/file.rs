//! Reads a file and writes it back, with no other run in between.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gpu_pool_composer::Source;

use super::locks::Locks;
use super::staging;
use crate::files;
use crate::report::{Failure, Outcome};

pub struct LockedFile {
    /// As the user has typed it.
    path: PathBuf,
    /// Where it really is, past any symbolic link.
    target: PathBuf,
    as_read: Vec<u8>,
    _locks: Locks,
}

/// Reads a command's file. If it `is_written` back, it stays locked until then.
pub fn read_for_editing(path: &Path, is_written: bool) -> Outcome<(Source, Option<LockedFile>)> {
    if !is_written {
        return Ok((files::read(path)?, None));
    }
    if files::is_stdin(path) {
        return Err(Failure::Trouble(
            "--write needs a file, not standard input".into(),
        ));
    }
    let file = LockedFile::open(path)
        .map_err(|error| Failure::about(format_args!("cannot read {}", path.display()), error))?;
    Ok((
        Source::new(path.to_string_lossy(), &file.as_read),
        Some(file),
    ))
}

impl LockedFile {
    fn open(path: &Path) -> io::Result<Self> {
        let target = fs::canonicalize(path)?;
        let locks = Locks::on(&target.parent().into_iter().map(PathBuf::from).collect())?;
        Ok(Self {
            path: path.into(),
            as_read: files::content_of(&target)?,
            target,
            _locks: locks,
        })
    }

    /// Replaces the file atomically, unless it has this content already.
    pub fn replace(self, content: &[u8]) -> Outcome {
        self.write(content).map_err(|error| {
            Failure::about(format_args!("cannot write {}", self.path.display()), error)
        })
    }

    fn write(&self, content: &[u8]) -> io::Result<()> {
        if content == self.as_read {
            return Ok(());
        }
        let staged = staging::stage(&self.target, content)?;
        staging::require_unchanged(&self.target, &self.as_read)?;
        Ok(staged.persist(&self.target)?)
    }
}
