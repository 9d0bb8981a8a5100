//! The EC2 instances behind each accelerator.

use serde::Serialize;

use crate::record::choice;

choice! {
    /// A GPU model that the chart offers. It picks the EC2 instance family.
    pub enum Accelerator: "an accelerator of the chart" {
        /// NVIDIA L4 with 24 GiB, on `g6`.
        L4 = "nvidia-l4",
        /// NVIDIA A10G with 24 GiB, on `g5`.
        A10g = "nvidia-a10g",
        /// NVIDIA T4 with 16 GiB, on `g4dn`.
        T4 = "nvidia-t4",
        /// NVIDIA L40S with 48 GiB, on `g6e`.
        L40s = "nvidia-l40s",
    }
}

choice! {
    /// An instance size. [`Accelerator::instances`] says which ones a family has.
    pub enum Size: "an instance size" {
        /// 4 vCPUs, 1 GPU.
        Xlarge = "xlarge",
        /// 8 vCPUs, 1 GPU.
        Xlarge2 = "2xlarge",
        /// 16 vCPUs, 1 GPU.
        Xlarge4 = "4xlarge",
        /// 32 vCPUs, 1 GPU.
        Xlarge8 = "8xlarge",
        /// 48 vCPUs, 4 GPUs.
        Xlarge12 = "12xlarge",
        /// 64 vCPUs, 1 GPU.
        Xlarge16 = "16xlarge",
        /// 96 vCPUs, 4 GPUs; not for the T4.
        Xlarge24 = "24xlarge",
        /// 192 vCPUs, 8 GPUs; not for the T4.
        Xlarge48 = "48xlarge",
        /// 96 vCPUs, 8 GPUs; only for the T4.
        Metal = "metal",
    }
}

/// One EC2 instance type. It serializes as model-manager's backend document lists it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Instance {
    /// Such as `g6.xlarge`.
    pub instance_type: String,
    /// The size within the family.
    pub size: Size,
    /// Virtual CPUs.
    pub vcpu: u32,
    /// Main memory.
    #[serde(rename = "memoryGiB")]
    pub memory_gib: u32,
    /// GPUs on one node.
    pub gpus: u32,
    /// The memory of each GPU.
    #[serde(rename = "gpuMemoryGiB")]
    pub gpu_memory_gib: u32,
    /// The vCPUs that are left for workloads.
    pub usable_vcpu: u32,
    /// The main memory that is left for workloads, to one decimal.
    #[serde(rename = "usableMemoryGiB")]
    pub usable_memory_gib: f64,
}

/// What a node counts against a pool's limits.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub gpus: u32,
    pub vcpu: u32,
    pub memory_gib: u32,
}

impl Accelerator {
    /// The EC2 instance family.
    pub fn family(self) -> &'static str {
        match self {
            Self::L4 => "g6",
            Self::A10g => "g5",
            Self::T4 => "g4dn",
            Self::L40s => "g6e",
        }
    }

    /// The family's instance types, in the order of [`Size::ALL`].
    pub fn instances(self) -> impl Iterator<Item = Instance> {
        Size::ALL.iter().filter_map(move |size| self.instance(*size))
    }

    /// The instance type of this size, if the family has one.
    pub fn instance(self, size: Size) -> Option<Instance> {
        let Shape { gpus, vcpu, memory_gib } = self.shape(size)?;
        let gpu_memory_gib = match self {
            Self::T4 => 16,
            Self::L4 | Self::A10g => 24,
            Self::L40s => 48,
        };
        Some(Instance {
            instance_type: [self.family(), size.as_str()].join("."),
            size,
            vcpu,
            memory_gib,
            gpus,
            gpu_memory_gib,
            usable_vcpu: vcpu - 1,
            usable_memory_gib: (9.5 * f64::from(memory_gib) - 33.0).round() / 10.0,
        })
    }

    pub(super) fn shape(self, size: Size) -> Option<Shape> {
        let (vcpu, gpus) = match (size, self == Self::T4) {
            (Size::Xlarge, _) => (4, 1),
            (Size::Xlarge2, _) => (8, 1),
            (Size::Xlarge4, _) => (16, 1),
            (Size::Xlarge8, _) => (32, 1),
            (Size::Xlarge12, _) => (48, 4),
            (Size::Xlarge16, _) => (64, 1),
            (Size::Xlarge24, false) => (96, 4),
            (Size::Xlarge48, false) => (192, 8),
            (Size::Metal, true) => (96, 8),
            (Size::Xlarge24 | Size::Xlarge48, true) | (Size::Metal, false) => return None,
        };
        Some(Shape { gpus, vcpu, memory_gib: vcpu * if self == Self::L40s { 8 } else { 4 } })
    }
}
