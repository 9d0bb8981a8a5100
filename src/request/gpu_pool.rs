//! The agent platform's `modelServing.gpuPool`: how a model gets onto a pool's nodes.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::contract::{GPU, NodeTaint, POOL_NODE_LABEL};
use crate::findings::{Code, Findings, list};
use crate::names::{LabelKey, LabelValue};
use crate::record::{Dialect, InvalidValue, Read, Reader, Slot, choice, record, text_traits, text_type};
use crate::yaml::{At, Node, child_path};

/// The domains of labels that Kubernetes, Karpenter or the GPU operator put on a pool's nodes.
const LABEL_DOMAINS: [&str; 5] = ["kubernetes.io", "karpenter.sh", "k8s.aws", "nvidia.com", "giantswarm.io"];

record! {
    /// The taint that models tolerate and the nodes that they select.
    #[derive(Default)]
    pub struct GpuPool {
        /// The taint of the GPU nodes.
        taint / with_taint("taint"): Optional<Taint>,
        /// Labels that a model's node must have. A cluster's only pool is selected without this.
        node_selector / with_node_selector("nodeSelector"): Keyed<LabelKey, SelectorValue>,
    }
}

record! {
    /// A taint to tolerate. The defaults are a pool's.
    #[derive(Default)]
    pub struct Taint {
        /// The key; empty to tolerate nothing.
        key / with_key("key"): Optional<TaintKey> = GPU,
        /// The value; empty to tolerate any.
        value / with_value("value"): Optional<LabelValue> = "",
        /// The effect; empty to tolerate any.
        effect / with_effect("effect"): Optional<TaintEffect> = "NoSchedule",
    }
}

text_type! {
    /// A qualified key, or empty.
    pub TaintKey, |text: &str| if text.is_empty() { Ok(()) } else { LabelKey::from_str(text).map(|_| ()) },
    {"pattern": "^[-._/A-Za-z0-9]*$"}
}

choice! {
    /// What a taint does to pods that do not tolerate it.
    pub enum TaintEffect: "a taint effect" {
        /// Keeps new ones off.
        NoSchedule = "NoSchedule",
        /// Keeps new ones off if it can.
        PreferNoSchedule = "PreferNoSchedule",
        /// Evicts them.
        NoExecute = "NoExecute",
        /// Any of these.
        Any = "",
    }
}

/// A label value in a node selector. In a file it must be text to Helm, as that chart demands: `"6"`, not `6`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SelectorValue(LabelValue);

impl SelectorValue {
    /// The text itself.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl FromStr for SelectorValue {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        text.parse().map(Self)
    }
}

impl Read for SelectorValue {
    fn read(node: &Node, at: &At<'_>, reader: &mut Reader) -> Option<Self> {
        let dialect = reader.dialect;
        reader.dialect = Dialect { typed_as_helm: true, ..dialect };
        let value = reader.read(node, at).map(Self);
        reader.dialect = dialect;
        value
    }

    fn stand_in(as_typed: &str) -> Self {
        Self(LabelValue::stand_in(as_typed))
    }
}

text_traits!(SelectorValue, {"maxLength": 63});

/// A Kubernetes toleration.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

/// `spec.gpuPool` of the platform's discovery ConfigMap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
    /// The taint as a toleration: `Exists` without a value, `Equal` with one, nothing for an empty key.
    pub fn toleration(&self) -> Option<Toleration> {
        let NodeTaint { key, value, effect } = self.discovery().taint?;
        let [value, effect] = [&value, &effect].map(|text| Some(text.as_str()).filter(|text| !text.is_empty()));
        Some(Toleration::of(&key, value, effect))
    }

    /// A runtime's or preset's scheduling on this pool: the pool's toleration first, equal entries once, and the
    /// preset's selector keys win. `None` when neither side asks for anything.
    pub fn schedule(&self, preset: &Scheduling) -> Option<Scheduling> {
        let mut merged = Scheduling { tolerations: Vec::new(), node_selector: self.discovery().node_selector };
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
        let (taint, default) = (self.taint().cloned().unwrap_or_default(), NodeTaint::gpu(""));
        let taint = NodeTaint {
            key: taint.key.text().map_or(default.key, String::from),
            value: taint.value.text().map_or(default.value, String::from),
            effect: taint.effect.text().map_or(default.effect, String::from),
        };
        Discovery {
            taint: Some(taint).filter(|taint| !taint.key.is_empty()),
            node_selector: self.node_selector().map(|(key, value)| (key.to_string(), value.to_string())).collect(),
        }
    }

    /// Warns where a model would miss the pools with these `<cluster>-<pool>` names.
    pub(crate) fn check_against(&self, pools: &[String], at: &str, findings: &mut Findings) {
        let mismatch = match self.discovery().taint {
            Some(taint) if taint.key == GPU && !taint.value.is_empty() => Some("value"),
            Some(taint) if taint.key == GPU => (!matches!(&*taint.effect, "" | "NoSchedule")).then_some("effect"),
            _ => Some("key"),
        };
        if let Some(field) = mismatch {
            let message = format!("models would not tolerate the pools' taint, {GPU}:NoSchedule without a value");
            findings.warning(Code::MissesPools, format!("{at}.taint.{field}"), message).help("leave `taint` out");
        }
        for (key, value) in self.node_selector() {
            let path = child_path(&format!("{at}.nodeSelector"), key.as_str());
            let domain = key.as_str().split_once('/').map_or("", |(domain, _)| domain);
            if key.as_str() == POOL_NODE_LABEL && !pools.is_empty() && !pools.iter().any(|pool| pool == value.as_str())
            {
                let help = format!("the pools are {}", list(pools.iter().take(10)));
                findings.warning(Code::MissesPools, path, "no pool here has this name").help(help);
            } else if !LABEL_DOMAINS.iter().any(|known| domain.ends_with(known)) {
                let help = format!("select a pool by `{POOL_NODE_LABEL}`");
                findings
                    .warning(Code::MissesPools, path, "the chart puts no such label on the pools' nodes")
                    .help(help);
            }
        }
    }
}
