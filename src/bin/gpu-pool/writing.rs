//! Changing the user's files, completely or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use gpu_pool_composer::FolderUpdate;
use tempfile::{Builder, NamedTempFile};

use crate::files;
use crate::report::{Failure, Outcome};

pub fn require_file(path: &Path, is_written: bool) -> Outcome {
    if is_written && files::is_stdin(path) {
        Err(Failure::Trouble("--write needs a file, not standard input".into()))
    } else {
        Ok(())
    }
}

/// The new content, safely on disk beside `path` and with its permissions.
fn stage(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let existing = fs::metadata(path).ok();
    let mut builder = Builder::new();
    builder.prefix(".gpu-pool-");
    // A temporary file is private. A new file is not meant to be.
    let mut staged = match existing {
        Some(_) => builder.tempfile_in(folder)?,
        None => builder.make_in(folder, |path| fs::File::create_new(path))?,
    };
    staged.write_all(content)?;
    if let Some(existing) = existing {
        staged.as_file().set_permissions(existing.permissions())?;
    }
    staged.as_file().sync_all()?;
    Ok(staged)
}

/// Replaces a file atomically, through any symbolic link, unless it has this content already.
pub fn replace(path: &Path, content: &[u8]) -> Outcome {
    let replace = || {
        let path = fs::canonicalize(path)?;
        if fs::read(&path)? != content {
            stage(&path, content)?.persist(&path)?;
        }
        io::Result::Ok(())
    };
    replace().map_err(|error| Failure::about(format_args!("cannot write {}", path.display()), error))
}

/// Writes all of the update or none of it: whatever needs room on the disk comes before the first file is replaced.
pub fn update_folder(folder: &Path, update: &FolderUpdate) -> Outcome {
    let made: Vec<&Path> =
        folder.ancestors().take_while(|path| !path.as_os_str().is_empty() && !path.exists()).collect();
    let mut added = Vec::new();
    let mut prepare = || {
        fs::create_dir_all(folder)?;
        let mut replacements = Vec::new();
        for (name, content) in &update.write {
            let path = folder.join(name);
            let staged = stage(&path, content.as_bytes())?.into_temp_path();
            if path.exists() {
                replacements.push((staged, path));
            } else {
                staged.persist_noclobber(&path)?;
                added.push(path);
            }
        }
        io::Result::Ok(replacements)
    };
    let failure = |error| Failure::about(format_args!("cannot write to {}", folder.display()), error);
    let replacements = prepare().map_err(|error| {
        added.iter().for_each(|path| _ = fs::remove_file(path));
        made.iter().for_each(|path| _ = fs::remove_dir(path));
        failure(error)
    })?;
    replacements
        .into_iter()
        .try_for_each(|(staged, path)| staged.persist(path))
        .map_err(|error| failure(error.error))?;
    update.remove.iter().try_for_each(|name| fs::remove_file(folder.join(name))).map_err(failure)
}
