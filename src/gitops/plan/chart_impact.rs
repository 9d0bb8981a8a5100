//! Whether a pool gets another chart.

use super::{Impact, Reason};
use crate::base::findings::quoted;
use crate::model::names::ChartVersion;
use crate::rules::manifest::FoundRelease;

/// Whether the version moves and the digest stays, so that Flux keeps the old chart.
pub(super) fn has_stale_digest(old: &FoundRelease, new: &FoundRelease) -> bool {
    let written = old.range_or_tag().zip(new.range_or_tag());
    let versions = old.version().zip(new.version());
    let has_moved = match versions {
        Some((before, after)) => before != after,
        None => old.version().is_some() && written.is_some_and(|(before, after)| before != after),
    };
    has_moved && old.digest().is_some() && old.digest() == new.digest()
}

/// Flux uninstalls a release whose Chart.yaml gets another name. A Helm repository lists a chart
/// under that name.
pub(super) fn certain_rename(old: &FoundRelease, new: &FoundRelease) -> Option<String> {
    let (before, after) = other_address(old, new)?;
    (old.is_from_helm_repository() && new.is_from_helm_repository()).then(|| {
        format!("the chart's name changes from {before} to {after}, which uninstalls it first")
    })
}

/// Any other address need not end in the chart's name: a mirror may have its own.
pub(crate) fn possible_rename(old: &FoundRelease, new: &FoundRelease) -> Option<String> {
    let (before, after) = other_address(old, new).filter(|_| certain_rename(old, new).is_none())?;
    Some(format!(
        "the chart's address changes from {before} to {after}, and Flux uninstalls it first if \
         the name in Chart.yaml does too"
    ))
}

/// The last parts of the two addresses, if their difference may uninstall the release.
fn other_address(old: &FoundRelease, new: &FoundRelease) -> Option<(String, String)> {
    let is_same_chart = old.digest().is_some() && old.digest() == new.digest();
    let (before, after) = (old.chart_name()?, new.chart_name()?);
    let may_uninstall = before != after && !is_same_chart && !new.release.survives_chart_rename();
    may_uninstall.then(|| (quoted(&before), quoted(&after)))
}

pub(super) fn chart_reason(old: &FoundRelease, new: &FoundRelease) -> Option<Reason> {
    let change = match (old.digest(), new.digest()) {
        (Some(before), Some(after)) if before == after => return None,
        _ if let Some(change) = version_change(old, new) => change,
        (Some(_), Some(_)) => "the chart's digest changes".into(),
        (Some(_), None) => "the chart's digest is dropped, and the tag may have moved".into(),
        (None, _) if url(old) != url(new) || old.chart_name() != new.chart_name() => {
            "the chart comes from another repository".into()
        }
        (None, Some(pinned)) if old.fetched_digest().is_some_and(|it| it != pinned) => {
            "the new digest is not that of the chart which Flux has fetched".into()
        }
        // Flux was following this very tag, so a new digest only records what runs.
        (None, _) => return None,
    };
    Some(Reason::new(
        Impact::MayReplaceNodes,
        format!("{change}: its bootstrap may differ"),
    ))
}

fn version_change(old: &FoundRelease, new: &FoundRelease) -> Option<String> {
    let (before, after) = (old.running_version(), new.version());
    let is_same = before == after && (before.is_some() || old.range_or_tag() == new.range_or_tag());
    (!is_same).then(|| {
        format!(
            "the chart changes from {} to {}",
            describe(before, old),
            describe(after, new)
        )
    })
}

fn describe(version: Option<ChartVersion>, found: &FoundRelease) -> String {
    match (version, found.range_or_tag()) {
        (Some(version), _) => version.to_string(),
        (None, Some(written)) => quoted(&written),
        (None, None) => "an unknown version".into(),
    }
}

pub(super) fn url(found: &FoundRelease) -> Option<&str> {
    found.source.as_ref()?.url().text()
}
