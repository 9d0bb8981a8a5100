//! `gpu-pool pin`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use gpu_pool_composer::names::VersionRange;
use gpu_pool_composer::pin::PinOptions;

use super::shared::{REGISTRY_TROUBLE, YamlOrJson, block_on, duration, registry_with};
use crate::report::{self, Outcome};
use crate::writing::read_for_editing;

/// Resolve each chart to a version and digest, and check the values against the chart itself
#[derive(Args)]
#[command(after_help = "\
Logins come from `helm registry login` and `docker login`, and proxies from HTTPS_PROXY.

Examples:
  gpu-pool pin wc1.yaml --write
  gpu-pool pin wc1.yaml --to '>=0.8.0 <1.0.0'
  gpu-pool pin wc1.yaml --to 1.x --only operator --write")]
pub struct Pin {
    /// The request file
    file: PathBuf,
    /// Move the pools' charts to this version, or to the highest in this range
    #[arg(long, value_name = "VERSION|RANGE")]
    to: Option<VersionRange>,
    /// Move only this pool, `operator` or `serving`; may be repeated. `pool/NAME` always means a
    /// pool
    #[arg(long, value_name = "NAME", requires = "to")]
    only: Vec<String>,
    /// Change the file instead of printing it
    #[arg(long, conflicts_with = "output")]
    write: bool,
    /// The form of the result [default: the file's own text]
    #[arg(short, long)]
    output: Option<YamlOrJson>,
    /// Also trust the certificates in this PEM file
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// The limit for each request to a registry
    #[arg(long, default_value = "20s", value_parser = duration)]
    timeout: Duration,
}

impl Pin {
    pub fn run(self) -> Outcome {
        let (source, locked) = read_for_editing(&self.file, self.write)?;
        let sources = [source];
        let registry = registry_with(self.ca_file.as_deref())?.with_timeout(self.timeout);
        let mut options = PinOptions::default();
        options.to = self.to;
        options.only = self.only;

        let pinned = block_on(registry.pin(&sources[0], &options))?.map_err(|findings| {
            report::refusal_or_trouble(&findings, &sources, &REGISTRY_TROUBLE)
        })?;
        report::warnings(pinned.warnings(), &sources);
        if let Some(file) = locked {
            return file.replace(pinned.content());
        }
        match self.output {
            // A file that is YAML already keeps its comments.
            Some(output)
                if matches!(output, YamlOrJson::Json)
                    || pinned.text().trim_start().starts_with('{') =>
            {
                report::result(output.write(pinned.requests()))
            }
            _ => report::result(pinned.text()),
        }
    }
}
