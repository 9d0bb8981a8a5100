//! Keeps two runs from changing the same files at once.
//!
//! The lock is on the folder itself. A file is replaced by another, which would leave its lock
//! behind, and a lock file would end up in git.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::staging;
use crate::report;

/// The locks on some folders. They end when this is dropped, or the process ends in any way.
pub struct Locks {
    _handles: Vec<File>,
}

impl Locks {
    /// Waits for each of these real paths, and clears what an interrupted run has left there.
    ///
    /// All runs take them in one order, so none waits for another that waits for it.
    pub fn on(folders: &BTreeSet<PathBuf>) -> io::Result<Self> {
        let mut handles = Vec::new();
        for folder in folders {
            match lock(folder) {
                Ok(handle) if is_still_at(&handle, folder)? => {
                    staging::clear_leftovers(folder)?;
                    handles.push(handle);
                }
                Ok(_) => return Err(io::ErrorKind::NotFound.into()),
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(error),
                // Some network file systems have no locks on folders, and neither has Windows.
                Err(error) => report::note(format_args!(
                    "warning: cannot lock {}, so let no other run write there meanwhile: {error}",
                    folder.display()
                )),
            }
        }
        Ok(Self { _handles: handles })
    }
}

fn lock(folder: &Path) -> io::Result<File> {
    let handle = File::open(folder)?;
    match handle.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            report::note(format_args!(
                "waiting for another run in {}",
                folder.display()
            ));
            handle.lock()?;
        }
        Err(TryLockError::Error(error)) => return Err(error),
    }
    Ok(handle)
}

/// The run before may have made the folder, failed, and removed it again.
#[cfg(unix)]
fn is_still_at(handle: &File, folder: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;

    let (locked, present) = (handle.metadata()?, fs::metadata(folder)?);
    Ok((locked.dev(), locked.ino()) == (present.dev(), present.ino()))
}

#[cfg(not(unix))]
fn is_still_at(_: &File, folder: &Path) -> io::Result<bool> {
    fs::exists(folder)
}
