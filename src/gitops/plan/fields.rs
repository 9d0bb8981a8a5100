//! What a change outside of the values does. A field counts as harmless only if it is listed as such.

use std::cell::LazyCell;

use super::harmless::{
    HARMLESS_ANYWHERE, HARMLESS_IN_RELEASE, HARMLESS_IN_SOURCE, is_among, is_neutral,
};
use super::{Impact, Reason};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Span;
use crate::model::request::DriftMode;
use crate::rules::disclosure::Masker;
use crate::rules::manifest::{Difference, FoundRelease, Manifest, comparable, differences};

/// The values, the chart and what uninstalls have rules of their own.
const RATED_IN_RELEASE: &[&str] = &[
    "spec.chart.spec.chart",
    "spec.chart.spec.sourceRef",
    "spec.chart.spec.version",
    "spec.chartRef",
    "spec.releaseName",
    "spec.storageNamespace",
    "spec.targetNamespace",
    "spec.values",
    "spec.valuesFrom",
];
const RATED_IN_OCI_REPOSITORY: &[&str] = &[
    "spec.ref.digest",
    "spec.ref.semver",
    "spec.ref.tag",
    "spec.url",
];
const RATED_IN_HELM_CHART: &[&str] = &["spec.chart", "spec.version"];

/// `rated` are more fields of the release that have been dealt with.
pub(super) fn field_reasons(
    old: &FoundRelease,
    new: &FoundRelease,
    rated: &[&'static str],
) -> Vec<Reason> {
    let mut changes = changes_in(&old.release, &new.release, |change| {
        is_among(change, &[HARMLESS_IN_RELEASE, RATED_IN_RELEASE, rated])
            || (change.path.starts_with("spec.driftDetection") && !may_undo_scaling(new))
    });
    for (before, after) in old.sources().zip(new.sources()) {
        let rated = match after.kind_name() {
            kind if kind != before.kind_name() => continue,
            _ if after.has_kind(Kind::OciRepository) => RATED_IN_OCI_REPOSITORY,
            _ if after.has_kind(Kind::HelmChart) => RATED_IN_HELM_CHART,
            _ => &[],
        };
        changes.extend(changes_in(before, after, |it| {
            is_among(it, &[HARMLESS_IN_SOURCE, rated])
        }));
    }
    if takes_unseen_source(old, new) {
        changes.push("the chart comes from another source, which may hold another chart".into());
    }
    let reasons = changes.into_iter();
    reasons
        .map(|reason| Reason::new(Impact::MayReplaceNodes, reason))
        .collect()
}

/// A message for each change that is not known to be harmless.
fn changes_in(
    old: &Manifest,
    new: &Manifest,
    is_settled: impl Fn(&Difference) -> bool,
) -> Vec<String> {
    if old.node == new.node {
        return Vec::new();
    }
    let kind = new.kind_name().unwrap_or_default();
    let masker = LazyCell::new(|| Masker::of_objects([old, new]));
    let mut messages = Vec::new();
    for change in differences(&comparable(old), &comparable(new)) {
        if change.path.is("spec.suspend") {
            let is_resumed = change.old == Some(true.into());
            let message =
                || format!("its {kind} is resumed, so Flux applies whatever has changed meanwhile");
            messages.extend(is_resumed.then(message));
        } else if !(is_among(&change, &[HARMLESS_ANYWHERE])
            || is_neutral(&change)
            || is_settled(&change))
        {
            let path = masker.path(&change.path);
            messages.push(format!(
                "{path} of its {kind} changes: that is not known to be harmless"
            ));
        }
    }
    if gets_unproven_owner(old, new) {
        messages.push(format!(
            "its {kind} gets another owner, and is deleted at once if that uid does not exist"
        ));
    }
    messages
}

fn may_undo_scaling(found: &FoundRelease) -> bool {
    let mode = found.release.drift_mode();
    let is_off = matches!(mode.value(), Some(DriftMode::Warn | DriftMode::Disabled));
    mode.is_set() && !is_off && !found.release.ignores_replicas()
}

/// A request's first owner is how a pool is tied to its cluster, and a live one exists.
fn gets_unproven_owner(old: &Manifest, new: &Manifest) -> bool {
    let uids = |object: &Manifest| -> Vec<String> {
        object
            .owners()
            .filter_map(|owner| Some(owner.uid().text()?.into()))
            .collect()
    };
    let (before, is_composed) = (uids(old), new.node.span == Span::NOWHERE);
    let is_trusted = new.is_live() || (is_composed && before.is_empty());
    !is_trusted && uids(new).iter().any(|uid| !before.contains(uid))
}

/// Whether the release names another source, and the two cannot be compared.
fn takes_unseen_source(old: &FoundRelease, new: &FoundRelease) -> bool {
    let (Some(before), Some(after)) = (old.release.source(), new.release.source()) else {
        return false;
    };
    let namespaces = before.namespace.zip(after.namespace);
    let is_other = before.name != after.name || namespaces.is_some_and(|(old, new)| old != new);
    let are_seen = old.sources().next().is_some() && new.sources().next().is_some();
    before.kind != after.kind || (is_other && !are_seen)
}
