//! Sorts releases into as few requests as give them all.

use super::{chart_of, operator_of, pool_of, serving_of, settings_of};
use crate::contract::{Key, Switch};
use crate::findings::{Code, Findings};
use crate::inspect::{FoundRelease, Inventory, check_release};
use crate::names::ChartVersion;
use crate::record::{Optional, Slot};
use crate::request::{Cluster, Pool, Release, Request, Role};

/// `version_for` answers for a chart that floats. The control plane's version is left at a pool's.
pub(crate) fn requests_of(
    inventory: &Inventory,
    version_for: &dyn Fn(&FoundRelease) -> Option<ChartVersion>,
    findings: &mut Findings,
) -> Vec<Request> {
    let mut releases: Vec<&FoundRelease> = inventory.releases.iter().collect();
    releases.sort_by_key(|found| found.role);
    let mut requests: Vec<Request> = Vec::new();
    for found in releases {
        let mut faults = check_release(found, &[]);
        // The rest is either mended by composing, or named as a loss.
        faults.retain(|fault| fault.is_error() && fault.code != Code::FloatingVersion);
        let is_sound = faults.is_empty();
        findings.append(faults);
        let Some(chart) = chart_of(found, version_for(found), findings).filter(|_| is_sound) else { continue };
        let settings = settings_of(found);
        if found.role == Role::Pool {
            if let Some((cluster, pool)) = pool_of(found, chart, findings) {
                add_pool(cluster, pool, settings, &mut requests);
            }
            continue;
        }
        let Some(request) = home_of(found, settings, &mut requests) else {
            let mut alone = Findings::default();
            alone
                .warning(
                    Code::NotImported,
                    "metadata.name",
                    "without a pool of its cluster, the cluster's facts are not known",
                )
                .help("import it together with a pool");
            findings.append(found.release.place(alone));
            continue;
        };
        match found.role {
            Role::Operator => request.operator = operator_of(found, chart).into(),
            _ => request.serving = serving_of(found, chart, request.cluster(), findings).into(),
        }
    }
    requests
}

/// Adds a pool to the request with its cluster's values and its settings, or to a new one.
fn add_pool(cluster: Cluster, pool: Pool, settings: Optional<Release>, requests: &mut Vec<Request>) {
    // A chart that has lost the key always joins Teleport, so it fits in with pools that say so.
    let always_joins = |pool: &Pool| !pool.contract().offers(Key::Teleport);
    let joining = |cluster: &Cluster| cluster.clone().with_teleport(Switch::new(true));
    let fits = |request: &&mut Request| {
        let theirs = request.cluster();
        let ours = Cluster { control_plane_version: theirs.control_plane_version.clone(), ..cluster.clone() };
        let is_same = *theirs == ours
            || (always_joins(&pool) && *theirs == joining(&ours))
            || (request.pools().iter().all(always_joins) && joining(theirs) == ours);
        is_same && request.release == settings
    };
    let Some(request) = requests.iter_mut().filter(|request| request.cluster().name() == cluster.name()).find(fits)
    else {
        return requests.push(Request { release: settings, ..Request::new(cluster).with_pool(pool) });
    };
    if cluster.teleport.is_given() {
        request.cluster.value.teleport = cluster.teleport;
    }
    if let Some(pools) = request.pools.get_mut() {
        pools.items.push(pool);
    }
}

/// The request that a companion belongs in: one of its cluster with the same settings, which is added if need be.
fn home_of<'a>(
    found: &FoundRelease,
    settings: Optional<Release>,
    requests: &'a mut Vec<Request>,
) -> Option<&'a mut Request> {
    let is_of_cluster = |request: &Request| {
        let namespace = found.release.namespace();
        request.cluster().name().as_str() == found.cluster()
            && (namespace.is_empty() || request.cluster().effective_namespace().as_str() == namespace)
    };
    // Only companions show `dependsOn`, and the operator has no service account.
    let shared = |settings: &Optional<Release>| {
        let mut settings = Release { depends_on: Optional::Unset, ..settings.get().cloned().unwrap_or_default() };
        if found.role == Role::Operator {
            settings.service_account_name = Optional::Unset;
        }
        settings
    };
    let position =
        requests.iter().position(|request| is_of_cluster(request) && shared(&request.release) == shared(&settings));
    if position.is_none() {
        let cluster = requests.iter().find(|request| is_of_cluster(request))?.cluster().clone();
        requests.push(Request { release: settings, ..Request::new(cluster) });
    }
    let position = position.unwrap_or(requests.len() - 1);
    let request = requests.get_mut(position)?;
    if !found.release.node.items_at("spec.dependsOn").is_empty() {
        request.release = request.release().cloned().unwrap_or_default().with_depends_on(true).into();
    }
    Some(request)
}
