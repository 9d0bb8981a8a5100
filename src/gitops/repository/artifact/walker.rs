//! Follows what kustomizations list.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::packed::Artifact;
use super::tree::{Contents, DEEPEST_KUSTOMIZATION, Gap, GapCause, Tree};
use crate::base::yaml::Span;
use crate::gitops::repository::Repository;
use crate::rules::disclosure::is_file_name;
use crate::rules::manifest::{Fingerprint, KustomizationView, Listed, Location, Purpose};

/// Reads each folder of each artifact once.
pub struct Walker<'a> {
    repository: &'a Repository,
    trees: BTreeMap<(Fingerprint, Location), Rc<Tree>>,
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

    /// Asks for a path of the checkout, and says whether the answer is still open.
    pub fn want(&mut self, artifact: &Artifact<'_>, location: &Location) -> bool {
        let is_open = artifact.is_checkout() && !self.repository.was_searched(location);
        self.wanted.extend(is_open.then(|| location.clone()));
        is_open
    }

    /// What Flux applies for this path: its kustomization, or else what it finds there.
    pub fn tree(&mut self, artifact: &Artifact<'_>, folder: &Location) -> Rc<Tree> {
        let key = (artifact.id, artifact.real(folder));
        if let Some(known) = self.trees.get(&key) {
            return known.clone();
        }
        let mut tree = Tree {
            folder: key.1.clone(),
            ..Tree::default()
        };
        match kustomizations_in(artifact, &tree.folder).as_slice() {
            [] => self.search(artifact, &mut tree),
            [first, others @ ..] => {
                let twice = GapCause::Refused("is a second kustomization file in its folder");
                tree.gaps
                    .extend(others.iter().map(|(_, file)| self.gap_at(*file, twice)));
                tree.places.push(first.clone());
                self.open.push(tree.folder.clone());
                self.read_kustomization(artifact, first.1, &mut tree);
                self.open.pop();
                tree.depth += 1;
            }
        }
        let tree = Rc::new(tree);
        self.trees.insert(key, tree.clone());
        tree
    }

    fn read_kustomization(&mut self, artifact: &Artifact<'_>, number: usize, tree: &mut Tree) {
        let file = &self.repository.files[number];
        tree.kustomization = Some(number);
        if let Some(kustomization) = file.kustomization.as_ref().filter(|it| it.is_understood()) {
            tree.transforms = kustomization.transforms();
            for listed in kustomization.listed() {
                self.follow(artifact, listed, tree);
            }
            return;
        }
        let cause = match file.is_kustomization {
            true => GapCause::Unreadable,
            false => {
                GapCause::Refused("is a Flux Kustomization under the name of kustomize's file")
            }
        };
        tree.gaps.push(self.gap_at(number, cause));
        tree.transforms = true;
        // It may mean to list any of these.
        for (location, other) in artifact.files_below(&tree.folder) {
            if self.repository.files[other].has_manifest {
                tree.resources.push(other);
                tree.places.push((location, other));
            }
        }
    }

    /// Without a kustomization, Flux takes each YAML file below, and each folder that has one.
    fn search(&mut self, artifact: &Artifact<'_>, tree: &mut Tree) {
        let top = tree.folder.clone();
        // The caller may have left hidden files out, and Flux does not.
        self.want(artifact, &top);
        let files = artifact.files_below(&top);
        let kustomized = files
            .iter()
            .filter(|(at, _)| KustomizationView::FILE_NAMES.contains(&at.name()));
        let kustomized: BTreeSet<_> = kustomized.map(|(location, _)| location.folder()).collect();
        let mut subfolders = BTreeMap::new();
        for (location, file) in files {
            let is_yaml = [".yaml", ".yml"]
                .iter()
                .any(|end| location.name().ends_with(end));
            match location
                .ancestors()
                .filter(|folder| kustomized.contains(folder))
                .last()
            {
                Some(outermost) => subfolders.extend(
                    kustomizations_in(artifact, &outermost)
                        .pop()
                        .map(|it| (outermost, it.1)),
                ),
                None if is_yaml => {
                    tree.resources.push(file);
                    tree.places.push((location, file));
                }
                None => {}
            }
        }
        for (folder, kustomization) in subfolders {
            let listed = Listed {
                path: format!("./{}", folder.relative_to(&top)),
                purpose: Purpose::Resource,
                span: Span::of_file(kustomization),
            };
            self.follow(artifact, listed, tree);
        }
    }

    /// Adds what an entry leads to, or a gap.
    pub fn follow(&mut self, artifact: &Artifact<'_>, listed: Listed, tree: &mut Tree) {
        if let Err(cause) = self.try_follow(artifact, &listed, tree) {
            let is_name = matches!(listed.purpose, Purpose::Resource | Purpose::Component)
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

    fn try_follow(
        &mut self,
        artifact: &Artifact<'_>,
        listed: &Listed,
        tree: &mut Tree,
    ) -> Result<(), GapCause> {
        let remote = match listed.purpose {
            Purpose::Resource => GapCause::RemoteBase,
            _ => GapCause::Remote,
        };
        if listed.is_remote() {
            return Err(remote);
        } else if listed.path.starts_with('/') {
            return Err(GapCause::Absent);
        }
        let location = tree.folder.join(&listed.path);
        if let Some(file) = artifact.file_at(&location) {
            tree.places.push((location, file));
            match listed.purpose {
                Purpose::Resource | Purpose::Component => tree.resources.push(file),
                Purpose::Input => tree.inputs.push(file),
                Purpose::Plugin => self.add_plugins(artifact, file, tree),
            }
            return Ok(());
        }
        let real = artifact.real(&location);
        if kustomizations_in(artifact, &real).is_empty() {
            let is_included = artifact.out_of_sight.iter().any(|it| real.is_within(it));
            return Err(if is_included {
                remote
            } else {
                self.why_missing(artifact, &real)
            });
        }
        let subtree = self.subtree(artifact, &real)?;
        match listed.purpose {
            Purpose::Input => Err(GapCause::Absent),
            Purpose::Plugin => self.add_folder_of_plugins(artifact, subtree, tree),
            Purpose::Resource | Purpose::Component => {
                let refusal = self.refusal_of(&subtree, listed.purpose);
                tree.depth = tree.depth.max(subtree.depth);
                tree.subtrees.push((location, subtree));
                refusal.map_or(Ok(()), |matter| Err(GapCause::Refused(matter)))
            }
        }
    }

    fn why_missing(&mut self, artifact: &Artifact<'_>, location: &Location) -> GapCause {
        let names = KustomizationView::FILE_NAMES.map(|name| location.join(name));
        let mut on_disk = names
            .iter()
            .chain([location])
            .filter(|it| self.repository.file_at(it).is_some() || self.repository.real(it) != **it);
        match on_disk.find_map(|file| artifact.why_without(file)) {
            Some(why) => GapCause::LeftOut(why),
            None if self.want(artifact, location) => GapCause::NotGiven,
            None => GapCause::Absent,
        }
    }

    fn subtree(
        &mut self,
        artifact: &Artifact<'_>,
        folder: &Location,
    ) -> Result<Rc<Tree>, GapCause> {
        if self.open.contains(folder) {
            return Err(GapCause::Refused(
                "leads back to a kustomization that lists it",
            ));
        }
        let subtree =
            (self.open.len() < DEEPEST_KUSTOMIZATION).then(|| self.tree(artifact, folder));
        let fits = |it: &Rc<Tree>| self.open.len() + it.depth <= DEEPEST_KUSTOMIZATION;
        subtree.filter(fits).ok_or(GapCause::TooDeep)
    }

    fn refusal_of(&self, subtree: &Tree, purpose: Purpose) -> Option<&'static str> {
        let kustomization = self.repository.files[subtree.kustomization?]
            .kustomization
            .as_ref()?;
        if kustomization.is_component() && purpose == Purpose::Resource {
            Some("is a Component, and is taken as a resource")
        } else {
            kustomization
                .is_empty()
                .then_some("has an empty kustomization")
        }
    }

    fn gap_at(&self, file: usize, cause: GapCause) -> Gap {
        Gap {
            is_name: true,
            cause,
            entry: self.repository.files[file].location.name().into(),
            span: Span::of_file(file),
        }
    }

    fn add_folder_of_plugins(
        &mut self,
        artifact: &Artifact<'_>,
        folder: Rc<Tree>,
        tree: &mut Tree,
    ) -> Result<(), GapCause> {
        let plugins = Contents::of([folder]);
        tree.inputs.extend(plugins.inputs());
        tree.places.extend(plugins.places().cloned());
        for file in plugins.resources() {
            self.add_plugins(artifact, file, tree);
        }
        // A patch on a plugin's configuration could make it read anything.
        let is_plain = plugins
            .trees
            .iter()
            .all(|it| !it.transforms && it.gaps.is_empty());
        is_plain.then_some(()).ok_or(GapCause::Unreadable)
    }

    fn add_plugins(&mut self, artifact: &Artifact<'_>, file: usize, tree: &mut Tree) {
        tree.inputs.push(file);
        let Ok(configurations) = self.repository.sources()[file].documents(file) else {
            return tree.gaps.push(self.gap_at(file, GapCause::Unreadable));
        };
        for configuration in configurations {
            for listed in KustomizationView(configuration).inputs_of_plugin() {
                self.follow(artifact, listed, tree);
            }
        }
    }
}

fn kustomizations_in(artifact: &Artifact<'_>, folder: &Location) -> Vec<(Location, usize)> {
    let places = KustomizationView::FILE_NAMES
        .iter()
        .map(|name| folder.join(name));
    places
        .filter_map(|at| Some((at.clone(), artifact.file_at(&at)?)))
        .collect()
}
