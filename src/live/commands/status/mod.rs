//! Reports the state of a live cluster's pools.

mod fleet;
mod fleet_result;
mod launch_advice;
mod pools;
mod steps;

pub use fleet::fleet_status;
pub use fleet_result::{FleetCompanion, FleetPool, FleetStatus, Skew};
pub use pools::{ClusterStatus, PoolStatus, cluster_status, status};
