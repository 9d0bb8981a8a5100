//! `gpu-pool delete`.

use std::time::{Duration, Instant};

use clap::Args;
use gpu_pool_composer::live::{Arguments, DeleteResult, LiveOptions, Remnant, Removal, ToolInputs};
use gpu_pool_composer::names::PoolName;
use gpu_pool_composer::plan::Action;
use serde_json::json;

use super::folder::Folder;
use super::live::{Which, WorkloadConnection, Writing, show_result};
use super::shared::{Allowances, OwnPrices, TextOrJson, duration};
use super::waiting::{Awaited, failed, wait_for};
use crate::invocation::Invocation;
use crate::report::{self, Failure, Outcome};

/// Take a pool away; the GPU operator goes with the last one, and so does serving unless it was
/// enabled by itself
#[derive(Args)]
#[command(after_help = "\
With access to the workload cluster, idle nodes go, and serving is taken down in order. If that
has to wait for Flux too long, the exit status is 1, and the next run goes on with it.

Examples:
  gpu-pool delete --cluster wc1 --name gpu-l4 --workload-context wc1 --wait
  gpu-pool delete --cluster wc1    # clears the backend of a cluster that is gone")]
pub struct Delete {
    #[command(flatten)]
    which: Which,
    /// The pool's name, without the cluster's; not needed if the cluster is gone
    #[arg(long)]
    name: Option<String>,
    /// Delete it although it is in use: a node is busy, or a model waits
    #[arg(long)]
    force: bool,
    /// Wait until all is gone; exit with 1 if an uninstall fails, something cannot be seen or the
    /// time runs out
    #[arg(long, conflicts_with = "dir")]
    wait: bool,
    /// How long to wait
    #[arg(long, default_value = "5m", value_parser = duration, requires = "wait")]
    timeout: Duration,
    /// The form of the result
    #[arg(short, long, default_value = "text")]
    output: TextOrJson,
    #[command(flatten)]
    allowances: Allowances,
    #[command(flatten)]
    prices: OwnPrices,
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    workload: WorkloadConnection,
}

impl Delete {
    pub fn run(self) -> Outcome {
        let mut inputs = ToolInputs::default();
        inputs.prices = self.prices.read()?.unwrap_or_default();
        let Some(pool) = self.which.pool(self.name.as_deref())? else {
            return self.clear_gone_cluster();
        };
        let (start, locked) = (Instant::now(), self.folder.open(&mut inputs)?);
        let result = self.delete(&pool, inputs)?;
        show_result("deletion", &result, &result.plan, &[], self.output)?;
        if result.slice_kept {
            let same = [
                "cluster",
                "namespace",
                "workload-context",
                "workload-kubeconfig",
                "model-manager-namespace",
                "serving-namespace",
            ];
            let disable = Invocation::current().on_same_cluster(&["serving", "disable"], &same);
            report::note(format_args!(
                "serving stays without a pool; {disable} takes it away"
            ));
        }
        let (plan, commit) = (&result.plan, result.commit.as_ref());
        self.folder
            .finish(locked, commit, result.dry_run, self.output)?;
        if result.dry_run || commit.is_some() {
            return Ok(());
        } else if self.wait {
            let limit = self
                .writing
                .deadline
                .unwrap_or(Duration::MAX)
                .min(self.timeout);
            let time_left = limit.saturating_sub(start.elapsed());
            return self.wait_until_gone(&pool, &plan.unseen, time_left);
        }
        let mut deleted = plan
            .objects
            .iter()
            .filter(|object| object.action == Action::Delete);
        if deleted.any(|object| object.kind == "HelmRelease") {
            report::note(
                "the removal is under way: Flux uninstalls now, and `--wait` waits for it",
            );
        }
        Ok(())
    }

    fn lift_guards(&self, options: &mut LiveOptions) {
        options.force = self.force;
        options.allow = self.allowances.allow.clone();
    }

    fn delete(&self, pool: &PoolName, inputs: ToolInputs) -> Outcome<DeleteResult> {
        let target = self.which.target();
        let arguments = Arguments::from(&json!(target)).with(&json!({"name": pool}));
        let arguments = self.folder.set_mode(arguments);
        self.writing.run(
            self.output,
            |options| self.lift_guards(options),
            async |cluster| {
                let mut cluster = self
                    .workload
                    .add_to(cluster, &self.writing.connection)
                    .await?;
                if self.wait {
                    cluster = cluster.with_patience(self.timeout);
                }
                cluster
                    .with_inputs(inputs)
                    .delete_node_pool(&arguments)
                    .await
            },
        )
    }

    fn clear_gone_cluster(&self) -> Outcome {
        if self.folder.is_given() {
            return Err(Failure::Trouble("--dir needs the pool's --name".into()));
        }
        let result = self.writing.run(
            self.output,
            |options| self.lift_guards(options),
            async |cluster| cluster.clear_gone_cluster(&self.which.target()).await,
        )?;
        self.writing.show(&result, self.output)
    }

    fn wait_until_gone(&self, pool: &PoolName, unseen: &[String], timeout: Duration) -> Outcome {
        let target = self.which.target();
        // The result is on standard output already.
        let removal = self.writing.connection.run(
            TextOrJson::Text,
            |_| {},
            async |cluster| wait_for(timeout, async || cluster.removal(&target, pool).await).await,
        )?;
        let removal = removal.ok_or_else(|| failed("timed out waiting for the API server"))?;
        match removal
            .remaining
            .iter()
            .min_by_key(|remnant| (remnant.unseen, !remnant.stuck))
        {
            Some(it) if it.unseen => Err(not_known_to_be_finished(&line(it))),
            Some(it) if it.stuck => Err(failed(line(it))),
            Some(it) => Err(failed(format_args!("timed out waiting for {}", line(it)))),
            None if !unseen.is_empty() => Err(not_known_to_be_finished(&unseen.join(", "))),
            None => {
                report::note("the removal is finished");
                Ok(())
            }
        }
    }
}

fn not_known_to_be_finished(what: &str) -> Failure {
    failed(format_args!(
        "all that could be seen is gone, and this may be left: {what}"
    ))
}

impl Awaited for Removal {
    fn is_settled(&self) -> bool {
        let mut seen = self
            .remaining
            .iter()
            .filter(|remnant| !remnant.unseen)
            .peekable();
        seen.peek().is_none() || seen.any(|remnant| remnant.stuck)
    }

    fn progress(&self) -> Vec<String> {
        self.remaining.iter().map(line).collect()
    }
}

fn line(remnant: &Remnant) -> String {
    format!("{} {}: {}", remnant.kind, remnant.name, remnant.message)
}
