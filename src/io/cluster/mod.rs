//! Reads and writes a live management cluster, and the cluster that its pools' nodes join.
//!
//! It needs the feature `kube` or `kube-client`, and a Tokio runtime with I/O and time enabled.
//! Every decision is made in [`live`](crate::live). This module only carries out its steps.

mod api;
mod calls;
mod connect;
mod drive;
mod dynamic;
mod errors;
mod management;
mod workload;

/// The version of kube whose client [`ManagementCluster::new`] takes.
pub use kube;
pub use management::ManagementCluster;
