//! The arguments of `upgrade`, and how its plan and its result are shown.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args};
use gpu_pool_composer::names::{
    ClusterName, KubernetesVersion, MachineImage, Namespace, VersionRange,
};
use gpu_pool_composer::plan::{Impact, Plan};
use gpu_pool_composer::upgrade::UpgradeOptions;
use gpu_pool_composer::{Findings, Source};
use serde::Serialize;

use crate::commands::live::{Refusal, Writing};
use crate::commands::planning::{self, Rendering};
use crate::commands::shared::{Allowances, TextOrJson, duration};
use crate::report::{self, Failure, Outcome};

/// Move pools to their cluster's current image, to another chart, or both
#[derive(Args)]
#[command(after_help = "\
It shows the plan first. Files keep their comments, and change only with --write. Live, it goes
pool by pool, and only once the new nodes of the one before are ready; run it again to go on.

Examples:
  gpu-pool upgrade requests/ --image --allow-node-replacement --write
  gpu-pool upgrade wc1.yaml --to 0.9.x --render --write
  gpu-pool upgrade --live --image --allow-node-replacement --workload-context '{cluster}-admin'
  gpu-pool upgrade --live --to 0.8.0 --allow-downgrade --render --cluster wc1 --dry-run")]
#[command(group(ArgGroup::new("goal").required(true).multiple(true)))]
pub struct Upgrade {
    /// Request files, or folders to search for them
    #[arg(value_name = "PATH", required_unless_present = "live")]
    pub paths: Vec<PathBuf>,
    /// Upgrade the pools on the management cluster, instead of files
    #[arg(long, conflicts_with_all = ["paths", "write"])]
    pub live: bool,
    /// Move each pool to its cluster's current image, which the management cluster tells
    #[arg(long, group = "goal")]
    image: bool,
    /// Move each pool to this image. For files, no cluster is asked
    #[arg(long, value_name = "NAME", group = "goal", conflicts_with = "image")]
    pub machine_image: Option<MachineImage>,
    /// Also write this as the control plane's version
    #[arg(long, value_name = "VERSION", requires = "machine_image")]
    #[arg(conflicts_with_all = ["image", "live"])]
    pub control_plane_version: Option<KubernetesVersion>,
    /// Move each pool to this chart, or to the highest in this range
    #[arg(long, value_name = "VERSION|RANGE", group = "goal")]
    to: Option<VersionRange>,
    /// Only this cluster; may be repeated
    #[arg(long = "cluster", value_name = "NAME", value_delimiter = ',')]
    clusters: Vec<ClusterName>,
    /// Only this pool, by its own name or its full one; may be repeated
    #[arg(long = "pool", value_name = "NAME", value_delimiter = ',')]
    pools: Vec<String>,
    /// Not this cluster, or this pool by either name; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    exclude: Vec<String>,
    /// Only the clusters in this namespace
    #[arg(short, long)]
    namespace: Option<Namespace>,
    /// Allow a change that replaces nodes, or may do so
    #[arg(long)]
    allow_node_replacement: bool,
    /// Also move a pool whose image or chart is newer
    #[arg(long)]
    allow_downgrade: bool,
    /// Change the files: all of them, or none
    #[arg(long, conflicts_with = "dry_run")]
    pub write: bool,
    /// How long Flux may take for a live pool, and Karpenter for each of its nodes
    #[arg(long, default_value = "20m", value_parser = duration, conflicts_with = "paths")]
    pub timeout: Duration,
    /// After a pool whose nodes are replaced, wait this long instead of watching them
    #[arg(long, value_name = "DURATION", value_parser = duration, conflicts_with = "paths")]
    pub pause: Option<Duration>,
    /// The context of each workload cluster, in which {cluster} and {namespace} are filled in
    #[arg(long, value_name = "PATTERN", conflicts_with = "paths")]
    pub workload_context: Option<String>,
    /// Its kubeconfig, with the same filled in [default: the management cluster's]
    #[arg(long, value_name = "PATTERN", conflicts_with = "paths")]
    pub workload_kubeconfig: Option<PathBuf>,
    /// Also trust the certificates in this PEM file, for a registry
    #[arg(long, value_name = "FILE")]
    pub ca_file: Option<PathBuf>,
    /// The form of the result
    #[arg(short, long, default_value = "text")]
    pub output: TextOrJson,
    #[command(flatten)]
    pub allowances: Allowances,
    #[command(flatten)]
    pub rendering: Rendering,
    #[command(flatten)]
    pub writing: Writing,
}

/// The result in JSON.
#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    plan: &'a Plan,
    /// The files that were written, or the pools that have become ready.
    done: &'a [String],
    /// Those that were not.
    remaining: &'a [String],
}

impl Upgrade {
    pub fn options(&self) -> UpgradeOptions {
        let mut options = UpgradeOptions::default();
        options.image = self.image || self.machine_image.is_some();
        options.machine_image = self.machine_image.clone();
        options.allow_downgrade = self.allow_downgrade;
        options.exclude = self.exclude.clone();
        options.to = self.to.clone();
        options.namespace = self.namespace.clone();
        options.clusters = self.clusters.clone();
        options.pools = self.pools.clone();
        options.allow_node_replacement = self.allow_node_replacement;
        options.allow = self.allowances.allow.clone();
        options
    }

    pub fn names_workloads(&self) -> bool {
        self.workload_context.is_some() || self.workload_kubeconfig.is_some()
    }

    pub fn refuse(&self, findings: &Findings, sources: &[Source]) -> Failure {
        Refusal::new(self.output, sources).show(findings)
    }

    /// Shows the plan, and refuses one that touches nodes without consent. `todo` names what is to be
    /// changed.
    pub fn present(&self, plan: &mut Plan, todo: &[String], sources: &[Source]) -> Outcome {
        if plan.findings.has_errors() {
            return Err(self.refuse(&plan.findings, sources));
        }
        let mut objections = self.options().objections_to(plan);
        if !objections.has_errors() {
            plan.findings.extend(std::mem::take(&mut objections));
        }
        if matches!(self.output, TextOrJson::Text) {
            planning::show(plan, sources)?;
        }
        if objections.is_empty() {
            return Ok(());
        }
        let failure = report::refusal(&objections, &[]);
        let may_tell = plan.impact() == Impact::MayReplaceNodes && !plan.needs_review;
        if self.to.is_some() && !self.rendering.is_on() && may_tell {
            report::note("--render would tell what the new chart really does to the nodes");
        }
        let mut refused = plan.clone();
        refused.findings.extend(objections);
        self.conclude(&refused, &[], todo)?;
        Err(failure)
    }

    pub fn conclude(&self, plan: &Plan, done: &[String], remaining: &[String]) -> Outcome {
        match self.output {
            TextOrJson::Json => report::json(&Summary {
                plan,
                done,
                remaining,
            }),
            TextOrJson::Text => Ok(()),
        }
    }
}
