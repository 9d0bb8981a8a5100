//! What a change of values or chart does to the nodes of a pool that stays.

use serde_json::Value;

use super::{Impact, Reason};
use crate::contract::{Contract, Effect, Key};
use crate::findings::{REDACTED, quoted};
use crate::inspect::{FoundRelease, changes, shown};
use crate::names::{ChartVersion, Quantity};
use crate::yaml::{Lookup, Origin, is_within};

struct Side<'a> {
    found: &'a FoundRelease,
    values: Value,
    contract: Contract,
}

impl Side<'_> {
    /// What the chart works with: the value, else the default of its version.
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

    fn show(&self, key: Key, value: &Value) -> String {
        let is_secret = self.found.values.at(key.path()).is_some_and(|node| node.span.origin == Origin::Secret);
        if is_secret {
            REDACTED.into()
        } else {
            shown(key.path().rsplit('.').next().unwrap_or_default(), value).to_string()
        }
    }
}

pub(super) fn reasons(old: &FoundRelease, new: &FoundRelease) -> Vec<Reason> {
    let running = old.version().or_else(|| old.installed_version());
    // With a range and no word from Flux, the best guess for what runs is what is being pinned.
    let is_adopted =
        running.is_none() && old.range().zip(new.version()).is_some_and(|(range, version)| range.matches(&version));
    let before = Side {
        found: old,
        values: old.values.to_value(),
        contract: if is_adopted { new.contract() } else { old.contract() },
    };
    let after = Side { found: new, values: new.values.to_value(), contract: new.contract() };
    let mut reasons: Vec<Reason> = Key::ALL.iter().filter_map(|key| of_key(*key, &before, &after)).collect();
    reasons.extend(of_chart(old, running, new));

    for change in changes(&before.values, &after.values) {
        if !Key::ALL.iter().any(|key| is_within(&change.path, key.path()) || is_within(key.path(), &change.path)) {
            let (impact, why) = match after.contract.is_beyond_knowledge() || after.contract.may_be_fork {
                true => (Impact::MayReplaceNodes, "what this chart does with it is not known"),
                false => (Impact::None, "no template reads it"),
            };
            reasons.push(Reason { impact, message: format!("{} changes: {why}", change.path) });
        }
    }
    let unseen = |found: &FoundRelease| -> Vec<_> {
        let inputs = found.inputs.iter().filter(|input| !input.is_merged);
        inputs
            .map(|input| {
                (
                    *input.reference.kind(),
                    input.reference.name().clone(),
                    input.reference.key().to_owned(),
                    input.object.as_ref().map(|object| object.node.clone()),
                )
            })
            .collect()
    };
    if unseen(old) != unseen(new) {
        reasons.push(Reason {
            impact: Impact::MayReplaceNodes,
            message: "values that were not seen change, or come from elsewhere".into(),
        });
    }
    reasons
}

fn of_key(key: Key, old: &Side<'_>, new: &Side<'_>) -> Option<Reason> {
    let (before, after) = old.effective(key).zip(new.effective(key)).filter(|(before, after)| before != after)?;
    let (effect, condition) = key.effect();
    let unused = condition
        .filter(|(switch, value)| [old, new].iter().any(|side| side.effective(*switch) != Some((*value).into())));
    let (impact, why) = match effect {
        _ if let Some((switch, value)) = unused => {
            (Impact::None, &*format!("it counts only while {} is {}", switch.path(), Value::from(value)))
        }
        Effect::Identity => (Impact::DeletesPool, "it names every object of the pool"),
        Effect::Bootstrap => {
            (Impact::MayReplaceNodes, "the bootstrap changes; new nodes get it, and running ones may be rolled")
        }
        Effect::NodeClass => (Impact::ReplacesNodes, "the node class changes, so every node drifts"),
        Effect::Family => (Impact::ReplacesNodes, "no running node is of the new instance family"),
        Effect::Requirement => of_requirement(&before, &after),
        Effect::Limits if is_lowered(&before, &after) => {
            (Impact::InPlace, "a lower limit only stops growth, and removes no node")
        }
        Effect::Limits | Effect::InPlace => (Impact::InPlace, "running nodes stay"),
        Effect::Install => (Impact::None, "prewarm counts only at the first install"),
        Effect::Nothing if new.contract.is_beyond_knowledge() => {
            (Impact::MayReplaceNodes, "what this chart does with it is not known")
        }
        Effect::Nothing => (Impact::None, "no template reads it"),
    };
    let is_default = [old, new].iter().all(|side| side.values.at(key.path()).is_none());
    let subject = if is_default {
        format!("the chart's default for {} moves", key.path())
    } else {
        format!("{} changes", key.path())
    };
    let is_assumed =
        [old, new].iter().any(|side| side.values.at(key.path()).is_none() && side.contract.is_default_assumed(key));
    let caveat = if is_assumed { " (the release that moved this default is assumed)" } else { "" };
    Some(Reason {
        impact,
        message: format!("{subject} from {} to {}{caveat}: {why}", old.show(key, &before), new.show(key, &after)),
    })
}

/// An empty list allows everything.
fn of_requirement(old: &Value, new: &Value) -> (Impact, &'static str) {
    let [old, new] = [old, new].map(|list| list.items_at(""));
    let kept = old.iter().filter(|item| new.contains(item)).count();
    match (old.len(), new.len()) {
        (_, 0) => (Impact::InPlace, "every running node still matches"),
        (1.., _) if kept == old.len() => (Impact::InPlace, "every running node still matches"),
        (1.., _) if kept == 0 => (Impact::ReplacesNodes, "no running node matches any more"),
        _ => (Impact::MayReplaceNodes, "nodes that no longer match are replaced"),
    }
}

fn is_lowered(old: &Value, new: &Value) -> bool {
    let amount = |limit: &Value| limit.as_f64().or_else(|| Some(limit.as_str()?.parse::<Quantity>().ok()?.amount()));
    new.as_object()
        .into_iter()
        .flatten()
        .any(|(resource, limit)| old.get(resource).is_none_or(|before| amount(limit) < amount(before)))
}

fn of_chart(old: &FoundRelease, running: Option<ChartVersion>, new: &FoundRelease) -> Option<Reason> {
    let url = |found: &FoundRelease| found.source.as_ref().map(|source| source.text("spec.url").to_owned());
    let written = |found: &FoundRelease| {
        found.reference("semver").or(found.reference("tag")).map_or("an unknown version".into(), quoted)
    };
    let change = match (old.reference("digest"), new.reference("digest")) {
        (Some(before), Some(after)) if before == after => return None,
        _ if running != new.version() || (running.is_none() && written(old) != written(new)) => {
            let [before, after] = [(running, old), (new.version(), new)]
                .map(|(version, found)| version.map_or_else(|| written(found), |version| version.to_string()));
            format!("the chart changes from {before} to {after}")
        }
        (Some(_), Some(_)) => "the chart's digest changes".into(),
        (Some(_), None) => "the chart's digest is dropped, and the tag may have moved".into(),
        _ if url(old) != url(new) => "the chart comes from another repository".into(),
        // Flux was following this very tag.
        (None, _) => return None,
    };
    Some(Reason { impact: Impact::MayReplaceNodes, message: format!("{change}: its bootstrap may differ") })
}
