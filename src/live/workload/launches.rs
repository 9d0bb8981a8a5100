//! Why Karpenter cannot launch a pool's nodes.

use std::time::Duration;

use super::access::{Lookup, Selector, Unread, Workload};
use super::nodes::{PoolNode, PoolNodes};
use crate::base::kubernetes::Kind;
use crate::live::observed::Stop;
use crate::live::views::{EventView, NodeClaimView, NodePoolView};
use crate::rules::manifest::{Condition, ConditionType};

/// Karpenter files quotas and full subnets under this too.
pub(crate) const NO_CAPACITY: &str = "InsufficientCapacityError";
/// The length of the random part that Karpenter adds to a pool's name.
const SUFFIX_LENGTH: usize = 5;
/// After 15 minutes Karpenter deletes the claim, and with it the evidence.
const TIME_TO_JOIN: Duration = Duration::from_secs(10 * 60);

/// How far a launch has come.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// The pool's controller has not made the NodePool.
    NoNodePool,
    /// Karpenter passes the NodePool over, and tries nothing.
    NodePool,
    /// It gets no instance.
    Launch,
    /// An instance does not join the cluster.
    Join,
}

pub(crate) struct LaunchFailure {
    pub stage: Stage,
    /// The claim that it is about, if it is about one.
    pub claim: Option<String>,
    pub cause: String,
    pub time: Option<String>,
}

impl LaunchFailure {
    fn of_condition(stage: Stage, condition: &Condition<'_>) -> Self {
        Self {
            stage,
            claim: None,
            cause: condition.cause(),
            time: condition.since().map(String::from),
        }
    }

    fn of_node_pool(node_pool: Option<&NodePoolView>) -> Option<Self> {
        let Some(node_pool) = node_pool else {
            return Some(Self {
                stage: Stage::NoNodePool,
                claim: None,
                cause: "it has no NodePool".into(),
                time: None,
            });
        };
        let unjoined = node_pool.condition(ConditionType::NodeRegistrationHealthy);
        match (node_pool.failure(), unjoined.filter(Condition::is_false)) {
            (Some(failure), _) => Some(Self::of_condition(Stage::NodePool, &failure)),
            (None, unjoined) => Some(Self::of_condition(Stage::Join, &unjoined?)),
        }
    }

    fn of_claim(claim: &NodeClaimView, workload: Workload<'_>) -> Option<Self> {
        let name = claim.shown_name();
        if let Some(failure) = claim.failure() {
            return Some(Self {
                claim: Some(name.into()),
                ..Self::of_condition(Stage::Launch, &failure)
            });
        }
        let since = claim.unjoined_since()?;
        workload.is_older_than(since, TIME_TO_JOIN).then(|| Self {
            stage: Stage::Join,
            claim: Some(name.into()),
            cause: format!("{name} was launched at {since}, and has not joined the cluster"),
            time: Some(since.into()),
        })
    }

    fn of_event(event: &EventView, pool: &str) -> Option<Self> {
        let claim = event.subject(Kind::NodeClaim)?;
        let suffix = claim.strip_prefix(pool)?.strip_prefix('-')?;
        let is_failure = event.is_warning() && event.reason() == Some(NO_CAPACITY);
        (is_failure && suffix.len() == SUFFIX_LENGTH && !suffix.contains('-')).then(|| Self {
            stage: Stage::Launch,
            claim: Some(claim.into()),
            cause: format!("{NO_CAPACITY}: {}", event.message().unwrap_or_default()),
            time: event.time().map(String::from),
        })
    }
}

/// The failures of the pool with this full name, and why there may be more. The one that says most
/// comes last: that of a NodePool which is passed over, or else the newest of a claim.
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
            claim.name() != failure.claim.as_deref() && claim.created_at() > failure.time.as_deref()
        })
    };
    let (events, node_pool) = (claim_events(workload), workload.get::<NodePoolView>(pool));
    let (events, node_pool) = (events?, node_pool?);
    let of_events = events.iter().flatten();
    let of_events = of_events.filter_map(|event| LaunchFailure::of_event(event, pool));
    let of_pool = node_pool.as_ref().ok();
    let mut failures: Vec<LaunchFailure> = claims()
        .filter_map(|claim| LaunchFailure::of_claim(claim, workload))
        .chain(of_events.filter(|failure| !is_retried(failure)))
        .chain(of_pool.and_then(|it| LaunchFailure::of_node_pool(it.as_ref())))
        .collect();
    failures.sort_by_key(|it| {
        (
            it.stage == Stage::NodePool,
            it.claim.is_some(),
            it.time.clone(),
        )
    });
    Ok((failures, events.err().or(node_pool.err())))
}

fn claim_events(workload: Workload<'_>) -> Lookup<Vec<EventView>> {
    let on_claims = Selector::Field("involvedObject.kind", Kind::NodeClaim.name());
    workload.list(Some("default"), on_claims)
}

/// Adds what [`launch_failures`] looks at to the next batch of reads.
pub(crate) fn read_launches_ahead(workload: Workload<'_>, pool: &str) {
    let _ = (claim_events(workload), workload.get::<NodePoolView>(pool));
}
