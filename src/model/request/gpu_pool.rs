//! The agent platform's `modelServing.gpuPool`: how a model gets onto a pool's nodes.

use std::str::FromStr;

use crate::base::decode::{
    Decode, Decoder, InvalidValue, Outline, Scalars, choice, record, text_traits, text_type,
};
use crate::base::yaml::{At, Node};
use crate::model::names::{LabelKey, LabelValue};

record!(
    /// The placement of models: the taint that they tolerate and the nodes that they select.
    ///
    /// It is named after the platform's key `modelServing.gpuPool`. A pool itself is a
    /// [`Pool`](super::Pool).
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::request::{GpuPool, Scheduling};
    ///
    /// let selector = ("giantswarm.io/machine-pool".parse()?, "wc1-gpu-l4".parse()?);
    /// let placement = GpuPool::default().with_node_selector([selector]);
    ///
    /// let scheduling = placement.schedule(&Scheduling::default()).expect("it has a taint");
    /// assert_eq!(scheduling.tolerations[0].key.as_deref(), Some("nvidia.com/gpu"));
    /// assert_eq!(scheduling.node_selector["giantswarm.io/machine-pool"], "wc1-gpu-l4");
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    #[derive(Default)]
    pub struct GpuPool {
        /// The taint of the GPU nodes.
        #[field(key = "taint", setter = with_taint)]
        taint: Optional<Taint>,
        /// Labels that a model's node must have. A cluster's only pool is selected without this.
        #[field(key = "nodeSelector", setter = with_node_selector)]
        node_selector: Keyed<LabelKey, SelectorValue>,
    }
);

record!(
    /// A taint to tolerate. The defaults are a pool's.
    #[derive(Default)]
    pub struct Taint {
        /// The key; empty to tolerate nothing.
        #[field(key = "key", setter = with_key, default = "nvidia.com/gpu")]
        key: Optional<TaintKey>,
        /// The value; empty to tolerate any.
        #[field(key = "value", setter = with_value, default = "")]
        value: Optional<LabelValue>,
        /// The effect; empty to tolerate any.
        #[field(key = "effect", setter = with_effect, default = "NoSchedule")]
        effect: Optional<TaintEffect>,
    }
);

text_type! {
    /// A qualified key, or empty.
    pub struct TaintKey;
    check = taint_key;
    schema = {"pattern": "^[-._/A-Za-z0-9]*$"};
}

fn taint_key(text: &str) -> Result<(), InvalidValue> {
    if !text.is_empty() {
        text.parse::<LabelKey>()?;
    }
    Ok(())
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

/// A label value in a node selector. The serving chart demands text, so in a file write `"6"`, not
/// `6`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SelectorValue(LabelValue);

impl SelectorValue {
    /// The text itself.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl From<LabelValue> for SelectorValue {
    fn from(value: LabelValue) -> Self {
        Self(value)
    }
}

impl FromStr for SelectorValue {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        text.parse().map(Self)
    }
}

impl Decode for SelectorValue {
    const OUTLINE: Outline = LabelValue::OUTLINE;

    fn decode(node: &Node, at: &At<'_>, decoder: &mut Decoder) -> Option<Self> {
        let outside = std::mem::replace(&mut decoder.dialect.scalars, Scalars::AsHelm);
        let value = decoder.decode(node, at).map(Self);
        decoder.dialect.scalars = outside;
        value
    }

    fn placeholder(as_written: &str) -> Self {
        Self(LabelValue::placeholder(as_written))
    }
}

text_traits!(SelectorValue, {"maxLength": 63});
