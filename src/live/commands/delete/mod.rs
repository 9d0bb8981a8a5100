//! Takes a pool away from a live cluster.
//!
//! `entry.rs` has the public functions, and `deletion.rs` the order of the writes. `teardown.rs` and
//! `remains.rs` have those on the workload cluster, before the slice goes and after.

mod deletion;
mod entry;
mod gone_cluster;
mod remains;
mod removal;
mod teardown;

#[cfg(feature = "kube-client")]
pub(crate) use entry::clear_leftovers;
pub use entry::{delete, delete_node_pool, finish_deletion};
pub use removal::{Remnant, Removal, removal};
