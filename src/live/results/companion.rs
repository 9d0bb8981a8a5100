//! Whether a cluster has a GPU operator or serving, and from whom.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::decode::choice;

choice! {
    /// Whether a cluster has something.
    pub enum Presence: "a presence" {
        /// It has.
        Present = "present",
        /// Everything was looked at, and it has not.
        Absent = "absent",
        /// None was found, but not everything was seen.
        Unknown = "unknown",
    }
}

choice! {
    /// Who has installed something. Of several, the first of these counts.
    pub enum Provider: "a provider" {
        /// The agent platform's own chart.
        Chart = "chart",
        /// This library, or cluster-manager.
        ClusterManager = "cluster-manager",
        /// Someone else.
        Manual = "manual",
    }
}

/// The GPU operator, serving or the backend, as it was found before any change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CompanionState {
    /// Whether the cluster has it.
    pub status: Presence,
    /// Who has installed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<Provider>,
    /// Up to ten objects that show it.
    pub evidence: Vec<String>,
    /// Why it is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}
