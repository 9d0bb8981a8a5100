//! The ways into a deletion.

use super::deletion::Deletion;
use super::gone_cluster::Namesakes;
use crate::base::findings::{Code, Finding, Findings, Remedy, Report, list};
use crate::gitops::folder::FolderUpdate;
use crate::live::commands::commit::{commit_deletion, going_with, with_folder};
use crate::live::inputs::DeleteArguments;
use crate::live::observed::{ClusterState, Observations, Stop};
use crate::live::writes::Decision;
use crate::live::{
    Arguments, Changes, Decided, DeleteResult, LiveOptions, Mode, Target, ToolInputs,
};
use crate::model::names::PoolName;
use crate::model::request::{Companion, Role};
use crate::rules::manifest::FoundRelease;

/// Decides the writes that take a pool away. Flux uninstalls it afterwards, and
/// [`removal`](crate::live::removal()) tells how far that has come.
///
/// The companions and the backend are brought in line with the remaining pools. If they are ours,
/// they go with the last pool. Two runs that delete the last two pools at once may each leave them
/// to the other, so after the writes, call [`finish_deletion`] until it has none.
///
/// For a cluster that is gone, it clears the backend, which has no owner. `pool` may then be
/// `None`.
///
/// # Errors
///
/// It stops for a read, or is refused before any write because there is no such pool or cluster, or
/// the pool is not ours. Without [`LiveOptions::force`], it is also refused if the pool has
/// replicas. Unless that is [allowed](LiveOptions::allow), it is refused if Flux would not uninstall
/// the pool or a companion, and if something that goes with the pool cannot be seen.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Code;
/// use gpu_pool_composer::live::{self, Answer, LiveOptions, Observations, Stop, Target};
///
/// let (target, pool) = (Target::new("wc1".parse()?), "gpu-l4".parse()?);
/// let mut seen = Observations::default();
/// let decided = loop {
///     match live::delete(&target, Some(&pool), &LiveOptions::default(), &seen) {
///         // Here the API server has nothing.
///         Err(Stop::Needs(read)) => seen.insert(read, Answer::Objects(Vec::new())),
///         decided => break decided,
///     }
/// };
/// assert!(matches!(decided, Err(Stop::Refused(why)) if why[0].code == Code::NotFound));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn delete(
    target: &Target,
    pool: Option<&PoolName>,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let state = ClusterState::find(seen, target)?;
    let mut decision = Decision::with_report(Report::in_order());
    if let Some(state) = state.as_ref().filter(|state| state.cluster.is_some()) {
        let Some(pool) = pool else {
            let message = format!("cluster {} exists, so a pool must be named", target.cluster);
            return Err(Stop::refusal_with_remedy(
                Code::MissingKey,
                message,
                "name the pool",
                Remedy::GivePoolName,
            ));
        };
        let deletion = Deletion::new(state, options)?;
        if !deletion.remove_pool(pool, &mut decision)? {
            return Err(no_such_pool(state, pool));
        }
        return conclude(decision, options);
    }

    let namesakes = Namesakes::of(target, seen)?;
    namesakes.remove_orphaned_backends(target, options, seen, &mut decision)?;
    let has_pool = match (&state, pool) {
        (Some(state), Some(pool)) => {
            Deletion::new(state, options)?.remove_pool(pool, &mut decision)?
        }
        _ => false,
    };
    if !has_pool && decision.writes_nothing() {
        namesakes.refuse_if_any(target)?;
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
            .warn_only_if(true);
    }
    conclude(decision, options)
}

fn no_such_pool(state: &ClusterState<'_>, name: &PoolName) -> Stop {
    let message = format!(
        "there is no pool {} to delete; the cluster's pools are: [{}]",
        name.within(&state.name),
        list(state.pools().map(FoundRelease::pool_name))
    );
    let refusal = Finding::error(Code::NotFound, "name", message).with_help("check the name");
    Stop::Refused(refusal.into())
}

fn conclude(mut decision: Decision, options: &LiveOptions) -> Result<Changes, Stop> {
    decision.report.allow(&options.allow);
    Ok(decision.conclude()?)
}

/// Decides only what follows from pools that are gone. Unlike a second [`delete`], it spares a pool
/// that someone has made again meanwhile.
pub(crate) fn clear_leftovers(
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

/// Decides all that cluster-manager's `delete_node_pool` does: the writes of [`delete`], and the
/// whole result.
///
/// With [access](Observations::with_access) to the workload cluster, busy nodes and waiting models
/// refuse it and idle nodes go. The last pool's slice is then taken down in order, which takes
/// several rounds. After each round's writes, decide again while the result says that the
/// [pool is pending](DeleteResult::pool_pending). Then call [`finish_deletion`] in the same way,
/// until it has neither writes nor a next step.
///
/// # Errors
///
/// It stops for a read, or is refused for a faulty argument or as [`delete`] is. A finding's path
/// starts with the name of an argument.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::live::{self, Arguments, Stop};
/// use serde_json::json;
///
/// let arguments = Arguments::from(&json!({"cluster": "wc1", "name": "gpu-l4", "force": "yes"}));
/// let (options, inputs, seen) = Default::default();
///
/// let outcome = live::delete_node_pool(&arguments, &options, &inputs, &seen);
/// assert!(matches!(outcome, Err(Stop::Refused(findings)) if findings[0].path == "force"));
/// ```
pub fn delete_node_pool(
    arguments: &Arguments,
    options: &LiveOptions,
    inputs: &ToolInputs,
    seen: &Observations,
) -> Result<Decided<DeleteResult>, Stop> {
    as_tool(arguments, options, inputs, seen, &|call, options| {
        let target = call.target();
        match call.mode() {
            Some(Mode::Commit) => from_folder(&target, call.name(), options, inputs, seen),
            _ => Ok((delete(&target, Some(call.name()), options, seen)?, None)),
        }
    })
}

/// The rounds of [`delete_node_pool`] after the pool's own objects are deleted. They clear what
/// the slice leaves, and what two concurrent deletions have left to each other. A pool that
/// someone has made again meanwhile is spared.
///
/// # Errors
///
/// It stops for a read, or is refused as [`delete_node_pool`] is.
pub fn finish_deletion(
    arguments: &Arguments,
    options: &LiveOptions,
    seen: &Observations,
) -> Result<Decided<DeleteResult>, Stop> {
    let inputs = ToolInputs::default();
    as_tool(arguments, options, &inputs, seen, &|call, options| {
        Ok(match call.mode() {
            Some(Mode::Commit) => Default::default(),
            _ => (clear_leftovers(&call.target(), options, seen)?, None),
        })
    })
}

type Round<'a> =
    dyn Fn(&DeleteArguments, &LiveOptions) -> Result<(Changes, Option<FolderUpdate>), Stop> + 'a;

fn as_tool(
    arguments: &Arguments,
    options: &LiveOptions,
    inputs: &ToolInputs,
    seen: &Observations,
    round: &Round<'_>,
) -> Result<Decided<DeleteResult>, Stop> {
    let at_arguments = |findings| arguments.findings(Report::in_order(), findings);
    let call = match arguments.decode::<DeleteArguments>() {
        (Some(call), faults) if !faults.has_errors() => call,
        (_, faults) => return Err(arguments.findings(faults, Findings::default()).into()),
    };
    let mut options = options.clone();
    options.force |= call.force.is_on();
    options.allow.extend(call.allow());
    let (
        Changes {
            mut plan,
            mut writes,
        },
        commit,
    ) = match round(&call, &options) {
        Err(Stop::Refused(findings)) => return Err(at_arguments(findings).into()),
        outcome => outcome?,
    };
    plan.findings = at_arguments(plan.findings);
    plan = plan.with_prices(&inputs.prices);
    if call.dry_run.is_on() {
        plan.objects.append(&mut plan.pending);
        (plan.next_step, writes) = (None, Vec::new());
    }

    let mut state = ClusterState::find(seen, &call.target())?;
    if commit.is_some() {
        state = state.map(|it| with_folder(it, inputs, &mut Report::default()));
    }
    let pool = state.as_ref().and_then(|it| it.pool(call.name()));
    let name = call.name().within(call.cluster());
    let release = pool.map_or(name.as_str(), FoundRelease::name);
    let last_pool = state
        .iter()
        .flat_map(ClusterState::pools)
        .all(|it| it.name() == release);
    let slice = state
        .as_ref()
        .and_then(|it| it.companion(Companion::Serving));
    let result = DeleteResult {
        cluster: call.cluster().clone(),
        pool: call.name().clone(),
        mode: call.mode().copied().unwrap_or(Mode::Apply),
        dry_run: call.dry_run.is_on(),
        last_pool,
        slice_kept: last_pool && slice.is_some_and(|it| Companion::Serving.outlives_pools(it)),
        partial: plan.next_step.is_some(),
        pool_pending: plan
            .pending
            .iter()
            .any(|it| it.name == release && !it.workload),
        commit,
        plan,
    };
    Ok(Decided { result, writes })
}

/// The guards go by the cluster, and the change is that of the folder.
fn from_folder(
    target: &Target,
    name: &PoolName,
    options: &LiveOptions,
    inputs: &ToolInputs,
    seen: &Observations,
) -> Result<(Changes, Option<FolderUpdate>), Stop> {
    let mut decision = Decision::with_report(Report::in_order());
    let (state, _) = ClusterState::require(seen, target)?;
    let state = with_folder(state, inputs, &mut decision.report);
    let Some(files) = &inputs.folder else {
        let message = format!("no folder was given that has pool {name}");
        let (help, remedy) = ("give the folder", Remedy::GiveFolder);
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
    let update = commit_deletion(&state, files, &going, &mut decision)?;
    let message = "Flux removes what it prunes all at once, and the backend is not in the folder";
    decision
        .report
        .warning(Code::LeftBehind, "mode", message)
        .help("unload the models before the merge; after the last pool's, delete in apply mode");
    Ok((conclude(decision, options)?, Some(update)))
}
