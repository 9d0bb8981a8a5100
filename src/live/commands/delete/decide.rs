//! Decides one round of a deletion: of a pool, of what it leaves, or in a GitOps folder.

use super::deletion::Deletion;
use super::gone_cluster::ClustersElsewhere;
use crate::base::findings::{Code, Remedy, Report, list};
use crate::gitops::folder::FolderUpdate;
use crate::live::commands::commit::{commit_deletion, going_with, with_folder};
use crate::live::observed::{ClusterState, Observations, Stop};
use crate::live::writes::{Changes, Decision};
use crate::live::{LiveOptions, Target, ToolInputs};
use crate::model::names::PoolName;
use crate::model::request::Role;
use crate::rules::manifest::FoundRelease;

pub(super) fn delete_pool(
    target: &Target,
    pool: &PoolName,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let state = ClusterState::find(seen, target)?;
    let Some(state) = state.as_ref().filter(|state| state.cluster.is_some()) else {
        return without_cluster(target, state, Some(pool), options, seen);
    };
    let mut decision = Decision::with_report(Report::in_order());
    if !Deletion::new(state, options)?.remove_pool(pool, &mut decision)? {
        return Err(no_such_pool(state, pool));
    }
    conclude(decision, options)
}

/// Goes on with a deletion that this run has begun. Someone else may have finished it meanwhile.
pub(super) fn finish_pool(
    target: &Target,
    pool: &PoolName,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let mut decision = Decision::with_report(Report::in_order());
    if let Some(state) = ClusterState::find(seen, target)?
        && Deletion::new(&state, options)?.remove_pool(pool, &mut decision)?
    {
        return conclude(decision, options);
    }
    clear_leftovers(target, options, seen)
}

/// The decision of [`clear_gone_cluster`](crate::live::clear_gone_cluster()).
pub(crate) fn clear_gone_cluster(
    target: &Target,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let state = ClusterState::find(seen, target)?;
    if state.as_ref().is_some_and(|state| state.cluster.is_some()) {
        let message = format!("cluster {} exists, so a pool must be named", target.cluster);
        return Err(Stop::refusal_with_remedy(
            Code::MissingKey,
            message,
            "name the pool",
            Remedy::GivePoolName,
        ));
    }
    without_cluster(target, state, None, options, seen)
}

/// `state` is known only if the target names the namespace.
fn without_cluster(
    target: &Target,
    state: Option<ClusterState<'_>>,
    pool: Option<&PoolName>,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let mut decision = Decision::with_report(Report::in_order());
    let elsewhere = ClustersElsewhere::of(target, seen)?;
    elsewhere.remove_orphaned_backends(target, options, seen, &mut decision)?;
    let has_pool = match (&state, pool) {
        (Some(state), Some(pool)) => {
            Deletion::new(state, options)?.remove_pool(pool, &mut decision)?
        }
        _ => false,
    };
    if !has_pool && decision.writes_nothing() {
        elsewhere.refuse_if_any(target)?;
        let place = target.namespace.as_ref().map(|it| format!(" in {it}"));
        let message = format!(
            "there is nothing to delete; there is no cluster {}{}",
            target.cluster,
            place.unwrap_or_default()
        );
        let help = "check the name, the namespace and the context";
        return Err(Stop::refusal(Code::NotFound, message, help));
    }
    if let (None, Some(pool)) = (&state, pool) {
        let why = format!(
            "there is no cluster {} to tell the namespace",
            target.cluster
        );
        decision
            .leave_unseen(format_args!("pool {}", pool.within(&target.cluster)), why)
            .help("name the namespace")
            .remedy(Remedy::GiveNamespace)
            .lower();
    }
    conclude(decision, options)
}

fn no_such_pool(state: &ClusterState<'_>, name: &PoolName) -> Stop {
    let message = format!(
        "there is no pool {} to delete; the cluster's pools are: [{}]",
        name.within(&state.name),
        list(state.pools().map(FoundRelease::pool_name))
    );
    Stop::Refused(
        Report::refusal(Code::NotFound, message, "check the name")
            .rebased(|_| "name".into())
            .finish(&[]),
    )
}

fn conclude(mut decision: Decision, options: &LiveOptions) -> Result<Changes, Stop> {
    decision.report.allow(&options.allow);
    Ok(decision.conclude()?)
}

/// Clears what the slice leaves, and what two concurrent deletions have left to each other. It
/// spares a pool that someone has made again meanwhile.
pub(super) fn clear_leftovers(
    target: &Target,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let mut decision = Decision::with_report(Report::in_order());
    if let Some(state) = ClusterState::find(seen, target)? {
        let deletion = Deletion::new(&state, options)?;
        deletion.update_shared(None, &mut decision)?;
        deletion.clear_remains(None, &mut decision)?;
    }
    conclude(decision, options)
}

/// The guards go by the cluster, and the change is that of the folder.
pub(super) fn delete_from_folder(
    target: &Target,
    name: &PoolName,
    options: &LiveOptions,
    inputs: &ToolInputs,
    seen: &Observations,
) -> Result<(Changes, FolderUpdate), Stop> {
    let mut decision = Decision::with_report(Report::in_order());
    let (state, _) = ClusterState::require(seen, target)?;
    let state = with_folder(state, inputs, &mut decision.report);
    let Some(files) = &inputs.folder else {
        let message = format!("no folder was given that has pool {name}");
        let (help, remedy) = ("give the folder's files", Remedy::GiveFolder);
        return Err(Stop::refusal_with_remedy(
            Code::NotFound,
            message,
            help,
            remedy,
        ));
    };
    let pool = state.pool(name).ok_or_else(|| no_such_pool(&state, name))?;
    if !state.is_at_destination(pool) {
        let message = format!("the folder has no pool {}", pool.name());
        let help = "delete it in apply mode";
        return Err(Stop::refusal(Code::NotFound, message, help));
    }

    let going = going_with(&state, pool);
    let (live, _) = ClusterState::require(seen, target)?;
    let deletion = Deletion::new(&live, options)?;
    for running in going.iter().filter_map(|it| live.release(it.name())) {
        if running.role == Role::Pool {
            deletion.guard(running, state.pools().count() <= 1, &mut decision)?;
        } else {
            deletion.guard_pruning(running, &mut decision.report)?;
        }
    }
    let update = commit_deletion(&state, files, &going, options, &mut decision)?;
    let message = "Flux removes what it prunes all at once, and the backend is not in the folder";
    decision
        .report
        .warning(Code::LeftBehind, "mode", message)
        .help("unload the models before the merge; after the last pool's, delete in apply mode");
    Ok((conclude(decision, options)?, update))
}
