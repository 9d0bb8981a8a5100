//! `gpu-pool snapshot`.

use clap::Args;

use super::live::{Connection, Which};
use super::shared::{TextOrJson, YamlOrJson};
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
        let output = match self.output {
            YamlOrJson::Json => TextOrJson::Json,
            YamlOrJson::Yaml => TextOrJson::Text,
        };
        let snapshot = self.connection.run(
            output,
            |_| {},
            async |cluster| cluster.snapshot(&self.which.target()).await,
        )?;
        report::warnings(snapshot.warnings(), &[]);
        report::result(self.output.write(snapshot.requests()))
    }
}
