//! What a finding is about, as data.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The things on a cluster that a finding names, for a program that shows them or acts on them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct About {
    /// Pools, by their full names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pools: Vec<String>,
    /// Nodes. One that has not joined yet goes by its NodeClaim's name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<String>,
    /// Served models.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<String>,
    /// Availability zones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub zones: Vec<String>,
    /// Claims of the model cache.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<NamedClaim>,
}

/// A PersistentVolumeClaim that a finding names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NamedClaim {
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// The zone of its volume, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
}
