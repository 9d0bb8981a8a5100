//! Reading the user's files.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use gpu_pool_composer::Source;

use crate::report::{Failure, Outcome};

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn read(path: &Path) -> Outcome<Source> {
    let name = if is_stdin(path) {
        "<stdin>".into()
    } else {
        path.to_string_lossy()
    };
    read_as(path, &name)
}

fn read_as(path: &Path, name: &str) -> Outcome<Source> {
    let limit = Source::MAX_BYTES as u64 + 1;
    let mut content = Vec::new();
    let read = if is_stdin(path) {
        io::stdin().take(limit).read_to_end(&mut content)
    } else {
        File::open(path).and_then(|file| file.take(limit).read_to_end(&mut content))
    };
    read.map_err(|error| Failure::about(format_args!("cannot read {}", path.display()), error))?;
    Ok(Source::new(name, content))
}

pub fn read_each(paths: &[PathBuf]) -> Outcome<Vec<Source>> {
    paths.iter().map(|path| read(path)).collect()
}

/// The named files, and the YAML and JSON files below the named folders, each once.
pub fn read_trees(paths: &[PathBuf]) -> Outcome<Vec<Source>> {
    let (folders, named): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_dir());
    let mut found = Vec::new();
    for folder in folders {
        search(folder, &mut found)?;
    }
    let mut seen = BTreeSet::new();
    let mut sources = Vec::new();
    for path in named {
        if seen.insert(real_path(path)) {
            sources.push(read(path)?);
        }
    }
    for path in found {
        if seen.insert(real_path(&path)) {
            sources.push(read(&path)?.discovered());
        }
    }
    Ok(sources)
}

fn real_path(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// What lies directly in a folder, under its bare name. Anything but a plain document counts as an
/// empty file.
pub fn read_folder(folder: &Path) -> Outcome<Vec<Source>> {
    let paths = if folder.exists() {
        entries(folder)?
    } else {
        Vec::new()
    };
    let mut sources = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_plain =
            path.is_file() && !path.is_symlink() && (is_document(&path) || name == "Kustomization");
        sources.push(if is_plain {
            read_as(&path, &name)?
        } else {
            Source::new(name, "")
        });
    }
    Ok(sources)
}

fn is_document(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ["yaml", "yml", "json"]
            .iter()
            .any(|known| ending.eq_ignore_ascii_case(known))
    })
}

fn entries(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries
        .map_err(|error| Failure::about(format_args!("cannot read {}", folder.display()), error))?;
    entries.sort();
    Ok(entries)
}

fn search(folder: &Path, found: &mut Vec<PathBuf>) -> Outcome {
    for path in entries(folder)? {
        let is_hidden = path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if is_document(&path) && !is_hidden && path.is_file() {
            found.push(path);
        } else if !is_hidden && path.is_dir() && !path.is_symlink() {
            search(&path, found)?;
        }
    }
    Ok(())
}
