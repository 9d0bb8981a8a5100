//! Surveys each start that no Flux Kustomization has taken, as a part of its own.

use super::starts::{Start, Turn};
use super::surveyor::{Surveyor, TargetKind};
use super::trail::{Part, Premises, Use};
use crate::gitops::repository::artifact::{Artifact, Contents};
use crate::rules::manifest::{
    FluxKustomizationView, Location, Manifest, Reach, Root, RootKind, View, flux_kustomizations,
};
use std::collections::BTreeMap;
use std::sync::Arc;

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
}
