//! What a kind of change does to running nodes, whether it is seen in the values or in what the
//! chart renders.

use std::time::Duration;

use serde_json::Value;

use super::Impact;
use crate::model::contract::ConsolidationPolicy;
use crate::model::names::{Interval, Quantity};

/// An impact, and why it has that.
pub(super) type Rated = (Impact, &'static str);

pub(super) const NODES_STAY: Rated = (Impact::InPlace, "running nodes stay");
pub(super) const BOOTSTRAP: Rated = (
    Impact::MayReplaceNodes,
    "the bootstrap changes; new nodes get it, and running ones may be rolled",
);
pub(super) const NODE_CLASS: Rated = (
    Impact::ReplacesNodes,
    "the node class changes, so every node drifts",
);
pub(super) const UNRECOGNISED: Rated =
    (Impact::MayReplaceNodes, "that is not known to be harmless");

/// How long a node that has workloads may stay before Karpenter consolidates it. `None` is for ever.
#[derive(Clone, Copy)]
pub(super) struct Consolidation(Option<Duration>);

impl Consolidation {
    /// Without either setting, Karpenter consolidates busy nodes at once.
    pub fn new(policy: Option<&str>, after: Option<&str>) -> Self {
        let spares_busy_nodes =
            policy == Some(ConsolidationPolicy::WhenEmpty.as_str()) || after == Some("Never");
        let wait = after.and_then(|text| text.parse::<Interval>().ok());
        Self((!spares_busy_nodes).then(|| wait.map(|it| it.to_duration()).unwrap_or_default()))
    }

    pub fn impact_of_change_to(self, new: Self) -> Rated {
        match (self.0, new.0) {
            (None, Some(_)) => (
                Impact::MayReplaceNodes,
                "Karpenter may now evict workloads, and replace or remove their nodes",
            ),
            (Some(before), Some(after)) if after < before => (
                Impact::MayReplaceNodes,
                "Karpenter may evict workloads sooner, and replace or remove their nodes",
            ),
            _ => NODES_STAY,
        }
    }
}

pub(super) fn impact_of_limits(before: &Value, after: &Value) -> Rated {
    if is_lowered(before, after) {
        (
            Impact::InPlace,
            "a lower limit only stops growth, and removes no node",
        )
    } else {
        NODES_STAY
    }
}

/// An empty list allows everything.
pub(super) fn impact_of_requirement(before: &Value, after: &Value) -> Rated {
    let [before, after] =
        [before, after].map(|list| list.as_array().map_or(&[][..], Vec::as_slice));
    let kept = before.iter().filter(|item| after.contains(item)).count();
    if after.is_empty() || (!before.is_empty() && kept == before.len()) {
        (Impact::InPlace, "every running node still matches")
    } else if !before.is_empty() && kept == 0 {
        (Impact::ReplacesNodes, "no running node matches any more")
    } else {
        (
            Impact::MayReplaceNodes,
            "nodes that no longer match are replaced",
        )
    }
}

/// Whether any limit is lower, or new.
fn is_lowered(before: &Value, after: &Value) -> bool {
    let Value::Object(limits) = after else {
        return false;
    };
    limits.iter().any(|(resource, limit)| {
        before
            .get(resource)
            .is_none_or(|earlier| amount(limit) < amount(earlier))
    })
}

fn amount(limit: &Value) -> Option<f64> {
    match limit {
        Value::String(text) => Some(text.parse::<Quantity>().ok()?.amount()),
        number => number.as_f64(),
    }
}
