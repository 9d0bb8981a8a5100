//! The argument types and helpers that several commands use.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use gpu_pool_composer::contract::{Accelerator, Prices};
use gpu_pool_composer::names::Interval;
use gpu_pool_composer::plan::Plan;
use gpu_pool_composer::registry::Registry;
use gpu_pool_composer::request::{Allowance, Request};
use gpu_pool_composer::{Code, Findings, InvalidValue};

use crate::builds::Builder;
use crate::files;
use crate::report::{self, Failure, Outcome};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum YamlOrJson {
    Yaml,
    Json,
}

impl YamlOrJson {
    pub fn write(self, requests: &[Request]) -> String {
        match self {
            Self::Yaml => requests
                .iter()
                .map(Request::to_yaml)
                .collect::<Vec<_>>()
                .join("---\n"),
            Self::Json => requests.iter().map(Request::to_json).collect(),
        }
    }
}

#[derive(clap::Args)]
pub struct Building {
    /// Run neither kustomize nor flux. A pool that needs one of them is reported as cannot-tell
    #[arg(long)]
    no_build: bool,
    /// How long one run of kustomize or flux may take
    #[arg(long, default_value = "20s", value_name = "DURATION", value_parser = duration)]
    build_timeout: Duration,
}

impl Building {
    pub fn builder(&self) -> Builder {
        Builder::new((!self.no_build).then_some(self.build_timeout))
    }
}

#[derive(clap::Args)]
pub struct Allowed {
    /// Let the findings with this code through, as warnings. Repeat it for several
    #[arg(long = "allow", value_name = "CODE", value_parser = codes())]
    #[arg(value_delimiter = ',', hide_possible_values = true)]
    pub codes: Vec<Code>,
}

/// `--allow` of a command that writes, which takes fewer codes.
#[derive(clap::Args)]
pub struct Allowances {
    /// Let the errors with this code through, as warnings. Repeat it for several
    #[arg(long, value_name = "CODE", value_parser = allowances(), value_delimiter = ',')]
    pub allow: Vec<Allowance>,
}

impl Allowances {
    pub fn codes(&self) -> Vec<Code> {
        self.allow.iter().map(Code::from).collect()
    }
}

#[derive(clap::Args)]
pub struct OwnPrices {
    /// Your own prices, laid over AWS's: CSV with the columns region, instanceType and usdPerHour
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
}

impl OwnPrices {
    pub fn path(&self) -> Option<&PathBuf> {
        self.prices.as_ref()
    }

    /// The outer error is the file system's, and the inner one the content's.
    pub fn load(&self) -> Outcome<Result<Option<Prices>, Findings>> {
        Ok(match &self.prices {
            Some(path) => Prices::read(&files::read(path)?).map(Some),
            None => Ok(None),
        })
    }

    pub fn read(&self) -> Outcome<Option<Prices>> {
        self.load()?
            .map_err(|findings| report::refusal(&findings, &[]))
    }
}

/// A plan has the compiled-in prices already.
pub fn priced(plan: Plan, own: Option<Prices>) -> Plan {
    match own {
        Some(prices) => plan.with_prices(&prices),
        None => plan,
    }
}

pub fn registry_with(ca_file: Option<&Path>) -> Outcome<Registry> {
    let Some(file) = ca_file else {
        return Ok(Registry::default());
    };
    let pem = std::fs::read(file)
        .map_err(|error| Failure::about(format_args!("cannot read {}", file.display()), error))?;
    Ok(Registry::default().with_ca_bundle(pem))
}

fn codes() -> impl TypedValueParser<Value = Code> {
    let names = PossibleValuesParser::new(Code::ALL.iter().map(|code| code.as_str()));
    names.try_map(|name| serde_json::from_value(name.into()))
}

fn allowances() -> impl TypedValueParser<Value = Allowance> {
    PossibleValuesParser::new(Allowance::ALL.iter().map(|it| it.as_str()))
        .try_map(|text| text.parse())
}

pub fn block_on<T>(work: impl Future<Output = T>) -> Outcome<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let runtime = runtime.map_err(|error| Failure::about("cannot start", error))?;
    let result = runtime.block_on(work);
    // A credential helper that hangs must not keep the command from ending.
    runtime.shutdown_background();
    Ok(result)
}

pub fn duration(text: &str) -> Result<Duration, InvalidValue> {
    text.parse()
        .map(|interval: Interval| interval.to_duration())
}

pub fn accelerators() -> String {
    let names: Vec<&str> = Accelerator::ALL.iter().map(|it| it.as_str()).collect();
    names.join(", ")
}
