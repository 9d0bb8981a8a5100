//! Follows what kustomizations list.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Repository;
use super::tree::{Contents, Gap, GapCause, Tree};
use crate::base::yaml::Span;
use crate::rules::disclosure::is_file_name;
use crate::rules::manifest::{KustomizationView, Listed, Location, Purpose};

const DEEPEST: usize = 64;

/// Reads each folder once.
pub(super) struct Walker<'a> {
    repository: &'a Repository,
    trees: BTreeMap<Location, Rc<Tree>>,
    /// The folders on the way to the one that is being read.
    open: Vec<Location>,
    /// The paths that the caller has yet to look for.
    pub wanted: BTreeSet<Location>,
}

impl<'a> Walker<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        Self {
            repository,
            trees: BTreeMap::new(),
            open: Vec::new(),
            wanted: BTreeSet::new(),
        }
    }

    pub fn want(&mut self, location: &Location) {
        if !self.repository.was_searched(location) {
            self.wanted.insert(location.clone());
        }
    }

    /// What Flux applies for this path: its kustomization, or else what it finds there.
    pub fn tree(&mut self, folder: &Location) -> Rc<Tree> {
        let folder = self.repository.real(folder);
        if let Some(known) = self.trees.get(&folder) {
            return known.clone();
        }
        let mut tree = Tree {
            kustomization: self.repository.kustomization_in(&folder),
            folder: folder.clone(),
            ..Tree::default()
        };
        self.open.push(folder.clone());
        match tree.kustomization {
            Some(file) => self.read_kustomization(file, &mut tree),
            None => self.search(&mut tree),
        }
        self.open.pop();
        let tree = Rc::new(tree);
        self.trees.insert(folder, tree.clone());
        tree
    }

    fn read_kustomization(&mut self, file: usize, tree: &mut Tree) {
        let kustomization = self.repository.files[file].kustomization.as_ref();
        let Some(kustomization) = kustomization.filter(|it| it.is_understood()) else {
            tree.transforms = true;
            tree.inputs
                .extend(self.repository.files_below(&tree.folder));
            tree.gaps.push(self.unreadable(file));
            return;
        };
        tree.transforms = kustomization.transforms();
        for listed in kustomization.listed() {
            self.follow(listed, tree);
        }
    }

    /// Without a kustomization, Flux takes each YAML file below, and each folder that has one.
    fn search(&mut self, tree: &mut Tree) {
        let (repository, top) = (self.repository, tree.folder.clone());
        // The caller may have left hidden files out, and Flux does not.
        self.want(&top);
        let files = repository.files_below(&top);
        let files: Vec<_> = files
            .map(|number| (number, &repository.files[number]))
            .collect();
        let kustomized = files.iter().filter(|(_, file)| file.is_kustomization);
        let kustomized: BTreeSet<_> = kustomized.map(|(_, file)| file.location.folder()).collect();
        let mut subfolders = BTreeSet::new();
        for (number, file) in files {
            let is_yaml = [".yaml", ".yml"]
                .iter()
                .any(|end| file.location.name().ends_with(end));
            let ancestors = file.location.ancestors();
            match ancestors
                .filter(|folder| kustomized.contains(folder))
                .last()
            {
                Some(outermost) => _ = subfolders.insert(outermost),
                None if is_yaml && (file.has_manifest || file.fault.is_some()) => {
                    tree.resources.push(number)
                }
                None => {}
            }
        }
        for folder in subfolders {
            let listed = Listed {
                path: folder.relative_to(&top).as_str().into(),
                purpose: Purpose::Resource,
                span: Span::NOWHERE,
            };
            self.follow(listed, tree);
        }
    }

    /// Adds what an entry leads to, or a gap.
    pub fn follow(&mut self, listed: Listed, tree: &mut Tree) {
        if let Err(cause) = self.try_follow(&listed, tree) {
            let is_name = listed.purpose == Purpose::Resource
                || cause == GapCause::Remote
                || is_file_name(&listed.path);
            tree.gaps.push(Gap {
                cause,
                entry: listed.path,
                is_name,
                span: listed.span,
            });
        }
    }

    fn try_follow(&mut self, listed: &Listed, tree: &mut Tree) -> Result<(), GapCause> {
        if listed.is_remote() {
            return Err(GapCause::Remote);
        } else if listed.path.starts_with('/') {
            return Err(GapCause::Absent);
        }
        let location = tree.folder.join(&listed.path);
        if let Some(file) = self.repository.file_at(&location) {
            match listed.purpose {
                Purpose::Resource => tree.resources.push(file),
                Purpose::Input => tree.inputs.push(file),
                Purpose::Plugin => self.add_plugins(file, tree),
            }
            return Ok(());
        }
        let subtree = self.subtree(&location)?;
        if listed.purpose == Purpose::Input {
            return Err(GapCause::Absent);
        }
        if listed.purpose == Purpose::Resource {
            tree.subtrees.push((location, subtree));
            return Ok(());
        }
        // A patch on a plugin's configuration could make it read anything.
        let plugins = Contents::of([subtree]);
        tree.inputs.extend(plugins.inputs());
        for file in plugins.resources() {
            self.add_plugins(file, tree);
        }
        let is_plain = |tree: &Rc<Tree>| !tree.transforms && tree.gaps.is_empty();
        plugins
            .trees
            .iter()
            .all(is_plain)
            .then_some(())
            .ok_or(GapCause::Unreadable)
    }

    fn subtree(&mut self, location: &Location) -> Result<Rc<Tree>, GapCause> {
        let real = self.repository.real(location);
        if self.repository.kustomization_in(&real).is_none() {
            self.want(&real);
            let is_searched = self.repository.was_searched(&real);
            return Err(if is_searched {
                GapCause::Absent
            } else {
                GapCause::NotGiven
            });
        }
        if self.open.contains(&real) || self.open.len() >= DEEPEST {
            return Err(GapCause::Unreadable);
        }
        Ok(self.tree(&real))
    }

    fn unreadable(&self, file: usize) -> Gap {
        Gap {
            is_name: true,
            cause: GapCause::Unreadable,
            entry: self.repository.files[file].location.name().into(),
            span: Span::of_file(file),
        }
    }

    fn add_plugins(&mut self, file: usize, tree: &mut Tree) {
        tree.inputs.push(file);
        let Ok(configurations) = self.repository.sources()[file].documents(file) else {
            return tree.gaps.push(self.unreadable(file));
        };
        for configuration in configurations {
            for listed in KustomizationView(configuration).inputs_of_plugin() {
                self.follow(listed, tree);
            }
        }
    }
}
