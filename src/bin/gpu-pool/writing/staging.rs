//! The temporary files from which the user's own are replaced.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use tempfile::{Builder, TempPath};

use crate::files;

const PREFIX: &str = ".gpu-pool-";
const RANDOM_CHARACTERS: usize = 6;
const SUFFIX: &str = ".tmp";

/// The new content, safely on disk beside `path`, with the owner and permissions of that file.
pub fn stage(path: &Path, content: &[u8]) -> io::Result<TempPath> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let existing = fs::metadata(path).ok();
    let mut builder = Builder::new();
    builder
        .prefix(PREFIX)
        .rand_bytes(RANDOM_CHARACTERS)
        .suffix(SUFFIX);
    // Only its owner can read a temporary file, and a new file should get the usual permissions.
    let mut staged = match existing {
        Some(_) => builder.tempfile_in(folder)?,
        None => builder.make_in(folder, |path| File::create_new(path))?,
    };
    staged.write_all(content)?;
    if let Some(existing) = existing {
        require_writable(path)?;
        keep_owner(staged.as_file(), &existing)?;
        staged.as_file().set_permissions(existing.permissions())?;
    }
    staged.as_file().sync_all()?;
    Ok(staged.into_temp_path())
}

/// Replacing or removing a file needs only the right to its folder, so its own is tested here.
pub fn require_writable(path: &Path) -> io::Result<()> {
    // This holds for root too, who could open it.
    if fs::metadata(path)?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    OpenOptions::new().write(true).open(path).map(drop)
}

/// An editor or git takes no lock, and what it has saved meanwhile must not be lost.
pub fn require_unchanged(path: &Path, as_read: &[u8]) -> io::Result<()> {
    if files::content_of(path)? == as_read {
        Ok(())
    } else {
        Err(io::Error::other(
            "another program has changed it meanwhile; run this again",
        ))
    }
}

#[cfg(unix)]
fn keep_owner(staged: &File, existing: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let own = staged.metadata()?;
    if (own.uid(), own.gid()) == (existing.uid(), existing.gid()) {
        return Ok(());
    }
    fchown(staged, Some(existing.uid()), Some(existing.gid()))
        .map_err(|error| io::Error::other(format!("it would lose its owner or group: {error}")))
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) -> io::Result<()> {
    Ok(())
}

/// Removes the temporary files in a folder. Only the holder of its lock knows that none is in use.
pub fn clear_leftovers(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(is_temporary) && entry.file_type()?.is_file() {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn is_temporary(name: &str) -> bool {
    let random = name
        .strip_prefix(PREFIX)
        .and_then(|it| it.strip_suffix(SUFFIX));
    random.is_some_and(|it| {
        it.len() == RANDOM_CHARACTERS && it.bytes().all(|b| b.is_ascii_alphanumeric())
    })
}
