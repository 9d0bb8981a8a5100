//! `gpu-pool sizes`.

use std::path::{Path, PathBuf};

use clap::Args;
use gpu_pool_composer::Source;
use gpu_pool_composer::contract::{Accelerator, Size};
use gpu_pool_composer::names::{Amount, ComputeCapability, Quantity, Region};
use gpu_pool_composer::sizes::{self, ModelGpus, ModelNeeds, SizeQuery, find_sizes};

use super::shared::{OwnPrices, TextOrJson, accelerators};
use crate::files;
use crate::report::{self, Failure, Outcome};

/// List the instance sizes with their prices, and find the one that serves a model
#[derive(Args)]
#[command(after_help = "\
Examples:
  gpu-pool sizes --region eu-central-1
  gpu-pool sizes --region eu-central-1 --weights 31 --overhead 13 --max-price 3
  gpu-pool sizes --accelerator nvidia-l4 --sizes xlarge,2xlarge --presets presets/")]
pub struct Sizes {
    #[arg(long, help = format!("One of {} [default: all]", accelerators()))]
    accelerator: Option<Accelerator>,
    /// Only these sizes of it, such as a pool's
    #[arg(long, value_delimiter = ',', requires = "accelerator")]
    sizes: Option<Vec<Size>>,
    /// The AWS region, for prices and offerings
    #[arg(long)]
    region: Option<Region>,
    /// Only the sizes that cost at most this much for a node-hour
    #[arg(long, value_name = "USD", requires = "region")]
    max_price: Option<Amount>,
    /// A file or folder of ServingPresets, or of their ConfigMaps. Repeat it for several
    #[arg(long, value_name = "PATH")]
    presets: Vec<PathBuf>,
    #[command(flatten)]
    prices: OwnPrices,
    /// The form of the result
    #[arg(short, long, default_value = "text")]
    output: TextOrJson,
    #[command(flatten)]
    model: Model,
}

#[derive(Args)]
#[command(next_help_heading = "A model without a preset")]
struct Model {
    /// The GPU memory that its weights take
    #[arg(long, value_name = "GIB")]
    weights: Option<Amount>,
    /// The GPU memory that it takes beyond those, mostly for its KV cache [default: 30]
    #[arg(long, value_name = "GIB", requires = "weights")]
    overhead: Option<Amount>,
    /// How many GPUs it is spread over [default: 1]
    #[arg(long, value_name = "COUNT", requires = "weights")]
    gpus: Option<ModelGpus>,
    /// The vCPUs that it requests, such as 4
    #[arg(long, value_name = "QUANTITY", requires = "weights")]
    cpu: Option<Quantity>,
    /// The main memory that it requests, with its unit, such as 32Gi
    #[arg(long, value_name = "QUANTITY", requires = "weights", value_parser = memory)]
    memory: Option<Quantity>,
    /// The oldest generation of GPU that gives right answers, such as 8.9 for FP8
    #[arg(long, value_name = "VERSION", requires = "weights")]
    min_compute_capability: Option<ComputeCapability>,
}

/// Beside two flags in GiB, a bare 32 is not meant as 32 bytes.
fn memory(text: &str) -> Result<Quantity, String> {
    if text.parse::<f64>().is_ok() {
        return Err(format!("add a unit, as in {text}Gi"));
    }
    text.parse::<Quantity>()
        .map_err(|invalid| invalid.to_string())
}

impl Model {
    fn needs(self) -> Option<ModelNeeds> {
        let mut needs = ModelNeeds::new(self.weights?);
        if let Some(overhead) = self.overhead {
            needs = needs.with_overhead_gib(overhead);
        }
        if let Some(gpus) = self.gpus {
            needs = needs.with_gpus(gpus);
        }
        if let Some(cpu) = self.cpu {
            needs = needs.with_cpu(cpu);
        }
        if let Some(memory) = self.memory {
            needs = needs.with_memory(memory);
        }
        if let Some(least) = self.min_compute_capability {
            needs = needs.with_min_compute_capability(least);
        }
        Some(needs)
    }
}

impl Sizes {
    pub fn run(self) -> Outcome {
        files::refuse_stdin_twice(self.presets.iter().chain(self.prices.path()))?;
        let mut query = SizeQuery::default();
        query.accelerator = self.accelerator;
        query.sizes = self.sizes;
        query.region = self.region;
        query.max_price_per_hour_usd = self.max_price;
        query.model = self.model.needs();
        let mut presets = Vec::new();
        for path in &self.presets {
            presets.extend(read_presets(path)?);
        }
        let found = self
            .prices
            .load()?
            .and_then(|it| find_sizes(&query, &presets, &it.unwrap_or_default()));
        match (found, self.output) {
            (Ok(found), TextOrJson::Json) => report::json(&found),
            (Ok(found), TextOrJson::Text) => {
                report::warnings(&found.findings, &presets);
                report::coloured(&found.to_string())
            }
            (Err(findings), TextOrJson::Json) => {
                let mut refused = sizes::Sizes::default();
                refused.findings = findings;
                report::json(&refused)?;
                Err(Failure::Refused)
            }
            (Err(findings), TextOrJson::Text) => Err(report::refusal(&findings, &[])),
        }
    }
}

fn read_presets(path: &Path) -> Outcome<Vec<Source>> {
    if !path.is_dir() {
        return Ok(vec![files::read(path)?]);
    }
    let mut sources = Vec::new();
    read_below(path, &mut sources)?;
    if sources.is_empty() {
        return Err(Failure::about(
            path.display(),
            "the folder has no YAML or JSON file",
        ));
    }
    Ok(sources)
}

/// Hidden entries are skipped, and a link to a folder is not followed.
fn read_below(folder: &Path, sources: &mut Vec<Source>) -> Outcome {
    for (path, file_type) in files::entries(folder)? {
        if path
            .file_name()
            .is_some_and(|it| it.as_encoded_bytes().starts_with(b"."))
        {
            continue;
        }
        if file_type.is_dir() {
            read_below(&path, sources)?;
        } else if files::is_document(&path) && (path.is_file() || !path.exists()) {
            // A link that leads nowhere fails here, rather than losing its preset unsaid.
            sources.push(files::read(&path)?.discovered());
        }
    }
    Ok(())
}
