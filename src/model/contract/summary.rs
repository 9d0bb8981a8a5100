//! What a pool will be, in the terms of someone who runs workloads on it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::capacity::Resource;
use super::{
    Accelerator, Capacity, Contract, Cost, GPU, Instance, POOL_NODE_LABEL, Prices, Surroundings,
    Values,
};
use crate::base::kubernetes::Kind;

/// A summary of what a pool will be, for a form or a confirmation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolSummary {
    /// The pool's full name, `<cluster>-<pool>`.
    pub name: String,
    /// The GPU model.
    pub accelerator: Accelerator,
    /// The instance types that can launch within the limits.
    pub instances: Vec<Instance>,
    /// The limit on GPUs across all nodes.
    pub max_gpus: u32,
    /// The most nodes that the limits admit, in any mix of the sizes, if each runs before the next
    /// is asked for.
    pub max_nodes: u32,
    /// The label that selects the pool's nodes.
    pub node_label: NodeLabel,
    /// The taint that a workload must tolerate.
    pub taint: NodeTaint,
    /// What the chart renders, in the release's namespace.
    pub rendered_objects: Vec<RenderedObject>,
    /// The most nodes if they launch together. It exceeds `maxNodes` where a running node counts
    /// more than Karpenter expects, as one with shared GPUs does.
    pub max_nodes_at_once: u32,
    /// What its nodes cost.
    pub cost: Cost,
}

/// A label on every node of a pool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NodeLabel {
    /// The key.
    pub key: String,
    /// The value.
    pub value: String,
}

/// A taint on every node of a pool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
    /// The taint that the chart puts on every node.
    pub(crate) fn of_pools() -> Self {
        Self {
            key: GPU.into(),
            value: String::new(),
            effect: "NoSchedule".into(),
        }
    }
}

/// An object that the chart renders.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
    /// `None` if the accelerator is not known. With `has_unseen_values`, the defaults may not
    /// apply.
    pub(crate) fn of(
        values: &Values,
        contract: &Contract,
        surroundings: &Surroundings,
        has_unseen_values: bool,
    ) -> Option<Self> {
        let pool = values.pool();
        let name = pool
            .name()
            .within(values.cluster().name())
            .as_str()
            .to_owned();
        let mut capacity = surroundings.applied_to(Capacity::of(values, contract)?);
        capacity.is_known &= !(has_unseen_values && pool.leaves_capacity_to_defaults());
        let accelerator = capacity.accelerator;
        let instances = capacity
            .launchable()
            .filter_map(|size| accelerator.instance(size));
        let prewarms = pool
            .prewarm()
            .is_some_and(|prewarm| prewarm.enabled.is_on());
        Some(Self {
            accelerator,
            instances: instances.collect(),
            max_gpus: capacity.limit(Resource::Gpu).unwrap_or_default() as u32,
            max_nodes: capacity.most_nodes(),
            max_nodes_at_once: capacity.most_nodes_at_once(),
            cost: Cost::of(
                Some(capacity),
                surroundings.region_of(pool),
                &Prices::default(),
            ),
            node_label: NodeLabel {
                key: POOL_NODE_LABEL.into(),
                value: name.clone(),
            },
            taint: NodeTaint::of_pools(),
            rendered_objects: rendered_objects(&name, prewarms),
            name,
        })
    }

    /// Takes in what a later request has told about the cluster.
    pub(crate) fn update(&mut self, surroundings: &Surroundings) {
        self.cost.region = self.cost.region.take().or(surroundings.region.clone());
        self.recount(|capacity| surroundings.applied_to(capacity));
    }

    /// Works the counts and the cost out again, for another capacity.
    pub(crate) fn recount(&mut self, change: impl FnOnce(Capacity) -> Capacity) {
        let Some(capacity) = self.cost.capacity.take().map(change) else {
            return;
        };
        self.max_gpus = capacity.limit(Resource::Gpu).unwrap_or_default() as u32;
        self.max_nodes = capacity.most_nodes();
        self.max_nodes_at_once = capacity.most_nodes_at_once();
        self.cost = Cost::of(Some(capacity), self.cost.region.take(), &Prices::default());
    }
}

fn rendered_objects(pool: &str, prewarms: bool) -> Vec<RenderedObject> {
    let object = |api_version: &str, kind: &str, suffix: &str| RenderedObject {
        api_version: api_version.into(),
        kind: kind.into(),
        name: [pool, suffix].concat(),
    };
    let mut objects = vec![
        object("cluster.x-k8s.io/v1beta2", Kind::MachinePool.name(), ""),
        object(
            "bootstrap.cluster.x-k8s.io/v1beta2",
            "KubeadmConfig",
            "-<hash>",
        ),
        object(
            "infrastructure.cluster.x-k8s.io/v1alpha1",
            "KarpenterMachinePool",
            "",
        ),
    ];
    if prewarms {
        objects.push(object("batch/v1", "Job", "-prewarm"));
    }
    objects
}
