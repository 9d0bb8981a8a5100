//! What a change of values does to the nodes of a pool that stays.

use std::cell::LazyCell;

use serde_json::Value;

use super::chart_impact::{chart_reason, has_stale_digest, url};
use super::effects::{
    BOOTSTRAP, NODE_CLASS, NODES_STAY, Rated, SAME_MEANING, impact_of_limits,
    impact_of_requirement, is_same_amount,
};
use super::fields::field_reasons;
use super::side::Side;
use super::{Impact, Reason};
use crate::base::yaml::Path;
use crate::model::contract::{Effect, Key};
use crate::rules::disclosure::Masker;
use crate::rules::manifest::{FoundRelease, ValuesInput, differences};

const UNKNOWN_USE: Rated = (
    Impact::MayReplaceNodes,
    "what this chart does with it is not known",
);
const RESTS_ON_UNSEEN: Rated = (
    Impact::MayReplaceNodes,
    "what that does depends on a value that was not seen",
);
const NO_USE: Rated = (Impact::None, "no template reads it");

/// Every reason, going by the contract.
pub(super) fn reasons(old: &FoundRelease, new: &FoundRelease) -> Vec<Reason> {
    let mut reasons = value_reasons(old, new);
    reasons.extend(chart_reason(old, new));
    reasons.extend(field_reasons(old, new, &[]));
    reasons
}

/// Why `new` is another pool than `old`, if it is. Pinning a chart within its range makes none.
pub(crate) fn what_differs(old: &FoundRelease, new: &FoundRelease) -> Vec<Reason> {
    let is_only_pinned =
        is_being_pinned(old, new) && old.digest().is_none() && url(old) == url(new);
    let mut reasons = value_reasons(old, new);
    reasons.extend(chart_reason(old, new).filter(|_| !is_only_pinned));
    reasons.extend(field_reasons(old, new, &[]));
    reasons.retain(|reason| reason.impact != Impact::None);
    reasons
}

fn value_reasons(old: &FoundRelease, new: &FoundRelease) -> Vec<Reason> {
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
        for (moment, between) in [
            (Moment::NewValues, Side::new(new, before.contract)),
            (Moment::NewChart, Side::new(old, after.contract)),
        ] {
            let passing = reasons_in_between(&before, &between, &after);
            reasons.extend(passing.into_iter().map(|reason| moment.qualify(reason)));
        }
    }
    let masker = LazyCell::new(|| Masker::of_releases(&[old, new]));
    for difference in differences(&before.values, &after.values) {
        if !concerns_known_key(&difference.path) {
            let (impact, why) = if after.contract.is_unknown() || after.contract.may_be_fork {
                UNKNOWN_USE
            } else {
                NO_USE
            };
            reasons.push(Reason::new(
                impact,
                format!("{} changes: {why}", masker.path(&difference.path)),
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

/// What replaces nodes only in the state `between`.
fn reasons_in_between(before: &Side<'_>, between: &Side<'_>, after: &Side<'_>) -> Vec<Reason> {
    let replacing = |key, new| {
        key_reason(key, before, new).filter(|reason| reason.impact == Impact::ReplacesNodes)
    };
    if between.is_refused() {
        return Vec::new();
    }
    let spared = Key::ALL
        .iter()
        .filter(|key| replacing(**key, after).is_none());
    spared.filter_map(|key| replacing(*key, between)).collect()
}

/// The source and the release are two objects, so Flux sees one of them change first.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    /// The likelier one, since kustomize-controller writes releases before sources.
    NewValues,
    NewChart,
}

impl Moment {
    /// A reason that holds only until Flux has seen both.
    pub fn qualify(self, reason: Reason) -> Reason {
        let mix = match self {
            Self::NewValues => "the old chart with the new values",
            Self::NewChart => "the new chart with the old values",
        };
        let message = format!(
            "Flux may run {mix} for a moment, in which {}",
            reason.message
        );
        Reason::new(Impact::MayReplaceNodes, message)
    }
}

/// With a range and no word from Flux, the best guess for what runs is the version that is being
/// pinned.
fn is_being_pinned(old: &FoundRelease, new: &FoundRelease) -> bool {
    match (old.running_version(), old.range(), new.version()) {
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
        Some(Requisite::Unmet(condition)) => (Impact::None, condition),
        condition => {
            let (impact, why) = match impact_of(key, [&before, &after], old, new) {
                (Impact::ReplacesNodes, _) if condition.is_some() => RESTS_ON_UNSEEN,
                (Impact::InPlace, _)
                    if key.effect() == Effect::Requirement
                        && (old.is_unknown(key) || new.is_unknown(key)) =>
                {
                    RESTS_ON_UNSEEN
                }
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
        Effect::Limits
            | Effect::Consolidation
            | Effect::InPlace
            | Effect::Install
            | Effect::Nothing
    );
    let is_uncertain =
        old.is_set(key) != new.is_set(key) && (old.is_unknown(key) || new.is_unknown(key));
    let counts = || !matches!(unmet_condition(key, old, new), Some(Requisite::Unmet(_)));
    (reaches_nodes && is_uncertain && counts()).then(|| {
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

/// What is the matter with the setting that a key needs in order to count.
enum Requisite {
    /// A side lacks it, and this says so.
    Unmet(String),
    Unknown,
}

fn unmet_condition(key: Key, old: &Side<'_>, new: &Side<'_>) -> Option<Requisite> {
    let (switch, value) = key.condition()?;
    let needed = Value::from(value);
    let lacking = || {
        [old, new]
            .into_iter()
            .filter(|it| it.effective(switch).as_ref() != Some(&needed))
    };
    lacking().next()?;
    Some(if lacking().all(|side| side.is_unknown(switch)) {
        Requisite::Unknown
    } else {
        Requisite::Unmet(format!(
            "it counts only while {} is {needed}",
            switch.path()
        ))
    })
}

fn impact_of(key: Key, values: [&Value; 2], old: &Side<'_>, new: &Side<'_>) -> Rated {
    let [before, after] = values;
    match key.effect() {
        Effect::Identity => (Impact::DeletesPool, "it names every object of the pool"),
        Effect::Bootstrap => BOOTSTRAP,
        Effect::NodeClass if is_same_amount(before, after) => SAME_MEANING,
        Effect::NodeClass => NODE_CLASS,
        Effect::Family => (
            Impact::ReplacesNodes,
            "no running node is of the new instance family",
        ),
        Effect::Requirement => {
            impact_of_requirement(values, &old.unlaunchable_sizes(), new.consolidation())
        }
        Effect::Limits => impact_of_limits(before, after),
        Effect::Consolidation => old.consolidation().impact_of_change_to(new.consolidation()),
        Effect::InPlace => NODES_STAY,
        Effect::Install => (Impact::None, "prewarm counts only at the first install"),
        Effect::Nothing if new.contract.is_unknown() => UNKNOWN_USE,
        Effect::Nothing => NO_USE,
    }
}
