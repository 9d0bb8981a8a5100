//! `gpu-pool check`.

use std::fmt::Write as _;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gpu_pool_composer::contract::check_values;
use gpu_pool_composer::internal::printable;
use gpu_pool_composer::names::{ChartVersion, ClusterName, KubernetesVersion};
use gpu_pool_composer::registry::ChartPackage;
use gpu_pool_composer::{Code, Finding, Findings, InvalidValue, Source, Verdict};

use super::shared::{Allowed, Building, OwnPrices};
use crate::checkout::{self, IGNORE_FILE};
use crate::files;
use crate::hints::help_with_hint;
use crate::report::{self, Failure, Outcome};

/// Find every fault in requests, manifests, folders or bare values files
#[derive(Args)]
#[command(after_help = "\
Examples:
  gpu-pool check wc1.yaml
  gpu-pool check clusters/ --output github
  gpu-pool check clusters/ --control-plane-version wc1=1.35.1
  kubectl get helmreleases,ocirepositories -A -o yaml | gpu-pool check -
  gpu-pool check --values --chart-version 0.8.0 values.yaml
  gpu-pool check wc1.yaml --chart gpu-node-pool-0.9.0.tgz")]
pub struct Check {
    /// Files, or folders in which to find what Flux applies
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take each file as the values of the gpu-node-pool chart
    #[arg(long, requires = "for_chart")]
    values: bool,
    /// The chart version that the values are for
    #[arg(long, requires = "values", group = "for_chart", value_name = "VERSION")]
    chart_version: Option<ChartVersion>,
    /// Also check against the schema of this chart, a folder or a .tgz
    #[arg(long, group = "for_chart", value_name = "PATH")]
    chart: Option<PathBuf>,
    /// Hold the pools to a control plane of this version; `CLUSTER=VERSION` means one cluster's, and
    /// may be repeated [default: that of a KubeadmControlPlane among the files]
    #[arg(long, value_name = "[CLUSTER=]VERSION", value_parser = control_plane)]
    #[arg(conflicts_with = "values")]
    control_plane_version: Vec<(Option<ClusterName>, KubernetesVersion)>,
    /// The form of the result
    #[arg(short, long, default_value = "text")]
    output: CheckFormat,
    #[command(flatten)]
    allowed: Allowed,
    #[command(flatten)]
    building: Building,
    #[command(flatten)]
    prices: OwnPrices,
}

#[derive(Clone, Copy, ValueEnum)]
enum CheckFormat {
    /// As a compiler shows errors
    Text,
    /// {"findings": [...], "checked": {...}}
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// A comment for a pull request
    Markdown,
}

impl Check {
    pub fn run(self) -> Outcome {
        files::refuse_stdin_twice(self.prices.path().into_iter().chain(&self.paths))?;
        let prices = self.prices.read()?.unwrap_or_default();
        let repository = match self.values {
            true => checkout::read_as_given(&self.paths)?,
            false => checkout::read(&self.paths, &mut self.building.builder())?,
        };
        repository.set_prices(&prices);
        for (cluster, version) in &self.control_plane_version {
            repository.set_control_plane(cluster.as_ref(), version.clone());
        }
        let chart = self.chart.as_deref().map(ChartPackage::open).transpose();
        let chart = chart
            .map_err(|findings| report::refusal_or_trouble(&findings, &[], &[Code::NotAChart]))?;
        let sources = repository.sources();
        let mut verdict = match (&self.chart_version, &chart) {
            (Some(version), _) => of_values_files(sources, |it| check_values(it, version)),
            (None, Some(chart)) if self.values => {
                of_values_files(sources, |it| chart.check_values(it))
            }
            (None, Some(chart)) => chart.check_repository(repository),
            (None, None) => repository.check(),
        };
        verdict.findings = verdict.findings.allowing(&self.allowed.codes);
        verdict.findings.extend(prices.warning());
        let findings = &verdict.findings;
        match self.output {
            CheckFormat::Json => report::json(&verdict)?,
            CheckFormat::Markdown => report::result(verdict.to_markdown())?,
            CheckFormat::Github => {
                report::coloured(&findings.iter().map(annotation).collect::<String>())?
            }
            CheckFormat::Text => report::coloured(&report::render(findings, sources))?,
        }
        if matches!(self.output, CheckFormat::Text | CheckFormat::Github) {
            report::closing_line(&verdict);
        }
        if findings.has_errors() {
            Err(Failure::Refused)
        } else {
            Ok(())
        }
    }
}

fn control_plane(text: &str) -> Result<(Option<ClusterName>, KubernetesVersion), InvalidValue> {
    let (cluster, version) = text.split_once('=').unzip();
    Ok((
        cluster.map(str::parse).transpose()?,
        version.unwrap_or(text).parse()?,
    ))
}

/// Each file is the values of one pool.
fn of_values_files(sources: &[Source], check: impl Fn(&Source) -> Findings) -> Verdict {
    let files = sources
        .iter()
        .filter(|source| !source.name().ends_with(IGNORE_FILE));
    let mut verdict = Verdict::default();
    verdict.checked.pools = files.clone().count();
    verdict.findings = files.flat_map(check).collect();
    verdict
}

/// A workflow command, escaped so that no text can end it or start another.
fn annotation(finding: &Finding) -> String {
    let mut out = format!("::{} ", finding.severity);
    if let Some(file) = &finding.file {
        let _ = write!(
            out,
            "file={},",
            escape_property(file.trim_start_matches("./"))
        );
    }
    if let Some((line, column)) = finding.line.zip(finding.column) {
        let _ = write!(out, "line={line},col={column},");
    }
    let path = if finding.path.is_empty() {
        String::new()
    } else {
        format!("{}: ", finding.path)
    };
    let help = help_with_hint(finding)
        .map(|help| format!("\n{help}"))
        .unwrap_or_default();
    out + &format!(
        "title={}::{}\n",
        finding.code,
        escape_data(&format!("{path}{}{help}", finding.message))
    )
}

fn escape_data(text: &str) -> String {
    let escaped = text.replace('%', "%25").replace('\r', "%0D");
    printable(&escaped.replace('\n', "%0A")).into()
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
