//! `gpu-pool delete`.

use clap::Args;
use gpu_pool_composer::names::PoolName;

use super::live::{Connection, Which};
use super::shared::{OwnPrices, TextOrJson, priced};
use crate::report::Outcome;

/// Take a pool away; the GPU operator, serving and the backend go with the last one
#[derive(Args)]
#[command(after_help = "\
Remove served models first: finalizers on the workload cluster are not stripped.

Examples:
  gpu-pool delete --cluster wc1 --name gpu-l4
  gpu-pool delete --cluster wc1    # clears the backend of a cluster that is gone")]
pub struct Delete {
    #[command(flatten)]
    which: Which,
    /// The pool's name; not needed if the cluster is gone
    #[arg(long)]
    name: Option<PoolName>,
    /// Delete although the pool has nodes, or Flux would leave them behind
    #[arg(long)]
    force: bool,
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
        let plan = self.connection.run(
            |options| options.force = self.force,
            async |cluster| {
                cluster
                    .delete(&self.which.target(), self.name.as_ref())
                    .await
            },
        )?;
        self.connection.show(&priced(plan, prices), self.output)
    }
}
