//! What a pool can be limited by.

use crate::model::contract::GPU;
use crate::model::names::Quantity;

pub(super) const MIB: f64 = (1 << 20) as f64;

/// A resource that a node counts against.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Resource {
    Gpu,
    Cpu,
    Memory,
    Storage,
    Pods,
    Nodes,
    /// The network interfaces that pods with security groups of their own can get.
    PodInterfaces,
    /// Elastic Fabric Adapters.
    FabricAdapters,
}

/// So much of each of [`Resource::ALL`]. Memory and storage are in MiB.
pub(super) type Amounts = [u64; Resource::ALL.len()];

/// The amount of a resource that has no limit.
pub(super) const UNLIMITED: u64 = u64::MAX;

impl Resource {
    pub const ALL: [Self; 8] = [
        Self::Gpu,
        Self::Cpu,
        Self::Memory,
        Self::Storage,
        Self::Pods,
        Self::Nodes,
        Self::PodInterfaces,
        Self::FabricAdapters,
    ];

    /// Its key among the limits.
    pub fn key(self) -> &'static str {
        match self {
            Self::Gpu => GPU,
            Self::Cpu => "cpu",
            Self::Memory => "memory",
            Self::Storage => "ephemeral-storage",
            Self::Pods => "pods",
            Self::Nodes => "nodes",
            Self::PodInterfaces => "vpc.amazonaws.com/pod-eni",
            Self::FabricAdapters => "vpc.amazonaws.com/efa",
        }
    }

    pub(super) fn amount_in(self, limit: &Quantity) -> u64 {
        match self {
            Self::Memory | Self::Storage => (limit.amount() / MIB) as u64,
            _ => limit.amount() as u64,
        }
    }

    /// Such as `has 4 GPUs`.
    pub fn in_words(self, amount: u64) -> String {
        let gib = (amount as f64 / 102.4).round() / 10.0;
        match self {
            Self::Gpu => format!("has {amount} GPUs"),
            Self::Cpu => format!("has {amount} vCPUs"),
            Self::Memory => format!("counts as {gib} GiB of memory"),
            Self::Storage => format!("counts as {gib} GiB of storage"),
            Self::Pods => format!("counts as {amount} pods"),
            Self::Nodes => format!("is {amount} node"),
            Self::PodInterfaces | Self::FabricAdapters => format!("counts as {amount} of these"),
        }
    }
}
