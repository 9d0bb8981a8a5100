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

pub(super) const SAME_MEANING: Rated = (
    Impact::InPlace,
    "that means the same to Karpenter, so running nodes stay",
);

/// When Karpenter consolidates a node that has workloads.
#[derive(Clone, Copy)]
pub(super) enum Consolidation {
    Never,
    After(Duration),
    AfterUnknownTime,
}

impl Consolidation {
    /// Without either setting, Karpenter consolidates busy nodes at once.
    pub fn new(policy: Option<&str>, after: Option<&str>) -> Self {
        if policy == Some(ConsolidationPolicy::WhenEmpty.as_str()) || after == Some("Never") {
            return Self::Never;
        }
        let wait = after.and_then(|text| text.parse::<Interval>().ok());
        Self::After(wait.map(|it| it.to_duration()).unwrap_or_default())
    }

    pub fn after_unknown_time(policy: Option<&str>) -> Self {
        match Self::new(policy, None) {
            Self::Never => Self::Never,
            _ => Self::AfterUnknownTime,
        }
    }

    pub fn impact_of_change_to(self, new: Self) -> Rated {
        match (self, new) {
            (_, Self::Never) => NODES_STAY,
            (Self::Never, _) => (
                Impact::MayReplaceNodes,
                "Karpenter may now evict workloads, and replace or remove their nodes",
            ),
            (Self::After(before), Self::After(after)) if after >= before => NODES_STAY,
            _ => (
                Impact::MayReplaceNodes,
                "Karpenter may evict workloads sooner, and replace or remove their nodes",
            ),
        }
    }
}

pub(super) fn impact_of_limits(before: &Value, after: &Value) -> Rated {
    let mut limited = before.as_object().into_iter().flat_map(|it| it.keys());
    let why = if is_lowered(before, after) {
        "a lower limit only stops growth, and removes no node; while the pool is over it, no busy \
         node that has drifted is replaced"
    } else if limited.any(|resource| after.get(resource).is_none()) {
        "running nodes stay, and a limit goes"
    } else {
        NODES_STAY.1
    };
    (Impact::InPlace, why)
}

/// An empty list allows everything. No running node has one of the `unused` values, and
/// `consolidation` is that of the new state.
pub(super) fn impact_of_requirement(
    [before, after]: [&Value; 2],
    unused: &[Value],
    consolidation: Consolidation,
) -> Rated {
    let [before, after] =
        [before, after].map(|list| list.as_array().map_or(&[][..], Vec::as_slice));
    let includes = |wide: &[Value], narrow: &[Value]| {
        wide.is_empty() || (!narrow.is_empty() && narrow.iter().all(|it| wide.contains(it)))
    };
    let mut in_use = before.iter().filter(|it| !unused.contains(it)).peekable();
    if !includes(after, before) {
        match in_use.peek().is_some() && in_use.all(|it| !after.contains(it)) {
            true => (Impact::ReplacesNodes, "no running node matches any more"),
            false => (
                Impact::MayReplaceNodes,
                "nodes that no longer match are replaced",
            ),
        }
    } else if includes(before, after) || matches!(consolidation, Consolidation::Never) {
        (Impact::InPlace, "every running node still matches")
    } else {
        (
            Impact::MayReplaceNodes,
            "Karpenter consolidates busy nodes, and may replace one with a cheaper one that is now \
             allowed",
        )
    }
}

/// Whether the two are one amount, such as `1024Gi` and `1Ti`.
pub(crate) fn is_same_amount(before: &Value, after: &Value) -> bool {
    amount(before).is_some() && amount(before) == amount(after)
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

pub(super) fn amount(limit: &Value) -> Option<f64> {
    match limit {
        Value::String(text) => Some(text.parse::<Quantity>().ok()?.amount()),
        number => number.as_f64(),
    }
}
