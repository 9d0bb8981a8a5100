//! What a change of values does to the nodes of a pool that stays.

use serde_json::Value;

use super::chart_impact::{chart_reason, running_version};
use super::{Impact, Reason};
use crate::contract::{Contract, Effect, Key};
use crate::findings::redact::{self, REDACTED};
use crate::manifest::{FoundRelease, ValuesInput, differences};
use crate::names::Quantity;
use crate::yaml::{JsonPaths, Origin, Path};

const UNKNOWN_USE: (Impact, &str) = (
    Impact::MayReplaceNodes,
    "what this chart does with it is not known",
);
const NO_USE: (Impact, &str) = (Impact::None, "no template reads it");

/// A pool before or after the change.
struct Side<'a> {
    found: &'a FoundRelease,
    values: Value,
    contract: Contract,
}

impl<'a> Side<'a> {
    fn new(found: &'a FoundRelease, contract: Contract) -> Self {
        Self {
            found,
            values: found.values.to_value(),
            contract,
        }
    }

    fn is_set(&self, key: Key) -> bool {
        self.values.at(key.path()).is_some()
    }

    /// What the chart works with: the value, or else the default of its version.
    fn effective(&self, key: Key) -> Option<Value> {
        let default = self.contract.default(key).map(Value::from);
        match (key, self.values.at(key.path()), default) {
            (Key::MaxSize, Some(Value::Object(limits)), Some(Value::Object(mut merged))) => {
                merged.extend(limits.clone());
                Some(merged.into())
            }
            (Key::DriverUrl, Some(Value::String(url)), _) => Some(url.trim_end_matches('/').into()),
            (_, value, default) => value.cloned().or(default),
        }
    }

    fn relies_on_assumed_default(&self, key: Key) -> bool {
        !self.is_set(key) && self.contract.is_default_assumed(key)
    }

    fn show(&self, key: Key, value: &Value) -> String {
        match self.found.values.at(key.path()) {
            Some(node) if node.span.origin == Origin::Secret => REDACTED.into(),
            _ => redact::value(key.name(), value).to_string(),
        }
    }
}

pub(super) fn reasons(old: &FoundRelease, new: &FoundRelease) -> Vec<Reason> {
    let before = Side::new(
        old,
        if is_being_pinned(old, new) {
            new.contract()
        } else {
            old.contract()
        },
    );
    let after = Side::new(new, new.contract());
    let mut reasons: Vec<Reason> = Key::ALL
        .iter()
        .filter_map(|key| key_reason(*key, &before, &after))
        .collect();
    reasons.extend(chart_reason(old, new));
    for difference in differences(&before.values, &after.values) {
        if !concerns_known_key(&difference.path) {
            let (impact, why) = if after.contract.is_unknown() || after.contract.may_be_fork {
                UNKNOWN_USE
            } else {
                NO_USE
            };
            reasons.push(Reason::new(
                impact,
                format!("{} changes: {why}", difference.path),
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

fn have_same_unseen_values(old: &FoundRelease, new: &FoundRelease) -> bool {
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
        return None;
    }
    let (impact, why) = match unmet_condition(key, old, new) {
        Some(condition) => (Impact::None, condition),
        None => {
            let (impact, why) = impact_of(key.effect(), &before, &after, &new.contract);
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

/// The setting that the key needs in order to count, if either side lacks it.
fn unmet_condition(key: Key, old: &Side<'_>, new: &Side<'_>) -> Option<String> {
    let (switch, value) = key.condition()?;
    let needed = Value::from(value);
    let is_met = [old, new]
        .iter()
        .all(|side| side.effective(switch).as_ref() == Some(&needed));
    (!is_met).then(|| format!("it counts only while {} is {needed}", switch.path()))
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
