//! Holds a composite against the objects of its namespace that are not its own.
//!
//! Crossplane applies with force. It would take over an object of the same name without a plan.

use std::collections::BTreeMap;

use super::RequiredResource;
use super::spec::with_places;
use crate::base::findings::{Code, Report};
use crate::base::kubernetes::{Kind, labels};
use crate::model::request::{Request, Role};
use crate::rules::manifest::{FoundRelease, Inventory, Manifest};

/// Each object that has the name of a wanted one, and the cluster's other releases.
pub(super) fn required(request: &Request, wanted: &[Manifest]) -> Vec<RequiredResource> {
    let cluster = request.cluster();
    let of_kind = |kind: Kind| RequiredResource {
        api_version: kind.api_version().into(),
        kind: kind.name().into(),
        namespace: cluster.effective_namespace().to_string(),
        name: String::new(),
        labels: BTreeMap::new(),
    };
    let mut of_cluster = of_kind(Kind::HelmRelease);
    let name = cluster.name().to_string();
    of_cluster.labels.insert(labels::CLUSTER.into(), name);

    let mut required = vec![of_cluster];
    for kind in [Kind::OciRepository, Kind::HelmRelease] {
        for object in wanted.iter().filter(|object| object.has_kind(kind)) {
            required.push_mut(of_kind(kind)).name = object.shown_name().into();
        }
    }
    required
}

pub(super) fn check_neighbours(
    request: &Request,
    wanted: &[FoundRelease],
    others: &Inventory,
    report: &mut Report,
) {
    for (new, place) in with_places(wanted, request) {
        let has_its_name = |other: &&Manifest| new.objects().any(|it| it.is_same_object(other));
        let mut pools = others.pools();
        let renderer = pools.find(|other| other.pool_name() == new.name());
        let taken = others.manifests.iter().find(has_its_name);
        if let Some(other) = taken.or(renderer.map(|found| &*found.release)) {
            let message = format!("{other} exists, and is no part of this composite");
            report
                .error(Code::NotOurs, place, message)
                .help("a composite takes nothing over: delete that first, or leave it out here");
        }
    }
    warn_of_missed_pools(request, wanted, others, report);
}

/// A companion knows only the pools that are managed with it.
fn warn_of_missed_pools(
    request: &Request,
    wanted: &[FoundRelease],
    others: &Inventory,
    report: &mut Report,
) {
    let cluster = Some(request.cluster().name().as_str());
    let mut beside: Vec<&FoundRelease> = others.releases.iter().collect();
    beside.retain(|found| found.cluster() == cluster && !found.release.is_being_deleted());
    if beside.is_empty() {
        return;
    }
    let all = || wanted.iter().chain(beside.iter().copied());
    let pools = all().filter(|found| found.role == Role::Pool);
    let pools: Vec<String> = pools.map(FoundRelease::pool_name).collect();
    for found in all() {
        let Role::Companion(companion) = found.role else {
            continue;
        };
        let faults = companion.check_installed(found, &pools).only_errors();
        for fault in faults
            .drafts()
            .iter()
            .filter(|it| it.code == Code::MissesPools)
        {
            let message = format!("{}: {}", found.name(), fault.message);
            report
                .warning(Code::MissesPools, "pools", message)
                .help("manage all of the cluster's pools and companions in one place");
        }
    }
}
