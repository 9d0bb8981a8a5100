//! Whether the objects that a release refers to exist.

use crate::findings::{Code, Report};
use crate::kubernetes::Kind;
use crate::live::observed::{ClusterState, Stop};
use crate::manifest::{FoundRelease, HelmReleaseView};
use crate::yaml::Path;

pub(super) fn check_references(
    state: &ClusterState<'_>,
    wanted: &[FoundRelease],
    report: &mut Report,
) -> Result<(), Stop> {
    let accounts = wanted.iter().filter_map(|it| local_account(&it.release));
    state.read_all(Kind::ServiceAccount, accounts.map(String::from))?;
    for found in wanted {
        check_references_of(state, found, report)?;
    }
    Ok(())
}

fn check_references_of(
    state: &ClusterState<'_>,
    found: &FoundRelease,
    report: &mut Report,
) -> Result<(), Stop> {
    for input in &found.inputs {
        let (kind, name) = (input.reference.kind().object_kind(), input.reference.name());
        let is_needed = input.object.is_none() && !input.reference.optional.is_on();
        if is_needed && state.lacks(kind, name.as_str())? {
            let message = format!(
                "{} takes values from {kind} {name}, which does not exist",
                found.name()
            );
            report
                .error(Code::NotFound, Path::ROOT, message)
                .help("create it first");
        }
    }
    if let Some(account) = missing_service_account(state, &found.release)? {
        let message = format!(
            "there is no ServiceAccount {account}, so Flux can neither install nor uninstall"
        );
        report.warning(Code::NotFound, "release.serviceAccountName", message);
    }
    Ok(())
}

/// The account that the release is installed as, if that is known not to exist.
pub(super) fn missing_service_account<'a>(
    state: &ClusterState<'_>,
    release: &'a HelmReleaseView,
) -> Result<Option<&'a str>, Stop> {
    match local_account(release) {
        Some(account) if state.lacks(Kind::ServiceAccount, account)? => Ok(Some(account)),
        _ => Ok(None),
    }
}

/// With a kubeconfig, the account would be one of the other cluster's.
fn local_account(release: &HelmReleaseView) -> Option<&str> {
    let account = release.service_account().non_empty();
    account.filter(|_| !release.kubeconfig().is_set())
}
