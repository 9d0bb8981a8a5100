//! Holds a request against the cluster that it is for.

use crate::base::decode::Field;
use crate::base::findings::{Code, Report, list};
use crate::base::kubernetes::Kind;
use crate::base::yaml::At;
use crate::live::observed::{ClusterState, Stop, require_aws};
use crate::model::contract::Key;
use crate::model::names::ClusterName;
use crate::model::request::{Cluster, Request};

const POOLS: At<'static> = At::Start("pools");

pub(crate) fn check_request(
    state: &ClusterState<'_>,
    request: &Request,
    report: &mut Report,
) -> Result<(), Stop> {
    check_cluster(state, request.cluster(), report)?;
    check_owner_api_version(state, request.cluster(), report)?;
    if !request.pools().is_empty() {
        check_zones(state, request, report)?;
        check_teleport_secret(state, request, report)?;
    }
    Ok(())
}

fn check_cluster(
    state: &ClusterState<'_>,
    facts: &Cluster,
    report: &mut Report,
) -> Result<(), Stop> {
    let live_uid = state
        .cluster
        .as_ref()
        .and_then(|cluster| cluster.uid().text());
    if facts.uid.text().is_some_and(|uid| live_uid != Some(uid)) {
        let message = "the uid is stale: no Cluster of this name has it, so Kubernetes would \
                       delete the objects at once";
        report
            .error(Code::StaleUid, "cluster.uid", message)
            .help("remove `uid`, or take a new snapshot");
    } else if let Some(cluster) = &state.cluster {
        require_aws(cluster)?;
    } else {
        report.warning(
            Code::NotFound,
            "cluster.name",
            "there is no such Cluster, so the objects get no owner",
        );
    }
    Ok(())
}

fn check_owner_api_version(
    state: &ClusterState<'_>,
    facts: &Cluster,
    report: &mut Report,
) -> Result<(), Stop> {
    let (Some(version), Some(_)) = (facts.owner_api_version.text(), &state.cluster) else {
        return Ok(());
    };
    let served = state
        .seen
        .get_version(
            Kind::Cluster,
            version,
            &state.namespace,
            state.name.as_str(),
        )?
        .or_refuse()?;
    if served.is_none() {
        let message =
            "the server does not serve this version, so the objects would outlive the cluster";
        report
            .error(Code::InvalidValue, "cluster.ownerApiVersion", message)
            .help("leave it out");
    }
    Ok(())
}

fn check_zones(
    state: &ClusterState<'_>,
    request: &Request,
    report: &mut Report,
) -> Result<(), Stop> {
    if state.cluster.is_none() || request.pools().iter().all(|pool| pool.zones().is_empty()) {
        return Ok(());
    }
    let infrastructure = state.infrastructure()?.if_readable();
    let known = infrastructure.map(|it| it.node_zones()).unwrap_or_default();
    for (index, pool) in request.pools.indexed() {
        let pool_at = POOLS.index(index);
        let zones_at = pool_at.key("zones");
        for (position, zone) in pool.zones.indexed() {
            let at = zones_at.index(position);
            if known.is_empty() {
                report.warning(
                    Code::Assumed,
                    at,
                    format!("the cluster's node subnets cannot be read, so {zone} is unchecked"),
                );
            } else if !known.contains(zone.as_str()) {
                report
                    .error(
                        Code::InvalidValue,
                        at,
                        format!("the cluster has no node subnet in {zone}"),
                    )
                    .help(format!("use one of: {}", list(&known)))
                    .about()
                    .zones
                    .push(zone.to_string());
            }
        }
    }
    Ok(())
}

fn check_teleport_secret(
    state: &ClusterState<'_>,
    request: &Request,
    report: &mut Report,
) -> Result<(), Stop> {
    let is_off = request
        .cluster()
        .teleport()
        .is_some_and(|teleport| teleport.enabled.is_off());
    let secret = state.name.teleport_secret();
    if !is_off && state.lacks_or_warn(Kind::Secret, secret.as_str(), "cluster.teleport", report)? {
        // The Secret comes with the Cluster, and a pool that exists is no worse off than before.
        let pools = request.pool_names();
        let adds_pool = pools.iter().any(|pool| state.release(pool).is_none());
        let message = format!("there is no Secret {secret}, and no node boots without it");
        report
            .error(Code::NotFound, "cluster.teleport", message)
            .help("create it; only a chart before 0.7.2 can do without Teleport")
            .warn_only_if(state.cluster.is_none() || !adds_pool);
    }
    Ok(())
}

/// Derived facts turn Teleport off when its Secret is missing. The user did not ask for that, so a
/// refusal must say why.
pub(crate) fn explain_teleport(report: &mut Report, cluster: &ClusterName) {
    let secret = cluster.teleport_secret();
    for draft in report.drafts_mut() {
        if draft.code == Code::KeyNotInChart && draft.path.ends_with(Key::Teleport.path()) {
            draft.help(format!(
                "the cluster has no Secret {secret}, without which this chart's nodes cannot \
                 boot; create it, or use an older chart"
            ));
        }
    }
}
