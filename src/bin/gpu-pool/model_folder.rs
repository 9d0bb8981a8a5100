//! Reads as much of a model's files as the library looks at, and none of its weights.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use gpu_pool_composer::sizes::ModelFile;

use crate::files;
use crate::report::{Failure, Outcome};

/// `path` is a model's folder, or its config.
pub fn read(path: &Path) -> Outcome<Vec<ModelFile>> {
    if !path.is_dir() {
        let name = files::name_of(path);
        return Ok(vec![ModelFile::new(
            &*name,
            files::read_bytes(path, &name)?,
        )]);
    }
    let mut found = Vec::new();
    for (file, _) in files::entries(&snapshot_in(path))? {
        let name = file.to_string_lossy();
        if ModelFile::bytes_to_read(&name, &[]) > 0 && !file.is_dir() {
            let cannot_read = |error| Failure::about(format_args!("cannot read {name}"), error);
            found.push(start_of(&file, &name).map_err(cannot_read)?);
        }
    }
    if found.is_empty() {
        let cause = "the folder has no config.json and no weights";
        return Err(Failure::about(path.display(), cause));
    }
    Ok(found)
}

/// Hugging Face's cache keeps a model's files below `snapshots`, by their revision.
fn snapshot_in(folder: &Path) -> PathBuf {
    match fs::read_to_string(folder.join("refs/main")) {
        Ok(revision) => folder.join("snapshots").join(revision.trim()),
        Err(_) => folder.into(),
    }
}

fn start_of(path: &Path, name: &str) -> io::Result<ModelFile> {
    let (file, mut start) = (File::open(path)?, Vec::new());
    // The first bytes of a safetensors file tell how many more there are to read.
    for _ in 0..2 {
        let missing = ModelFile::bytes_to_read(name, &start).saturating_sub(start.len() as u64);
        (&file).take(missing).read_to_end(&mut start)?;
    }
    Ok(ModelFile::new(name, start).with_size(file.metadata()?.len()))
}
