//! Holds the pools to a control plane that the caller names, or that lies among the manifests.

use std::collections::{BTreeMap, BTreeSet};

use super::outputs::Requested;
use crate::contract::Key;
use crate::contract::rules::check_skew;
use crate::decode::Field;
use crate::disclosure::Screen;
use crate::findings::{Code, Report, quoted};
use crate::kubernetes::Kind;
use crate::manifest::{ClusterView, ControlPlaneView, Index, Inventory, Manifest, Root, View};
use crate::names::KubernetesVersion;
use crate::repository::Repository;
use crate::yaml::{At, Path};

/// Where a pool's cluster is, as far as that is known.
struct Whereabouts<'a> {
    cluster: &'a str,
    namespace: Option<&'a str>,
    installation: Option<&'a str>,
    root: &'a Root,
}

struct ControlPlanes<'a> {
    stated: &'a BTreeMap<Option<String>, KubernetesVersion>,
    /// By the cluster's name.
    written: BTreeMap<String, Vec<(Manifest, KubernetesVersion)>>,
    /// The management clusters on which each cluster's name has pools.
    installations: BTreeMap<&'a str, BTreeSet<&'a str>>,
}

pub(super) fn check_skews(
    repository: &Repository,
    requests: &[Requested],
    inventory: &Inventory,
) -> Report {
    let mut report = Report::default();
    let (stated, written) = (
        &repository.control_planes,
        written_control_planes(inventory),
    );
    if stated.is_empty() && written.is_empty() {
        return report;
    }
    let of_manifests = inventory.pools().filter_map(|found| {
        let place = Whereabouts {
            cluster: found.cluster()?,
            namespace: found.release.effective_target_namespace(),
            installation: found.value_of(Key::ManagementCluster),
            root: found.release.root(),
        };
        Some((found, place))
    });
    let of_manifests: Vec<_> = of_manifests.collect();
    let namespaces: Vec<_> = requests
        .iter()
        .map(|it| it.request.cluster().effective_namespace())
        .collect();
    let of_requests = requests
        .iter()
        .zip(&namespaces)
        .map(|(requested, namespace)| {
            let cluster = requested.request.cluster();
            let place = Whereabouts {
                cluster: cluster.name().as_str(),
                namespace: Some(namespace.as_str()),
                installation: cluster.management_cluster.text(),
                root: &requested.root,
            };
            (requested, place)
        });
    let of_requests: Vec<_> = of_requests.collect();

    let mut installations = BTreeMap::<_, BTreeSet<_>>::new();
    for place in of_manifests
        .iter()
        .map(|it| &it.1)
        .chain(of_requests.iter().map(|it| &it.1))
    {
        installations
            .entry(place.cluster)
            .or_default()
            .extend(place.installation);
    }
    let known = ControlPlanes {
        stated,
        written,
        installations,
    };
    known.warn_of_unused_names(&mut report);
    for (found, place) in &of_manifests {
        if let (Some(version), Some(control_plane)) = (found.kubernetes_version(), known.at(place))
        {
            let mut skew = Report::default();
            check_skew(
                &version,
                control_plane,
                &At::Start(Key::KubernetesVersion.path()),
                &mut skew,
            );
            report.append(Screen::apply(found.locate_in_values(skew), || {
                Screen::of_releases(&[found])
            }));
        }
    }
    for (requested, place) in of_requests.iter().filter(|(it, _)| it.outputs.is_empty()) {
        if let Some(control_plane) = known.at(place) {
            report.append(skew_in_request(requested, control_plane));
        }
    }
    report
}

/// A request has been held to the version that it states itself.
fn skew_in_request(requested: &Requested, control_plane: &KubernetesVersion) -> Report {
    let mut report = Report::default();
    if requested.request.cluster().control_plane_version() != control_plane {
        for (index, pool) in requested.request.pools.indexed() {
            if let Some(image) = pool.machine_image.get() {
                let pools = At::Start("pools");
                let at = pools.index(index);
                check_skew(
                    &image.kubernetes_version(),
                    control_plane,
                    &at.key("machineImage"),
                    &mut report,
                );
            }
        }
    }
    report.located(&requested.document)
}

fn written_control_planes(
    inventory: &Inventory,
) -> BTreeMap<String, Vec<(Manifest, KubernetesVersion)>> {
    let of_kind = |kind| inventory.manifests.iter().filter(move |it| it.is(kind));
    let index = Index::new(of_kind(Kind::KubeadmControlPlane));
    let mut written = BTreeMap::<String, Vec<_>>::new();
    let mut add = |cluster: Option<&str>, object: &Manifest, version: Option<KubernetesVersion>| {
        if let Some((cluster, version)) = cluster.zip(version) {
            written
                .entry(cluster.into())
                .or_default()
                .push((object.clone(), version));
        }
    };
    for object in of_kind(Kind::KubeadmControlPlane) {
        let control_plane = ControlPlaneView(object.clone());
        add(
            control_plane.cluster_name(),
            object,
            control_plane.running_version(),
        );
    }
    for object in of_kind(Kind::Cluster) {
        let cluster = ClusterView::of(object.clone());
        let referred = cluster.control_plane().and_then(|to| {
            let found = index.find(to.kind()?, cluster.namespace(), to.name()?, &cluster)?;
            ControlPlaneView(found.object).running_version()
        });
        add(
            cluster.name(),
            object,
            referred.or_else(|| cluster.topology_version()),
        );
    }
    written
}

impl ControlPlanes<'_> {
    /// Of those that lie equally near, the oldest counts.
    fn at(&self, place: &Whereabouts<'_>) -> Option<&KubernetesVersion> {
        let stated = self.stated.get(&Some(place.cluster.into()));
        if let Some(stated) = stated.or(self.stated.get(&None)) {
            return Some(stated);
        }
        // Where two management clusters have a cluster of this name, only the same top tells them
        // apart.
        let has_namesake = self
            .installations
            .get(place.cluster)
            .is_some_and(|it| it.len() > 1);
        let candidates = self
            .written
            .get(place.cluster)?
            .iter()
            .filter(|(object, _)| {
                let namespaces = object.namespace().zip(place.namespace);
                namespaces.is_none_or(|(its, wanted)| its == wanted)
                    && (!has_namesake || object.root().top == place.root.top)
            });
        let nearest = candidates.max_by_key(|(object, version)| {
            (
                place.root.nearness_to(object.root()),
                std::cmp::Reverse(version),
            )
        });
        nearest.map(|(_, version)| version)
    }

    fn warn_of_unused_names(&self, report: &mut Report) {
        let names = self.stated.keys().flatten();
        for name in names.filter(|it| !self.installations.contains_key(it.as_str())) {
            let message = format!(
                "a control plane is given for {}, and no pool of that cluster was seen",
                quoted(name)
            );
            report
                .warning(Code::NotSeen, Path::ROOT, message)
                .help("check the cluster's name");
        }
    }
}
