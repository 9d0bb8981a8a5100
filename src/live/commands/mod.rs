//! One decision for each live command.

mod apply;
mod charts;
mod commit;
mod converge;
mod create;
mod delete;
mod put;
mod snapshot;
mod status;

pub use apply::apply;
pub use create::{check_create_arguments, create, create_node_pool};
#[cfg(feature = "kube-client")]
pub(crate) use delete::clear_leftovers;
pub use delete::{Remnant, Removal, delete, delete_node_pool, finish_deletion, removal};
pub use snapshot::snapshot;
pub use status::{ClusterStatus, PoolStatus, cluster_status, status};
