//! Finds the folders and files that nothing else leads to, and puts them in order.

use std::collections::{BTreeMap, BTreeSet};

use super::made::routes_among;
use super::own_source::lies_within;
use super::surveyor::Surveyor;
use super::trail::{Includer, Premises};
use crate::base::kubernetes::Kind;
use crate::gitops::repository::artifact::{Artifact, Contents};
use crate::gitops::repository::instance::BOOTSTRAPPED;
use crate::gitops::repository::telltales::mentions_group_of;
use crate::rules::manifest::{KustomizationView, Location, RootKind};

/// A kustomization, the loose manifests of one folder, or the files that the user has named.
pub(super) struct Start {
    pub kind: RootKind,
    pub folder: Location,
    pub files: Vec<usize>,
}

/// The order of the starts. A Flux Kustomization that leads to a later one takes its place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    /// It has a Flux Kustomization that seems to apply its own file.
    Bootstrap,
    /// It has routes, and none is written for it.
    Outermost,
    WithRoutes,
    WithoutRoutes,
}

impl Surveyor<'_, '_> {
    /// The kustomizations and manifests that no kustomization includes or skips.
    pub(super) fn starts(&mut self, artifact: &Artifact<'_>, premises: &Premises) -> Vec<Start> {
        let repository = self.repository;
        let files = (0..repository.files.len()).filter(|it| {
            let file = &repository.files[*it];
            (file.is_kustomization || file.has_content())
                && !repository.is_hidden(*it)
                && artifact.has(*it)
        });
        let (mut kustomizations, others): (Vec<usize>, Vec<usize>) =
            files.partition(|it| repository.files[*it].is_kustomization);
        // Of two in one folder, the one that kustomize tries first is to be the last here.
        kustomizations.sort_by_key(|it| {
            KustomizationView::FILE_NAMES
                .iter()
                .rev()
                .position(|name| *name == repository.files[*it].location.name())
        });
        let folder_of = |file: usize| repository.files[file].location.folder();
        let folders: BTreeMap<Location, usize> = kustomizations
            .iter()
            .map(|it| (folder_of(*it), *it))
            .collect();
        let from_outside = self.note_what_is_listed(artifact, folders.keys());
        let is_stranded = |file: usize| {
            premises
                .stranded
                .contains(&self.portable(&repository.files[file].location))
        };
        let is_included =
            |file: usize| self.trail.includers.contains_key(&file) || is_stranded(file);

        let mut starts = Vec::new();
        for (folder, &file) in &folders {
            let is_component = repository.files[file]
                .kustomization
                .as_ref()
                .is_some_and(|it| it.is_component());
            let is_start = match repository.given_folder_of(folder) {
                _ if repository.folders.contains(folder) => {
                    !from_outside.contains(&file) && !is_stranded(file)
                }
                Some(given) if folders.contains_key(given) => false,
                _ => !is_included(file) && !is_component,
            };
            starts.extend(is_start.then(|| Start {
                kind: RootKind::Kustomized,
                folder: folder.clone(),
                files: vec![file],
            }));
        }
        let mut loose = BTreeMap::<Option<Location>, Vec<usize>>::new();
        for file in others.into_iter().filter(|it| !is_included(*it)) {
            // What the user has given is skipped only by a kustomization that was given in the same way.
            let decides = |it: &usize| match repository.is_named(file) {
                true => repository.is_named(*it),
                false => repository.is_given(*it) || !repository.is_given(file),
            };
            let mut above = repository.files[file].location.ancestors();
            if !above.any(|folder| folders.get(&folder).is_some_and(decides)) {
                loose
                    .entry((!repository.is_named(file)).then(|| folder_of(file)))
                    .or_default()
                    .push(file);
            }
        }
        starts.extend(loose.into_iter().map(|(folder, files)| Start {
            kind: if folder.is_some() {
                RootKind::Loose
            } else {
                RootKind::Named
            },
            folder: folder.unwrap_or_else(|| repository.anchor()),
            files,
        }));
        starts
    }

    /// Gives the files that are listed by a kustomization which the user has not given.
    fn note_what_is_listed<'f>(
        &mut self,
        artifact: &Artifact<'_>,
        folders: impl Iterator<Item = &'f Location>,
    ) -> BTreeSet<usize> {
        let trees: Vec<_> = folders
            .map(|folder| self.supplier.walker.tree(artifact, folder))
            .collect();
        let (repository, mut from_outside) = (self.repository, BTreeSet::new());
        for tree in Contents::of(trees).trees {
            let name = format!("kustomization {}", self.portable(&tree.folder));
            let linked = tree.subtrees.iter().filter(|(at, it)| *at != it.folder);
            let linked = linked.flat_map(|(at, _)| repository.files_below(at));
            let listed = tree
                .subtrees
                .iter()
                .filter_map(|(_, subtree)| subtree.kustomization);
            for file in listed
                .chain(linked)
                .chain(tree.resources.iter().chain(&tree.inputs).copied())
            {
                // Flux finds what lies below a folder without a kustomization too.
                let is_the_only_way = !repository.files[file].location.is_within(&tree.folder);
                self.add_includer(
                    file,
                    Includer {
                        name: name.clone(),
                        is_route: false,
                        is_the_only_way,
                    },
                );
                from_outside.extend(
                    repository
                        .given_folder_of(&tree.folder)
                        .is_none()
                        .then_some(file),
                );
            }
            self.trail.inputs.extend(&tree.inputs);
            self.trail.includer_names.insert(name);
        }
        from_outside
    }

    pub(super) fn in_turn(
        &mut self,
        artifact: &Artifact<'_>,
        starts: Vec<Start>,
    ) -> Vec<(Turn, Start)> {
        let (repository, mut ordered, mut targets) = (self.repository, Vec::new(), BTreeSet::new());
        for start in starts {
            let files: Vec<usize> = match start.kind {
                RootKind::Kustomized => {
                    Contents::of([self.supplier.walker.tree(artifact, &start.folder)])
                        .resources()
                        .collect()
                }
                _ => start.files.clone(),
            };
            let manifests = || {
                files
                    .iter()
                    .flat_map(|file| &repository.files[*file].manifests)
            };
            let has_broken_route = |file: &usize| {
                repository.files[*file].fault.is_some()
                    && repository.sources()[*file]
                        .may_say(|text| mentions_group_of(Kind::FluxKustomization, text))
            };
            let routes = routes_among(manifests());
            let has_routes = !routes.is_empty()
                || manifests().any(|it| it.has_kind(Kind::ResourceSet))
                || files.iter().any(has_broken_route);
            let mut turn = if has_routes {
                Turn::Outermost
            } else {
                Turn::WithoutRoutes
            };
            for flux in routes {
                let folder = repository.top.join(flux.path().as_str());
                if folder != repository.top || flux.shown_name() == BOOTSTRAPPED {
                    turn = if lies_within(repository, &flux, &folder) {
                        Turn::Bootstrap
                    } else {
                        turn
                    };
                    targets.insert(folder);
                }
            }
            ordered.push((turn, start));
        }
        for (turn, start) in &mut ordered {
            if *turn == Turn::Outermost && start.folder.ancestors().any(|it| targets.contains(&it))
            {
                *turn = Turn::WithRoutes;
            }
        }
        ordered.sort_by_key(|(turn, _)| *turn);
        ordered
    }
}
