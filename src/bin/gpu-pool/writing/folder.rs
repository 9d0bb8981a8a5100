//! Reads a GitOps folder and updates it, completely or not at all, with no other run in between.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::{fs, io};

use gpu_pool_composer::{FolderUpdate, Source};
use tempfile::TempPath;

use super::locks::Locks;
use super::staging;
use crate::files;
use crate::report::{Failure, Outcome};

/// Of all the files in the folder, only one with such a name is followed if it is a link.
const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// How often the folder is made anew, when another run has made it and removed it again.
const MOST_ATTEMPTS: usize = 100;

pub struct LockedFolder {
    path: PathBuf,
    /// Where each linked kustomization really is.
    links: BTreeMap<&'static str, PathBuf>,
    /// The content of each document, by name.
    as_read: BTreeMap<String, Vec<u8>>,
    /// What this run has made, and removes again unless the update is written.
    new_folders: Vec<PathBuf>,
    new_files: Vec<PathBuf>,
    _locks: Locks,
}

impl LockedFolder {
    /// Makes the folder if it is missing, and waits for its lock.
    pub fn open(path: &Path) -> Outcome<Self> {
        let mut attempts = 1;
        loop {
            match Self::try_open(path) {
                Ok(folder) => return Ok(folder),
                Err(error)
                    if error.kind() == io::ErrorKind::NotFound && attempts < MOST_ATTEMPTS =>
                {
                    attempts += 1
                }
                Err(error) => return Err(cannot_write(path, error)),
            }
        }
    }

    fn try_open(path: &Path) -> io::Result<Self> {
        let is_missing = |path: &&Path| !path.as_os_str().is_empty() && !path.exists();
        let new_folders = path.ancestors().take_while(is_missing);
        let new_folders = new_folders.map(PathBuf::from).collect();
        fs::create_dir_all(path)?;
        let mut links = BTreeMap::new();
        for name in KUSTOMIZATIONS {
            if path.join(name).is_symlink() {
                let target = fs::canonicalize(path.join(name));
                let target = target.map_err(|error| {
                    io::Error::other(format!("its {name} is a link that leads nowhere: {error}"))
                })?;
                links.insert(name, target);
            }
        }
        let mut folders = BTreeSet::from([fs::canonicalize(path)?]);
        folders.extend(
            links
                .values()
                .filter_map(|link| Some(link.parent()?.into())),
        );
        Ok(Self {
            _locks: Locks::on(&folders)?,
            path: path.into(),
            links,
            as_read: BTreeMap::new(),
            new_folders,
            new_files: Vec::new(),
        })
    }

    /// What lies directly in it, under its bare name. Anything but a plain document or a linked
    /// kustomization counts as an empty file.
    pub fn read(&mut self) -> Outcome<Vec<Source>> {
        let mut sources = Vec::new();
        for (path, kind) in files::entries(&self.path)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_file = kind.is_file() || (self.links.contains_key(&*name) && path.is_file());
            if !is_file || !files::is_document(&path) {
                sources.push(Source::new(name, ""));
                continue;
            }
            let content = files::content_of(&path)
                .map_err(|error| Failure::about(format_args!("cannot read {name}"), error))?;
            sources.push(Source::new(&name, &content));
            self.as_read.insert(name.into(), content);
        }
        // The first kustomization decides whether Flux goes on applying what lies below.
        if !sources
            .iter()
            .any(|source| KUSTOMIZATIONS.contains(&source.name()))
        {
            self.read_subfolders(&self.path, &mut sources)?;
        }
        Ok(sources)
    }

    fn read_subfolders(&self, folder: &Path, sources: &mut Vec<Source>) -> Outcome {
        for (path, kind) in files::entries(folder)? {
            let name = path.strip_prefix(&self.path).unwrap_or(&path);
            let name = name.to_string_lossy().replace(MAIN_SEPARATOR, "/");
            if kind.is_dir() && !name.starts_with('.') {
                self.read_subfolders(&path, sources)?;
            } else if kind.is_file() && folder != self.path && files::is_document(&path) {
                sources.push(files::read_as(&path, &name)?);
            }
        }
        Ok(())
    }

    /// Whatever can be refused or needs room on the disk is done before the first file is replaced.
    pub fn write(mut self, update: &FolderUpdate) -> Outcome {
        let mut replacements = Vec::new();
        for (name, content) in &update.write {
            let staged = self.prepare(name, content);
            replacements.extend(
                staged
                    .map_err(|error| self.failure(name, error))?
                    .zip(Some(name)),
            );
        }
        for name in &update.remove {
            staging::require_writable(&self.target(name)).map_err(|it| self.failure(name, it))?;
        }
        for name in update.write.keys().chain(&update.remove) {
            if let Some(as_read) = self.as_read.get(name) {
                staging::require_unchanged(&self.target(name), as_read)
                    .map_err(|error| self.failure(name, error))?;
            }
        }
        (self.new_files, self.new_folders) = Default::default();
        for (staged, name) in replacements {
            let replaced = staged.persist(self.target(name));
            replaced.map_err(|error| self.failure(name, error.into()))?;
        }
        for name in &update.remove {
            fs::remove_file(self.path.join(name)).map_err(|error| self.failure(name, error))?;
        }
        Ok(())
    }

    /// Writes a file that is new. For one that exists, it returns the staged replacement.
    fn prepare(&mut self, name: &str, content: &str) -> io::Result<Option<TempPath>> {
        let target = self.target(name);
        let staged = staging::stage(&target, content.as_bytes())?;
        if self.as_read.contains_key(name) {
            return Ok(Some(staged));
        }
        staged.persist_noclobber(&target)?;
        self.new_files.push(target);
        Ok(None)
    }

    fn target(&self, name: &str) -> PathBuf {
        let linked = self.links.get(name).cloned();
        linked.unwrap_or_else(|| self.path.join(name))
    }

    fn failure(&self, name: &str, error: io::Error) -> Failure {
        cannot_write(&self.path.join(name), error)
    }
}

/// The error that led here is the one to report, so further ones are ignored.
impl Drop for LockedFolder {
    fn drop(&mut self) {
        for file in &self.new_files {
            let _ = fs::remove_file(file);
        }
        for folder in &self.new_folders {
            let _ = fs::remove_dir(folder);
        }
    }
}

fn cannot_write(path: &Path, error: io::Error) -> Failure {
    Failure::about(format_args!("cannot write to {}", path.display()), error)
}
