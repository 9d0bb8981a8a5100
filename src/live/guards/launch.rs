//! Whether a request's pools can launch nodes, going by the live cluster rather than by what the
//! request says about it.

use crate::check::consequences;
use crate::contract::Surroundings;
use crate::contract::rules::{check_cluster_chart, check_release_of_cluster, check_skew};
use crate::findings::{Code, Report, quoted};
use crate::live::observed::{ClusterState, Stop};
use crate::manifest::FoundRelease;
use crate::names::{ChartVersion, KubernetesVersion};
use crate::request::Request;
use crate::yaml::At;

const POOLS: At<'static> = At::Start("pools");
const CONTROL_PLANE: At<'static> = At::Start("cluster.controlPlaneVersion");
const REGION: &str = "cluster.region";

/// Drops the warnings of an offline check that [`check_launch`] decides anew.
pub(crate) fn drop_offline_guesses(report: &mut Report) {
    let guesses = [
        Code::VersionSkew,
        Code::ReleaseTooOld,
        Code::NotOffered,
        Code::SharingUsesLimit,
        Code::RuntimeMismatch,
    ];
    report.retain(|draft| draft.is_error() || !guesses.contains(&draft.code));
}

/// The request's own faults, and whether its pools can launch on this cluster.
pub(crate) fn check_on_cluster(
    state: &ClusterState<'_>,
    request: &Request,
    surroundings: &Surroundings,
) -> Result<Report, Stop> {
    let mut report = request.report();
    drop_offline_guesses(&mut report);
    check_launch(state, request, surroundings, &mut report)?;
    Ok(report)
}

pub(crate) fn check_launch(
    state: &ClusterState<'_>,
    request: &Request,
    surroundings: &Surroundings,
    report: &mut Report,
) -> Result<(), Stop> {
    if request.pools().is_empty() {
        return Ok(());
    }
    let control_plane = control_plane_version(state, request, report)?;
    check_release(state, &control_plane, report)?;
    check_region(state, request, surroundings, report)?;
    for (index, pool) in request.pools.indexed() {
        let version = pool.machine_image().kubernetes_version();
        check_skew(
            &version,
            &control_plane,
            &POOLS.index(index).key("machineImage"),
            report,
        );
        report.append(pool.check_surroundings(index, request.cluster(), surroundings));
    }
    Ok(())
}

/// Warns of what new companions do to a pool that the requests do not mention.
pub(crate) fn check_unmentioned_pool(
    pool: &FoundRelease,
    before: &Surroundings,
    after: &Surroundings,
) -> Report {
    match pool.summary().and_then(|summary| summary.cost.capacity) {
        Some(capacity) => consequences(&quoted(&pool.pool_name()), &capacity, before, after),
        None => Report::default(),
    }
}

fn control_plane_version(
    state: &ClusterState<'_>,
    request: &Request,
    report: &mut Report,
) -> Result<KubernetesVersion, Stop> {
    Ok(state.control_plane_version()?.unwrap_or_else(|| {
        let stated = request.cluster().control_plane_version();
        let message =
            format!("the control plane's version cannot be read, so the request's {stated} counts");
        report.warning(Code::Assumed, CONTROL_PLANE, message);
        stated.clone()
    }))
}

fn check_release(
    state: &ClusterState<'_>,
    control_plane: &KubernetesVersion,
    report: &mut Report,
) -> Result<(), Stop> {
    let cluster_aws = state.platform_release()?.if_readable().and_then(|it| {
        it.component_version("cluster-aws")?
            .parse::<ChartVersion>()
            .ok()
    });
    if let Some(version) = cluster_aws {
        check_cluster_chart(version.triple(), &CONTROL_PLANE, report);
        return Ok(());
    }
    check_release_of_cluster(control_plane, &CONTROL_PLANE, report);
    // A Cluster that does not exist has been reported already.
    if state.cluster.is_some() {
        let message = "the cluster's Release is missing, forbidden or has no version of \
                       cluster-aws, so its Kubernetes version stands for it";
        report
            .warning(Code::Assumed, CONTROL_PLANE, message)
            .help("make sure that it is 34.1.0 or later");
    }
    Ok(())
}

fn check_region(
    state: &ClusterState<'_>,
    request: &Request,
    surroundings: &Surroundings,
    report: &mut Report,
) -> Result<(), Stop> {
    if let (Some(stated), Some(live)) = (request.cluster().region(), state.region()?)
        && *stated != live
    {
        report
            .error(
                Code::Conflict,
                REGION,
                format!("the cluster lies in {live}, not in {stated}"),
            )
            .help(format!("write {live}, or leave the key out"));
    }
    if surroundings.region.is_none() && state.cluster.is_some() {
        let message = "the AWSCluster is missing, forbidden or has no region, so the sizes are \
                       assumed to be offered";
        report
            .warning(Code::Assumed, REGION, message)
            .help("name the region or a zone");
    }
    Ok(())
}
