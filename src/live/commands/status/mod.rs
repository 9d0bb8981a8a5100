//! Reports the state of a live cluster's pools.

mod launch_advice;
mod pools;
mod steps;

pub use pools::{ClusterStatus, PoolStatus, cluster_status, status};
