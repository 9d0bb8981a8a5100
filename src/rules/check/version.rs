//! The rules about a release's chart version, wherever that is written.

use crate::base::findings::{Code, Report};
use crate::base::yaml::At;
use crate::model::contract::{Contract, Key, rules};
use crate::model::names::ChartVersion;
use crate::model::request::Role;
use crate::rules::manifest::FoundRelease;

pub(super) fn report_floating(path: &'static str, report: &mut Report) {
    let message = "the chart's version floats, so a new release would reach the nodes unreviewed";
    let help = "pin one version in an OCIRepository, as `ref.tag` and preferably also `ref.digest`";
    report
        .error(Code::FloatingVersion, path, message)
        .help(help);
}

/// Checks the pinned version, if there is one.
pub(super) fn check_version(found: &FoundRelease, path: &'static str, report: &mut Report) {
    if let Some(version) = found.version() {
        check_known_version(found, &version, &At::Start(path), report);
    }
}

pub(crate) fn check_known_version(
    found: &FoundRelease,
    version: &ChartVersion,
    at: &At<'_>,
    report: &mut Report,
) {
    match found.role {
        Role::Pool => {
            let after = found.value_of(Key::ConsolidateAfter);
            let mut contract = Contract::of(Some(version));
            contract.is_validated = found.is_validated;
            rules::check_chart_version(&contract, after, at, report);
        }
        Role::Companion(companion) => companion.check_version(version, at, report),
    }
}
