//! One decision for each live command.

mod apply;
mod charts;
mod converge;
mod create;
mod create_companions;
mod delete;
mod gone_cluster;
mod patch;
mod put;
mod removal;
mod snapshot;
mod status;

pub use apply::apply;
pub use create::create;
#[cfg(feature = "kube-client")]
pub(crate) use delete::clear_leftovers;
pub use delete::delete;
pub use removal::{Remnant, Removal, removal};
pub use snapshot::snapshot;
pub use status::{ClusterStatus, PoolStatus, cluster_status, status};
