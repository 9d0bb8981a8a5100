//! One decision for each live command.

mod apply;
mod charts;
mod commit;
mod converge;
mod create;
mod delete;
mod first_request;
mod patch;
mod put;
mod read_facts;
mod siblings;
mod snapshot;
mod status;
mod upgrade;

pub use apply::{apply, read_requests};
pub use create::{check_create_arguments, create, create_node_pool, preview_node_pool};
#[cfg(feature = "kube-client")]
pub(crate) use delete::clear_leftovers;
pub use delete::{Remnant, Removal, delete, delete_node_pool, finish_deletion, removal};
pub use first_request::first_request;
pub use read_facts::read_facts;
pub use snapshot::snapshot;
pub use status::{
    ClusterStatus, FleetCompanion, FleetPool, FleetStatus, PoolStatus, Skew, cluster_status,
    fleet_status, status,
};
pub use upgrade::{
    PoolUpgrade, UpgradeInputs, UpgradePlan, Upgrading, current_images, plan_upgrade, upgrade_pool,
};
