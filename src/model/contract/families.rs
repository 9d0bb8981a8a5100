//! The accelerators, and the table of EC2 instances behind each.

use crate::base::decode::choice;

choice! {
    /// A GPU model that the chart offers. It picks the EC2 instance family.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::contract::{Accelerator, Size};
    ///
    /// let accelerator: Accelerator = "nvidia-l40s".parse()?;
    /// let instance = accelerator.instance(Size::Xlarge12).expect("g6e has this size");
    /// assert_eq!((instance.instance_type.as_str(), instance.gpus), ("g6e.12xlarge", 4));
    /// assert_eq!(accelerator.instance(Size::Metal), None);
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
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
    /// An instance size.
    ///
    /// [`Accelerator::instances`] says which ones a family has.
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
        /// 96 vCPUs, 4 GPUs. The T4 lacks it.
        Xlarge24 = "24xlarge",
        /// 192 vCPUs, 8 GPUs. The T4 lacks it.
        Xlarge48 = "48xlarge",
        /// 96 vCPUs, 8 GPUs. Only the T4 has it.
        Metal = "metal",
    }
}

pub(super) struct Family {
    pub name: &'static str,
    /// The memory of each GPU.
    pub gpu_memory_gib: u32,
    pub compute_capability: &'static str,
    /// In the order of [`Size::ALL`].
    pub shapes: &'static [Shape],
}

/// One row of a family: what a node of this size counts against a pool's limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shape {
    pub size: Size,
    pub vcpu: u32,
    pub memory_gib: u32,
    pub gpus: u32,
    /// How many pods Karpenter expects before a launch, going by the network interfaces.
    pub pods: u32,
    /// The number of instance store disks, and the size of each.
    pub disks: u32,
    pub disk_gb: u32,
    /// What Karpenter counts as `vpc.amazonaws.com/pod-eni`.
    pub pod_interfaces: u32,
    /// What it counts as `vpc.amazonaws.com/efa`.
    pub fabric_adapters: u32,
}

const fn row(
    size: Size,
    vcpu: u32,
    memory_gib: u32,
    gpus: u32,
    pods: u32,
    (disks, disk_gb): (u32, u32),
    (pod_interfaces, fabric_adapters): (u32, u32),
) -> Shape {
    Shape {
        size,
        vcpu,
        memory_gib,
        gpus,
        pods,
        disks,
        disk_gb,
        pod_interfaces,
        fabric_adapters,
    }
}

const G4DN: Family = Family {
    name: "g4dn",
    gpu_memory_gib: 16,
    compute_capability: "7.5",
    shapes: &[
        row(Size::Xlarge, 4, 16, 1, 29, (1, 125), (39, 0)),
        row(Size::Xlarge2, 8, 32, 1, 29, (1, 225), (39, 0)),
        row(Size::Xlarge4, 16, 64, 1, 29, (1, 225), (59, 0)),
        row(Size::Xlarge8, 32, 128, 1, 58, (1, 900), (58, 1)),
        row(Size::Xlarge12, 48, 192, 4, 234, (1, 900), (54, 1)),
        row(Size::Xlarge16, 64, 256, 1, 58, (1, 900), (118, 1)),
        row(Size::Metal, 96, 384, 8, 737, (2, 900), (107, 1)),
    ],
};

const G5: Family = Family {
    name: "g5",
    gpu_memory_gib: 24,
    compute_capability: "8.6",
    shapes: &[
        row(Size::Xlarge, 4, 16, 1, 58, (1, 250), (4, 0)),
        row(Size::Xlarge2, 8, 32, 1, 58, (1, 450), (17, 0)),
        row(Size::Xlarge4, 16, 64, 1, 234, (1, 600), (34, 0)),
        row(Size::Xlarge8, 32, 128, 1, 234, (1, 900), (84, 1)),
        row(Size::Xlarge12, 48, 192, 4, 737, (1, 3800), (107, 1)),
        row(Size::Xlarge16, 64, 256, 1, 234, (1, 1900), (114, 1)),
        row(Size::Xlarge24, 96, 384, 4, 737, (1, 3800), (107, 1)),
        row(Size::Xlarge48, 192, 768, 8, 345, (2, 3800), (115, 1)),
    ],
};

const G6: Family = Family {
    name: "g6",
    gpu_memory_gib: 24,
    compute_capability: "8.9",
    shapes: &[
        row(Size::Xlarge, 4, 16, 1, 58, (1, 250), (18, 0)),
        row(Size::Xlarge2, 8, 32, 1, 58, (1, 450), (38, 0)),
        row(Size::Xlarge4, 16, 64, 1, 234, (1, 600), (54, 0)),
        row(Size::Xlarge8, 32, 128, 1, 234, (2, 450), (84, 1)),
        row(Size::Xlarge12, 48, 192, 4, 234, (4, 940), (114, 1)),
        row(Size::Xlarge16, 64, 256, 1, 737, (2, 940), (107, 1)),
        row(Size::Xlarge24, 96, 384, 4, 737, (4, 940), (107, 1)),
        row(Size::Xlarge48, 192, 768, 8, 737, (8, 940), (107, 1)),
    ],
};

const G6E: Family = Family {
    name: "g6e",
    gpu_memory_gib: 48,
    compute_capability: "8.9",
    shapes: &[
        row(Size::Xlarge, 4, 32, 1, 58, (1, 250), (18, 0)),
        row(Size::Xlarge2, 8, 64, 1, 58, (1, 450), (38, 0)),
        row(Size::Xlarge4, 16, 128, 1, 234, (1, 600), (54, 0)),
        row(Size::Xlarge8, 32, 256, 1, 234, (2, 450), (84, 1)),
        row(Size::Xlarge12, 48, 384, 4, 292, (2, 1900), (112, 1)),
        row(Size::Xlarge16, 64, 512, 1, 737, (2, 950), (107, 1)),
        row(Size::Xlarge24, 96, 768, 4, 492, (2, 1900), (102, 2)),
        row(Size::Xlarge48, 192, 1536, 8, 492, (4, 1900), (82, 4)),
    ],
};

impl Accelerator {
    pub(crate) const DEFAULT: Self = Self::L4;

    pub(super) fn table(self) -> &'static Family {
        match self {
            Self::L4 => &G6,
            Self::A10g => &G5,
            Self::T4 => &G4DN,
            Self::L40s => &G6E,
        }
    }

    pub(super) fn shape(self, size: Size) -> Option<Shape> {
        self.table()
            .shapes
            .iter()
            .find(|shape| shape.size == size)
            .copied()
    }
}

/// The accelerator of a pool that names none: the NVIDIA L4.
impl Default for Accelerator {
    fn default() -> Self {
        Self::DEFAULT
    }
}
