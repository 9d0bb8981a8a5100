//! The EC2 instance types, as a caller sees them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::allocatable::{RESERVED_VCPU, usable_memory_mib};
use super::families::Shape;
use super::{Accelerator, Size};
use crate::base::decode::InvalidValue;
use crate::base::findings::{Code, list};
use crate::model::names::ComputeCapability;

/// One EC2 instance type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Instance {
    /// Its name, such as `g6.xlarge`.
    pub instance_type: String,
    /// The size within the family.
    pub size: Size,
    /// The number of virtual CPUs.
    pub vcpu: u32,
    /// The main memory.
    #[serde(rename = "memoryGiB")]
    pub memory_gib: u32,
    /// The number of GPUs on one node.
    pub gpus: u32,
    /// The memory of each GPU.
    #[serde(rename = "gpuMemoryGiB")]
    pub gpu_memory_gib: u32,
    /// The vCPUs that Karpenter grants a workload, beside the DaemonSets.
    pub usable_vcpu: u32,
    /// The main memory that it grants, rounded down to two decimals.
    #[serde(rename = "usableMemoryGiB")]
    pub usable_memory_gib: f64,
}

impl Instance {
    pub(crate) fn usable_memory_bytes(&self) -> u64 {
        usable_memory_mib(self.memory_gib) << 20
    }
}

impl Accelerator {
    /// The EC2 instance family, such as `g6`.
    pub fn family(self) -> &'static str {
        self.table().name
    }

    /// The family's instance types, in the order of [`Size::ALL`].
    pub fn instances(self) -> impl Iterator<Item = Instance> {
        Size::ALL
            .iter()
            .filter_map(move |size| self.instance(*size))
    }

    pub(crate) fn compute_capability(self) -> ComputeCapability {
        ComputeCapability::constant(self.table().compute_capability)
    }

    /// The number that its memory is sold by, such as 24.
    pub(crate) fn nominal_memory(self) -> u32 {
        self.table().gpu_memory_gib
    }

    pub(crate) fn instance_type(self, size: Size) -> String {
        [self.family(), size.as_str()].join(".")
    }

    pub(crate) fn require_size(self, size: Size) -> Result<(), InvalidValue> {
        if self.shape(size).is_some() {
            return Ok(());
        }
        let message = format!("{self} runs on {}, which has no size {size}", self.family());
        let sizes = list(self.instances().map(|instance| instance.size));
        let help = format!("use one of: {sizes}");
        Err(InvalidValue::new(Code::SizeNotInFamily, message, help))
    }

    /// The instance type of this size, if the family has one.
    pub fn instance(self, size: Size) -> Option<Instance> {
        let Shape {
            size,
            vcpu,
            memory_gib,
            gpus,
            ..
        } = self.shape(size)?;
        Some(Instance {
            instance_type: self.instance_type(size),
            size,
            vcpu,
            memory_gib,
            gpus,
            gpu_memory_gib: self.nominal_memory(),
            usable_vcpu: vcpu - RESERVED_VCPU,
            usable_memory_gib: (usable_memory_mib(memory_gib) * 100 / 1024) as f64 / 100.0,
        })
    }
}
