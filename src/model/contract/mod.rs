//! What the `gpu-node-pool` chart takes and does, for each of its versions.
//!
//! [`check_values`] checks a values file, and [`Accelerator`] lists the instances that a pool can
//! run on. [`Prices`] says what they cost, and where. The defaults that the accessors name are
//! those of the newest known chart.

mod allocatable;
mod blocks;
mod capacity;
mod chart;
mod cost;
mod document;
mod families;
mod instances;
mod keys;
mod prices;
mod releases;
pub(crate) mod rules;
mod size_row;
mod summary;
mod surroundings;
mod values;

pub(crate) use allocatable::RootVolume;
pub use blocks::{
    Cilium, ConsolidationPolicy, DriverSource, HoldMinutes, IpamMode, Kubelet, LibIops, LibSource,
    LibThroughput, MaxPods, MinSize, Mirrors, NvidiaDriver, Prewarm, Proxy, RegistryCredential,
    Switch, Volumes,
};
pub(crate) use capacity::Capacity;
pub(crate) use chart::{DEFAULT_MAX_GPUS, GPU, POOL_CHART, POOL_NODE_LABEL};
pub use cost::{Cost, NodePrice};
pub use document::check_values;
#[cfg(feature = "registry")]
pub(crate) use document::read_values_file;
pub(crate) use document::{read_values, read_values_in};
pub use families::{Accelerator, Size};
pub use instances::Instance;
pub(crate) use keys::{Effect, Key, Literal};
pub(crate) use prices::Gp3Volume;
pub use prices::Prices;
pub(crate) use releases::Contract;
pub use size_row::SizeRow;
pub use summary::{NodeLabel, NodeTaint, PoolSummary, RenderedObject};
pub(crate) use surroundings::Surroundings;
pub(crate) use values::{AnyMap, UNUSED_MAP_KEYS, UNUSED_TEXT_KEYS};
pub use values::{ClusterValues, PoolValues, Values};
