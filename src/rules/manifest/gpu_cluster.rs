//! Our own Crossplane composite.

use super::Manifest;
use crate::base::kubernetes::{Kind, group_of};
use crate::base::yaml::Node;

impl Manifest {
    /// Its group tells, since that has no other kind. NVIDIA has a GPUCluster too.
    pub fn is_gpu_cluster(&self) -> bool {
        self.api_version().and_then(group_of) == Kind::GpuCluster.group()
    }

    /// The request in a composite: its `spec`, less the key in which Crossplane has its settings.
    pub fn request_of_composite(&self) -> Node {
        let spec = self.node.get(Self::SPEC).cloned().unwrap_or_default();
        spec.with_keys(|key| key != "crossplane")
    }
}
