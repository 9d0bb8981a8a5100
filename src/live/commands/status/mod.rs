//! Reports the state of a live cluster's pools.

mod fleet;
mod fleet_result;
mod launch_advice;
mod leaving;
mod list;
mod pools;
mod steps;

pub(crate) use fleet::fleet_status;
pub use fleet_result::{FleetCompanion, FleetPool, FleetStatus, ImageAge, Skew};
pub(crate) use list::list_node_pools;
pub use list::{ListResult, ListedPool};
pub use pools::{ClusterStatus, PoolStatus};
pub(crate) use pools::{cluster_status, status_of};
pub(super) use pools::{status_of_pool, status_with_steps};
