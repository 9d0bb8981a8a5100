//! The answer to Crossplane, as a caller sees it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::base::findings::Findings;

/// What a composite's objects are to be, and how they are doing.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Reconciled {
    /// The objects to apply. Crossplane deletes any other that it has composed.
    pub resources: Vec<ComposedResource>,
    /// What to read for the next call. Write nothing until a call has had the answers.
    pub required: Vec<RequiredResource>,
    /// The composite's status.
    pub status: CompositeStatus,
    /// Whether every pool and companion is ready.
    pub ready: bool,
    /// What may not work as meant, and what is held back.
    pub warnings: Findings,
}

/// One object of a composite.
#[derive(Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ComposedResource {
    /// The name by which Crossplane knows it within the composite.
    pub name: String,
    /// The manifest.
    #[schemars(with = "Map<String, Value>")]
    pub object: Value,
    /// Whether its pool or companion is ready.
    pub ready: bool,
}

// Its values may hold anything.
impl std::fmt::Debug for ComposedResource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ComposedResource")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

/// Objects to read, whoever has made them: one by its name, or else all that have some labels.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RequiredResource {
    /// Their group and version.
    pub api_version: String,
    /// Their kind.
    pub kind: String,
    /// Their namespace.
    pub namespace: String,
    /// The name. It is empty where the labels select.
    pub name: String,
    /// The labels.
    pub labels: BTreeMap<String, String>,
}

/// The state of a composite's pools and companions.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CompositeStatus {
    /// The composite's generation that this is about. A refused one leaves the status as it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<u32>,
    /// Each pool. A removed one is among them until its release is gone.
    pub pools: Vec<ComposedStatus>,
    /// The GPU operator and the serving slice, as far as the composite has them.
    pub companions: Vec<ComposedStatus>,
    /// The sum of the pools' ceilings, if each has one.
    #[serde(rename = "ceilingPerMonthUSD", skip_serializing_if = "Option::is_none")]
    pub ceiling_per_month_usd: Option<f64>,
}

/// The state of one pool or companion of a composite.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ComposedStatus {
    /// The name of its release.
    pub name: String,
    /// Whether Flux has released the pinned chart with the values that the composite asks for.
    pub ready: bool,
    /// Whether Flux has given up, until something changes.
    pub stalled: bool,
    /// What it waits for, or Flux's message.
    pub message: String,
    /// The tag of the chart that is pinned.
    pub version: String,
    /// The chart's digest, if that is pinned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// The version of the chart that Helm has deployed, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running_version: Option<String>,
    /// The most that a pool's nodes can cost in a month.
    #[serde(rename = "ceilingPerMonthUSD", skip_serializing_if = "Option::is_none")]
    pub ceiling_per_month_usd: Option<f64>,
    /// What a pool's ceiling leaves out, or why it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_note: Option<String>,
    /// The change that waits for consent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_back: Option<HeldBack>,
}

/// A change that is not made until the composite consents to it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct HeldBack {
    /// To consent, put this into the composite's annotation `gpu-pool-composer/consent`.
    pub fingerprint: String,
    /// What the change would do.
    pub reasons: Vec<String>,
}
