//! `gpu-pool create`.

use std::path::PathBuf;

use clap::Args;
use gpu_pool_composer::Code;
use gpu_pool_composer::live::{self, Arguments, ToolInputs};

use super::create_flags::Flags;
use super::folder::Folder;
use super::live::{Refusal, WorkloadConnection, Writing, show_result};
use super::settings::{Charts, Settings};
use super::shared::{Allowances, OwnPrices, TextOrJson, registry_with};
use crate::created;
use crate::files;
use crate::report::{self, Outcome};

/// Add a pool to a live cluster, with the GPU operator and serving if it lacks them
#[derive(Args)]
#[command(after_help = "\
Run again for the same name, it changes what is mentioned and keeps the rest.

Examples:
  gpu-pool create --cluster wc1 --name gpu-l4 --accelerator nvidia-l4 --dry-run
  gpu-pool create --cluster wc1 --name gpu-l4 --resolve --workload-context wc1
  gpu-pool create --cluster wc1 --name gpu-l4 --follow-cluster --allow-node-replacement
  gpu-pool create --arguments call.json --output json")]
pub struct Create {
    /// A file with the arguments of cluster-manager's create_node_pool, as JSON. Flags take
    /// precedence over it
    #[arg(long, value_name = "FILE", help_heading = "Pool")]
    arguments: Option<PathBuf>,
    /// Turn the model cache off although it is in use
    #[arg(long)]
    force: bool,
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
    flags: Flags,
    /// Whether the GPU operator exports metrics [default: off in a new one]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    #[arg(help_heading = "Installation")]
    gpu_operator_dcgm_exporter: Option<bool>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    charts: Charts,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    workload: WorkloadConnection,
}

impl Create {
    pub fn run(self) -> Outcome {
        files::refuse_stdin_twice(self.prices.path().into_iter().chain(&self.arguments))?;
        let sources = files::read_each(self.arguments.as_slice())?;
        let flags = &self.flags.0;
        let arguments = match sources.first() {
            Some(file) => Arguments::read(file).with(flags),
            None => Arguments::from(flags),
        };
        let arguments = self.folder.set_mode(arguments);
        let mut inputs = ToolInputs::default();
        inputs.prices = self.prices.read()?.unwrap_or_default();
        let locked = self.folder.open(&mut inputs)?;
        let registry = registry_with(self.charts.ca_file.as_deref())?;

        let outcome = self.writing.try_run(
            |options| {
                options.force = self.force;
                options.allow = self.allowances.allow.clone();
                options.gpu_operator_dcgm_exporter = self.gpu_operator_dcgm_exporter;
                self.settings.add_to(options);
                self.charts.add_to(options);
            },
            async |cluster| {
                let cluster = self
                    .workload
                    .add_to(cluster, &self.writing.connection)
                    .await?;
                let cluster = cluster.with_inputs(inputs);
                Ok(if self.charts.resolve {
                    cluster
                        .resolve_and_create_node_pool(&registry, &arguments)
                        .await
                } else {
                    cluster.create_node_pool(&arguments).await
                })
            },
        )?;
        // The arguments' own faults need no connection.
        let outcome = outcome.unwrap_or_else(|unconnected| {
            let mut faults = live::check_create_arguments(&arguments);
            if !faults.has_errors() {
                return Err(unconnected);
            }
            faults.extend(unconnected.allowing(&[Code::ClusterUnavailable]));
            Err(faults)
        });
        let refusal = Refusal::new(self.output, &sources);
        let result = outcome.map_err(|findings| refusal.show(&findings))?;
        show_result("creation", &result, &result.plan, &sources, self.output)?;
        if matches!(self.output, TextOrJson::Text) {
            created::summary(&result).iter().for_each(report::note);
        }
        self.folder
            .finish(locked, result.commit.as_ref(), result.dry_run, self.output)
    }
}
