//! Finds a cluster's backend, and keeps it in line with the cluster's pools.

use super::backend::{Backend, ClusterAccess, compose_backend, config_map_name, missing_access};
use crate::contract::PoolSummary;
use crate::findings::Code;
use crate::kubernetes::labels;
use crate::live::LiveOptions;
use crate::live::guards::Owner;
use crate::live::observed::{ClusterState, Observations, Stop};
use crate::live::writes::Decision;
use crate::manifest::{ConfigMapView, FoundRelease, Manifest, SecretView, View};
use crate::names::ClusterName;
use crate::request::{Cluster, Companion};

/// The backend of a cluster that may be the management cluster, and may be gone.
///
/// A backend's name has no namespace in it. So only its content tells it from that of a cluster
/// with the same name in another organization.
pub(crate) fn find_backend(
    seen: &Observations,
    cluster: &ClusterName,
    organization: Option<&str>,
    options: &LiveOptions,
) -> Result<Option<Backend>, Stop> {
    for name in [config_map_name(Some(cluster)), config_map_name(None)] {
        if let Some(backend) = get_backend(seen, &name, options)?
            && backend.0.label(labels::CLUSTER) == Some(cluster.as_str())
            && organization.is_none_or(|organization| backend.may_be_for(organization))
        {
            return Ok(Some(backend));
        }
    }
    Ok(None)
}

/// Makes or updates the cluster's backend.
pub(crate) fn put_backend(
    state: &ClusterState<'_>,
    cluster: &Cluster,
    pools: &[&FoundRelease],
    options: &LiveOptions,
    decision: &mut Decision,
) -> Result<(), Stop> {
    let remote = (!cluster.is_management_cluster()).then(|| cluster.name());
    let live = get_backend(state.seen, &config_map_name(remote), options)?;
    if let Some(live) = &live {
        Owner {
            cluster: cluster.name(),
            manager: options.manager(),
        }
        .check_writable(&live.0, &mut decision.report);
        if !live.may_be_for(cluster.organization().as_str()) {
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
        Some(name) => state
            .get::<SecretView>(name.kubeconfig_secret().as_str())?
            .if_readable(),
        None => None,
    };
    let access = access.as_ref().and_then(ClusterAccess::in_secret);
    let pools = summaries(pools);
    // Without the kubeconfig, a backend that exists keeps the address that it has.
    let wanted = compose_backend(cluster, &pools, access.as_ref(), options)
        .or_else(|| live.as_ref()?.with_pools(&pools));
    let Some(wanted) = wanted else {
        decision.report.append(missing_access(cluster));
        return Ok(());
    };
    let wanted_document = Backend(ConfigMapView::of(Manifest::from_value(&wanted))).document();
    match &live {
        Some(live) if live.document() == wanted_document => {}
        live => decision.put(live.as_ref().map(|live| &*live.0), wanted),
    }
    Ok(())
}

/// Lists these pools in a backend, and changes nothing else in it.
pub(crate) fn relist_backend(backend: &Backend, pools: &[&FoundRelease], decision: &mut Decision) {
    if let Some(wanted) = backend.with_pools(&summaries(pools)) {
        decision.put(Some(&backend.0), wanted);
    }
}

fn get_backend(
    seen: &Observations,
    name: &str,
    options: &LiveOptions,
) -> Result<Option<Backend>, Stop> {
    Ok(seen
        .get(Some(options.backend_namespace()), name)?
        .or_refuse()?
        .map(Backend))
}

fn summaries(pools: &[&FoundRelease]) -> Vec<PoolSummary> {
    pools.iter().filter_map(|pool| pool.summary()).collect()
}
