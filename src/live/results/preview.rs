//! The result of `preview_node_pool`.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::base::findings::Findings;
use crate::compose::objects::Object;
use crate::compose::sizes::PresetFit;
use crate::model::contract::{PoolSummary, Size, SizeRow};
use crate::model::names::{ChartVersion, Digest, MachineImage, Region, Zone};

/// What can be told of a call of `create_node_pool` without its cluster.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Preview {
    /// Every error and warning. A path starts with the name of an argument, or with `facts`.
    pub findings: Findings,
    /// What it does not cover, and only the tool's dry run can tell.
    pub note: String,
    /// The cluster's region, if the facts or the zones tell it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<Region>,
    /// The pool's sizes, with their prices.
    pub sizes: Vec<SizeRow>,
    /// Those of them that the pool's limits admit.
    pub launchable: Vec<Size>,
    /// Which of them hosts each preset. It has no rows while no node can launch.
    pub preset_fit: PresetFit,
    /// The pool. It is absent if a finding is an error, or if no image is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool: Option<PoolPreview>,
}

/// A pool against which the facts have nothing.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolPreview {
    /// What it will be, and what it can cost.
    pub summary: PoolSummary,
    /// The version of its chart.
    pub chart_version: ChartVersion,
    /// The chart's digest, if a pool of the facts pins one for this version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart_digest: Option<Digest>,
    /// The image that its nodes boot.
    pub machine_image: MachineImage,
    /// The zones that it is held to. With none, the tool takes the model cache's, or else all.
    pub zones: Vec<Zone>,
    /// Its OCIRepository and HelmRelease, and never a Secret.
    #[schemars(with = "Vec<Map<String, Value>>")]
    pub manifests: Vec<Object>,
    /// The same as YAML.
    pub yaml: String,
}
