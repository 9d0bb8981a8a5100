//! A cluster, and the Flux objects in its namespace.

use std::collections::{BTreeMap, BTreeSet};

use super::{Observations, Observed, Stop, together};
use crate::base::findings::{Code, Report, list};
use crate::base::kubernetes::{Kind, labels};
use crate::base::yaml::Path;
use crate::live::Target;
use crate::model::contract::{Key, Surroundings};
use crate::model::names::{ClusterName, KubernetesVersion, PoolName, Region};
use crate::model::request::{Companion, Role, ValuesKind};
use crate::rules::manifest::{
    AwsClusterView, ClusterView, ControlPlaneView, FoundRelease, HelmReleaseView, Inventory,
    MachinePoolView, Manifest, OciRepositoryView, ReleaseView, SecretView, View,
};

pub(crate) struct ClusterState<'a> {
    pub seen: &'a Observations,
    pub name: ClusterName,
    pub namespace: String,
    /// `None` if it is gone, or not made yet.
    pub cluster: Option<ClusterView>,
    /// The cluster's pools and companions, and what they refer to.
    pub inventory: Inventory,
    /// Where each release stands in the inventory.
    positions: BTreeMap<String, usize>,
    /// The objects of a GitOps folder, which count in the place of the live ones of the same names.
    /// `None` unless the change goes into a folder.
    in_folder: Option<Vec<Manifest>>,
    /// The folder's encrypted objects, of which it is known only that Flux will apply them.
    encrypted: Vec<Manifest>,
}

impl<'a> ClusterState<'a> {
    /// The namespace that is named, or else the one that has such a cluster.
    pub fn namespace_of(seen: &Observations, target: &Target) -> Result<Option<String>, Stop> {
        let name = &target.cluster;
        if let Some(namespace) = &target.namespace {
            return Ok(Some(namespace.to_string()));
        }
        let clusters = seen
            .list::<ClusterView>(None)?
            .or_refuse()?
            .unwrap_or_default();
        let same_named = clusters
            .iter()
            .filter(|cluster| cluster.name() == Some(name.as_str()));
        let namespaces: Vec<&str> = same_named
            .filter_map(|cluster| cluster.namespace())
            .collect();
        match namespaces[..] {
            [] => Ok(None),
            [namespace] => Ok(Some(namespace.into())),
            _ => {
                let message = format!("there is a cluster {name} in each of {}", list(namespaces));
                Err(Stop::refusal(Code::Conflict, message, "name the namespace"))
            }
        }
    }

    /// `None` if no namespace was named, and none has such a cluster.
    pub fn find(seen: &'a Observations, target: &Target) -> Result<Option<Self>, Stop> {
        Self::namespace_of(seen, target)?
            .map(|namespace| Self::read(seen, &namespace, &target.cluster))
            .transpose()
    }

    /// The state of a cluster that must exist, and its Cluster.
    pub fn require(seen: &'a Observations, target: &Target) -> Result<(Self, ClusterView), Stop> {
        if let Some(state) = Self::find(seen, target)?
            && let Some(cluster) = state.cluster.clone()
        {
            return Ok((state, cluster));
        }
        Err(no_such_cluster(target))
    }

    /// With all of the cluster's releases.
    pub fn read(seen: &'a Observations, namespace: &str, name: &ClusterName) -> Result<Self, Stop> {
        let cluster = seen.get(Some(namespace), name.as_str());
        let releases = seen.list(Some(namespace));
        let sources = seen.list::<OciRepositoryView>(Some(namespace));
        let cluster = cluster?.or_refuse()?;
        let releases = releases?.or_refuse()?.unwrap_or_default();
        sources?.or_refuse()?;
        let state = Self::with_releases(seen, namespace, name, cluster, releases)?;
        // Their inventories tell whether Flux still applies an object that it has labelled.
        let appliers = state
            .inventory
            .manifests
            .iter()
            .filter_map(Manifest::kustomization);
        together(appliers.map(|(namespace, name)| {
            seen.get_kind(Kind::FluxKustomization, Some(namespace), name)
        }))?;
        Ok(state)
    }

    /// With only one pool and the companions, which needs no right to list.
    pub fn read_pool(
        seen: &'a Observations,
        namespace: &str,
        name: &ClusterName,
        pool: &str,
    ) -> Result<Self, Stop> {
        let cluster = seen.get(Some(namespace), name.as_str());
        let companions = Companion::ALL
            .iter()
            .map(|companion| companion.release_name(name));
        let names: BTreeSet<String> = companions
            .map(|name| name.to_string())
            .chain([pool.into()])
            .collect();
        let get = |name: &String| seen.get(Some(namespace), name)?.or_refuse();
        let releases = together(names.iter().map(get));
        let cluster = cluster?.or_refuse()?;
        let releases = releases?.into_iter().flatten().collect();
        Self::with_releases(seen, namespace, name, cluster, releases)
    }

    fn with_releases(
        seen: &'a Observations,
        namespace: &str,
        name: &ClusterName,
        cluster: Option<ClusterView>,
        mut releases: Vec<HelmReleaseView>,
    ) -> Result<Self, Stop> {
        releases.retain(|release| may_belong_to(release, name.as_str()));
        let sources = releases.iter().filter_map(|release| {
            let (other_namespace, name) = release.oci_repository()?;
            Some((other_namespace.unwrap_or(namespace), name))
        });
        let mut manifests = seen.get_all(Kind::OciRepository, sources)?;
        manifests.extend(releases.iter().map(|release| Manifest::clone(release)));
        let inventory = Inventory::new(manifests).with_live_values(seen)?;
        let state = Self {
            seen,
            name: name.clone(),
            namespace: namespace.into(),
            cluster,
            inventory: Inventory::new(Vec::new()),
            positions: BTreeMap::new(),
            in_folder: None,
            encrypted: Vec::new(),
        };
        Ok(state.with_inventory(inventory))
    }

    fn with_inventory(self, mut inventory: Inventory) -> Self {
        // A pool whose values were not seen must not go uncounted, or another would seem the last.
        let prefix = format!("{}-", self.name);
        inventory.releases.retain(|found| match found.cluster() {
            Some(cluster) => cluster == self.name.as_str(),
            None => found.has_unseen_values() && found.name().starts_with(&prefix),
        });
        let names = inventory.releases.iter().map(|found| found.name().into());
        Self {
            positions: names.zip(0..).collect(),
            inventory,
            ..self
        }
    }

    /// The state once Flux has applied these objects of a GitOps folder.
    pub fn with_folder(mut self, mut objects: Vec<Manifest>) -> Self {
        objects.retain(|object| object.namespace() == Some(&self.namespace));
        (self.encrypted, objects) = objects.into_iter().partition(Manifest::is_encrypted);
        let mut manifests = std::mem::take(&mut self.inventory.manifests);
        manifests.retain(|live| !objects.iter().any(|object| object.is_same_object(live)));
        manifests.extend(objects.iter().cloned());
        self.in_folder = Some(objects);
        self.with_inventory(Inventory::new(manifests))
    }

    /// An object in the cluster's namespace.
    pub fn get<V: View>(&self, name: &str) -> Result<Observed<V>, Stop> {
        self.seen.get(Some(&self.namespace), name)
    }

    /// Reads these objects of the cluster's namespace at once, so that looking one up needs no read.
    pub fn read_all(
        &self,
        kind: Kind,
        names: impl IntoIterator<Item = String>,
    ) -> Result<(), Stop> {
        let names: Vec<String> = names.into_iter().collect();
        let wanted = names.iter().map(|name| (&*self.namespace, &**name));
        self.seen.get_all(kind, wanted).map(drop)
    }

    /// Adds what a check of pools will look at to the next batch of reads. It does not stop.
    pub fn read_ahead(&self) {
        let _ = self.infrastructure();
        let _ = self.platform_release();
        let _ = self.control_plane_version();
        let _ = self.lacks(Kind::Secret, self.name.teleport_secret().as_str());
    }

    /// The Secret in which Cluster API keeps the cluster's address and CA, if it can be read.
    pub fn kubeconfig(&self) -> Result<Option<SecretView>, Stop> {
        Ok(self
            .get(self.name.kubeconfig_secret().as_str())?
            .if_readable())
    }

    /// What the chart has rendered for a pool's nodes.
    pub fn machines_of(&self, pool: &FoundRelease) -> Result<Observed<MachinePoolView>, Stop> {
        self.get(&pool.pool_name())
    }

    /// Like [`lacks`](Self::lacks), and warns at `path` if the account may not look.
    pub fn lacks_or_warn(
        &self,
        kind: Kind,
        name: &str,
        path: impl Into<Path>,
        report: &mut Report,
    ) -> Result<bool, Stop> {
        if self
            .encrypted
            .iter()
            .any(|it| it.has_kind(kind) && it.name() == Some(name))
        {
            return Ok(false);
        }
        let observed = self.seen.get_kind(kind, Some(&self.namespace), name)?;
        if let Observed::Forbidden(_) = observed {
            let message =
                format!("the account may not read {kind} {name}, so it is assumed to exist");
            report.warning(Code::Assumed, path, message);
        }
        Ok(observed.is_absent())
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
        let live = || self.seen.already_read(kind, &self.namespace, name);
        self.folder_object(kind, name).or_else(live)
    }

    pub fn folder_object(&self, kind: Kind, name: &str) -> Option<&Manifest> {
        let mut objects = self.in_folder.iter().flatten();
        objects.find(|object| object.has_kind(kind) && object.name() == Some(name))
    }

    /// Whether the change goes into a folder, and not onto the cluster.
    pub fn is_commit(&self) -> bool {
        self.in_folder.is_some()
    }

    pub fn is_in_folder(&self, object: &Manifest) -> bool {
        let mut objects = self.in_folder.iter().flatten();
        objects.any(|it| it.is_same_object(object))
    }

    /// Whether the release stands already where the change is written: in the folder, or else on
    /// the cluster.
    pub fn is_at_destination(&self, found: &FoundRelease) -> bool {
        !self.is_commit() || self.is_in_folder(&found.release)
    }

    /// One of this cluster's pools or companions.
    pub fn release(&self, name: &str) -> Option<&FoundRelease> {
        self.inventory.releases.get(*self.positions.get(name)?)
    }

    /// The pool of this name. Its release usually has the pool's full name, but need not.
    pub fn pool(&self, name: &PoolName) -> Option<&FoundRelease> {
        let name = name.within(&self.name);
        let same_named = self.release(name.as_str());
        let mut pools = self.inventory.pools();
        same_named.or_else(|| pools.find(|found| found.pool_name() == name.as_str()))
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
            .and_then(|entry| entry.region().value()))
    }

    /// The cluster's Giant Swarm Release.
    pub fn platform_release(&self) -> Result<Observed<ReleaseView>, Stop> {
        match self.cluster.as_ref().and_then(ClusterView::release_version) {
            Some(version) => self.seen.get(None, &ReleaseView::name_on_aws(version)),
            None => Ok(Observed::Absent),
        }
    }

    /// The surroundings of its pools, once `wanted` has taken the place of any of the same names.
    pub fn surroundings_with(&self, wanted: &[FoundRelease]) -> Result<Surroundings, Stop> {
        let mut surroundings = Surroundings {
            region: self.region()?,
            ..Surroundings::default()
        };
        let replaced: BTreeSet<&str> = wanted.iter().map(FoundRelease::name).collect();
        let stays = |live: &&FoundRelease| {
            !live.release.is_being_deleted() && !replaced.contains(live.name())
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

impl Inventory {
    /// Reads the values that its releases refer to. Whose a pool is may stand in those.
    pub(in crate::live) fn with_live_values(self, seen: &Observations) -> Result<Self, Stop> {
        let releases: Vec<&HelmReleaseView> = self
            .releases
            .iter()
            .map(|release| &release.release)
            .collect();
        let holders = seen.values_objects(&releases, ValuesKind::ALL)?;
        Ok(match holders.is_empty() {
            true => self,
            false => Self::new([self.manifests, holders].concat()),
        })
    }
}

pub(crate) fn no_such_cluster(target: &Target) -> Stop {
    Stop::refusal(
        Code::NotFound,
        format!("there is no cluster {}", target.cluster),
        "check the name, the namespace and the context",
    )
}

fn may_belong_to(release: &HelmReleaseView, cluster: &str) -> bool {
    let in_values = release
        .inline_values()
        .and_then(|values| values.text_at(Key::ClusterName.path()));
    release.shown_name().starts_with(cluster)
        || release.label(labels::CLUSTER) == Some(cluster)
        || in_values == Some(cluster)
}
