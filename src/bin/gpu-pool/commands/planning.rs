//! What `plan`, `apply` and `upgrade` share: rendering the charts, and showing a plan.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use gpu_pool_composer::names::KubernetesVersion;
use gpu_pool_composer::plan::{Plan, plan_rendered, plan_repositories, render_jobs};
use gpu_pool_composer::registry::{Downloads, Registry};
use gpu_pool_composer::repository::Repository;
use gpu_pool_composer::{Code, Source, Verdict};

use super::shared::{block_on, duration};
use crate::rendering::{Helm, Renderer};
use crate::report::{self, Outcome};

#[derive(Args)]
#[command(next_help_heading = "Rendering")]
pub struct Rendering {
    /// Render the charts of each pool that changes with Helm, and take its impact from the objects
    #[arg(long)]
    render: bool,
    /// Take this chart, a folder or a .tgz, for its version instead of pulling that. Repeat it for
    /// each chart
    #[arg(long = "chart", value_name = "PATH", requires = "render")]
    charts: Vec<PathBuf>,
    /// How long one run of Helm may take
    #[arg(long, default_value = "60s", value_name = "DURATION", value_parser = duration)]
    #[arg(requires = "render")]
    render_timeout: Duration,
    /// The management cluster's Kubernetes version, for a chart that demands one [default: Helm's]
    #[arg(long, value_name = "VERSION", requires = "render")]
    kube_version: Option<KubernetesVersion>,
}

impl Rendering {
    pub fn is_on(&self) -> bool {
        self.render
    }

    /// `None` unless rendering is asked for.
    pub fn renderer(&self, registry: &Registry) -> Outcome<Option<Renderer>> {
        let new = || {
            let helm = Helm::find(self.render_timeout, self.kube_version.clone())?;
            Renderer::new(helm, &self.charts, registry.clone())
        };
        self.render.then(new).transpose()
    }
}

/// The outer error is a tool's or a registry's, and the inner one a refusal.
pub fn plan(
    old: &Repository,
    new: &Repository,
    allowed: &[Code],
    renderer: Option<&mut Renderer>,
    downloads: &mut Downloads,
) -> Outcome<Result<Plan, Verdict>> {
    let Some(renderer) = renderer else {
        return Ok(plan_repositories(old, new, allowed));
    };
    let jobs = match render_jobs(old, new, allowed) {
        Ok(jobs) => jobs,
        Err(verdict) => return Ok(Err(verdict)),
    };
    let outputs = block_on(renderer.render(&jobs, downloads))??;
    Ok(plan_rendered(old, new, allowed, &outputs))
}

/// Prints the plan as a diff, with what it covers.
pub fn show(plan: &Plan, sources: &[Source]) -> Outcome {
    report::warnings(&plan.findings, sources);
    let diff = format!("{plan:#}");
    let gap = if diff.trim_end().contains('\n') {
        "\n\n"
    } else {
        " "
    };
    report::coloured(&format!("{}{gap}{}.\n", diff.trim_end(), plan.checked))
}
