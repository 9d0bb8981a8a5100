//! How far a pool has come.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::decode::choice;

choice! {
    /// A pool's steps in one word.
    pub enum Phase: "a phase" {
        /// Its release or its MachinePool is not ready yet.
        Creating = "creating",
        /// Nodes are launching or terminating, or Karpenter cannot launch one.
        Scaling = "scaling",
        /// Every step is done.
        Ready = "ready",
        /// A step has failed.
        Failed = "failed",
        /// It is being deleted.
        Removing = "removing",
        /// Its first unfinished step was not seen.
        Unknown = "unknown",
    }
}

choice! {
    /// What a step is about.
    pub enum StepName: "a step" {
        /// Flux installs the chart.
        Release = "release",
        /// Cluster API takes the MachinePool on.
        MachinePool = "machinePool",
        /// Karpenter launches and removes nodes. To have none is done.
        Nodes = "nodes",
        /// A placeholder holds the first node. It is no part of the phase.
        Prewarm = "prewarm",
    }
}

choice! {
    /// How far a step has come.
    pub enum StepState: "a state" {
        /// It has not begun.
        Pending = "pending",
        /// It is under way.
        InProgress = "inProgress",
        /// It is done.
        Done = "done",
        /// It has failed.
        Failed = "failed",
        /// It was not seen.
        Unknown = "unknown",
    }
}

/// One step in a pool's life.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolStep {
    /// What it is about.
    pub name: StepName,
    /// How far it has come.
    pub state: StepState,
    /// When it began, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    /// When it was done or failed, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished_at: Option<String>,
    /// What has happened, and for a node that cannot launch, what to try.
    pub message: String,
}
