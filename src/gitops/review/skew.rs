//! Holds the pools to a control plane that the caller names, or that lies among the manifests.

use super::control_planes::{ControlPlanes, Whereabouts};
use super::requested::Requested;
use crate::base::decode::Field;
use crate::base::findings::Report;
use crate::base::yaml::At;
use crate::gitops::repository::Repository;
use crate::model::contract::Key;
use crate::model::contract::rules::check_skew;
use crate::model::names::KubernetesVersion;
use crate::rules::disclosure::Masker;
use crate::rules::manifest::{FoundRelease, Inventory};

const POOLS: At<'static> = At::Start("pools");

pub(super) fn check_skews(
    repository: &Repository,
    requests: &[Requested],
    inventory: &Inventory,
) -> Report {
    let mut report = Report::default();
    let Some(mut known) = ControlPlanes::of(repository, inventory) else {
        return report;
    };
    let pools = inventory
        .pools()
        .filter_map(|pool| Some((pool, place_of_release(pool)?)));
    let pools: Vec<_> = pools.collect();
    let requests: Vec<_> = requests
        .iter()
        .map(|request| (request, place_of_request(request)))
        .collect();
    let places = pools.iter().map(|pool| &pool.1);
    known.meet(
        places.chain(requests.iter().map(|request| &request.1)),
        &mut report,
    );

    for (found, place) in &pools {
        if let Some(control_plane) = known.version_at(place, &mut report) {
            report.append(skew_in_release(found, control_plane));
        }
    }
    for (requested, place) in requests.iter().filter(|(it, _)| it.outputs.is_empty()) {
        if let Some(control_plane) = known.version_at(place, &mut report) {
            report.append(skew_in_request(requested, control_plane));
        }
    }
    report
}

fn place_of_release(found: &FoundRelease) -> Option<Whereabouts<'_>> {
    Some(Whereabouts {
        cluster: found.cluster()?,
        namespace: found.release.effective_target_namespace().map(String::from),
        installation: found.value_of(Key::ManagementCluster),
        root: found.release.root(),
    })
}

fn place_of_request(requested: &Requested) -> Whereabouts<'_> {
    let cluster = requested.request.cluster();
    Whereabouts {
        cluster: cluster.name().as_str(),
        namespace: Some(cluster.effective_namespace().to_string()),
        installation: cluster.management_cluster.text(),
        root: &requested.root,
    }
}

fn skew_in_release(found: &FoundRelease, control_plane: &KubernetesVersion) -> Report {
    let mut report = Report::default();
    if let Some(version) = found.kubernetes_version() {
        check_skew(
            &version,
            control_plane,
            &At::Start(Key::KubernetesVersion.path()),
            &mut report,
        );
    }
    Masker::apply(found.locate_in_values(report), || {
        Masker::of_releases(&[found])
    })
}

/// A request has been held to the version that it states itself.
fn skew_in_request(requested: &Requested, control_plane: &KubernetesVersion) -> Report {
    let mut report = Report::default();
    if requested.request.cluster().control_plane_version() == control_plane {
        return report;
    }
    for (index, pool) in requested.request.pools.indexed() {
        if let Some(image) = pool.machine_image.get() {
            let (version, pool) = (image.kubernetes_version(), POOLS.index(index));
            check_skew(
                &version,
                control_plane,
                &pool.key("machineImage"),
                &mut report,
            );
        }
    }
    report.located(&requested.document)
}
