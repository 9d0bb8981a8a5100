//! Sizes and fits, as a caller sees them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::decode::choice;
use crate::base::findings::Findings;
use crate::model::contract::{Accelerator, Size, SizeRow};
use crate::model::names::Region;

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
    /// The GPUs that it asks for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpus: Option<u32>,
    /// Its weights and overhead together.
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
}
