//! A cluster and the Flux objects in its namespace.

use super::Target;
use super::observe::{Kind, Observations, Stop, refusal};
use crate::findings::{Code, list};
use crate::inspect::{FoundRelease, Inventory, Manifest};
use crate::names::KubernetesVersion;
use crate::request::{CLUSTER_LABEL, Role};

pub(super) struct Scene<'a> {
    pub seen: &'a Observations,
    pub name: &'a str,
    pub namespace: &'a str,
    /// `None` if it is gone, or not made yet.
    pub cluster: Option<&'a Manifest>,
    /// All of the namespace's Flux objects, what this cluster's releases refer to, and those releases.
    pub inventory: Inventory,
}

impl<'a> Scene<'a> {
    /// `None` if there is no such cluster, and no namespace was named.
    pub fn find(seen: &'a Observations, target: &'a Target) -> Result<Option<Self>, Stop> {
        let name = target.cluster.as_str();
        if let Some(namespace) = &target.namespace {
            return Self::read(seen, namespace.as_str(), name).map(Some);
        }
        match seen
            .list(Kind::CLUSTER, "")?
            .iter()
            .filter(|cluster| cluster.name() == name)
            .map(Manifest::namespace)
            .collect::<Vec<_>>()[..]
        {
            [] => Ok(None),
            [namespace] => Self::read(seen, namespace, name).map(Some),
            ref several => Err(refusal(
                Code::Conflict,
                format!("there is a cluster {name} in each of {}", list(several)),
                "name the namespace",
            )),
        }
    }

    /// The scene of a cluster that must exist.
    pub fn require(seen: &'a Observations, target: &'a Target) -> Result<(Self, &'a Manifest), Stop> {
        let missing = || {
            refusal(
                Code::NotFound,
                format!("there is no cluster {}", target.cluster),
                "check the name, the namespace and the context",
            )
        };
        Self::find(seen, target)?.and_then(|scene| scene.cluster.map(|cluster| (scene, cluster))).ok_or_else(missing)
    }

    pub fn read(seen: &'a Observations, namespace: &'a str, name: &'a str) -> Result<Self, Stop> {
        let cluster = seen.get(Kind::CLUSTER, namespace, name)?;
        let listed = [seen.list(Kind::HELM_RELEASE, namespace)?, seen.list(Kind::OCI_REPOSITORY, namespace)?].concat();
        let Inventory { mut manifests, releases } = Inventory::new(listed, &[]);
        let may_be_ours = |release: &Manifest| {
            release.name().starts_with(name)
                || release.label(CLUSTER_LABEL) == Some(name)
                || release.text("spec.values.cluster.name") == name
        };
        for found in releases.iter().filter(|found| may_be_ours(&found.release)) {
            manifests.extend(inputs_of(seen, &found.release, &["ConfigMap", "Secret"])?);
        }
        let mut inventory = Inventory::new(manifests, &[]);
        inventory.releases.retain(|found| found.cluster() == name);
        Ok(Self { seen, name, namespace, cluster, inventory })
    }

    /// An object in the cluster's namespace.
    pub fn object(&self, kind: &str, name: &str) -> Result<Option<&Manifest>, Stop> {
        match kind {
            "HelmRelease" | "OCIRepository" => {
                Ok(self.inventory.manifests.iter().find(|object| object.kind() == kind && object.name() == name))
            }
            _ => self.seen.get(Kind::core(kind), self.namespace, name),
        }
    }

    /// Whether a core object is known not to exist.
    pub fn lacks(&self, kind: &str, name: &str) -> Result<bool, Stop> {
        Ok(matches!(self.seen.try_get(Kind::core(kind), self.namespace, name)?, Ok(None)))
    }

    pub fn release(&self, name: &str) -> Option<&FoundRelease> {
        self.inventory.releases.iter().find(|found| found.release.name() == name)
    }

    pub fn companion(&self, role: Role) -> Option<&FoundRelease> {
        self.inventory.releases.iter().find(|found| found.role == role)
    }

    /// The cluster's pools, whoever manages them, less those on their way out.
    pub fn pools(&self) -> impl Iterator<Item = &FoundRelease> {
        self.inventory.pools().filter(|found| !found.release.is_being_deleted())
    }

    /// The version that the control plane runs. During an upgrade that is not yet the one it is asked to run.
    pub fn control_plane_version(&self) -> Result<Option<KubernetesVersion>, Stop> {
        let Some(cluster) = self.cluster else { return Ok(None) };
        let control_plane = self.seen.follow(cluster, "spec.controlPlaneRef")?;
        let version = |path| control_plane?.text(path).split(['-', '+']).next()?.parse::<KubernetesVersion>().ok();
        Ok(["status.version", "spec.version"].into_iter().filter_map(version).min_by_key(KubernetesVersion::triple))
    }
}

/// The objects of these kinds that a HelmRelease takes values from, as far as they exist and may be read.
pub(super) fn inputs_of(seen: &Observations, release: &Manifest, kinds: &[&str]) -> Result<Vec<Manifest>, Stop> {
    let mut inputs = Vec::new();
    for reference in release.node.items_at("spec.valuesFrom") {
        if let Some((kind, name)) =
            reference.text_at("kind").filter(|kind| kinds.contains(kind)).zip(reference.text_at("name"))
        {
            inputs.extend(seen.get_if_allowed(Kind::core(kind), release.namespace(), name)?.cloned());
        }
    }
    Ok(inputs)
}
