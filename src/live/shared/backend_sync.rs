//! Finds a cluster's backend, and keeps it in line with the cluster's pools.

use serde_json::Value;

use super::backend::{Backend, compose_backend, config_map_name, serving_namespace_in};
use super::backend_access::{ClusterAccess, missing_access};
use crate::base::findings::Code;
use crate::base::kubernetes::labels;
use crate::live::LiveOptions;
use crate::live::guards::Owner;
use crate::live::observed::{ClusterState, Observations, Observed, Stop, together};
use crate::live::writes::Decision;
use crate::model::contract::PoolSummary;
use crate::model::names::{ClusterName, Namespace};
use crate::model::request::{Cluster, Companion};
use crate::rules::manifest::{ClusterView, ConfigMapView, FoundRelease, Manifest, View};

/// The backends of a cluster that may be the management cluster, and may be gone. A workload
/// cluster may still have one under the name that is now the management cluster's.
///
/// A backend's name has no namespace in it. So only its content tells it from that of a cluster
/// with the same name in another organization.
pub(crate) fn find_backends(
    seen: &Observations,
    cluster: &ClusterName,
    organization: Option<&str>,
    options: &LiveOptions,
) -> Result<Observed<Vec<Backend>>, Stop> {
    let names = [config_map_name(Some(cluster)), config_map_name(None)];
    let (mut backends, mut forbidden) = (Vec::new(), None);
    for backend in together(names.iter().map(|name| get_backend(seen, name, options)))? {
        match backend {
            Observed::Found(backend) if is_for(&backend, cluster, organization) => {
                backends.push(backend);
            }
            Observed::Found(_) | Observed::Absent => {}
            Observed::Forbidden(read) => forbidden = forbidden.or(Some(read)),
        }
    }
    Ok(match forbidden {
        Some(read) if backends.is_empty() => Observed::Forbidden(read),
        _ => Observed::Found(backends),
    })
}

fn is_for(backend: &Backend, cluster: &ClusterName, organization: Option<&str>) -> bool {
    backend.0.label(labels::CLUSTER) == Some(cluster.as_str())
        && organization.is_none_or(|organization| backend.may_be_for(organization))
}

/// Where models run: as the options say, or else the cluster's backend, or else by default.
pub(crate) fn serving_namespace(
    state: &ClusterState<'_>,
    options: &LiveOptions,
) -> Result<String, Stop> {
    let backends = backends_of(state, options)?.if_readable();
    let document = backends.iter().flatten().find_map(Backend::parsed);
    Ok(serving_namespace_in(&document.unwrap_or_default(), options).into())
}

/// Whether [`serving_namespace`] gives the default only because the backend may not be read.
pub(crate) fn is_serving_namespace_assumed(
    state: &ClusterState<'_>,
    options: &LiveOptions,
) -> Result<bool, Stop> {
    let is_unread = matches!(backends_of(state, options)?, Observed::Forbidden(_));
    Ok(is_unread && options.serving_namespace.is_none())
}

pub(crate) fn backends_of(
    state: &ClusterState<'_>,
    options: &LiveOptions,
) -> Result<Observed<Vec<Backend>>, Stop> {
    let cluster = state.cluster.as_ref();
    let organization = cluster.and_then(ClusterView::effective_organization);
    find_backends(state.seen, &state.name, organization, options)
}

/// Makes or updates the cluster's backend. `discovery` is where someone else's serving describes
/// itself.
pub(crate) fn put_backend(
    state: &ClusterState<'_>,
    cluster: &Cluster,
    pools: &[&FoundRelease],
    discovery: Option<Namespace>,
    options: &LiveOptions,
    decision: &mut Decision,
) -> Result<(), Stop> {
    let remote = (!cluster.is_management_cluster()).then(|| cluster.name());
    let owner = Owner::of(state, options);
    let organization = cluster.organization().as_str();
    let live = get_backend(state.seen, &config_map_name(remote), options);
    let under_old_name = remote.map(|_| get_backend(state.seen, &config_map_name(None), options));
    let live = live?.or_refuse()?;
    let under_old_name = under_old_name
        .transpose()?
        .and_then(Observed::if_readable)
        .filter(|old| owner.owns(&old.0) && old.may_be_for(organization));
    if let Some(live) = &live {
        owner.check_writable(&live.0, &mut decision.report);
        if !live.may_be_for(organization) {
            let message = format!(
                "{} is the backend of another organization's cluster of this name",
                live.0.kind_and_name()
            );
            decision
                .report
                .error(Code::NotOurs, Companion::Serving.key(), message)
                .help("serve from only one of them");
        }
    }
    let access = match remote {
        Some(_) => state.kubeconfig()?,
        None => None,
    };
    let access = access.as_ref().and_then(ClusterAccess::in_secret);
    let pools = summaries(pools);
    let existing = live.as_ref().or(under_old_name.as_ref());
    // Without the kubeconfig, a backend that exists keeps the address that it has.
    let wanted = compose_backend(
        cluster,
        &pools,
        access.as_ref(),
        options,
        existing,
        discovery,
    )
    .or_else(|| live.as_ref()?.with_pools(&pools));
    let Some(wanted) = wanted else {
        decision.report.append(missing_access(cluster));
        return Ok(());
    };
    put_unless_same(live.as_ref(), wanted, decision);
    if let Some(old) = under_old_name {
        decision.remove(&old.0);
    }
    Ok(())
}

/// False if whoever provides serving has registered it too.
pub(crate) fn may_make_backend(
    state: &ClusterState<'_>,
    options: &LiveOptions,
) -> Result<bool, Stop> {
    let (owner, backends) = (
        Owner::of(state, options),
        backends_of(state, options)?.if_readable(),
    );
    Ok(backends
        .iter()
        .flatten()
        .all(|backend| owner.owns(&backend.0)))
}

/// Keeps a backend that exists true, and makes none.
pub(crate) fn keep_backend_true(
    state: &ClusterState<'_>,
    pools: &[&FoundRelease],
    options: &LiveOptions,
    decision: &mut Decision,
) -> Result<(), Stop> {
    // Without serving there is seldom a backend, so an account need not be able to look.
    for backend in backends_of(state, options)?.if_readable().iter().flatten() {
        if Owner::of(state, options).owns(&backend.0) {
            relist_backend(backend, pools, decision);
        } else if backend
            .with_pools(&summaries(pools))
            .is_some_and(|it| !says_the_same(backend, &it))
        {
            let message = format!(
                "{} is not ours to change, and does not match the cluster's pools",
                backend.0.kind_and_name()
            );
            decision
                .report
                .warning(Code::MissesPools, Companion::Serving.key(), message)
                .help("update it where it is managed");
        }
    }
    Ok(())
}

/// Lists these pools in a backend, and changes nothing else in it.
pub(crate) fn relist_backend(backend: &Backend, pools: &[&FoundRelease], decision: &mut Decision) {
    if let Some(wanted) = backend.with_pools(&summaries(pools)) {
        put_unless_same(Some(backend), wanted, decision);
    }
}

/// cluster-manager lays the same document out differently.
fn says_the_same(live: &Backend, wanted: &Value) -> bool {
    live.document() == Backend(ConfigMapView::of(Manifest::from_value(wanted))).document()
}

fn put_unless_same(live: Option<&Backend>, wanted: Value, decision: &mut Decision) {
    match live {
        Some(live) if says_the_same(live, &wanted) => {
            decision.wanted.push(Manifest::clone(&live.0))
        }
        _ => decision.put(live.map(|live| &*live.0), wanted),
    }
}

fn get_backend(
    seen: &Observations,
    name: &str,
    options: &LiveOptions,
) -> Result<Observed<Backend>, Stop> {
    let config_map = seen.get(Some(options.backend_namespace()), name)?;
    Ok(config_map.map(Backend))
}

fn summaries(pools: &[&FoundRelease]) -> Vec<PoolSummary> {
    pools.iter().filter_map(|pool| pool.summary()).collect()
}
