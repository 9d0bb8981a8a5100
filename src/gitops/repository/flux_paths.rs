//! Finds the folder that a Flux Kustomization's path names.

use std::collections::BTreeSet;

use super::Repository;
use super::file::IGNORE_FILE;
use super::walker::Walker;
use crate::base::kubernetes::Kind;
use crate::rules::manifest::{
    ArtifactGeneratorView, Fingerprint, FluxKustomizationView, Location, Manifest, View,
    flux_kustomizations,
};

/// The name that `flux bootstrap` gives the source of the repository itself.
const BOOTSTRAPPED_SOURCE: &str = "flux-system";

pub(super) struct FluxPaths<'a> {
    repository: &'a Repository,
    generators: Vec<ArtifactGeneratorView>,
    /// As they are written.
    sources: Vec<&'a Manifest>,
    /// The names of the sources that may well be other repositories.
    other_sources: BTreeSet<&'a str>,
}

impl<'a> FluxPaths<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        let manifests = repository.all_manifests();
        let generators = manifests
            .clone()
            .filter(|it| it.is(Kind::ArtifactGenerator));
        let written = repository.files.iter().flat_map(|file| &file.manifests);
        let sources = written.filter(|it| it.is_flux_source());
        let mut paths = Self {
            repository,
            generators: generators.cloned().map(ArtifactGeneratorView::of).collect(),
            sources: sources.clone().collect(),
            other_sources: sources.filter_map(Manifest::name).collect(),
        };
        paths.other_sources.remove(BOOTSTRAPPED_SOURCE);
        // A path that exists here proves that its source is this repository.
        for kustomization in flux_kustomizations(manifests) {
            let path = kustomization.path();
            if let Some(source) = kustomization.source()
                && path != Location::default()
                && paths
                    .starts(&kustomization)
                    .any(|start| paths.exists(&start, &path))
            {
                paths.other_sources.remove(source.name);
            }
        }
        paths
    }

    /// The path below the nearest folder that has it, from the given one upwards.
    pub fn resolve(
        &self,
        kustomization: &FluxKustomizationView,
        walker: &mut Walker<'_>,
    ) -> Option<Location> {
        let path = self.path_in_repository(kustomization)?;
        let mut has_asked = false;
        for start in self.starts(kustomization) {
            let folder = start.join(path.as_str());
            if self.exists(&start, &path) {
                walker.want(&start.join(IGNORE_FILE));
                return Some(folder);
            }
            // A folder further up is not asked for while a nearer one may exist.
            if !has_asked && !self.repository.was_searched(&folder) {
                walker.want(&folder);
                has_asked = true;
            }
        }
        None
    }

    /// The address and reference of the nearest source of the right name.
    pub fn revision_of(&self, kustomization: &FluxKustomizationView) -> Fingerprint {
        let (wanted, here) = (kustomization.source(), self.folder_of(kustomization));
        let written = self.sources.iter().filter(|source| {
            wanted.is_some_and(|it| {
                source.kind_name() == Some(it.kind) && source.name() == Some(it.name)
            })
        });
        let nearest = written.max_by_key(|source| self.folder_of(source).shared_steps(&here));
        nearest.map_or_else(Fingerprint::default, |it| {
            Fingerprint::of_node(&it.revision())
        })
    }

    fn exists(&self, start: &Location, path: &Location) -> bool {
        self.repository.has_folder(&start.join(path.as_str()))
    }

    fn path_in_repository(&self, kustomization: &FluxKustomizationView) -> Option<Location> {
        let path = kustomization.path();
        let Some(source) = kustomization.source() else {
            return Some(path);
        };
        if source.kind == "ExternalArtifact" {
            let here = self.folder_of(kustomization);
            let origins = self.generators.iter().filter_map(|generator| {
                let origin = generator.origin_of(source.name, &path)?;
                Some((self.folder_of(generator).shared_steps(&here), origin))
            });
            if let Some((_, nearest)) = origins.max() {
                return Some(nearest);
            }
        }
        // The empty path exists everywhere, so it proves nothing.
        let is_elsewhere = path == Location::default() && self.other_sources.contains(source.name);
        let is_above_source = path.steps().next() == Some("..");
        (!is_elsewhere && !is_above_source).then_some(path)
    }

    /// The folders at which a path may start. The last ones serve a repository that lies inside the
    /// given folder.
    fn starts(&self, kustomization: &Manifest) -> impl Iterator<Item = Location> {
        let own = self.folder_of(kustomization);
        let given = self
            .repository
            .given_folder_of(&own)
            .or(self.repository.folders.first());
        let given = given.unwrap_or(&own).clone();
        let upwards = given.ancestors();
        upwards.chain(
            own.ancestors()
                .take_while(move |folder| !given.is_within(folder)),
        )
    }

    fn folder_of(&self, manifest: &Manifest) -> Location {
        match self.repository.files.get(manifest.node.span.file as usize) {
            Some(file) => file.location.folder(),
            None => manifest.root().folder.clone(),
        }
    }
}
