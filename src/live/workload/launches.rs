//! The nodes that Karpenter could not launch.

use super::access::{Selector, Unread, Workload};
use super::nodes::{PoolNode, PoolNodes};
use crate::base::kubernetes::Kind;
use crate::live::observed::Stop;
use crate::live::views::{EventView, NodeClaimView};

const NO_CAPACITY: &str = "InsufficientCapacityError";
const NO_NODE_CLASS: &str = "NodeClassNotReady";
/// The length of the random part that Karpenter adds to a pool's name.
const SUFFIX_LENGTH: usize = 5;

pub(crate) struct LaunchFailure {
    pub claim: String,
    pub reason: String,
    pub message: String,
    pub time: Option<String>,
}

impl LaunchFailure {
    pub fn lacks_capacity(&self) -> bool {
        self.reason == NO_CAPACITY || self.message.contains("InsufficientInstanceCapacity")
    }

    pub fn lacks_node_class(&self) -> bool {
        self.reason == NO_NODE_CLASS
    }

    fn of_claim(claim: &NodeClaimView) -> Option<Self> {
        let failure = claim.failure()?;
        Some(Self {
            claim: claim.shown_name().into(),
            reason: failure.reason().unwrap_or("no reason").into(),
            message: failure.message().unwrap_or_default().into(),
            time: failure.since().map(String::from),
        })
    }

    fn of_event(event: &EventView, pool: &str) -> Option<Self> {
        let claim = event.subject(Kind::NodeClaim)?;
        let suffix = claim.strip_prefix(pool)?.strip_prefix('-')?;
        let reason = event.reason()?;
        let is_failure = event.is_warning() && [NO_CAPACITY, NO_NODE_CLASS].contains(&reason);
        (is_failure && suffix.len() == SUFFIX_LENGTH && !suffix.contains('-')).then(|| Self {
            claim: claim.into(),
            reason: reason.into(),
            message: event.message().unwrap_or_default().into(),
            time: event.time().map(String::from),
        })
    }
}

/// The failures of the pool with this full name, oldest first, and why there may be more.
///
/// For lack of capacity Karpenter deletes a claim at once, and only an event is left of it.
pub(crate) fn launch_failures(
    workload: Workload<'_>,
    pool: &str,
    nodes: &PoolNodes,
) -> Result<(Vec<LaunchFailure>, Option<Unread>), Stop> {
    let claims = || nodes.nodes.iter().filter_map(PoolNode::claim);
    let is_retried = |failure: &LaunchFailure| {
        claims().any(|claim| {
            claim.shown_name() != failure.claim && claim.created_at() > failure.time.as_deref()
        })
    };
    let on_claims = Selector::Field("involvedObject.kind", Kind::NodeClaim.name());
    let events = workload.list::<EventView>(Some("default"), on_claims)?;
    let of_events = events.iter().flatten();
    let of_events = of_events.filter_map(|event| LaunchFailure::of_event(event, pool));
    let mut failures: Vec<LaunchFailure> = claims()
        .filter_map(LaunchFailure::of_claim)
        .chain(of_events.filter(|failure| !is_retried(failure)))
        .collect();
    failures.sort_by(|a, b| a.time.cmp(&b.time));
    Ok((failures, events.err()))
}
