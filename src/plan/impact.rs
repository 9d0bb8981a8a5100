//! What a change of values does to the nodes of a pool that stays.

use std::cell::LazyCell;

use serde_json::Value;

use super::chart_impact::{chart_reason, has_stale_digest, running_version};
use super::fields::field_reasons;
use super::moves::route_reason;
use super::side::Side;
use super::{Impact, Reason};
use crate::contract::{Contract, Effect, Key};
use crate::disclosure::Screen;
use crate::manifest::{FoundRelease, ValuesInput, differences};
use crate::names::Quantity;
use crate::yaml::Path;

const UNKNOWN_USE: (Impact, &str) = (
    Impact::MayReplaceNodes,
    "what this chart does with it is not known",
);
const RESTS_ON_UNSEEN: (Impact, &str) = (
    Impact::MayReplaceNodes,
    "what that does depends on a value that was not seen",
);
const EVICTS: (Impact, &str) = (
    Impact::MayReplaceNodes,
    "Karpenter may now evict workloads, and replace or remove their nodes",
);
const NO_USE: (Impact, &str) = (Impact::None, "no template reads it");

pub(super) fn reasons(old: &FoundRelease, new: &FoundRelease) -> Vec<Reason> {
    let before = Side::new(
        old,
        if is_being_pinned(old, new) {
            new.contract()
        } else {
            old.contract()
        },
    );
    let chart = if has_stale_digest(old, new) { old } else { new };
    let after = Side::new(new, chart.contract());
    let mut reasons: Vec<Reason> = Key::ALL
        .iter()
        .filter_map(|key| key_reason(*key, &before, &after))
        .collect();
    if before.contract.version != after.contract.version {
        reasons.extend(reasons_in_between(
            &before,
            &Side::new(old, after.contract),
            &after,
        ));
    }
    reasons.extend(chart_reason(old, new));
    reasons.extend(field_reasons(old, new));
    reasons.extend(route_reason(old.release.root(), new.release.root()));
    let screen = LazyCell::new(|| Screen::of_releases(&[old, new]));
    for difference in differences(&before.values, &after.values) {
        if !concerns_known_key(&difference.path) {
            let (impact, why) = if after.contract.is_unknown() || after.contract.may_be_fork {
                UNKNOWN_USE
            } else {
                NO_USE
            };
            reasons.push(Reason::new(
                impact,
                format!("{} changes: {why}", screen.path(&difference.path)),
            ));
        }
    }
    if !have_same_unseen_values(old, new) {
        reasons.push(Reason::new(
            Impact::MayReplaceNodes,
            "values that were not seen change, or come from elsewhere",
        ));
    }
    reasons
}

/// Whether Helm upgrades the release. It does so for any value, even one that no template reads.
pub(crate) fn is_upgrade(old: &FoundRelease, new: &FoundRelease) -> bool {
    chart_reason(old, new).is_some()
        || !have_same_unseen_values(old, new)
        || old.values.to_value() != new.values.to_value()
}

/// The source and the release are two objects, so Flux may see the new chart before the new values.
fn reasons_in_between(before: &Side<'_>, between: &Side<'_>, after: &Side<'_>) -> Vec<Reason> {
    let replacing =
        |key, new| key_reason(key, before, new).filter(|it| it.impact == Impact::ReplacesNodes);
    let spared = Key::ALL
        .iter()
        .filter(|key| replacing(**key, after).is_none());
    let passing = spared
        .filter_map(|key| replacing(*key, between))
        .map(|reason| {
            let moment = "Flux may run the new chart with the old values for a moment, in which";
            Reason::new(
                Impact::MayReplaceNodes,
                format!("{moment} {}", reason.message),
            )
        });
    passing.collect()
}

/// With a range and no word from Flux, the best guess for what runs is the version that is being
/// pinned.
fn is_being_pinned(old: &FoundRelease, new: &FoundRelease) -> bool {
    match (running_version(old), old.range(), new.version()) {
        (None, Some(range), Some(version)) => range.matches(&version),
        _ => false,
    }
}

fn concerns_known_key(path: &Path) -> bool {
    Key::ALL
        .iter()
        .any(|key| path.starts_with(key.path()) || (!path.is_root() && key.lies_below(path)))
}

pub(super) fn have_same_unseen_values(old: &FoundRelease, new: &FoundRelease) -> bool {
    let before: Vec<&ValuesInput> = old.unseen_inputs().collect();
    let after: Vec<&ValuesInput> = new.unseen_inputs().collect();
    before.len() == after.len()
        && before
            .into_iter()
            .zip(after)
            .all(|(old, new)| is_same_input(old, new))
}

fn is_same_input(old: &ValuesInput, new: &ValuesInput) -> bool {
    let (before, after) = (old.object.as_ref(), new.object.as_ref());
    old.reference.is_to_same_values(&new.reference)
        && before.map(|object| &object.node) == after.map(|object| &object.node)
}

fn key_reason(key: Key, old: &Side<'_>, new: &Side<'_>) -> Option<Reason> {
    let (before, after) = (old.effective(key)?, new.effective(key)?);
    if before == after {
        return overriding_default(key, old, new);
    }
    let (impact, why) = match unmet_condition(key, old, new) {
        Some(Condition::Unmet(condition)) => (Impact::None, condition),
        condition => {
            let (impact, why) = match impact_of(key.effect(), &before, &after, &new.contract) {
                (Impact::ReplacesNodes, _) if condition.is_some() => RESTS_ON_UNSEEN,
                (Impact::InPlace, _)
                    if key.effect() == Effect::Requirement
                        && (old.is_unknown(key) || new.is_unknown(key)) =>
                {
                    RESTS_ON_UNSEEN
                }
                (Impact::InPlace, _) if lets_busy_nodes_go(key, old, new) => EVICTS,
                rated => rated,
            };
            (impact, why.into())
        }
    };
    let what = if old.is_set(key) || new.is_set(key) {
        format!("{} changes", key.path())
    } else {
        format!("the chart's default for {} moves", key.path())
    };
    let is_assumed = old.relies_on_assumed_default(key) || new.relies_on_assumed_default(key);
    let caveat = if is_assumed {
        " (the release that moved this default is assumed)"
    } else {
        ""
    };
    let (before, after) = (old.show(key, &before), new.show(key, &after));
    Some(Reason::new(
        impact,
        format!("{what} from {before} to {after}{caveat}: {why}"),
    ))
}

/// A default that is spelt out, or no longer is, may take turns with a value that was not seen.
fn overriding_default(key: Key, old: &Side<'_>, new: &Side<'_>) -> Option<Reason> {
    let reaches_nodes = !matches!(
        key.effect(),
        Effect::Limits | Effect::InPlace | Effect::Install | Effect::Nothing
    );
    let is_in_doubt =
        old.is_set(key) != new.is_set(key) && (old.is_unknown(key) || new.is_unknown(key));
    let counts = || !matches!(unmet_condition(key, old, new), Some(Condition::Unmet(_)));
    (reaches_nodes && is_in_doubt && counts()).then(|| {
        let (impact, why) = RESTS_ON_UNSEEN;
        Reason::new(
            impact,
            format!(
                "only one state spells out the default of {}: {why}",
                key.path()
            ),
        )
    })
}

fn lets_busy_nodes_go(key: Key, old: &Side<'_>, new: &Side<'_>) -> bool {
    matches!(key, Key::ConsolidationPolicy | Key::ConsolidateAfter)
        && new.consolidates_busy_nodes()
        && !old.consolidates_busy_nodes()
}

/// What is the matter with the setting that a key needs in order to count.
enum Condition {
    /// A side lacks it, and this says so.
    Unmet(String),
    Unknown,
}

fn unmet_condition(key: Key, old: &Side<'_>, new: &Side<'_>) -> Option<Condition> {
    let (switch, value) = key.condition()?;
    let needed = Value::from(value);
    let lacking = || {
        [old, new]
            .into_iter()
            .filter(|it| it.effective(switch).as_ref() != Some(&needed))
    };
    lacking().next()?;
    Some(if lacking().all(|side| side.is_unknown(switch)) {
        Condition::Unknown
    } else {
        Condition::Unmet(format!(
            "it counts only while {} is {needed}",
            switch.path()
        ))
    })
}

fn impact_of(
    effect: Effect,
    before: &Value,
    after: &Value,
    contract: &Contract,
) -> (Impact, &'static str) {
    match effect {
        Effect::Identity => (Impact::DeletesPool, "it names every object of the pool"),
        Effect::Bootstrap => (
            Impact::MayReplaceNodes,
            "the bootstrap changes; new nodes get it, and running ones may be rolled",
        ),
        Effect::NodeClass => (
            Impact::ReplacesNodes,
            "the node class changes, so every node drifts",
        ),
        Effect::Family => (
            Impact::ReplacesNodes,
            "no running node is of the new instance family",
        ),
        Effect::Requirement => impact_of_requirement(before, after),
        Effect::Limits if is_lowered(before, after) => (
            Impact::InPlace,
            "a lower limit only stops growth, and removes no node",
        ),
        Effect::Limits | Effect::InPlace => (Impact::InPlace, "running nodes stay"),
        Effect::Install => (Impact::None, "prewarm counts only at the first install"),
        Effect::Nothing if contract.is_unknown() => UNKNOWN_USE,
        Effect::Nothing => NO_USE,
    }
}

/// An empty list allows everything.
fn impact_of_requirement(before: &Value, after: &Value) -> (Impact, &'static str) {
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
