//! What is wrong with a release that exists must not block a change that makes it no worse.

use crate::base::findings::{Code, Report};
use crate::live::observed::ClusterState;
use crate::model::contract::Surroundings;
use crate::model::names::ClusterName;
use crate::model::request::{find_in_annotation, find_in_values};
use crate::rules::check::check_release;
use crate::rules::manifest::{FoundRelease, MetadataMap};

/// Lowers each disputable error that the cluster's releases have already.
pub(super) fn allow_as_installed(
    state: &ClusterState<'_>,
    surroundings: &Surroundings,
    report: &mut Report,
) {
    let releases = state.inventory.releases.iter();
    let releases = releases.map(|found| (found, state.is_at_destination(found)));
    allow_as_in(releases, &state.name, surroundings, report);
}

/// The same for these releases. Each comes with whether it stands where the change is written.
pub(crate) fn allow_as_in<'a>(
    releases: impl Iterator<Item = (&'a FoundRelease, bool)>,
    cluster: &ClusterName,
    surroundings: &Surroundings,
    report: &mut Report,
) {
    let mut errors = report.drafts().iter().filter(|draft| draft.is_error());
    if !errors.any(|error| error.code.is_disputable()) {
        return;
    }
    let mut installed = Report::default();
    for (found, is_at_destination) in releases {
        let mut faults = check_release(&found.surrounded_by(surroundings), &[]);
        faults.retain(|fault| fault.code != Code::CredentialExposed);
        installed.append(faults);
        // A credential that is only on the cluster would be exposed anew in git.
        if is_at_destination {
            installed.append(exposed_by(found, cluster));
        }
    }
    report.allow_as_before(&installed);
}

fn exposed_by(found: &FoundRelease, cluster: &ClusterName) -> Report {
    let mut report = find_in_values(&found.open_values().to_value());
    report.name_subjects(|_| found.subject());
    for entry in found.release.entries(MetadataMap::Annotations) {
        let mut exposed = find_in_annotation(&entry.key, entry.value.text().unwrap_or_default());
        exposed.name_subjects(|_| cluster.to_string());
        report.append(exposed);
    }
    report
}
