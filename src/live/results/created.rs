//! The result of `create_node_pool`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

use super::{CacheClaim, CompanionState};
use crate::compose::sizes::PresetFit;
use crate::gitops::folder::FolderUpdate;
use crate::gitops::plan::Plan;
use crate::live::Mode;
use crate::model::contract::SizeRow;
use crate::model::names::{
    ChartVersion, ClusterName, Credential, Digest, ImageReference, KubernetesVersion, MachineImage,
    Namespace, PoolName, Zone,
};
use crate::model::request::Request;

/// What a pool will be, and what happens to make it so. Its JSON has no Secret's values, but
/// `request` and `commit` have what stands in clear in a release.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CreateResult {
    /// What happens to each object and to the pool's nodes, and the warnings.
    #[serde(flatten, serialize_with = "without_sizes")]
    #[schemars(with = "Plan")]
    pub plan: Plan,
    /// The cluster's name.
    pub cluster: ClusterName,
    /// Its namespace.
    pub namespace: Namespace,
    /// The pool's name within the cluster.
    pub pool: PoolName,
    /// Whether the cluster or a GitOps folder changes.
    pub mode: Mode,
    /// Whether nothing is written.
    pub dry_run: bool,
    /// Whether the call has stopped after a write. `findings` says why, `objects` has what was
    /// written, and `pending` the rest. The same call goes on from there.
    pub partial: bool,
    /// The version of the pool's chart.
    pub chart_version: ChartVersion,
    /// Its digest, if that is pinned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart_digest: Option<Digest>,
    /// The nodes' Kubernetes version.
    pub kubernetes_version: KubernetesVersion,
    /// The control plane's.
    pub control_plane_version: KubernetesVersion,
    /// The image that the nodes boot.
    pub machine_image: MachineImage,
    /// The zones that the pool is pinned to. It is empty for all of the cluster's.
    pub zones: Vec<Zone>,
    /// What the model cache has to do with them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zones_note: Option<String>,
    /// The pool's sizes, with their prices.
    pub sizes: Vec<SizeRow>,
    /// Which size hosts each serving preset.
    pub preset_fit: PresetFit,
    /// The GPU operator, as it was found.
    pub gpu_operator: CompanionState,
    /// Serving, as it was found.
    pub serving: CompanionState,
    /// The claim that our slice mounts, if its cache is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_claim: Option<CacheClaim>,
    /// All claims of the cache, as far as they were read. Each that is bound is billed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cache_claims: Vec<CacheClaim>,
    /// The images that a node pulls while it boots.
    pub prefetch_images: Vec<ImageReference>,
    /// Why a new pool has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prefetch_note: Option<String>,
    /// The objects as they will be, in a dry run or if they are asked for. What a Secret holds
    /// reads `<redacted>`, and so does any value of an existing object that is not known to be
    /// harmless.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Map<String, Value>>")]
    pub manifests: Vec<Value>,
    /// The request that gives the same pool. It refers to the pool's Secret for credentials, and
    /// has the companions only if there is no other pool.
    pub request: Request,
    /// In commit mode, the files to change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<FolderUpdate>,
    /// In commit mode, the Secrets that the folder lacks, by file name. Encrypt each, and commit it
    /// with the rest. They are no part of the JSON.
    #[serde(skip)]
    pub secrets: BTreeMap<String, Credential>,
}

/// `sizes` has each instance type with its price, so the JSON of the plan leaves those out.
fn without_sizes<S: Serializer>(plan: &Plan, serializer: S) -> Result<S::Ok, S::Error> {
    let mut plan = plan.clone();
    for pool in &mut plan.pools {
        pool.summary = None;
        for cost in [&mut pool.cost, &mut pool.previous_cost]
            .into_iter()
            .flatten()
        {
            cost.leave_prices_to_sizes();
        }
    }
    plan.serialize(serializer)
}
