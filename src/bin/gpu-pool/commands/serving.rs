//! `gpu-pool serving`.

use std::time::Duration;

use clap::{Args, Subcommand};
use gpu_pool_composer::live::Arguments;
use serde_json::json;

use super::live::{Which, WorkloadConnection, Writing, show_result};
use super::settings::{Charts, Settings};
use super::shared::{Allowances, TextOrJson, duration, registry_with};
use crate::report::{self, Outcome};

/// Add model serving to a live cluster by itself, or take it away
#[derive(Subcommand)]
#[command(after_help = "\
Examples:
  gpu-pool serving enable --cluster wc1 --workload-context wc1
  gpu-pool serving disable --cluster wc1 --workload-context wc1")]
pub enum Serving {
    Enable(Box<Enable>),
    Disable(Box<Disable>),
}

impl Serving {
    pub fn run(self) -> Outcome {
        match self {
            Self::Enable(command) => command.run(),
            Self::Disable(command) => command.run(),
        }
    }
}

#[derive(Args)]
struct Common {
    #[command(flatten)]
    which: Which,
    /// The form of the result
    #[arg(short, long, default_value = "text")]
    output: TextOrJson,
    #[command(flatten)]
    allowances: Allowances,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    workload: WorkloadConnection,
}

/// Add serving and its backend, or change them. It needs no pool, and outlives the last
#[derive(Args)]
#[command(
    after_help = "Example:\n  gpu-pool serving enable --cluster wc1 --cache --workload-context wc1"
)]
pub struct Enable {
    /// Keep downloaded models on a volume, which is billed
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    cache: Option<bool>,
    /// The exact version of the slice's chart [default: the platform's]
    #[arg(long, value_name = "VERSION")]
    serving_version: Option<String>,
    /// Whether the slice brings the Gateway API [default: if the cluster is seen to lack it]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    gateway_api_crds: Option<bool>,
    /// Move serving that exists to the platform's version
    #[arg(long)]
    follow_cluster: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    charts: Charts,
}

impl Enable {
    fn run(self) -> Outcome {
        let common = &self.common;
        let arguments = Arguments::from(&json!(common.which.target())).with(&json!({
            "cache": self.cache,
            "servingVersion": self.serving_version,
            "gatewayApiCrds": self.gateway_api_crds,
            "followCluster": self.follow_cluster,
        }));
        let registry = registry_with(self.charts.ca_file.as_deref())?;
        let result = common.writing.run(
            common.output,
            |options| {
                options.allow = common.allowances.allow.clone();
                self.settings.add_to(options);
                self.charts.add_to(options);
            },
            async |cluster| {
                let cluster = common
                    .workload
                    .add_to(cluster, &common.writing.connection)
                    .await?;
                match self.charts.resolve {
                    true => {
                        cluster
                            .resolve_and_enable_model_serving(&registry, &arguments)
                            .await
                    }
                    false => cluster.enable_model_serving(&arguments).await,
                }
            },
        )?;
        show_result("change", &result, &result.plan, &[], common.output)?;
        if matches!(common.output, TextOrJson::Text) {
            report::note(format_args!(
                "chart {}; models answer at {}",
                result.chart_version, result.models_host
            ));
        }
        common.writing.note_dry_run();
        Ok(())
    }
}

/// Take serving and its backend away. The pools and the model cache stay
#[derive(Args)]
#[command(after_help = "Example:\n  gpu-pool serving disable --cluster wc1 --workload-context wc1")]
pub struct Disable {
    /// Take it away although models are served, which deletes model-manager's
    #[arg(long)]
    force: bool,
    /// How long to wait for Flux between the steps, in total
    #[arg(long, default_value = "15s", value_parser = duration)]
    timeout: Duration,
    #[command(flatten)]
    common: Common,
}

impl Disable {
    fn run(self) -> Outcome {
        let common = &self.common;
        let arguments = Arguments::from(&json!(common.which.target()));
        let result = common.writing.run(
            common.output,
            |options| {
                options.force = self.force;
                options.allow = common.allowances.allow.clone();
            },
            async |cluster| {
                let cluster = common
                    .workload
                    .add_to(cluster, &common.writing.connection)
                    .await?;
                cluster
                    .with_patience(self.timeout)
                    .disable_model_serving(&arguments)
                    .await
            },
        )?;
        show_result("removal", &result, &result.plan, &[], common.output)?;
        common.writing.note_dry_run();
        Ok(())
    }
}
