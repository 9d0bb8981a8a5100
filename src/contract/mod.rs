//! What the `gpu-node-pool` chart takes and does, for each of its versions.

mod blocks;
mod capacity;
mod document;
mod instances;
mod keys;
mod releases;
pub(crate) mod rules;
mod summary;
mod values;

pub use blocks::{
    Cilium, ConsolidationPolicy, DriverSource, HoldMinutes, IpamMode, Kubelet, LibIops, LibSource, LibThroughput,
    MaxPods, MinSize, Mirrors, NvidiaDriver, Prewarm, Proxy, RegistryCredential, Switch, Volumes,
};
pub use document::check_values;
pub(crate) use document::read_values;
#[cfg(feature = "registry")]
pub(crate) use document::read_values_file;
pub use instances::{Accelerator, Instance, Size};
pub(crate) use keys::{Effect, Key};
pub(crate) use releases::{Contract, Literal};
pub use summary::{NodeLabel, NodeTaint, PoolSummary, RenderedObject};
pub(crate) use values::{AnyMap, UNUSED_MAP_KEYS, UNUSED_TEXT_KEYS};
pub use values::{ClusterValues, PoolValues, Values};

/// The chart's name.
pub(crate) const POOL_CHART: &str = "gpu-node-pool";
/// The resource that GPUs are counted in, and the key of the nodes' taint.
pub(crate) const GPU: &str = "nvidia.com/gpu";
/// The node label that holds `<cluster>-<pool>`.
pub(crate) const POOL_NODE_LABEL: &str = "giantswarm.io/machine-pool";
