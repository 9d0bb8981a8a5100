//! `gpu-pool sizes`.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use gpu_pool_composer::Source;
use gpu_pool_composer::contract::{Accelerator, Size};
use gpu_pool_composer::names::{Amount, ComputeCapability, Quantity, Region, VolumeSize};
use gpu_pool_composer::sizes::{
    self, ContextTokens, Fit, ModelGpus, ModelNeeds, SizeQuery, find_sizes,
};

use super::shared::{OwnPrices, TextOrJson, accelerators};
use crate::report::{self, Failure, Outcome};
use crate::{files, model_folder};

/// List the instance sizes with their prices, and find the one that serves a model
#[derive(Args)]
#[command(after_help = "\
Examples:
  gpu-pool sizes --region eu-central-1
  gpu-pool sizes --region eu-central-1 --model ./my-model --context 8192
  gpu-pool sizes --region eu-central-1 --weights 31 --max-price 3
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
    /// The pool's root volume, against which a preset's request for storage counts [default: 15Gi]
    #[arg(long, value_name = "SIZE")]
    root_volume: Option<VolumeSize>,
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
#[command(group(ArgGroup::new("described").multiple(true)))]
struct Model {
    /// Its folder as Hugging Face lays it out, or its config.json beside --weights
    #[arg(long, value_name = "PATH", group = "described")]
    model: Option<PathBuf>,
    /// The tokens of one sequence [default: the model's own]
    #[arg(long, value_name = "TOKENS", requires = "model")]
    context: Option<ContextTokens>,
    /// The GPU memory that its weights take. Without --model, each GPU keeps 1.5 GiB for the KV cache
    #[arg(long, value_name = "GIB", group = "described")]
    weights: Option<Amount>,
    /// The GPU memory that it takes beyond those, as a preset states it
    #[arg(long, value_name = "GIB", requires = "described")]
    overhead: Option<Amount>,
    /// How many GPUs it is spread over [default: as many as it needs]
    #[arg(long, value_name = "COUNT", requires = "described")]
    gpus: Option<ModelGpus>,
    /// The vCPUs that it requests, such as 4
    #[arg(long, value_name = "QUANTITY", requires = "described")]
    cpu: Option<Quantity>,
    /// The main memory that it requests, with its unit, such as 32Gi
    #[arg(long, value_name = "QUANTITY", requires = "described", value_parser = memory)]
    memory: Option<Quantity>,
    /// The oldest generation of GPU that gives right answers, such as 8.9 for FP8
    #[arg(long, value_name = "VERSION", requires = "described")]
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
        let mut needs = match self.weights {
            Some(weights) => ModelNeeds::new(weights),
            None => self.model.map(|_| ModelNeeds::default())?,
        };
        if let Some(context) = self.context {
            needs = needs.with_context(context);
        }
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
        let paths = self.presets.iter().chain(&self.model.model);
        files::refuse_stdin_twice(paths.chain(self.prices.path()))?;
        let mut query = SizeQuery::default();
        query.accelerator = self.accelerator;
        query.sizes = self.sizes;
        query.region = self.region;
        query.max_price_per_hour_usd = self.max_price;
        query.root_volume = self.root_volume;
        if let Some(path) = &self.model.model {
            query.model_files = model_folder::read(path)?;
        }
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
                let next = found.preset_fit.presets.iter().find_map(next_steps);
                report::coloured(&format!("{found}{}", next.unwrap_or_default()))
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

/// How to get a pool for the model, and how to serve it as it was judged.
fn next_steps(fit: &Fit) -> Option<String> {
    let pool = fit.pool.as_ref()?;
    let (gpu, size, most) = (pool.accelerator, fit.size?, pool.max_gpus);
    let of_pool = format!(
        "\nFor a pool of one such node, give `gpu-pool init` or `gpu-pool create`:\n  \
         --accelerator {gpu} --sizes {size} --max-gpus {most}\n\
         In a request, that is:\n  accelerator: {gpu}\n  sizes: [{size}]\n  maxGpus: {most}\n"
    );
    Some(of_pool + &preset_lines(fit).unwrap_or_default())
}

/// Without these, model-manager would assume 30 GiB of overhead, and vLLM the longest context.
fn preset_lines(fit: &Fit) -> Option<String> {
    let (estimate, gpus) = (fit.estimate.as_ref()?, fit.gpus?);
    let context = estimate.context.map(|it| format!("--max-model-len={it}"));
    let spread = (gpus > 1).then(|| format!("--tensor-parallel-size={gpus}"));
    let arguments: Vec<String> = context.into_iter().chain(spread).collect();
    let weights = estimate.weights_bytes as f64 / f64::from(1 << 30);
    let overhead = (estimate.cache_gib + estimate.reserve_gib) * f64::from(gpus);
    // A preset's weights cannot be 0.
    let weights = weights.max(0.01);
    let least = fit.min_compute_capability.as_ref();
    let least = least.map(|it| format!(", minComputeCapability: \"{it}\""));
    Some(format!(
        "Its preset needs:\n  args: [{}]\n  resources: {{gpus: {gpus}}}\n  \
         requirements: {{weightsGiB: {weights:.2}, overheadGiB: {overhead:.2}{}}}\n",
        arguments.join(", "),
        least.unwrap_or_default()
    ))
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
