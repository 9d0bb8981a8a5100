//! What follows from a `gpuPool` for a model's pod: its toleration and its node selector.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::GpuPool;
use crate::base::decode::Field;
use crate::model::contract::NodeTaint;

/// A Kubernetes toleration.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Toleration {
    /// The taint's key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// `Exists` or `Equal`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operator: Option<String>,
    /// The taint's value, for `Equal`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The taint's effect; none matches every effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<String>,
    /// How long a `NoExecute` taint is tolerated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toleration_seconds: Option<i64>,
}

impl Toleration {
    pub(crate) fn of(key: &str, value: Option<&str>, effect: Option<&str>) -> Self {
        Self {
            key: Some(key.into()),
            operator: Some(if value.is_some() { "Equal" } else { "Exists" }.into()),
            value: value.map(String::from),
            effect: effect.map(String::from),
            toleration_seconds: None,
        }
    }
}

/// The placement of a runtime or a model preset.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Scheduling {
    /// The taints that it tolerates.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tolerations: Vec<Toleration>,
    /// The labels that its node must have.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub node_selector: BTreeMap<String, String>,
}

/// The block `spec.gpuPool` of the platform's discovery ConfigMap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Discovery {
    /// The taint, unless its key is empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub taint: Option<NodeTaint>,
    /// The selector, which is written even when it is empty.
    pub node_selector: BTreeMap<String, String>,
}

impl GpuPool {
    /// The taint as a toleration: `Exists` without a value, `Equal` with one, nothing for an empty
    /// key.
    pub fn toleration(&self) -> Option<Toleration> {
        let NodeTaint { key, value, effect } = self.discovery().taint?;
        let value = (!value.is_empty()).then_some(value.as_str());
        let effect = (!effect.is_empty()).then_some(effect.as_str());
        Some(Toleration::of(&key, value, effect))
    }

    /// Merges this placement into the scheduling of a runtime or preset.
    ///
    /// The pool's toleration comes first, equal tolerations appear once, and the preset's selector
    /// keys win. The result is `None` if neither side asks for anything.
    pub fn schedule(&self, preset: &Scheduling) -> Option<Scheduling> {
        let mut merged = Scheduling {
            tolerations: Vec::new(),
            node_selector: self.discovery().node_selector,
        };
        merged.node_selector.extend(preset.node_selector.clone());
        for toleration in self.toleration().iter().chain(&preset.tolerations) {
            if !merged.tolerations.contains(toleration) {
                merged.tolerations.push(toleration.clone());
            }
        }
        (merged != Scheduling::default()).then_some(merged)
    }

    /// The block that the platform publishes for model-manager, with the defaults filled in.
    pub fn discovery(&self) -> Discovery {
        let taint = self.taint().cloned().unwrap_or_default();
        let default = NodeTaint::of_pools();
        let taint = NodeTaint {
            key: taint.key.text().map_or(default.key, String::from),
            value: taint.value.text().map_or(default.value, String::from),
            effect: taint.effect.text().map_or(default.effect, String::from),
        };
        Discovery {
            taint: (!taint.key.is_empty()).then_some(taint),
            node_selector: self
                .node_selector()
                .map(|(key, value)| (key.to_string(), value.to_string()))
                .collect(),
        }
    }
}
