//! Changing the user's files, completely or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gpu_pool_composer::FolderUpdate;
use tempfile::{Builder, NamedTempFile, TempPath};

use crate::files;
use crate::report::{Failure, Outcome};

pub fn require_file(path: &Path, is_written: bool) -> Outcome {
    if is_written && files::is_stdin(path) {
        Err(Failure::Trouble(
            "--write needs a file, not standard input".into(),
        ))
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
    // Only its owner can read a temporary file, and a new file should get the usual permissions.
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
    replace_target(path, content)
        .map_err(|error| Failure::about(format_args!("cannot write {}", path.display()), error))
}

fn replace_target(path: &Path, content: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path)?;
    if fs::read(&target)? != content {
        stage(&target, content)?.persist(&target)?;
    }
    Ok(())
}

/// Writes all of the update or none of it.
pub fn update_folder(folder: &Path, update: &FolderUpdate) -> Outcome {
    write_folder(folder, update).map_err(|error| {
        Failure::about(format_args!("cannot write to {}", folder.display()), error)
    })
}

/// Whatever needs room on the disk is done before the first file is replaced.
fn write_folder(folder: &Path, update: &FolderUpdate) -> io::Result<()> {
    let is_missing = |path: &&Path| !path.as_os_str().is_empty() && !path.exists();
    let new_folders: Vec<&Path> = folder.ancestors().take_while(is_missing).collect();
    let mut new_files = Vec::new();
    let replacements =
        prepare(folder, update, &mut new_files).inspect_err(|_| undo(&new_files, &new_folders))?;
    for (staged, path) in replacements {
        staged.persist(path)?;
    }
    for name in &update.remove {
        fs::remove_file(folder.join(name))?;
    }
    Ok(())
}

/// Writes the files that are new, and returns the staged replacements of the others.
fn prepare(
    folder: &Path,
    update: &FolderUpdate,
    new_files: &mut Vec<PathBuf>,
) -> io::Result<Vec<(TempPath, PathBuf)>> {
    fs::create_dir_all(folder)?;
    let mut replacements = Vec::new();
    for (name, content) in &update.write {
        let path = folder.join(name);
        let staged = stage(&path, content.as_bytes())?.into_temp_path();
        if path.exists() {
            replacements.push((staged, path));
        } else {
            staged.persist_noclobber(&path)?;
            new_files.push(path);
        }
    }
    Ok(replacements)
}

/// The error that led here is the one to report, so further ones are ignored.
fn undo(new_files: &[PathBuf], new_folders: &[&Path]) {
    for file in new_files {
        let _ = fs::remove_file(file);
    }
    for folder in new_folders {
        let _ = fs::remove_dir(folder);
    }
}
