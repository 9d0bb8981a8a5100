//! Whether the objects that a release refers to exist.

use crate::base::findings::{Code, Report};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Path;
use crate::live::observed::{ClusterState, Stop};
use crate::rules::manifest::{FoundRelease, HelmReleaseView};

const ACCOUNT: &str = "release.serviceAccountName";

pub(super) fn check_references(
    state: &ClusterState<'_>,
    wanted: &[FoundRelease],
    report: &mut Report,
) -> Result<(), Stop> {
    let accounts = wanted
        .iter()
        .filter_map(|found| local_account(&found.release));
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
        if is_needed && state.lacks_or_warn(kind, name.as_str(), Path::ROOT, report)? {
            let message = format!(
                "{} takes values from {kind} {name}, which does not exist",
                found.name()
            );
            report
                .error(Code::NotFound, Path::ROOT, message)
                .help("create it first");
        }
    }
    if let Some(account) = local_account(&found.release)
        && state.lacks_or_warn(Kind::ServiceAccount, account, ACCOUNT, report)?
    {
        // Flux can act as an account that does not exist. It looks for one only to uninstall.
        let message = format!(
            "there is no ServiceAccount {account}, so the install may lack its rights, and a \
             deletion is refused until there is one"
        );
        report
            .warning(Code::NotFound, ACCOUNT, message)
            .help("create it first, or name another");
    }
    Ok(())
}

/// With a kubeconfig, the account would be one of the other cluster's.
pub(crate) fn local_account(release: &HelmReleaseView) -> Option<&str> {
    let account = release.service_account().non_empty();
    account.filter(|_| !release.kubeconfig().is_set())
}
