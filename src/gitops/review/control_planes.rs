//! Which control plane a pool joins: one that the caller names, or one among the manifests.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::base::findings::{Code, Report, quoted};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Path;
use crate::gitops::repository::Repository;
use crate::model::names::KubernetesVersion;
use crate::rules::manifest::{
    ClusterView, ControlPlaneView, Index, Inventory, Manifest, Root, View,
};

/// Where a pool's cluster is, as far as that is known.
pub(super) struct Whereabouts<'a> {
    pub cluster: &'a str,
    pub namespace: Option<String>,
    pub installation: Option<&'a str>,
    pub root: &'a Root,
}

/// An object that stands for a control plane, with its version if that can be read.
type WrittenVersion<'a> = (&'a Manifest, Option<KubernetesVersion>);

pub(super) struct ControlPlanes<'a> {
    stated: &'a BTreeMap<Option<String>, KubernetesVersion>,
    /// By the cluster's name.
    written: BTreeMap<String, Vec<WrittenVersion<'a>>>,
    /// The management clusters on which each cluster's name has pools.
    installations: BTreeMap<&'a str, BTreeSet<&'a str>>,
}

impl<'a> ControlPlanes<'a> {
    /// `None` if nothing tells of any.
    pub fn of(repository: &'a Repository, inventory: &'a Inventory) -> Option<Self> {
        let known = Self {
            stated: &repository.control_planes,
            written: written_in(inventory),
            installations: BTreeMap::new(),
        };
        (!known.stated.is_empty() || !known.written.is_empty()).then_some(known)
    }

    /// Takes note of the clusters that have pools, and warns of a stated one that has none.
    pub fn meet<'p>(
        &mut self,
        places: impl Iterator<Item = &'p Whereabouts<'a>>,
        report: &mut Report,
    ) where
        'a: 'p,
    {
        for place in places {
            self.installations
                .entry(place.cluster)
                .or_default()
                .extend(place.installation);
        }
        let names = self.stated.keys().flatten();
        for name in names.filter(|name| !self.installations.contains_key(name.as_str())) {
            let message = format!(
                "a control plane is given for {}, and no pool of that cluster was seen",
                quoted(name)
            );
            report
                .warning(Code::NotSeen, Path::ROOT, message)
                .help("check the cluster's name");
        }
    }

    /// The nearest counts, and of several the oldest. If its version cannot be read, that is said.
    pub fn version_at(
        &self,
        place: &Whereabouts<'_>,
        report: &mut Report,
    ) -> Option<&KubernetesVersion> {
        let stated = self.stated.get(&Some(place.cluster.into()));
        if let Some(stated) = stated.or(self.stated.get(&None)) {
            return Some(stated);
        }
        // Where two management clusters have a cluster of this name, only the top tells them apart.
        let shares_name = self
            .installations
            .get(place.cluster)
            .is_some_and(|it| it.len() > 1);
        let may_be_its = |(object, _): &&WrittenVersion<'_>| {
            let namespaces = object.namespace().zip(place.namespace.as_deref());
            namespaces.is_none_or(|(its, wanted)| its == wanted)
                && (!shares_name || object.root().top == place.root.top)
        };
        let candidates = self.written.get(place.cluster)?.iter().filter(may_be_its);
        let (object, version) = candidates.max_by_key(|(object, version)| {
            (
                place.root.nearness_to(object.root()),
                version.as_ref().map(Reverse),
            )
        })?;
        if version.is_none() {
            let message = "this control plane has no version that can be read, so its pools are not held to it";
            report
                .warning(Code::NotSeen, Path::ROOT, message)
                .help("set `spec.version`, or state the version for a check")
                .at(object.node.span);
        }
        version.as_ref()
    }
}

fn written_in(inventory: &Inventory) -> BTreeMap<String, Vec<WrittenVersion<'_>>> {
    let of_kind = |kind| {
        inventory
            .manifests
            .iter()
            .filter(move |object| object.is(kind))
    };
    let mut written = BTreeMap::<String, Vec<_>>::new();
    for object in of_kind(Kind::KubeadmControlPlane) {
        let control_plane = ControlPlaneView(object.clone());
        if let Some(cluster) = control_plane.cluster_name() {
            written
                .entry(cluster.into())
                .or_default()
                .push((object, control_plane.running_version()));
        }
    }
    let index = Index::new(of_kind(Kind::KubeadmControlPlane));
    for object in of_kind(Kind::Cluster) {
        let cluster = ClusterView::of(object.clone());
        let referred = cluster.control_plane().and_then(|to| {
            let found = index.find(to.kind()?, cluster.namespace(), to.name()?, &cluster)?;
            ControlPlaneView(found.object).running_version()
        });
        if let Some(version) = referred.or_else(|| cluster.topology_version()) {
            written
                .entry(object.shown_name().into())
                .or_default()
                .push((object, Some(version)));
        }
    }
    written
}
