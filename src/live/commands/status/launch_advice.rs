//! What to try when Karpenter cannot launch a node.

use crate::base::findings::list;
use crate::live::observed::{ClusterState, Stop};
use crate::live::workload::LaunchFailure;
use crate::rules::manifest::FoundRelease;

pub(super) fn advice(
    state: &ClusterState<'_>,
    pool: &FoundRelease,
    failure: &LaunchFailure,
) -> Result<String, Stop> {
    if failure.lacks_node_class() {
        return Ok(format!(
            "look at the conditions of EC2NodeClass {}",
            pool.pool_name()
        ));
    }
    if !failure.lacks_capacity() {
        return Ok(format!(
            "look at NodeClaim {}, and at Karpenter's log",
            failure.claim
        ));
    }
    // Karpenter gives up only once every size was refused in every zone that the pool may use.
    let pinned = pool.zones();
    let infrastructure = state.infrastructure()?.if_readable();
    let zones = infrastructure.map(|it| it.node_zones()).unwrap_or_default();
    let others = list(zones.iter().filter(|zone| !pinned.contains(&zone.as_str())));
    let elsewhere = match (&pinned[..], &*others) {
        ([_, ..], "") if zones.is_empty() => "another zone, ".into(),
        ([], _) | (_, "") => String::new(),
        _ => format!("another zone ({others}), "),
    };
    Ok(format!(
        "Karpenter goes on trying; try {elsewhere}more sizes, or another accelerator"
    ))
}
