//! What to try when Karpenter cannot launch a node.

use crate::base::findings::list;
use crate::live::observed::{ClusterState, Stop};
use crate::live::workload::{LaunchFailure, NO_CAPACITY, Stage};
use crate::rules::manifest::FoundRelease;

/// The words by which EC2 and Karpenter name a cause, and what helps against it.
const REMEDIES: [(&[&str], &str); 6] = [
    (
        &["VcpuLimitExceeded", "VCPULimitExceeded"],
        "raise the account's vCPU quota for on-demand G and VT instances in this region; all \
         accelerators share it",
    ),
    (
        &["InsufficientFreeAddressesInSubnet"],
        "free some addresses in the nodes' subnets, or add a subnet",
    ),
    (
        &["AMIsReady", "AMINotFound"],
        "take an image that the cluster's region has, and look at the conditions of its \
         EC2NodeClass",
    ),
    (
        &["Unauthorized", "AuthFailed"],
        "look at the rights of Karpenter's role, and at the account's service control policies",
    ),
    (
        &["InstanceProfile"],
        "make sure that the cluster's instance profile for workers exists",
    ),
    (
        &["UserDataSizeLimitExceeded"],
        "the user data is over EC2's limit, so look at that of its EC2NodeClass",
    ),
];

pub(super) fn advice(
    state: &ClusterState<'_>,
    pool: &FoundRelease,
    failure: &LaunchFailure,
) -> Result<String, Stop> {
    let says = |word: &str| failure.cause.contains(word);
    let mut remedies = REMEDIES.iter();
    if let Some((_, remedy)) = remedies.find(|(words, _)| words.iter().any(|it| says(it))) {
        return Ok((*remedy).into());
    }
    let name = pool.pool_name();
    Ok(match failure.stage {
        Stage::NoNodePool => format!("look at the conditions of KarpenterMachinePool {name}"),
        Stage::NodePool => format!("look at the conditions of EC2NodeClass {name}"),
        Stage::Join => "look at the instance's console; if the image or the chart is new, go back \
                        to the one before"
            .into(),
        Stage::Launch if says("Unsupported") => {
            let zone = another_zone(state, pool)?;
            let zone = zone.unwrap_or_else(|| "another size or accelerator".into());
            format!("the zone does not offer that instance type; take {zone}")
        }
        // Karpenter gives up only once every size was refused in every zone that the pool may use.
        Stage::Launch if says(NO_CAPACITY) || says("InsufficientInstanceCapacity") => {
            let zone = another_zone(state, pool)?.map(|it| it + ", ");
            let zone = zone.unwrap_or_default();
            format!("Karpenter goes on trying; try {zone}more sizes, or another accelerator")
        }
        Stage::Launch => format!(
            "look at NodeClaim {}, and at Karpenter's log",
            failure.claim.as_deref().unwrap_or_default()
        ),
    })
}

/// `None` if the pool may use all of the cluster's zones already.
fn another_zone(state: &ClusterState<'_>, pool: &FoundRelease) -> Result<Option<String>, Stop> {
    let pinned = pool.zones();
    let infrastructure = state.infrastructure()?.if_readable();
    let zones = infrastructure.map(|it| it.node_zones()).unwrap_or_default();
    let others = list(zones.iter().filter(|zone| !pinned.contains(&zone.as_str())));
    Ok(match (&pinned[..], &*others) {
        ([_, ..], "") if zones.is_empty() => Some("another zone".into()),
        ([], _) | (_, "") => None,
        _ => Some(format!("another zone ({others})")),
    })
}
