use serde::Serialize;

use super::{Accelerator, Contract, GPU, Instance, POOL_NODE_LABEL, Values};
use crate::record::Slot;

/// What a pool will be, for a form or a confirmation.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolSummary {
    /// `<cluster>-<pool>`.
    pub name: String,
    /// The GPU model.
    pub accelerator: Accelerator,
    /// The instance types that can launch within the limits.
    pub instances: Vec<Instance>,
    /// The limit on GPUs across all nodes.
    pub max_gpus: u32,
    /// The most nodes that the limits admit.
    pub max_nodes: u32,
    /// The label that selects the pool's nodes.
    pub node_label: NodeLabel,
    /// The taint that a workload must tolerate.
    pub taint: NodeTaint,
    /// What the chart renders, in the release's namespace.
    pub rendered_objects: Vec<RenderedObject>,
}

/// A label on every node of a pool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NodeLabel {
    /// The key.
    pub key: String,
    /// The value.
    pub value: String,
}

/// A taint on every node of a pool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NodeTaint {
    /// The key.
    pub key: String,
    /// The value, which may be empty.
    pub value: String,
    /// The effect.
    pub effect: String,
}

impl NodeTaint {
    pub(crate) fn gpu(value: &str) -> Self {
        Self { key: GPU.into(), value: value.into(), effect: "NoSchedule".into() }
    }
}

/// An object that the chart renders.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RenderedObject {
    /// Its group and version.
    pub api_version: String,
    /// Its kind.
    pub kind: String,
    /// Its name. `<hash>` stands for five hexadecimal digits that follow from the bootstrap's text.
    pub name: String,
}

impl PoolSummary {
    /// `None` when the accelerator is not known.
    pub(crate) fn of(values: &Values, contract: &Contract) -> Option<Self> {
        let pool = values.pool();
        let name = pool.name().within(values.cluster().name());
        let (accelerator, limits) = (pool.effective_accelerator(contract)?, pool.effective_limits(contract));
        let nodes_of = |size| accelerator.shape(size).map_or(0, |shape| limits.nodes_of(shape).0);
        let sizes = pool.effective_sizes(contract).into_iter().map(|(_, size)| size).filter(|size| nodes_of(*size) > 0);
        let prewarms = pool.prewarm.get().is_some_and(|prewarm| prewarm.enabled() == Some(&true));
        let rendered = [
            ("cluster.x-k8s.io/v1beta2", "MachinePool", ""),
            ("bootstrap.cluster.x-k8s.io/v1beta2", "KubeadmConfig", "-<hash>"),
            ("infrastructure.cluster.x-k8s.io/v1alpha1", "KarpenterMachinePool", ""),
        ];
        let rendered = rendered.into_iter().chain(prewarms.then_some(("batch/v1", "Job", "-prewarm")));
        let object = |(api_version, kind, suffix): (&str, &str, &str)| RenderedObject {
            api_version: api_version.into(),
            kind: kind.into(),
            name: format!("{name}{suffix}"),
        };
        Some(Self {
            accelerator,
            instances: sizes.clone().filter_map(|size| accelerator.instance(size)).collect(),
            max_gpus: limits.gpus as u32,
            max_nodes: sizes.map(nodes_of).max().unwrap_or(0),
            node_label: NodeLabel { key: POOL_NODE_LABEL.into(), value: name.clone() },
            taint: NodeTaint::gpu(""),
            rendered_objects: rendered.map(object).collect(),
            name,
        })
    }
}
