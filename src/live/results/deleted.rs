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
    /// Whether the slice stays after the last pool, because it runs more than serving.
    pub slice_kept: bool,
    /// Whether the deletion has to wait for what `nextStep` says. The same call goes on with it.
    pub partial: bool,
    /// Whether the deletion of the pool's own objects is among what has to wait.
    pub pool_pending: bool,
    /// In commit mode, the files to change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<FolderUpdate>,
}

impl DeleteResult {
    /// Takes in the result of the next round of the same deletion.
    pub fn extend(&mut self, next: Self) {
        let plan = &mut self.plan;
        plan.objects.extend(next.plan.objects);
        (plan.pending, plan.next_step) = (next.plan.pending, next.plan.next_step);
        let mut findings = next.plan.findings.to_vec();
        findings.retain(|finding| !plan.findings.contains(finding));
        plan.findings.extend(findings);
        plan.unseen.extend(next.plan.unseen);
        plan.unseen.sort();
        plan.unseen.dedup();
        (self.partial, self.pool_pending) = (next.partial, next.pool_pending);
        self.last_pool |= next.last_pool;
    }
}
