//! What Karpenter expects a new node to leave to a workload. It launches no node for a pod that
//! asks for more, whatever a real one would have.

use super::{Contract, Key};
use crate::model::names::VolumeSize;

/// The kubelet keeps 0.6 vCPUs, and the platform's DaemonSets request 0.4.
pub(super) const RESERVED_VCPU: u32 = 1;
/// What the kubelet keeps, with its threshold for eviction.
const KUBELET_MEMORY_MIB: u64 = 1764;
const DAEMON_SET_MEMORY_MIB: u64 = 1536;
const KUBELET_STORAGE_GIB: f64 = 1.0;
/// The kubelet evicts pods before the last tenth of the disk is used.
const USABLE_STORAGE_SHARE: f64 = 0.9;

/// A node's memory in Karpenter's eyes. It expects the hypervisor to keep 7.5%.
pub(super) fn counted_memory_mib(memory_gib: u32) -> u64 {
    u64::from(memory_gib) * 1024 * 37 / 40
}

pub(super) fn usable_memory_mib(memory_gib: u32) -> u64 {
    counted_memory_mib(memory_gib).saturating_sub(KUBELET_MEMORY_MIB + DAEMON_SET_MEMORY_MIB)
}

/// A pool's root volume. Karpenter holds a request for storage against that, although the pod
/// will write to another disk.
pub(crate) struct RootVolume {
    pub gib: f64,
}

impl RootVolume {
    /// Without a size, it is the chart's default.
    pub fn of(size: Option<&VolumeSize>) -> Self {
        let default = || {
            Contract::of(None)
                .default_text(Key::RootVolume)?
                .parse()
                .ok()
        };
        let size = size.cloned().or_else(default);
        Self {
            gib: size.as_ref().map_or(0.0, VolumeSize::gib),
        }
    }

    /// The smallest one of whole GiB that leaves this much.
    pub fn leaving(storage_gib: f64) -> Self {
        Self {
            gib: ((storage_gib + KUBELET_STORAGE_GIB) / USABLE_STORAGE_SHARE).ceil(),
        }
    }

    pub fn usable_gib(&self) -> f64 {
        (self.gib * USABLE_STORAGE_SHARE - KUBELET_STORAGE_GIB).max(0.0)
    }
}
