//! The pools and companions of a repository, wherever they lie and however well they are seen.

use std::collections::BTreeSet;

use crate::gitops::repository::file::is_checked;
use crate::gitops::repository::ground::Standing;
use crate::model::request::Role;
use crate::model::vultr;
use crate::rules::manifest::{Inventory, Manifest};

/// Pools and companions, each with its name.
pub(super) type Releases = BTreeSet<(Role, String)>;

/// A release, or a VultrCluster.
pub(super) struct Stake {
    pub standing: Standing,
    pub releases: Releases,
    /// Itself, with its source and values.
    pub objects: Vec<Manifest>,
    /// Whether its source or some of its values are nowhere among the files.
    pub lacks_inputs: bool,
}

impl Stake {
    pub fn all_among(objects: &[Manifest]) -> Vec<Self> {
        let inventory = Inventory::new(
            objects
                .iter()
                .filter(|it| is_checked(it))
                .cloned()
                .collect(),
        );
        let releases = inventory.releases.iter().map(|found| Self {
            standing: Standing::of_release(found),
            releases: [(found.role, found.pool_name())].into(),
            objects: found.objects().cloned().collect(),
            lacks_inputs: found.sources().next().is_none()
                || found.inputs.iter().any(|it| it.object.is_none()),
        });
        let may_have_pools = |it: &&Manifest| {
            it.root().blind_spot.is_some() || vultr::gpu_pools(&it.node).next().is_some()
        };
        let clusters = inventory
            .vultr_clusters()
            .filter(may_have_pools)
            .map(|cluster| Self {
                standing: Standing::new(cluster, true),
                releases: pools_of_vultr(cluster).collect(),
                objects: vec![cluster.clone()],
                lacks_inputs: false,
            });
        releases.chain(clusters).collect()
    }

    pub fn is_pool(&self) -> bool {
        self.releases.iter().any(|(role, _)| *role == Role::Pool)
    }
}

/// The pools that a VultrCluster may have, in the form in which a blind spot holds them.
pub fn pools_of_vultr(cluster: &Manifest) -> impl Iterator<Item = (Role, String)> + use<> {
    let names = vultr::possible_pool_names(&cluster.node).into_iter();
    names.map(|name| (Role::Pool, name))
}
