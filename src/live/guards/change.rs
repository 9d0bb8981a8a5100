//! Holds the releases that are wanted against those that are there.

use std::collections::BTreeMap;

use super::existing::allow_as_installed;
use super::references::check_references;
use crate::base::findings::{Code, NamedClaim, Remedy, Report};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Path;
use crate::gitops::plan::{is_upgrade, possible_rename, uninstall_cause};
use crate::live::LiveOptions;
use crate::live::observed::{ClusterState, Observed, Stop, together};
use crate::live::shared::serving_namespace;
use crate::live::views::JobView;
use crate::model::contract::{Key, Surroundings};
use crate::model::request::{Companion, Role};
use crate::rules::check::check_release;
use crate::rules::companion::serving::PlatformValues;
use crate::rules::manifest::{FoundRelease, Manifest};

pub(crate) fn check_changes(
    state: &ClusterState<'_>,
    wanted: &[FoundRelease],
    report: &mut Report,
) -> Result<(), Stop> {
    let pools = wanted.iter().filter(|new| new.role == Role::Pool);
    let (kept, fresh): (Vec<_>, Vec<_>) =
        pools.partition(|new| state.release(new.name()).is_some());
    let upgraded: Vec<&FoundRelease> = kept
        .into_iter()
        .filter(|new| !new.release.is_suspended())
        .filter(|new| {
            state
                .release(new.name())
                .is_some_and(|old| is_upgrade(old, new))
        })
        .collect();
    together([
        check_references(state, wanted, report),
        check_old_machines(state, &fresh, report),
        check_prewarm(state, &upgraded, report),
    ])?;

    let renderers: BTreeMap<String, &str> = state
        .inventory
        .pools()
        .filter(|old| old.pool_name() != old.name())
        .map(|old| (old.pool_name(), old.name()))
        .collect();
    for new in wanted {
        if let Some(old) = state.release(new.name()) {
            check_reinstall(old, new, report);
            warn_of_resuming(old, new, report);
        }
        let pool = new.pool_name();
        if let Some(other) = renderers.get(&pool).filter(|it| **it != new.name()) {
            let message = format!("HelmRelease {other} renders pool {pool} already");
            report
                .error(Code::NameCollision, Path::ROOT, message)
                .help("choose another name");
        }
    }
    Ok(())
}

/// Checks the releases with the values of the Secrets that they refer to, which were not known when
/// their requests were checked. For a faulty request, this would only repeat its faults.
pub(crate) fn check_merged_values(
    state: &ClusterState<'_>,
    wanted: &[FoundRelease],
    report: &mut Report,
) {
    let surroundings = Surroundings {
        is_checked_live: true,
        ..Surroundings::default()
    };
    for new in wanted {
        let mut faults = check_release(&new.surrounded_by(&surroundings), &[]).only_errors();
        allow_as_installed(state, &surroundings, &mut faults);
        report.append_new_facts(faults);
    }
}

/// Models would lose the cache, and its volume would still be billed.
pub(crate) fn check_cache(
    state: &ClusterState<'_>,
    wanted: &[FoundRelease],
    options: &LiveOptions,
    report: &mut Report,
) -> Result<(), Stop> {
    if let Some(old) = state.companion(Companion::Serving)
        && let Some(new) = wanted.iter().find(|new| new.name() == old.name())
        && let Some((claim, message)) = cache_turned_off(old, new)
    {
        let namespace = serving_namespace(state, options)?;
        let finding = report.error(Code::CacheInUse, "serving.cache", message);
        finding.about().claims.push(NamedClaim {
            namespace,
            name: claim.into(),
            zone: None,
        });
        if options.force {
            finding.help("delete the volume's claim").lower();
        } else {
            finding
                .help("keep the cache on")
                .remedy(Remedy::ForceCacheOff);
        }
    }
    Ok(())
}

/// If the change takes a slice's cache away: the cache's claim, and what to say of that.
pub(crate) fn cache_turned_off<'a>(
    old: &'a FoundRelease,
    new: &FoundRelease,
) -> Option<(&'a str, String)> {
    let claim = PlatformValues(&old.values).mounted_claim()?;
    let message = format!(
        "the change turns off the model cache of {}: the models of every pool lose it, and its \
         volume is still billed",
        old.name()
    );
    (!PlatformValues(&new.values).has_cache()).then_some((claim, message))
}

/// Over a terminating MachinePool, Flux up to 2.7 is ready at once and is left without one. Flux
/// 2.8 waits for its whole timeout.
fn check_old_machines(
    state: &ClusterState<'_>,
    fresh: &[&FoundRelease],
    report: &mut Report,
) -> Result<(), Stop> {
    state.read_all(Kind::MachinePool, fresh.iter().map(|it| it.pool_name()))?;
    for pool in fresh {
        let name = pool.pool_name();
        match state.machines_of(pool)? {
            Observed::Found(machines) if machines.is_being_deleted() => {
                let message = format!(
                    "the old MachinePool {name} is still terminating, so the new pool would be \
                     left without one"
                );
                report
                    .error(Code::Conflict, Path::ROOT, message)
                    .help("wait until it is gone");
            }
            Observed::Forbidden(_) => {
                let message = format!(
                    "the account may not read MachinePool {name}, so no old one is assumed to be \
                     terminating"
                );
                report.warning(Code::Assumed, Path::ROOT, message);
            }
            Observed::Found(_) | Observed::Absent => {}
        }
    }
    Ok(())
}

/// The chart renders the Job only at the first install, so any upgrade removes it.
fn check_prewarm(
    state: &ClusterState<'_>,
    upgraded: &[&FoundRelease],
    report: &mut Report,
) -> Result<(), Stop> {
    let job_of = |pool: &FoundRelease| JobView::name_for(&pool.pool_name());
    state.read_all(Kind::Job, upgraded.iter().map(|it| job_of(it)))?;
    for old in upgraded.iter().filter_map(|new| state.release(new.name())) {
        let job = job_of(old);
        let how = match state.get::<JobView>(&job)? {
            Observed::Found(job) if !job.has_ended() => "which still runs",
            Observed::Forbidden(_) if old.value_of(Key::Prewarm) == Some("true") => {
                "if that still runs; the account may not read it"
            }
            _ => continue,
        };
        let message = format!("Helm's upgrade removes the prewarm Job {job}, {how}");
        report
            .warning(Code::EndsPrewarm, Path::ROOT, message)
            .help("to keep its node, wait until the Job has ended or a workload runs there");
    }
    Ok(())
}

pub(crate) fn check_reinstall(old: &FoundRelease, new: &FoundRelease, report: &mut Report) {
    // A pool's own plan tells of its uninstall.
    let certain = uninstall_cause(old, new).filter(|_| new.role != Role::Pool);
    if let Some(cause) = certain.or_else(|| possible_rename(old, new)) {
        let message = format!("{}: {cause}", new.name());
        report
            .error(Code::ReplacesNodes, Path::ROOT, message)
            .help("delete it first, if that is meant");
    }
}

fn warn_of_resuming(old: &FoundRelease, new: &FoundRelease, report: &mut Report) {
    let is_resumed = |before: &Manifest| {
        let mut objects = new.objects();
        before.is_suspended()
            && objects.any(|object| object.is_same_object(before) && !object.is_suspended())
    };
    for object in old.objects().filter(|object| is_resumed(object)) {
        let message = format!(
            "{} is suspended, and the change resumes it",
            object.kind_and_name()
        );
        let help = if object.has_kind(Kind::HelmRelease) {
            "to keep it suspended, set `release.suspend`"
        } else {
            "a request cannot suspend a source, so suspend it again afterwards"
        };
        report
            .warning(Code::Resumes, Path::ROOT, message)
            .help(help);
    }
}
