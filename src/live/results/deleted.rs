//! The result of `delete_node_pool`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gitops::folder::FolderUpdate;
use crate::gitops::plan::Plan;
use crate::live::Mode;
use crate::model::names::{ClusterName, PoolName};

/// What a deletion does, and whether it is finished. It has no Secret's values.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeleteResult {
    /// What happens to each object, and the warnings.
    #[serde(flatten)]
    pub plan: Plan,
    /// The cluster's name.
    pub cluster: ClusterName,
    /// The pool's name within the cluster.
    pub pool: PoolName,
    /// Whether the cluster or a GitOps folder changes.
    pub mode: Mode,
    /// Whether nothing is written.
    pub dry_run: bool,
    /// Whether the cluster is left without a pool.
    pub last_pool: bool,
    /// Whether the slice stays after the last pool, because it was enabled by itself or runs
    /// more than serving.
    pub slice_kept: bool,
    /// Whether the deletion is unfinished: it has to wait for what `nextStep` says, or an error
    /// among the `findings` has stopped it. The same call goes on from there.
    pub partial: bool,
    /// Whether the deletion of the pool's own objects is among what has to wait.
    pub pool_pending: bool,
    /// In commit mode, the files to change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<FolderUpdate>,
}
