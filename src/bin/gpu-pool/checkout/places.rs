//! Where the given paths really lie.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::report::{Failure, Outcome};

/// A path as it was typed, and as it really is.
#[derive(Clone)]
pub struct Place {
    pub typed: PathBuf,
    /// Without links and `..`. A file keeps its own name, since it may be a pipe.
    pub real: PathBuf,
}

impl Place {
    pub fn of(path: &Path) -> Outcome<Self> {
        let real = if path.is_dir() {
            canonical(path, path)?
        } else {
            real_place_of_file(path)?
        };
        Ok(Self {
            typed: path.into(),
            real,
        })
    }

    /// For a path whose folder does not exist.
    pub fn missing(path: &Path) -> Outcome<Self> {
        let here = Path::new(".").join(path);
        let nearest = here.ancestors().find(|it| it.is_dir()).unwrap_or(&here);
        let rest = here.strip_prefix(nearest).unwrap_or(path);
        Ok(Self {
            typed: path.into(),
            real: canonical(nearest, path)?.join(rest),
        })
    }

    /// Another real path as the user would type it.
    pub fn name_of(&self, path: &Path) -> PathBuf {
        let mut name = self.typed.clone();
        for ancestor in self.real.ancestors() {
            if let Ok(rest) = path.strip_prefix(ancestor) {
                return name.join(rest);
            }
            match name.components().next_back() {
                Some(Component::Normal(_)) => _ = name.pop(),
                _ => name.push(".."),
            }
        }
        path.into()
    }
}

pub fn real_place_of_file(path: &Path) -> Outcome<PathBuf> {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    Ok(canonical(&folder, path)?.join(path.file_name().unwrap_or_default()))
}

fn canonical(path: &Path, shown: &Path) -> Outcome<PathBuf> {
    fs::canonicalize(path)
        .map_err(|error| Failure::about(format_args!("cannot read {}", shown.display()), error))
}

pub fn is_checkout(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The folders that hold all of the places, from the nearest one upwards.
pub fn folders_above(places: &[Place]) -> impl Iterator<Item = &Path> {
    let ancestors = places
        .first()
        .into_iter()
        .flat_map(|first| first.real.ancestors());
    ancestors.filter(|ancestor| places.iter().all(|it| it.real.starts_with(ancestor)))
}

/// The top of the git checkout that has all of the places.
pub fn checkout_of(places: &[Place]) -> Option<PathBuf> {
    folders_above(places)
        .find(|it| is_checkout(it))
        .map(PathBuf::from)
}
