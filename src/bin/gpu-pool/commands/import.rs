//! `gpu-pool import`.

use std::path::PathBuf;

use clap::Args;
use gpu_pool_composer::ImportOptions;
use gpu_pool_composer::names::{ChartVersion, KubernetesVersion};

use super::shared::{Building, YamlOrJson};
use crate::checkout;
use crate::report::{self, Outcome};

/// Turn existing pairs into the request that gives them, naming whatever cannot be carried over
#[derive(Args)]
#[command(after_help = "\
Examples:
  gpu-pool import clusters/wc1/ --control-plane-version 1.34.10 > wc1.yaml
  kubectl get helmreleases,ocirepositories -n org-acme -o yaml | gpu-pool import - --chart-version \
                        0.8.0")]
pub struct Import {
    /// Manifests, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The control plane's Kubernetes version [default: the newest pool's]
    #[arg(long, value_name = "VERSION")]
    control_plane_version: Option<KubernetesVersion>,
    /// The version for pools that pin none
    #[arg(long, value_name = "VERSION")]
    chart_version: Option<ChartVersion>,
    /// The version for a GPU operator that pins none
    #[arg(long, value_name = "VERSION")]
    operator_version: Option<ChartVersion>,
    /// The version for a serving slice that pins none
    #[arg(long, value_name = "VERSION")]
    serving_version: Option<ChartVersion>,
    /// The form of the result
    #[arg(short, long, default_value = "yaml")]
    output: YamlOrJson,
    #[command(flatten)]
    building: Building,
}

impl Import {
    pub fn run(self) -> Outcome {
        let repository = checkout::read_what_is_applied(&self.paths, &mut self.building.builder())?;
        let sources = repository.sources();
        let mut options = ImportOptions::default();
        options.control_plane_version = self.control_plane_version;
        options.chart_version = self.chart_version;
        options.operator_version = self.operator_version;
        options.serving_version = self.serving_version;
        let imported = repository
            .import(&options)
            .map_err(|findings| report::refusal(&findings, sources))?;
        report::warnings(imported.warnings(), sources);
        report::result(self.output.write(imported.requests()))
    }
}
