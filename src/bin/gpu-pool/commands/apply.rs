//! `gpu-pool apply`.

use std::path::PathBuf;

use clap::Args;
use gpu_pool_composer::request::Request;

use super::live::{Connection, Refusal};
use super::shared::{OwnPrices, TextOrJson, priced};
use crate::files;
use crate::report::Outcome;

/// Bring a request onto a live management cluster: plan everything, then write what differs
#[derive(Args)]
#[command(after_help = "\
Pools that the request does not mention stay. A run that was cut off is finished by the next.

Examples:
  gpu-pool apply wc1.yaml --dry-run
  gpu-pool apply wc1.yaml --context gazelle")]
pub struct Apply {
    /// The request file
    file: PathBuf,
    /// Allow a change that replaces every node of a pool
    #[arg(long)]
    allow_node_replacement: bool,
    /// Turn the model cache off although it is in use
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

impl Apply {
    pub fn run(self) -> Outcome {
        files::refuse_stdin_twice(self.prices.path().into_iter().chain([&self.file]))?;
        let prices = self.prices.read()?;
        let sources = [files::read(&self.file)?];
        let requests = Request::read(&sources[0])
            .map_err(|findings| Refusal::new(self.output, &sources).show(&findings))?;
        let plan = self.connection.run(
            self.output,
            |options| {
                options.allow_node_replacement = self.allow_node_replacement;
                options.force = self.force;
            },
            async |cluster| cluster.apply(&requests).await,
        )?;
        self.connection.show(&priced(plan, prices), self.output)
    }
}
