//! A set of manifests, and the releases among them.

use super::index::Index;
use super::{FoundRelease, HelmReleaseView, Manifest, View};
use crate::kubernetes::Kind;
use crate::request::Role;
use crate::yaml::Source;

#[derive(Default)]
pub(crate) struct Inventory {
    pub manifests: Vec<Manifest>,
    /// The pools and companions.
    pub releases: Vec<FoundRelease>,
}

impl Inventory {
    /// The kinds that a release is made of, and those that are checked beside releases.
    pub const KINDS: [Kind; 5] = [
        Kind::HelmRelease,
        Kind::OciRepository,
        Kind::Secret,
        Kind::ConfigMap,
        Kind::VultrCluster,
    ];

    /// `sources` are the files that the manifests come from, if any.
    pub fn new(manifests: Vec<Manifest>, sources: &[Source]) -> Self {
        let index = Index::new(&manifests, sources);
        let mut releases = Vec::new();
        for manifest in readable(&manifests, Kind::HelmRelease) {
            let release = HelmReleaseView::of(manifest.clone());
            if !release.is_patch() {
                releases.extend(FoundRelease::join(release, &index));
            }
        }
        Self {
            manifests,
            releases,
        }
    }

    pub fn pools(&self) -> impl Iterator<Item = &FoundRelease> {
        self.releases
            .iter()
            .filter(|found| found.role == Role::Pool)
    }

    pub fn vultr_clusters(&self) -> impl Iterator<Item = &Manifest> {
        readable(&self.manifests, Kind::VultrCluster)
    }
}

fn readable(manifests: &[Manifest], kind: Kind) -> impl Iterator<Item = &Manifest> {
    manifests
        .iter()
        .filter(move |manifest| manifest.is(kind) && !manifest.is_encrypted())
}
