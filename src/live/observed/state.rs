//! A cluster, and the Flux objects in its namespace.

use super::{Observations, Observed, Stop};
use crate::contract::{Key, Surroundings};
use crate::findings::{Code, list};
use crate::kubernetes::{Kind, labels};
use crate::live::Target;
use crate::manifest::{
    AwsClusterView, ClusterView, ControlPlaneView, FoundRelease, HelmReleaseView, Inventory,
    Manifest, OciRepositoryView, ReleaseView, View,
};
use crate::names::{ClusterName, KubernetesVersion, Region};
use crate::request::{Companion, Role, ValuesKind};

pub(crate) struct ClusterState<'a> {
    pub seen: &'a Observations,
    pub name: ClusterName,
    pub namespace: String,
    /// `None` if it is gone, or not made yet.
    pub cluster: Option<ClusterView>,
    /// Its manifests are all Flux objects of the namespace, and what this cluster's releases refer
    /// to. Its releases are only this cluster's.
    pub inventory: Inventory,
}

impl<'a> ClusterState<'a> {
    /// `None` if no namespace was named, and none has such a cluster.
    pub fn find(seen: &'a Observations, target: &Target) -> Result<Option<Self>, Stop> {
        let name = &target.cluster;
        if let Some(namespace) = &target.namespace {
            return Self::read(seen, namespace.as_str(), name).map(Some);
        }
        let clusters = seen
            .list::<ClusterView>(None)?
            .or_refuse()?
            .unwrap_or_default();
        let namesakes = clusters
            .iter()
            .filter(|cluster| cluster.name() == Some(name.as_str()));
        let namespaces: Vec<&str> = namesakes
            .filter_map(|cluster| cluster.namespace())
            .collect();
        match namespaces[..] {
            [] => Ok(None),
            [namespace] => Self::read(seen, namespace, name).map(Some),
            _ => {
                let message = format!("there is a cluster {name} in each of {}", list(namespaces));
                Err(Stop::refusal(Code::Conflict, message, "name the namespace"))
            }
        }
    }

    /// The state of a cluster that must exist, and its Cluster.
    pub fn require(seen: &'a Observations, target: &Target) -> Result<(Self, ClusterView), Stop> {
        if let Some(state) = Self::find(seen, target)?
            && let Some(cluster) = state.cluster.clone()
        {
            return Ok((state, cluster));
        }
        let message = format!("there is no cluster {}", target.cluster);
        Err(Stop::refusal(
            Code::NotFound,
            message,
            "check the name, the namespace and the context",
        ))
    }

    pub fn read(seen: &'a Observations, namespace: &str, name: &ClusterName) -> Result<Self, Stop> {
        let cluster = seen.get(Some(namespace), name.as_str())?.or_refuse()?;
        let mut listed = list_manifests::<HelmReleaseView>(seen, namespace)?;
        listed.extend(list_manifests::<OciRepositoryView>(seen, namespace)?);
        // Whose a pool is may stand in values that it refers to. So those are read for every likely
        // one first.
        let Inventory {
            mut manifests,
            releases,
        } = Inventory::new(listed);
        for found in releases
            .iter()
            .filter(|found| may_belong_to(&found.release, name.as_str()))
        {
            manifests.extend(seen.values_objects(&found.release, ValuesKind::ALL)?);
        }
        let mut inventory = Inventory::new(manifests);
        inventory
            .releases
            .retain(|found| found.cluster() == Some(name.as_str()));
        Ok(Self {
            seen,
            name: name.clone(),
            namespace: namespace.into(),
            cluster,
            inventory,
        })
    }

    /// An object in the cluster's namespace.
    pub fn get<V: View>(&self, name: &str) -> Result<Observed<V>, Stop> {
        self.seen.get(Some(&self.namespace), name)
    }

    /// Whether an object is known not to exist in the cluster's namespace.
    pub fn lacks(&self, kind: Kind, name: &str) -> Result<bool, Stop> {
        Ok(self
            .seen
            .get_kind(kind, Some(&self.namespace), name)?
            .is_absent())
    }

    /// A HelmRelease or OCIRepository of the namespace, whichever cluster it is for.
    pub fn flux_object(&self, kind: Kind, name: &str) -> Option<&Manifest> {
        self.inventory
            .manifests
            .iter()
            .find(|object| object.has_kind(kind) && object.name() == Some(name))
    }

    /// One of this cluster's pools or companions.
    pub fn release(&self, name: &str) -> Option<&FoundRelease> {
        self.inventory
            .releases
            .iter()
            .find(|found| found.name() == name)
    }

    pub fn companion(&self, companion: Companion) -> Option<&FoundRelease> {
        self.inventory
            .releases
            .iter()
            .find(|found| found.role == Role::Companion(companion))
    }

    /// The cluster's pools, whoever manages them, without those that are being deleted.
    pub fn pools(&self) -> impl Iterator<Item = &FoundRelease> {
        self.inventory
            .pools()
            .filter(|found| !found.release.is_being_deleted())
    }

    /// The cluster's AWSCluster.
    pub fn infrastructure(&self) -> Result<Observed<AwsClusterView>, Stop> {
        let reference = self.cluster.as_ref().and_then(ClusterView::infrastructure);
        Ok(self
            .seen
            .follow(&self.namespace, reference)?
            .map(AwsClusterView::of))
    }

    /// The cluster's region, if that can be read.
    pub fn region(&self) -> Result<Option<Region>, Stop> {
        Ok(self
            .infrastructure()?
            .if_readable()
            .and_then(|it| it.region().value()))
    }

    /// The cluster's Giant Swarm Release.
    pub fn platform_release(&self) -> Result<Observed<ReleaseView>, Stop> {
        match self.cluster.as_ref().and_then(ClusterView::release_version) {
            Some(version) => self.seen.get(None, &ReleaseView::name_on_aws(version)),
            None => Ok(Observed::Absent),
        }
    }

    /// The surroundings of its pools, once `wanted` has taken the place of any namesakes.
    pub fn surroundings_with(&self, wanted: &[FoundRelease]) -> Result<Surroundings, Stop> {
        let mut surroundings = Surroundings {
            region: self.region()?,
            ..Surroundings::default()
        };
        let stays = |live: &&FoundRelease| {
            !live.release.is_being_deleted() && wanted.iter().all(|it| it.name() != live.name())
        };
        for found in wanted
            .iter()
            .chain(self.inventory.releases.iter().filter(stays))
        {
            surroundings.complete_from(&found.told_surroundings());
        }
        Ok(surroundings)
    }

    /// The version that the control plane runs, if that can be read.
    pub fn control_plane_version(&self) -> Result<Option<KubernetesVersion>, Stop> {
        let reference = self.cluster.as_ref().and_then(ClusterView::control_plane);
        let control_plane = self.seen.follow(&self.namespace, reference)?.if_readable();
        Ok(control_plane.and_then(|object| ControlPlaneView(object).running_version()))
    }
}

fn list_manifests<V: View + std::ops::Deref<Target = Manifest>>(
    seen: &Observations,
    namespace: &str,
) -> Result<Vec<Manifest>, Stop> {
    let views = seen
        .list::<V>(Some(namespace))?
        .or_refuse()?
        .unwrap_or_default();
    Ok(views.iter().map(|view| Manifest::clone(view)).collect())
}

fn may_belong_to(release: &HelmReleaseView, cluster: &str) -> bool {
    let in_values = release
        .inline_values()
        .and_then(|values| values.text_at(Key::ClusterName.path()));
    release.shown_name().starts_with(cluster)
        || release.label(labels::CLUSTER) == Some(cluster)
        || in_values == Some(cluster)
}
