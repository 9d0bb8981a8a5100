//! Chooses what each round of `delete_node_pool` decides, and makes the tool's result.

use super::decide::{clear_leftovers, delete_from_folder, delete_pool, finish_pool};
use super::retry::for_round;
use crate::base::findings::{Code, Finding, Report};
use crate::gitops::folder::FolderUpdate;
use crate::gitops::plan::Plan;
use crate::live::commands::commit::with_folder;
use crate::live::inputs::DeleteArguments;
use crate::live::observed::{ClusterState, Observations, Stop};
use crate::live::run::{Context, Round};
use crate::live::writes::Changes;
use crate::live::{Arguments, DeleteResult, LiveOptions, Mode, Target, ToolInputs};
use crate::model::request::Companion;
use crate::rules::manifest::FoundRelease;

/// One call of the tool.
pub(crate) struct Deleting {
    arguments: Arguments,
    options: LiveOptions,
    inputs: ToolInputs,
    /// As it was last seen before it was deleted.
    pool: Option<DeletedPool>,
}

#[derive(Clone)]
struct DeletedPool {
    release: String,
    is_last: bool,
    is_slice_kept: bool,
}

impl DeletedPool {
    fn is_pending_in(&self, plan: &Plan) -> bool {
        let mut pending = plan.pending.iter();
        pending.any(|object| object.name == self.release && !object.workload)
    }
}

impl Deleting {
    pub fn new(arguments: &Arguments, options: &LiveOptions, inputs: &ToolInputs) -> Self {
        Self {
            arguments: arguments.clone(),
            options: options.clone(),
            inputs: inputs.clone(),
            pool: None,
        }
    }

    pub fn decide(&mut self, context: &Context<'_>) -> Result<Round<DeleteResult>, Stop> {
        let call: DeleteArguments = self.arguments.require()?;
        let at_arguments = |stop: Stop| stop.reworded(|why| self.arguments.placed(why));
        let (pool, mut changes, commit) = self.changes(&call, context).map_err(at_arguments)?;
        self.pool = Some(pool.clone());
        changes.plan.findings = self.arguments.placed(changes.plan.findings);
        changes.plan = changes.plan.with_prices(&self.inputs.prices);
        let dry_run = context.is_dry_run || call.dry_run.is_on();
        let changes = for_round(changes, context.earlier, dry_run);
        Ok(Round::new(changes, move |mut plan, partial| {
            let pool_pending = pool.is_pending_in(&plan);
            if plan.findings.has_errors() && !pool_pending {
                plan.findings.extend([may_be_left()]);
            }
            DeleteResult {
                cluster: call.cluster().clone(),
                pool: call.name().clone(),
                mode: call.mode().copied().unwrap_or(Mode::Apply),
                dry_run,
                last_pool: pool.is_last,
                slice_kept: pool.is_slice_kept,
                partial,
                pool_pending,
                commit,
                plan,
            }
        }))
    }

    fn changes(
        &self,
        call: &DeleteArguments,
        context: &Context<'_>,
    ) -> Result<(DeletedPool, Changes, Option<FolderUpdate>), Stop> {
        let (target, name, seen) = (
            Target::of(call.cluster(), call.namespace()),
            call.name(),
            context.seen,
        );
        let mut options = self.options.clone();
        options.force |= call.force.is_on();
        options.allow.extend(call.allow());
        if call.mode() == Some(&Mode::Commit) {
            let (changes, commit) =
                delete_from_folder(&target, name, &options, &self.inputs, seen)?;
            return Ok((self.look_at_pool(call, seen)?, changes, Some(commit)));
        }
        let has_begun = context.has_written || context.earlier.is_some();
        let Some(pool) = self.pool.as_ref().filter(|_| has_begun) else {
            let changes = delete_pool(&target, name, &options, seen)?;
            return Ok((self.look_at_pool(call, seen)?, changes, None));
        };
        let is_deleted = context
            .earlier
            .is_some_and(|plan| !pool.is_pending_in(plan));
        let changes = match is_deleted {
            true => clear_leftovers(&target, &options, seen)?,
            false => finish_pool(&target, name, &options, seen)?,
        };
        let now = self.look_at_pool(call, seen)?;
        let pool = DeletedPool {
            is_last: pool.is_last || now.is_last,
            ..pool.clone()
        };
        Ok((pool, changes, None))
    }

    fn look_at_pool(
        &self,
        call: &DeleteArguments,
        seen: &Observations,
    ) -> Result<DeletedPool, Stop> {
        let mut state = ClusterState::find(seen, &Target::of(call.cluster(), call.namespace()))?;
        if call.mode() == Some(&Mode::Commit) {
            state = state.map(|live| with_folder(live, &self.inputs, &mut Report::default()));
        }
        let found = state.as_ref().and_then(|state| state.pool(call.name()));
        let name = call.name().within(call.cluster());
        let release = found.map_or(name.as_str(), FoundRelease::name);
        let mut pools = state.iter().flat_map(ClusterState::pools);
        let is_last = pools.all(|pool| pool.name() == release);
        let slice = state
            .as_ref()
            .and_then(|state| state.companion(Companion::Serving));
        Ok(DeletedPool {
            release: release.into(),
            is_last,
            is_slice_kept: is_last
                && slice.is_some_and(|slice| Companion::Serving.outlives_pools(slice)),
        })
    }
}

fn may_be_left() -> Finding {
    let message = "the pool is deleted, but its companions or its backend may be left";
    Finding::warning(Code::BeingDeleted, "name", message).with_help(
        "run it again to finish; a slice that is still whole stays, until serving is disabled",
    )
}
