//! `gpu-pool pin`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use gpu_pool_composer::names::VersionRange;
use gpu_pool_composer::pin::{PinOptions, Pinned};

use super::shared::{YamlOrJson, block_on, duration, registry_with};
use crate::checkout;
use crate::report::{self, Outcome, REGISTRY_TROUBLE};
use crate::writing::read_for_editing;

/// Resolve each chart to a version and digest, and check the values against the chart itself
#[derive(Args)]
#[command(after_help = "\
Logins come from `helm registry login` and `docker login`, and proxies from HTTPS_PROXY.

Examples:
  gpu-pool pin wc1.yaml --write
  gpu-pool pin requests/ --write
  gpu-pool pin wc1.yaml --to '>=0.8.0 <1.0.0'
  gpu-pool pin wc1.yaml --to 1.x --only operator --write")]
pub struct Pin {
    /// Request files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Move the pools' charts to this version, or to the highest in this range
    #[arg(long, value_name = "VERSION|RANGE")]
    to: Option<VersionRange>,
    /// Move only this pool, `operator` or `serving`; may be repeated. `pool/NAME` always means a
    /// pool
    #[arg(long, value_name = "NAME", requires = "to")]
    only: Vec<String>,
    /// Change the files instead of printing them: all of them, or none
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
        let paths = checkout::request_files(&self.paths)?;
        let (sources, locked) = read_for_editing(&paths, self.write)?;
        let registry = registry_with(self.ca_file.as_deref())?.with_timeout(self.timeout);
        let mut options = PinOptions::default();
        options.to = self.to;
        options.only = self.only;

        let pinned = block_on(registry.pin_all(&sources, &options))?.map_err(|findings| {
            report::refusal_or_trouble(&findings, &sources, &REGISTRY_TROUBLE)
        })?;
        for file in &pinned {
            report::warnings(file.warnings(), &sources);
        }
        if let Some(files) = locked {
            return files.replace(pinned.iter().map(Pinned::content));
        }
        let texts = pinned.iter().map(|file| text_of(file, self.output));
        report::result(match self.output {
            Some(YamlOrJson::Json) => texts.collect(),
            _ => texts.reduce(one_stream).unwrap_or_default(),
        })
    }
}

fn text_of(file: &Pinned, output: Option<YamlOrJson>) -> String {
    match output {
        // A file that is YAML already keeps its comments.
        Some(output)
            if matches!(output, YamlOrJson::Json) || file.text().trim_start().starts_with('{') =>
        {
            output.write(file.requests())
        }
        _ => file.text().into(),
    }
}

fn one_stream(so_far: String, next: String) -> String {
    let line_end = if so_far.ends_with('\n') { "" } else { "\n" };
    format!("{so_far}{line_end}---\n{next}")
}
