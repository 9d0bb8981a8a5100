//! Pools whose release is gone. Their MachinePool outlasts it by minutes, with nodes that are
//! billed.

use crate::base::findings::{Code, Report};
use crate::base::kubernetes::{Kind, labels};
use crate::base::yaml::Path;
use crate::live::observed::{ClusterState, Observed, Stop};
use crate::model::names::PoolName;
use crate::model::request::Role;
use crate::rules::manifest::MachinePoolView;

pub(super) fn leaving_pools(
    state: &ClusterState<'_>,
    report: &mut Report,
) -> Result<Vec<MachinePoolView>, Stop> {
    let listed = state.seen.list::<MachinePoolView>(Some(&state.namespace))?;
    if let Observed::Forbidden(read) = &listed {
        let message = format!(
            "{}, so a deleted pool that still has nodes is not listed",
            state.seen.why_unread(read)
        );
        report.warning(Code::NotSeen, Path::ROOT, message);
    }
    let mut machines = listed.if_readable().unwrap_or_default();
    machines.retain(|machines| is_leaving(state, machines));
    Ok(machines)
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

/// A cluster has other MachinePools too, which come from its own chart.
fn is_leaving(state: &ClusterState<'_>, machines: &MachinePoolView) -> bool {
    let name = machines.shown_name();
    let is_of_cluster = match machines.cluster() {
        Some(cluster) => cluster == state.name.as_str(),
        None => name.starts_with(&format!("{}-", state.name)),
    };
    let was_a_gpu_pool = match machines
        .label("helm.sh/chart")
        .or(machines.label(labels::CHART))
    {
        Some(chart) => chart.starts_with(Role::Pool.chart()),
        None => machines.is_being_deleted(),
    };
    let release = machines.label(labels::RELEASE_NAME);
    let has_release = release.is_some_and(|it| state.flux_object(Kind::HelmRelease, it).is_some())
        || state.inventory.pools().any(|pool| pool.pool_name() == name);
    is_of_cluster && was_a_gpu_pool && !has_release
}
