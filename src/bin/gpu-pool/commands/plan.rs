//! `gpu-pool plan`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use gpu_pool_composer::plan::Impact;
use gpu_pool_composer::registry::Downloads;
use gpu_pool_composer::{Source, Verdict};

use super::planning::{self, Rendering};
use super::shared::{Allowed, Building, OwnPrices, priced, registry_with};
use crate::report::{self, Failure, Outcome};
use crate::{checkout, files};

/// Say what a change does to each object, and to each pool's nodes
#[derive(Args)]
#[command(after_help = "\
Examples:
  gpu-pool plan old.yaml new.yaml
  git show main:wc1.yaml | gpu-pool plan - wc1.yaml --fail-on may-replace-nodes
  gpu-pool plan old.yaml new.yaml --render
  gpu-pool plan old.yaml new.yaml --render --chart chart-0.8.0.tgz --chart chart-0.9.0.tgz
  gpu-pool plan clusters/wc1/ wc1.yaml --output json
  gpu-pool plan --base origin/main clusters --fail-on replaces-nodes --output markdown")]
pub struct Plan {
    /// The old state: a request, manifests or a folder. Its faults never block the plan
    ///
    /// With --base, the one file or folder to compare [default: .]
    #[arg(required_unless_present = "base")]
    old: Option<PathBuf>,
    /// The new state
    #[arg(required_unless_present = "base", conflicts_with = "base")]
    new: Option<PathBuf>,
    /// Take the old state from this commit of the git checkout, and the new one from the disk
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// The form of the result
    #[arg(short, long, default_value = "text")]
    output: PlanFormat,
    /// Exit with 1 if a pool's impact is this or a later one of the list, and at the warnings
    /// cannot-tell, stale-digest and companion-removed
    #[arg(long, value_name = "IMPACT", value_parser = impacts())]
    fail_on: Option<Impact>,
    #[command(flatten)]
    allowed: Allowed,
    #[command(flatten)]
    building: Building,
    #[command(flatten)]
    prices: OwnPrices,
    #[command(flatten)]
    rendering: Rendering,
    /// Also trust the certificates in this PEM file, for a registry
    #[arg(long, value_name = "FILE", requires = "render")]
    ca_file: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum PlanFormat {
    /// Like a diff
    Text,
    /// {"objects": [...], "pools": [...], "findings": [...], "checked": {...}}
    Json,
    /// A comment for a pull request
    Markdown,
}

fn impacts() -> impl TypedValueParser<Value = Impact> {
    let harmful = Impact::ALL.iter().filter(|impact| **impact != Impact::None);
    PossibleValuesParser::new(harmful.map(|impact| impact.as_str())).try_map(|name| name.parse())
}

impl Plan {
    pub fn run(self) -> Outcome {
        files::refuse_stdin_twice(self.old.iter().chain(&self.new).chain(self.prices.path()))?;
        let prices = match self.prices.load()? {
            Ok(prices) => prices,
            Err(findings) => {
                let mut verdict = Verdict::default();
                verdict.findings = findings;
                return self.refuse(verdict, &[]);
            }
        };
        let mut renderer = self
            .rendering
            .renderer(&registry_with(self.ca_file.as_deref())?)?;
        let mut builder = self.building.builder();
        let [first, second] =
            [&self.old, &self.new].map(|path| path.clone().unwrap_or_else(|| ".".into()));
        let [old, new] = match &self.base {
            Some(revision) => checkout::read_since(revision, &first, &mut builder)?,
            None => checkout::read_two(&first, &second, &mut builder)?,
        };
        if let Some(prices) = &prices {
            new.set_prices(prices);
        }
        let sources = [old.sources(), new.sources()].concat();
        let plan = match planning::plan(
            old,
            new,
            &self.allowed.codes,
            renderer.as_mut(),
            &mut Downloads::default(),
        )? {
            Ok(plan) => priced(plan, prices),
            Err(verdict) => return self.refuse(verdict, &sources),
        };
        match self.output {
            PlanFormat::Json => report::json(&plan)?,
            PlanFormat::Markdown => report::result(plan.to_markdown())?,
            PlanFormat::Text => planning::show(&plan, &sources)?,
        }
        let why = match self.fail_on {
            Some(least) if plan.impact() >= least => {
                format!("the impact is {}, and --fail-on is {least}", plan.impact())
            }
            Some(_) if plan.needs_review => {
                "--fail-on also stops at cannot-tell, stale-digest and companion-removed; after a \
                 review, name the code in --allow"
                    .into()
            }
            _ => return Ok(()),
        };
        report::note(format_args!("error: {why}"));
        Err(Failure::Refused)
    }

    fn refuse(&self, verdict: Verdict, sources: &[Source]) -> Outcome {
        match self.output {
            PlanFormat::Markdown => report::result(verdict.to_markdown())?,
            PlanFormat::Text => {
                report::warnings(&verdict.findings, sources);
                report::closing_line(&verdict);
            }
            PlanFormat::Json => {
                let mut refused = gpu_pool_composer::plan::Plan::default();
                (refused.findings, refused.checked) = (verdict.findings, verdict.checked);
                refused.needs_review = true;
                report::json(&refused)?;
            }
        }
        Err(Failure::Refused)
    }
}
