//! Facts that hold for every version of the chart.

pub(crate) const POOL_CHART: &str = "gpu-node-pool";
/// The resource that GPUs are counted in. It is also the key of the nodes' taint.
pub(crate) const GPU: &str = "nvidia.com/gpu";
/// The node label that holds `<cluster>-<pool>`.
pub(crate) const POOL_NODE_LABEL: &str = "giantswarm.io/machine-pool";
pub(crate) const DEFAULT_MAX_GPUS: u32 = 4;
