//! Reads and writes a live management cluster, and the cluster that its pools' nodes join.
//!
//! It needs the feature `kube` or `kube-client`, and a Tokio runtime with I/O and time enabled.
//! Every decision is made in [`live`](crate::live). This module only answers its reads and makes
//! its writes.

mod api;
mod connect;
mod connections;
mod dynamic;
mod errors;
mod fleet;
mod management;
#[cfg(feature = "registry")]
mod pulling;
mod tools;
mod writing;

/// The version of kube whose client [`ManagementCluster::new`] takes.
pub use kube;
pub use management::ManagementCluster;
