//! The results of `enable_model_serving` and `disable_model_serving`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{CacheClaim, CompanionState};
use crate::gitops::plan::Plan;
use crate::model::names::{ChartVersion, ClusterName, Namespace};

/// What serving will be, and what happens to make it so.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[must_use = "the change may be partial"]
#[non_exhaustive]
pub struct EnableResult {
    /// What happens to each object, and the warnings.
    #[serde(flatten)]
    pub plan: Plan,
    /// The cluster's name.
    pub cluster: ClusterName,
    /// Its namespace.
    pub namespace: Namespace,
    /// Whether nothing is written.
    pub dry_run: bool,
    /// Whether the call has stopped after a write. The same call goes on from there.
    pub partial: bool,
    /// The version of the slice's chart.
    pub chart_version: ChartVersion,
    /// The host at which models answer.
    pub models_host: String,
    /// Serving, as it was found.
    pub serving: CompanionState,
    /// The claim that the slice mounts, if its cache is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_claim: Option<CacheClaim>,
    /// All claims of the cache, as far as they were read. Each that is bound is billed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cache_claims: Vec<CacheClaim>,
    /// The objects as they will be, in a dry run or if they are asked for. They are masked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Map<String, Value>>")]
    pub manifests: Vec<Value>,
}

/// What taking serving away does, and whether it is finished.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[must_use = "the change may be partial"]
#[non_exhaustive]
pub struct DisableResult {
    /// What happens to each object, and the warnings.
    #[serde(flatten)]
    pub plan: Plan,
    /// The cluster's name.
    pub cluster: ClusterName,
    /// Whether nothing is written.
    pub dry_run: bool,
    /// Whether it is unfinished: it has to wait for what `nextStep` says, or an error among the
    /// `findings` has stopped it. The same call goes on from there.
    pub partial: bool,
}
