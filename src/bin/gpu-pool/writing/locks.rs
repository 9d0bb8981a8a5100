//! Keeps two runs from changing the same files at once.
//!
//! The lock is on the folder itself. A file is replaced by another, which would leave its lock
//! behind, and a lock file would end up in git.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::staging;
use crate::report;

/// Each lock takes an open file, and macOS allows 256 of those by default. Any further folder is
/// locked only while one of its files is replaced.
const MOST_HELD: usize = 64;

/// The locks on some folders. They end when this is dropped, or the process ends in any way.
pub struct Locks {
    held: BTreeMap<PathBuf, File>,
}

impl Locks {
    /// Waits for each of these real paths, and clears what an interrupted run has left there.
    ///
    /// All runs take them in one order, so none waits for another that waits for it.
    pub fn on(folders: &BTreeSet<PathBuf>) -> io::Result<Self> {
        let mut held = BTreeMap::new();
        for folder in folders {
            if let Some(handle) = lock_if_possible(folder)? {
                staging::clear_leftovers(folder)?;
                if held.len() < MOST_HELD {
                    held.insert(folder.clone(), handle);
                }
            }
        }
        Ok(Self { held })
    }

    /// Locks one of the folders for a moment, unless its lock is among those that are held.
    pub fn briefly(&self, folder: &Path) -> io::Result<Option<File>> {
        if self.held.len() < MOST_HELD || self.held.contains_key(folder) {
            return Ok(None);
        }
        lock_if_possible(folder)
    }
}

fn lock_if_possible(folder: &Path) -> io::Result<Option<File>> {
    match lock(folder) {
        Ok(handle) if is_still_at(&handle, folder)? => Ok(Some(handle)),
        Ok(_) => Err(io::ErrorKind::NotFound.into()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(error),
        // Some network file systems have no locks on folders, and neither has Windows.
        Err(error) => {
            report::note(format_args!(
                "warning: cannot lock {}, so let no other run write there meanwhile: {error}",
                folder.display()
            ));
            Ok(None)
        }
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
