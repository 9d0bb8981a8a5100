//! A set of manifests, and the releases among them.

use super::index::Index;
use super::{FoundRelease, HelmReleaseView, Manifest, RootKind, View};
use crate::base::kubernetes::Kind;
use crate::model::request::Role;

#[derive(Default)]
pub(crate) struct Inventory {
    pub manifests: Vec<Manifest>,
    /// The pools and companions.
    pub releases: Vec<FoundRelease>,
}

impl Inventory {
    pub fn new(manifests: Vec<Manifest>) -> Self {
        let index = Index::new(&manifests);
        let mut releases = Vec::new();
        for manifest in &manifests {
            if !manifest.resembles(Kind::HelmRelease) || manifest.is_encrypted() {
                continue;
            }
            let release = HelmReleaseView::of(manifest.clone());
            // What a kustomization lists is applied, however little it holds.
            if release.root().kind == RootKind::Kustomized || !release.is_patch() {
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
        let manifests = self.manifests.iter();
        manifests.filter(|manifest| manifest.is(Kind::VultrCluster) && !manifest.is_encrypted())
    }
}
