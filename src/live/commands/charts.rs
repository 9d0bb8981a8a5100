//! Which chart a live command takes, where the caller need not name one.

use crate::base::decode::Optional;
use crate::base::findings::{Code, Report};
use crate::gitops::import::chart_of;
use crate::model::names::ChartVersion;
use crate::model::request::{Chart, Role};
use crate::rules::manifest::FoundRelease;

/// The version that is pinned. For a chart that floats, it is the one that Flux reports, or else
/// the fallback.
pub(super) fn version_to_pin(found: &FoundRelease) -> ChartVersion {
    let known = found.running_version();
    known.unwrap_or_else(|| found.role.fallback_version().0)
}

/// Whether Flux may move to another chart by itself. A digest alone is a pin.
pub(super) fn floats(found: &FoundRelease) -> bool {
    found.version().is_none() && found.digest().is_none()
}

/// The chart of a release that exists. Unless a version is mentioned, pinning it gets a warning.
pub(super) fn installed_chart(
    found: &FoundRelease,
    is_mentioned: bool,
    notes: &mut Report,
) -> Chart {
    let version = version_to_pin(found);
    if found.has_lost_source() {
        let message = format!(
            "{} has lost its source, which is made again without any login or signature check \
             that it had",
            found.name()
        );
        notes.warning(Code::MissingSource, found.role.version_path(), message);
    }
    if !is_mentioned && floats(found) {
        let message = format!(
            "{} pinned no version, and is pinned to {version}",
            found.name()
        );
        notes.warning(Code::Assumed, found.role.version_path(), message);
    }
    let mut chart = chart_of(found, version);
    // A digest whose version nobody knows is not taken to hold the one that is mentioned.
    if is_mentioned && found.running_version().is_none() {
        chart.digest = Optional::Unset;
    }
    chart
}

/// The chart at the version that is `mentioned`, if any. Its digest holds only for its own.
pub(super) fn moved(chart: &Chart, mentioned: Option<&ChartVersion>) -> Chart {
    match mentioned {
        Some(version) if chart.version() != version => Chart {
            version: version.clone().into(),
            digest: Optional::Unset,
            ..chart.clone()
        },
        _ => chart.clone(),
    }
}

/// The chart that is `installed`, moved to the version that is `mentioned`. Either may be missing.
pub(super) fn pick_chart(
    role: Role,
    mentioned: Option<&ChartVersion>,
    installed: Option<Chart>,
    notes: &mut Report,
) -> Chart {
    match (mentioned, installed) {
        (_, Some(chart)) => moved(&chart, mentioned),
        (Some(version), None) => Chart::new(version.clone()),
        (None, None) => {
            let (version, why) = role.fallback_version();
            let message = format!(
                "no {} chart is installed or named, so {version} is used, {why}",
                role.chart()
            );
            notes.warning(Code::Assumed, role.version_path(), message);
            Chart::new(version)
        }
    }
}
