//! Whether a request's pools can launch nodes, going by the live cluster rather than by what the
//! request says about it.

use super::existing::allow_as_installed;
use crate::base::findings::{Code, Report, quoted};
use crate::base::yaml::At;
use crate::live::observed::{ClusterState, Stop};
use crate::model::contract::Surroundings;
use crate::model::contract::rules::{check_cluster_chart, check_release_of_cluster};
use crate::model::names::{ChartVersion, KubernetesVersion};
use crate::model::request::Request;
use crate::rules::check::{Known, consequences};
use crate::rules::manifest::FoundRelease;

const CONTROL_PLANE: At<'static> = At::Start("cluster.controlPlaneVersion");
const REGION: &str = "cluster.region";

/// The request's own faults, and whether its pools can launch on this cluster.
pub(crate) fn check_on_cluster(
    state: &ClusterState<'_>,
    request: &Request,
    surroundings: &Surroundings,
) -> Result<Report, Stop> {
    check_launch(
        state,
        request,
        request.report_given(&Known::LIVE),
        surroundings,
    )
}

/// Adds what rests on the live cluster to the request's own `faults`. A disputable error is only a
/// warning if the request allows it, or if the cluster has it already.
pub(crate) fn check_launch(
    state: &ClusterState<'_>,
    request: &Request,
    mut faults: Report,
    surroundings: &Surroundings,
) -> Result<Report, Stop> {
    let mut on_cluster = check_pools(state, request, surroundings)?;
    on_cluster.name_subjects(|path| request.subject_at(path));
    on_cluster.allow(request.allow());
    faults.append(on_cluster);
    allow_as_installed(state, surroundings, &mut faults);
    // The Release is as old for a pool that exists as it was before the change.
    let pools = request.pool_names();
    if pools.iter().all(|name| state.release(name).is_some()) {
        faults.allow([Code::ReleaseTooOld]);
    }
    Ok(faults)
}

fn check_pools(
    state: &ClusterState<'_>,
    request: &Request,
    surroundings: &Surroundings,
) -> Result<Report, Stop> {
    let mut report = Report::default();
    if request.pools().is_empty() {
        return Ok(report);
    }
    let control_plane = control_plane_version(state, request, &mut report)?;
    check_release(state, &control_plane, &mut report)?;
    check_region(state, request, surroundings, &mut report)?;
    for (index, pool) in request.pools.indexed() {
        report.append(pool.check_skew(index, &control_plane));
        report.append(pool.check_surroundings(index, request.cluster(), surroundings));
    }
    Ok(report)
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
            .help(format!("write {live}, or leave it out"));
    }
    if surroundings.region.is_none() && state.cluster.is_some() {
        let message = "the AWSCluster is missing, forbidden or has no region, so the sizes are \
                       assumed to be offered";
        report
            .warning(Code::Assumed, REGION, message)
            .help("name a zone, which tells the region");
    }
    Ok(())
}
