//! `gpu-pool delete`.

use std::time::Duration;

use clap::Args;
use gpu_pool_composer::live::{Remnant, Removal};
use gpu_pool_composer::names::PoolName;
use gpu_pool_composer::plan::Action;

use super::live::{Connection, Which};
use super::shared::{OwnPrices, TextOrJson, duration, priced};
use super::waiting::{Awaited, failed, wait_for};
use crate::report::{self, Outcome};

/// Take a pool away; the GPU operator, serving and the backend go with the last one
#[derive(Args)]
#[command(after_help = "\
Remove served models first: finalizers on the workload cluster are not stripped.

Examples:
  gpu-pool delete --cluster wc1 --name gpu-l4 --wait
  gpu-pool delete --cluster wc1    # clears the backend of a cluster that is gone")]
pub struct Delete {
    #[command(flatten)]
    which: Which,
    /// The pool's name, without the cluster's; not needed if the cluster is gone
    #[arg(long)]
    name: Option<String>,
    /// Delete although the pool has nodes, or Flux would not uninstall it or a companion
    #[arg(long)]
    force: bool,
    /// Wait until the releases and the MachinePool are gone; exit with 1 if an uninstall fails or
    /// the time runs out
    #[arg(long)]
    wait: bool,
    /// How long to wait
    #[arg(long, default_value = "5m", value_parser = duration, requires = "wait")]
    timeout: Duration,
    /// The form of the result
    #[arg(short, long, default_value = "text")]
    output: TextOrJson,
    #[command(flatten)]
    prices: OwnPrices,
    #[command(flatten)]
    connection: Connection,
}

impl Delete {
    pub fn run(self) -> Outcome {
        let prices = self.prices.read()?;
        let (target, pool) = (self.which.target(), self.which.pool(self.name.as_deref())?);
        let plan = self.connection.run(
            |options| options.force = self.force,
            async |cluster| cluster.delete(&target, pool.as_ref()).await,
        )?;
        let plan = priced(plan, prices);
        self.connection.show(&plan, self.output)?;
        let Some(pool) = pool.filter(|_| !self.connection.is_dry_run()) else {
            return Ok(());
        };
        if self.wait {
            return self.wait_until_gone(&pool);
        }
        let mut deleted = plan.objects.iter().filter(|it| it.action == Action::Delete);
        if deleted.any(|it| it.kind == "HelmRelease") {
            report::note(
                "the removal is under way: Flux uninstalls now, and `--wait` waits for it",
            );
        }
        Ok(())
    }

    fn wait_until_gone(&self, pool: &PoolName) -> Outcome {
        let target = self.which.target();
        let removal = self.connection.run(
            |_| {},
            async |cluster| {
                wait_for(self.timeout, async || cluster.removal(&target, pool).await).await
            },
        )?;
        let removal = removal.ok_or_else(|| failed("timed out waiting for the API server"))?;
        report::warnings(&removal.findings, &[]);
        match removal.remaining.iter().min_by_key(|it| !it.stuck) {
            Some(it) if it.stuck => Err(failed(line(it))),
            Some(it) => Err(failed(format_args!("timed out waiting for {}", line(it)))),
            None => {
                report::note("the removal is finished");
                Ok(())
            }
        }
    }
}

impl Awaited for Removal {
    fn is_settled(&self) -> bool {
        self.remaining.is_empty() || self.remaining.iter().any(|it| it.stuck)
    }

    fn progress(&self) -> Vec<String> {
        self.remaining.iter().map(line).collect()
    }
}

fn line(remnant: &Remnant) -> String {
    format!("{} {}: {}", remnant.kind, remnant.name, remnant.message)
}
