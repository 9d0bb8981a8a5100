//! The GPU pools of a VultrCluster, which may be faulty.

use super::{NODE_POOLS, NodePoolRole, VultrClusterSpec};
use crate::base::yaml::Node;

#[derive(Clone, Copy)]
pub(crate) struct GpuPoolView<'a> {
    pub node: &'a Node,
    cluster: &'a Node,
}

impl<'a> GpuPoolView<'a> {
    pub fn name(&self) -> &'a str {
        self.node.text_at("name").unwrap_or_default()
    }

    /// `<cluster>-<pool>`, as a pool on Flux is called.
    pub fn full_name(&self) -> String {
        format!("{}-{}", cluster_name(self.cluster), self.name())
    }

    /// What a running node cannot change: its plan and its region.
    pub fn hardware(&self) -> [Option<&'a str>; 2] {
        [
            self.node.text_at("plan"),
            self.cluster.text_at("spec.region"),
        ]
    }

    /// The cluster's version, which its nodes follow.
    pub fn kubernetes_version(&self) -> &'a str {
        let written = self.cluster.text_at("spec.kubernetesVersion");
        written.unwrap_or(VultrClusterSpec::VERSION)
    }

    /// The most nodes that it may have.
    pub fn ceiling(&self) -> Option<u32> {
        let count = self
            .node
            .text_at("maxNodeCount")
            .or(self.node.text_at("nodeCount"));
        count.map_or(Some(1), |count| count.parse().ok())
    }
}

pub(crate) fn gpu_pools(cluster: &Node) -> impl Iterator<Item = GpuPoolView<'_>> {
    let pools = cluster.items_at(NODE_POOLS).iter();
    pools
        .filter(|pool| pool.text_at("role") == Some(NodePoolRole::Gpu.as_str()))
        .map(move |node| GpuPoolView { node, cluster })
}

/// What to call the pools of a cluster that was not fully seen. If it shows no GPU pool, a patch or
/// a variable may still give it one, so its own name stands for them.
pub(crate) fn possible_pool_names(cluster: &Node) -> Vec<String> {
    let names: Vec<String> = gpu_pools(cluster).map(|pool| pool.full_name()).collect();
    match names.is_empty() {
        true => vec![cluster_name(cluster).into()],
        false => names,
    }
}

fn cluster_name(cluster: &Node) -> &str {
    cluster.text_at("metadata.name").unwrap_or_default()
}
