//! Sizes and fits, as a caller sees them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::decode::choice;
use crate::base::findings::Findings;
use crate::model::contract::{Accelerator, Size, SizeRow};
use crate::model::names::{ComputeCapability, Region};

/// The sizes that were asked for, and which of them hosts each model. It displays as tables.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Sizes {
    /// The sizes. With a budget, only those that are known to be within it.
    pub sizes: Vec<SizeRow>,
    /// Where each preset fits.
    pub preset_fit: PresetFit,
    /// What could not be read or priced, and what would stay Pending.
    pub findings: Findings,
    /// The region that the prices and offerings are for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<Region>,
}

/// Where the presets fit.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PresetFit {
    /// One row for each preset, sorted by name.
    pub presets: Vec<Fit>,
    /// Why there is no row, or what could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Where a tool has found the presets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<PresetOrigin>,
    /// The chart or the ConfigMaps that they are from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

choice! {
    /// Where presets were found.
    pub enum PresetOrigin: "an origin" {
        /// In ConfigMaps of the cluster.
        Published = "published",
        /// In a chart of the serving slice.
        Chart = "chart",
    }
}

/// One preset, with the size that hosts it or why none does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Fit {
    /// Its name. A preset that cannot be read has only this and a reason.
    pub preset: String,
    /// Its title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    /// Its model's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The vCPUs that it requests, or `unset`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<String>,
    /// The main memory that it requests, or `unset`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<String>,
    /// The GPUs that it asks for, or is spread over. With none, it needs no pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpus: Option<u32>,
    /// What it takes on all of those together: its weights, and its overhead or its estimate.
    #[serde(rename = "gpuMemoryGiB", skip_serializing_if = "Option::is_none")]
    pub gpu_memory_gib: Option<f64>,
    /// The size to take. Of one accelerator it is the one with the fewest vCPUs, as in
    /// cluster-manager. Across all it is the cheapest, or without prices the smallest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<Size>,
    /// The accelerator of that size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accelerator: Option<Accelerator>,
    /// Its instance type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance_type: Option<String>,
    /// Its price.
    #[serde(rename = "pricePerHourUSD", skip_serializing_if = "Option::is_none")]
    pub price_per_hour_usd: Option<f64>,
    /// The cheapest instance type that hosts it, if all that do have a price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cheapest: Option<String>,
    /// Why no size hosts it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What had to be assumed, or is in doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The oldest generation of GPU that runs the query's own model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_compute_capability: Option<ComputeCapability>,
    /// The sum behind that model's answer, unless it states an overhead and has no config.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate: Option<Estimate>,
    /// The most tokens that its size holds, going by its config. Without a size, it is the longest
    /// context at which it would have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub longest_context: Option<u64>,
    /// A pool of one node for that model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool: Option<PoolArguments>,
}

/// What a model takes of each of its GPUs. It fits if the weights, the cache and the reserve are
/// within what is available.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Estimate {
    /// The GPU of the size that hosts it, or else of the one that came closest.
    pub accelerator: Accelerator,
    /// This GPU's part of the weights.
    #[serde(rename = "weightsGiB")]
    pub weights_gib: f64,
    /// Its part of the KV cache of one sequence. Without a config, this is an allowance.
    #[serde(rename = "cacheGiB")]
    pub cache_gib: f64,
    /// What vLLM itself holds.
    #[serde(rename = "reserveGiB")]
    pub reserve_gib: f64,
    /// What vLLM gets of the card.
    #[serde(rename = "availableGiB")]
    pub available_gib: f64,
    /// The size of all weights.
    pub weights_bytes: u64,
    /// Where that comes from, such as `the safetensors index`.
    pub weights_from: String,
    /// The tokens of that sequence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<u64>,
    /// What one token takes in all layers, on a single GPU.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_bytes_per_token: Option<u64>,
}

/// The keys of a pool in a request, which are also arguments of `create_node_pool`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolArguments {
    /// The GPU model.
    pub accelerator: Accelerator,
    /// The instance sizes.
    pub sizes: Vec<Size>,
    /// The most GPUs across all nodes.
    pub max_gpus: u32,
}
