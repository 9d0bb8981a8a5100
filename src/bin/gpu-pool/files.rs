//! Reading the user's files.

use std::borrow::Cow;
use std::fs::{self, DirEntry, File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use gpu_pool_composer::Source;

use crate::report::{Failure, Outcome};

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Standard input can be read only once, so a second `-` would seem to be an empty file.
pub fn refuse_stdin_twice<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Outcome {
    match paths.into_iter().filter(|path| is_stdin(path)).count() {
        0 | 1 => Ok(()),
        _ => Err(Failure::Trouble(
            "only one file can be standard input".into(),
        )),
    }
}

pub fn name_of(path: &Path) -> Cow<'_, str> {
    if is_stdin(path) {
        "<stdin>".into()
    } else {
        path.to_string_lossy()
    }
}

pub fn read(path: &Path) -> Outcome<Source> {
    read_as(path, &name_of(path))
}

pub fn read_as(path: &Path, name: &str) -> Outcome<Source> {
    Ok(Source::new(name, read_bytes(path, name)?))
}

pub fn read_bytes(path: &Path, name: &str) -> Outcome<Vec<u8>> {
    let content = if is_stdin(path) {
        bounded(io::stdin())
    } else {
        content_of(path)
    };
    content.map_err(|error| Failure::about(format_args!("cannot read {name}"), error))
}

pub fn content_of(path: &Path) -> io::Result<Vec<u8>> {
    bounded(File::open(path)?)
}

/// Reads just enough to tell that something is too large.
fn bounded(input: impl Read) -> io::Result<Vec<u8>> {
    // Most manifests fit, and then take a single read.
    let mut content = Vec::with_capacity(8192);
    input
        .take(Source::MAX_BYTES as u64 + 1)
        .read_to_end(&mut content)?;
    Ok(content)
}

pub fn read_each(paths: &[PathBuf]) -> Outcome<Vec<Source>> {
    paths.iter().map(|path| read(path)).collect()
}

pub fn is_document(path: &Path) -> bool {
    path.ends_with("Kustomization")
        || path.extension().is_some_and(|ending| {
            ["yaml", "yml", "json"]
                .iter()
                .any(|known| ending.eq_ignore_ascii_case(known))
        })
}

/// What lies directly in a folder, by name.
pub fn entries(folder: &Path) -> Outcome<Vec<(PathBuf, FileType)>> {
    let with_type = |entry: io::Result<DirEntry>| {
        let entry = entry?;
        Ok((entry.path(), entry.file_type()?))
    };
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(with_type).collect());
    let mut entries: Vec<(PathBuf, FileType)> = entries
        .map_err(|error| Failure::about(format_args!("cannot read {}", folder.display()), error))?;
    entries.sort_by(|(a, _), (b, _)| a.as_os_str().cmp(b.as_os_str()));
    Ok(entries)
}
