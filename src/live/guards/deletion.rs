//! What keeps a pool or a companion from being deleted, beside its use.

use super::references::missing_service_account;
use crate::findings::{Code, Remedy, Report};
use crate::kubernetes::flux;
use crate::live::observed::{ClusterState, Observed, Stop};
use crate::manifest::{FoundRelease, HelmReleaseView};
use crate::names::PoolName;
use crate::request::Role;
use crate::yaml::Path;

/// Refuses `<cluster>-<pool>` in the place of a pool's name. To accept it would make a second run
/// delete another pool, where one pool's name starts with the cluster's.
pub(crate) fn check_full_name(state: &ClusterState<'_>, given: &PoolName) -> Result<(), Stop> {
    let own_part = given.as_str().strip_prefix(&format!("{}-", state.name));
    let mut pools = state.inventory.pools();
    match own_part {
        Some(name) if pools.any(|pool| pool.pool_name() == given.as_str()) => Err(Stop::refusal(
            Code::NotFound,
            format!("{given} is the pool's full name, which starts with the cluster's"),
            format!("name it {name}"),
        )),
        _ => Ok(()),
    }
}

/// Refuses to delete a release that Flux would not uninstall. With `force`, it only warns.
pub(crate) fn check_uninstall(
    state: &ClusterState<'_>,
    found: &FoundRelease,
    force: bool,
    report: &mut Report,
) -> Result<(), Stop> {
    let name = found.pool_name();
    let (machines, what_stays) = match found.role {
        Role::Pool => (state.machines_of(found)?, "orphan its nodes"),
        Role::Companion(_) => (Observed::Absent, "leave it running on the cluster"),
    };
    let may_be_installed = !machines.is_absent() || found.release.has_history();
    if let Some(cause) = orphaning_cause(state, &found.release, may_be_installed)? {
        let message =
            format!("Flux would drop {name} without uninstalling it, and {what_stays}: {cause}");
        report
            .error(Code::OrphansNodes, Path::ROOT, message)
            .help("mend that first, or force the deletion")
            .remedy(Remedy::Force)
            .warn_only_if(force);
    }
    Ok(())
}

/// Why Flux would not uninstall the release when its HelmRelease is deleted.
fn orphaning_cause(
    state: &ClusterState<'_>,
    release: &HelmReleaseView,
    may_be_installed: bool,
) -> Result<Option<String>, Stop> {
    let missing_account = missing_service_account(state, release)?;
    Ok(if release.is_suspended() {
        Some("it is suspended".into())
    } else if !may_be_installed {
        None
    } else if let Some(account) = missing_account {
        Some(format!("its ServiceAccount {account} is gone"))
    } else if !release.has_finalizer(flux::FINALIZER) {
        Some(format!("it lacks the finalizer {}", flux::FINALIZER))
    } else {
        None
    })
}
