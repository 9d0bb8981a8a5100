//! The GPU pools of a VultrCluster, which may be faulty.

use super::{NODE_POOLS, NodePoolRole, VultrClusterSpec};
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub(crate) struct GpuPoolView<'a> {
    pub node: &'a Node,
    cluster: &'a Node,
}

impl<'a> GpuPoolView<'a> {
    pub fn name(&self) -> &'a str {
        self.node.text_at("name").unwrap_or_default()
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
