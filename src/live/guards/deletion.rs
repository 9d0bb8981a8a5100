//! What keeps a pool or a companion from being deleted, beside its use.

use super::references::local_account;
use crate::base::findings::{Code, Remedy, Report};
use crate::base::kubernetes::{Kind, flux};
use crate::base::yaml::Path;
use crate::live::observed::{ClusterState, Observed, Stop};
use crate::model::names::PoolName;
use crate::model::request::Role;
use crate::rules::companion::serving::runs_more_than_serving;
use crate::rules::manifest::FoundRelease;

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

/// Refuses to delete a release that Flux would not uninstall.
pub(crate) fn check_uninstall(
    state: &ClusterState<'_>,
    found: &FoundRelease,
    report: &mut Report,
) -> Result<(), Stop> {
    let (name, release) = (found.pool_name(), &found.release);
    let (machines, what_stays) = match found.role {
        Role::Pool => (state.machines_of(found), "orphan its nodes"),
        Role::Companion(_) => (Ok(Observed::Absent), "leave it running on the cluster"),
    };
    let account = local_account(release).map(|account| {
        let namespace = Some(state.namespace.as_str());
        let observed = state
            .seen
            .get_kind(Kind::ServiceAccount, namespace, account)?;
        Ok::<_, Stop>((account, observed))
    });
    let may_be_installed = !machines?.is_absent() || release.has_history();
    let cause = match account.transpose()? {
        _ if release.is_suspended() => "it is suspended".into(),
        _ if !may_be_installed => return Ok(()),
        Some((account, Observed::Absent)) => format!("its ServiceAccount {account} is gone"),
        _ if !release.has_finalizer(flux::FINALIZER) => {
            format!("it lacks the finalizer {}", flux::FINALIZER)
        }
        Some((account, Observed::Forbidden(_))) => {
            let message = format!(
                "the account may not read ServiceAccount {account}, without which Flux would drop \
                 {name} and {what_stays}"
            );
            report
                .error(Code::NotSeen, Path::ROOT, message)
                .help("grant it that right, or allow `not-seen`")
                .remedy(Remedy::AllowNotSeen);
            return Ok(());
        }
        Some((_, Observed::Found(_))) | None => return Ok(()),
    };
    let message =
        format!("Flux would drop {name} without uninstalling it, and {what_stays}: {cause}");
    report
        .error(Code::OrphansNodes, Path::ROOT, message)
        .help("fix that first, or allow `orphans-nodes`")
        .remedy(Remedy::AllowOrphans);
    Ok(())
}

/// Refuses to delete a slice whose values were not all seen. They may have it run more than serving.
pub(crate) fn check_slice_is_known(
    state: &ClusterState<'_>,
    slice: &FoundRelease,
    report: &mut Report,
) -> Result<(), Stop> {
    for input in slice.unseen_inputs() {
        let (kind, name) = (input.reference.kind().object_kind(), input.reference.name());
        if !state.lacks(kind, name.as_str())? {
            let message = format!(
                "the values in {kind} {name} were not seen, so {} may run more than serving",
                slice.name()
            );
            report
                .error(Code::NotSeen, Path::ROOT, message)
                .help("fix that, or allow `not-seen`")
                .remedy(Remedy::AllowNotSeen);
        }
    }
    Ok(())
}

/// Refuses to delete a slice that would take something else with it.
pub(crate) fn check_is_only_serving(slice: &FoundRelease, report: &mut Report) {
    if runs_more_than_serving(slice) {
        let message = format!(
            "{} runs more than serving, which would go with it",
            slice.name()
        );
        report
            .error(Code::Conflict, Path::ROOT, message)
            .help("turn its other components off first");
    }
}
