//! `gpu-pool snapshot`.

use clap::Args;

use super::live::{Connection, Which};
use super::shared::YamlOrJson;
use crate::report::{self, Outcome};

/// Derive the request for a live cluster and its pools
#[derive(Args)]
#[command(after_help = "Example:\n  gpu-pool snapshot --cluster wc1 > wc1.yaml")]
pub struct Snapshot {
    #[command(flatten)]
    which: Which,
    /// The form of the result
    #[arg(short, long, default_value = "yaml")]
    output: YamlOrJson,
    #[command(flatten)]
    connection: Connection,
}

impl Snapshot {
    pub fn run(self) -> Outcome {
        let snapshot = self.connection.run(
            |_| {},
            async |cluster| cluster.snapshot(&self.which.target()).await,
        )?;
        report::warnings(snapshot.warnings(), &[]);
        report::result(self.output.write(snapshot.requests()))
    }
}
