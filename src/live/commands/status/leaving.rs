//! Pools whose release is gone. Their MachinePool outlasts it by minutes, with nodes that are
//! billed.

use std::collections::BTreeSet;

use crate::base::findings::{Code, Report};
use crate::base::kubernetes::{Kind, labels};
use crate::base::yaml::Path;
use crate::live::observed::{ClusterState, Observations, Observed, Stop, together};
use crate::model::names::PoolName;
use crate::model::request::Role;
use crate::rules::manifest::{FoundRelease, HelmReleaseView, MachinePoolView};

pub(super) fn leaving_pools(
    state: &ClusterState<'_>,
    report: &mut Report,
) -> Result<Vec<MachinePoolView>, Stop> {
    let mut machines = listed(state.seen, Some(&state.namespace), report)?;
    machines.retain(|machines| is_leaving(state, machines));
    Ok(machines)
}

/// The same for the fleet, whose `pools` have been read.
pub(super) fn leaving_the_fleet(
    seen: &Observations,
    scope: Option<&str>,
    pools: &[&FoundRelease],
    report: &mut Report,
) -> Result<Vec<MachinePoolView>, Stop> {
    let mut machines = listed(seen, scope, report)?;
    let names = pools
        .iter()
        .map(|it| (it.release.shown_namespace(), it.pool_name()));
    let names: BTreeSet<(&str, String)> = names.collect();
    machines.retain(|it| {
        let has_pool = names.contains(&(it.shown_namespace(), it.shown_name().into()));
        was_a_gpu_pool(it) && !has_pool
    });
    let releases = machines
        .iter()
        .map(|it| match it.label(labels::RELEASE_NAME) {
            Some(name) => seen.get_in_list::<HelmReleaseView>(scope, it.shown_namespace(), name),
            None => Ok(Observed::Absent),
        });
    let mut releases = together(releases)?.into_iter();
    machines.retain(|_| releases.next().is_some_and(|it| it.is_absent()));
    Ok(machines)
}

fn listed(
    seen: &Observations,
    scope: Option<&str>,
    report: &mut Report,
) -> Result<Vec<MachinePoolView>, Stop> {
    let listed = seen.list::<MachinePoolView>(scope)?;
    if let Observed::Forbidden(read) = &listed {
        let message = format!(
            "{}, so a deleted pool that still has nodes is not listed",
            seen.why_unread(read)
        );
        report.warning(Code::NotSeen, Path::ROOT, message);
    }
    Ok(listed.if_readable().unwrap_or_default())
}

/// The same for one pool, which needs no right to list.
pub(super) fn leaving_pool(
    state: &ClusterState<'_>,
    pool: &PoolName,
) -> Result<Observed<MachinePoolView>, Stop> {
    Ok(match state.get(pool.within(&state.name).as_str())? {
        Observed::Found(machines) if !is_leaving(state, &machines) => Observed::Absent,
        machines => machines,
    })
}

fn is_leaving(state: &ClusterState<'_>, machines: &MachinePoolView) -> bool {
    let name = machines.shown_name();
    let is_of_cluster = match machines.cluster() {
        Some(cluster) => cluster == state.name.as_str(),
        None => name.starts_with(&format!("{}-", state.name)),
    };
    let release = machines.label(labels::RELEASE_NAME);
    let has_release = release.is_some_and(|it| state.flux_object(Kind::HelmRelease, it).is_some())
        || state.inventory.pools().any(|pool| pool.pool_name() == name);
    is_of_cluster && was_a_gpu_pool(machines) && !has_release
}

/// A cluster has other MachinePools too, which come from its own chart.
fn was_a_gpu_pool(machines: &MachinePoolView) -> bool {
    let chart = machines.label("helm.sh/chart");
    match chart.or(machines.label(labels::CHART)) {
        Some(chart) => chart.starts_with(Role::Pool.chart()),
        None => machines.is_being_deleted(),
    }
}
