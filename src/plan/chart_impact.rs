//! Whether a pool gets another chart.

use super::{Impact, Reason};
use crate::findings::quoted;
use crate::manifest::FoundRelease;
use crate::names::ChartVersion;

/// The version that runs, as far as the release tells.
pub(super) fn running_version(found: &FoundRelease) -> Option<ChartVersion> {
    found.version().or_else(|| found.installed_version())
}

pub(super) fn chart_reason(old: &FoundRelease, new: &FoundRelease) -> Option<Reason> {
    let change = match (old.digest(), new.digest()) {
        (Some(before), Some(after)) if before == after => return None,
        _ if let Some(change) = version_change(old, new) => change,
        (Some(_), Some(_)) => "the chart's digest changes".into(),
        (Some(_), None) => "the chart's digest is dropped, and the tag may have moved".into(),
        (None, _) if url(old) != url(new) => "the chart comes from another repository".into(),
        // Flux was following this very tag, so a new digest only records what runs.
        (None, _) => return None,
    };
    Some(Reason::new(
        Impact::MayReplaceNodes,
        format!("{change}: its bootstrap may differ"),
    ))
}

fn version_change(old: &FoundRelease, new: &FoundRelease) -> Option<String> {
    let (before, after) = (running_version(old), new.version());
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
        (None, Some(written)) => quoted(written),
        (None, None) => "an unknown version".into(),
    }
}

fn url(found: &FoundRelease) -> Option<&str> {
    found.source.as_ref()?.url().text()
}
