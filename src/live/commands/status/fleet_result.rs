//! The state of an installation's pools, as a caller sees it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pools::PoolStatus;
use crate::base::decode::choice;
use crate::base::findings::Findings;
use crate::model::contract::{Cost, Prices};

/// The pools and companions of every cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FleetStatus {
    /// Each pool, by namespace and cluster.
    pub pools: Vec<FleetPool>,
    /// Each GPU operator and serving slice.
    pub companions: Vec<FleetCompanion>,
    /// Which pools have fallen behind, and what was not seen.
    pub findings: Findings,
}

/// One pool of the fleet, as it runs. What is not known is left out. Only a pool whose release is
/// gone has a phase.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FleetPool {
    /// Its chart, and Flux's word on it.
    #[serde(flatten)]
    pub status: PoolStatus,
    /// The cluster that its nodes join.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// The GPU model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accelerator: Option<String>,
    /// The Kubernetes version of its nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kubernetes_version: Option<String>,
    /// The version that the control plane runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control_plane_version: Option<String>,
    /// How far its version is from the control plane's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skew: Option<Skew>,
    /// The image that its nodes boot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine_image: Option<String>,
    /// The image of the cluster's Release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_image: Option<String>,
    /// How the two compare.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_age: Option<ImageAge>,
    /// Whether Flux may move it to another chart by itself.
    pub floating: bool,
    /// Its cluster's companions: `operator`, `serving`, both or none.
    pub companions: Vec<String>,
    /// What it costs.
    pub cost: Cost,
}

choice! {
    /// How a pool's image compares with that of its cluster's Release.
    pub enum ImageAge: "an image's age" {
        /// It is older, or else another.
        Outdated = "outdated",
        /// It is the same.
        Current = "current",
        /// It is newer, and is taken to be chosen on purpose.
        Newer = "newer",
    }
}

/// How a pool's Kubernetes version relates to its control plane's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Skew {
    /// By how many minors the pool is older.
    pub minors_behind: u64,
    /// Whether the pool is newer, be it by a patch. Its controller then stops updating it.
    pub ahead: bool,
}

/// One companion of the fleet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FleetCompanion {
    /// Its chart, and Flux's word on it.
    #[serde(flatten)]
    pub status: PoolStatus,
    /// The cluster that it is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// Whether Flux may move it to another chart by itself.
    pub floating: bool,
}

impl FleetStatus {
    /// Works the pools' costs out again with these prices, as
    /// [`Plan::with_prices`](crate::plan::Plan::with_prices) does.
    #[must_use]
    pub fn with_prices(mut self, prices: &Prices) -> Self {
        for pool in &mut self.pools {
            pool.cost.reprice(prices);
        }
        self.findings.extend(prices.warning());
        self
    }
}
