//! Finds the folders and files that nothing else leads to, and surveys each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::made::routes_among;
use super::own_source::lies_within;
use super::surveyor::{Surveyor, TargetKind};
use super::trail::{Includer, Part, Premises, Use};
use crate::base::kubernetes::Kind;
use crate::gitops::repository::artifact::{Artifact, Contents};
use crate::gitops::repository::instance::BOOTSTRAPPED;
use crate::gitops::repository::telltales::mentions_group_of;
use crate::rules::manifest::{
    FluxKustomizationView, KustomizationView, Location, Manifest, Reach, Root, RootKind, View,
    flux_kustomizations,
};

/// A kustomization, the loose manifests of one folder, or the files that the user has named.
struct Start {
    kind: RootKind,
    folder: Location,
    files: Vec<usize>,
}

/// The order of the starts. A Flux Kustomization that leads to a later one takes its place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// It has a Flux Kustomization that seems to apply its own file.
    Bootstrap,
    /// It has routes, and none is written for it.
    Outermost,
    WithRoutes,
    WithoutRoutes,
}

impl Surveyor<'_, '_> {
    /// Where `has_flux`, a start without routes is applied only as a part of a cluster's folder.
    pub(super) fn survey_starts(&mut self, has_flux: bool, premises: &Premises) {
        let packer = &self.supplier.packer;
        let artifact = if has_flux {
            packer.packed_by(None)
        } else {
            packer.on_disk()
        };
        let starts = self.starts(&artifact, premises);
        let mut cluster_folders = BTreeMap::new();
        for (turn, mut start) in self.in_turn(&artifact, starts) {
            start.files.retain(|file| !self.is_taken(*file, turn));
            if start.files.is_empty() {
                continue;
            }
            let mut root = self.top_root(&start.folder, start.kind, Reach::Elsewhere);
            let is_named = start
                .files
                .iter()
                .any(|file| self.repository.is_named(*file));
            if turn != Turn::WithoutRoutes {
                cluster_folders.extend(
                    (start.kind == RootKind::Loose)
                        .then(|| (start.folder.clone(), root.top.clone())),
                );
            } else if let Some(top) = self.cluster_above(&start.folder, &cluster_folders) {
                root.top.clone_from(top);
            } else if !is_named && !self.was_applied(&start, premises).unwrap_or(!has_flux) {
                root.reach = Reach::Unreached;
            }
            self.survey_start(&artifact, start, root);
        }
        let parts = std::mem::take(&mut self.trail.parts)
            .into_iter()
            .enumerate();
        let is_covered = |(number, part): &(usize, Part)| {
            part.start
                .iter()
                .any(|file| self.taken.get(file) > Some(number))
        };
        self.trail.parts = parts
            .filter(|it| !is_covered(it))
            .map(|(_, part)| part)
            .collect();
    }

    fn was_applied(&self, start: &Start, premises: &Premises) -> Option<bool> {
        let locations = start
            .files
            .iter()
            .map(|file| self.portable(&self.repository.files[*file].location));
        locations
            .filter_map(|location| premises.is_applied.get(&location).copied())
            .max()
    }

    /// A folder of loose Flux Kustomizations is some cluster's path, so Flux applies what lies below it
    /// too. That does not hold if they lead to folders within it.
    fn cluster_above<'c>(
        &self,
        folder: &Location,
        clusters: &'c BTreeMap<Location, String>,
    ) -> Option<&'c String> {
        let (cluster, top) = folder
            .ancestors()
            .find_map(|it| clusters.get_key_value(&it))?;
        let mut below = self
            .targets
            .range(cluster.first_below()..)
            .map(|(target, _)| target);
        let has_target = self.targets.contains_key(cluster)
            || below.next().is_some_and(|it| it.is_within(cluster));
        (!has_target).then_some(top)
    }

    /// Whether a Flux Kustomization has led to this file, or has decided against it.
    fn is_taken(&self, number: usize, turn: Turn) -> bool {
        let file = &self.repository.files[number];
        let least = if file.is_kustomization {
            TargetKind::Bootstrapped
        } else {
            TargetKind::Searched
        };
        let is_decided = || {
            file.location
                .ancestors()
                .any(|folder| self.targets.get(&folder) >= Some(&least))
        };
        self.taken.contains_key(&number)
            || (turn != Turn::Bootstrap && !self.repository.is_named(number) && is_decided())
    }

    fn survey_start(&mut self, artifact: &Artifact<'_>, start: Start, root: Root) {
        let root = self.passing(&Arc::new(root), start.files.iter().copied());
        let objects = if start.kind == RootKind::Kustomized {
            let tree = self.supplier.walker.tree(artifact, &start.folder);
            self.objects_of(&tree, &root)
        } else {
            self.part.resources.extend(&start.files);
            self.note_links(start.files.iter().copied(), &root);
            start
                .files
                .iter()
                .flat_map(|file| self.take(*file, Use::Loose, &root))
                .collect()
        };
        let objects = self.completed(objects);
        let bootstrap = flux_kustomizations(&objects)
            .find_map(|flux| Some((self.folder_applying_itself(&flux)?, flux)));
        match bootstrap {
            Some((folder, flux)) => self.bootstrap(&flux, &folder, root.reach),
            None => {
                self.trail
                    .tops
                    .extend((start.kind == RootKind::Kustomized).then(|| root.top.clone()));
                self.apply(objects);
            }
        }
        let part = std::mem::take(&mut self.part);
        self.trail.parts.push(Part {
            start: start.files,
            is_reached: root.is_reached(),
            ..part
        });
    }

    fn folder_applying_itself(&mut self, flux: &FluxKustomizationView) -> Option<Location> {
        let target = self.supplier.target_of(flux)?;
        let contents = Contents::of([self.supplier.walker.tree(&target.artifact, &target.folder)]);
        let has_own_file = contents
            .resources()
            .any(|file| file == flux.node.span.file as usize);
        has_own_file.then_some(target.folder)
    }

    /// Follows a Flux Kustomization that applies its own file, in the place of the start that has it.
    fn bootstrap(&mut self, written: &FluxKustomizationView, folder: &Location, reach: Reach) {
        let root = Arc::new(Root {
            maker: written.root().maker,
            is_bootstrapped: true,
            ..self.top_root(folder, RootKind::Kustomized, reach)
        });
        let mut follow = |flux: &Manifest| {
            self.part = Part::default();
            self.followed
                .remove(&format!("{}, by {}", root.top, written.full_name()));
            self.follow(&FluxKustomizationView::of(flux.within(&root)))
        };
        let mut followed = follow(written);
        // A patch on it counts from its first run on.
        let is_patched = |it: &FluxKustomizationView| {
            it.full_name() == written.full_name()
                && it.node != written.node
                && it.root().blind_spot.is_none()
        };
        let patched = followed
            .as_ref()
            .and_then(|(_, objects)| flux_kustomizations(objects).find(is_patched));
        if let Some(patched) = patched {
            followed = follow(&patched);
        }
        self.targets
            .insert(folder.clone(), TargetKind::Bootstrapped);

        if let Some((target, objects)) = followed {
            self.open.push((target.artifact.id, target.folder));
            self.apply(objects);
            self.open.pop();
        }
    }

    /// The kustomizations and manifests that no kustomization includes or skips.
    fn starts(&mut self, artifact: &Artifact<'_>, premises: &Premises) -> Vec<Start> {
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

    fn in_turn(&mut self, artifact: &Artifact<'_>, starts: Vec<Start>) -> Vec<(Turn, Start)> {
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
