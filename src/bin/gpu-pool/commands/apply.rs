//! `gpu-pool apply`.

use std::path::PathBuf;

use clap::Args;
use gpu_pool_composer::cluster::ManagementCluster;
use gpu_pool_composer::internal::printable;
use gpu_pool_composer::registry::Downloads;
use gpu_pool_composer::request::Request;
use gpu_pool_composer::{Code, Finding, Findings, Remedy, Source};

use super::live::{Refusal, WorkloadConnection, Writing};
use super::planning::Rendering;
use super::settings::Audience;
use super::shared::{Allowances, OwnPrices, TextOrJson, registry_with};
use crate::report::Outcome;
use crate::{checkout, files};

/// Bring requests onto a live management cluster: plan everything, then write what differs
#[derive(Args)]
#[command(after_help = "\
Pools that no request mentions stay. A run that was cut off is finished by the next.

Examples:
  gpu-pool apply wc1.yaml --dry-run
  gpu-pool apply wc1.yaml --render
  gpu-pool apply requests/ --context gazelle")]
pub struct Apply {
    /// Request files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Allow a change that replaces a pool's nodes, or may do so
    #[arg(long)]
    allow_node_replacement: bool,
    /// Turn the model cache off although it is in use
    #[arg(long)]
    force: bool,
    /// Also trust the certificates in this PEM file, for a registry
    #[arg(long, value_name = "FILE", requires = "render")]
    ca_file: Option<PathBuf>,
    /// The form of the result
    #[arg(short, long, default_value = "text")]
    output: TextOrJson,
    #[command(flatten)]
    allowances: Allowances,
    #[command(flatten)]
    prices: OwnPrices,
    #[command(flatten)]
    audience: Audience,
    #[command(flatten)]
    rendering: Rendering,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    workload: WorkloadConnection,
}

impl Apply {
    pub fn run(self) -> Outcome {
        files::refuse_stdin_twice(self.prices.path().into_iter().chain(&self.paths))?;
        let prices = self.prices.read()?;
        let sources = files::read_each(&checkout::request_files(&self.paths)?)?;
        let (mut requests, mut origins, mut faults) = (Vec::new(), Vec::new(), Findings::default());
        for source in &sources {
            match self.read(source)? {
                Ok(read) => requests.extend(read),
                Err(findings) => faults.extend(findings),
            }
            origins.resize(requests.len(), source.name());
        }
        if faults.has_errors() {
            let faults = faults.allowing(&self.allowances.codes());
            return Err(Refusal::new(self.output, &sources).show(&faults));
        }
        if sources.len() > 1 {
            refuse_other_installations(&requests, &origins)
                .map_err(|faults| Refusal::new(self.output, &[]).show(&faults))?;
        }
        // Among the requests of one file, only the position tells which is meant.
        let named = |findings| match (sources.len(), requests.len()) {
            (1, 2..) => findings,
            _ => with_file_names(findings, &origins),
        };
        let renderer = self
            .rendering
            .renderer(&registry_with(self.ca_file.as_deref())?)?;
        let applied = self.writing.try_run(
            |options| {
                options.allow_node_replacement = self.allow_node_replacement;
                options.force = self.force;
                self.audience.add_to(options);
                options.allow = self.allowances.allow.clone();
                if let Some(prices) = &prices {
                    *options = options.clone().with_prices(prices);
                }
            },
            async |cluster| {
                let cluster = self
                    .workload
                    .add_to(cluster, &self.writing.connection)
                    .await?;
                let Some(mut renderer) = renderer else {
                    return cluster.apply(&requests).await.map(Ok);
                };
                let jobs = cluster.render_jobs(&requests).await?;
                match renderer.render(&jobs, &mut Downloads::default()).await {
                    Ok(outputs) => cluster.apply_rendered(&requests, &outputs).await.map(Ok),
                    Err(failure) => Ok(Err(failure)),
                }
            },
        )?;
        let mut result =
            applied.map_err(|faults| Refusal::new(self.output, &[]).show(&named(faults)))??;
        result.plan.findings = named(result.plan.findings);
        self.writing.show(&result, self.output)
    }

    /// Where an image is at fault, the cluster can tell the right one. If it does not answer, the
    /// file's faults are still what the user needs.
    fn read(&self, source: &Source) -> Outcome<Result<Vec<Request>, Findings>> {
        let is_about_image = |finding: &Finding| finding.remedy() == Some(Remedy::LookUpImage);
        Ok(match Request::read(source) {
            Err(faults) if faults.iter().any(is_about_image) => {
                let named = async |cluster: ManagementCluster| cluster.read_requests(source).await;
                match self.writing.try_run(|_| {}, named)? {
                    Err(named) if named.iter().all(|it| it.file.is_some()) => Err(named),
                    _ => Err(faults),
                }
            }
            read => read,
        })
    }
}

/// A folder may well hold several installations' requests, and all would land on the one cluster.
fn refuse_other_installations(requests: &[Request], origins: &[&str]) -> Result<(), Findings> {
    let mut named = requests
        .iter()
        .map(|request| request.cluster().management_cluster())
        .zip(origins);
    let first = named.next();
    let other = named.find(|(name, _)| Some(*name) != first.map(|(name, _)| name));
    let Some(((one, its_file), (other, other_file))) = first.zip(other) else {
        return Ok(());
    };
    let message =
        format!("{its_file} is for the management cluster {one}, and {other_file} for {other}");
    let finding = Finding::error(
        Code::Conflict,
        "cluster.managementCluster",
        printable(&message),
    );
    Err(finding
        .with_help("apply each one's requests by themselves")
        .into())
}

/// The library knows a typed request only by its position. `origins` has the file of each.
fn with_file_names(findings: Findings, origins: &[&str]) -> Findings {
    let named = findings.into_iter().map(|mut finding| {
        let is_in_only_one = origins.len() == 1 && finding.path.starts_with("pools");
        let index = finding.request_index().or(is_in_only_one.then_some(0));
        if let Some(name) = index.and_then(|index| origins.get(index)) {
            finding.file = Some((*name).into());
        }
        finding
    });
    named.collect()
}
