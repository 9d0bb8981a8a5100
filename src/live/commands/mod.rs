//! One decision for each live command.

mod apply;
mod charts;
mod commit;
mod converge;
mod create;
mod delete;
mod first_request;
mod patch;
mod pool_draft;
mod pool_facts;
mod pool_plans;
mod pulled;
mod put;
mod read_facts;
mod snapshot;
mod status;
mod upgrade;

pub(crate) use apply::{apply, read_requests, render_jobs};
pub use create::{check_create_arguments, preview_node_pool};
pub(crate) use create::{create_node_pool, enable_model_serving};
pub(crate) use delete::{Deleting, clear_gone_cluster, disable_model_serving, removal};
pub use delete::{Remnant, Removal};
pub(crate) use first_request::first_request;
pub use first_request::first_request_from_facts;
pub use read_facts::read_facts;
pub(crate) use snapshot::snapshot;
pub use status::{
    ClusterStatus, FleetCompanion, FleetPool, FleetStatus, ImageAge, ListResult, ListedPool,
    PoolStatus, Skew,
};
pub(crate) use status::{cluster_status, fleet_status, list_node_pools, status_of};
pub use upgrade::{PoolProgress, PoolUpgrade, Succession, UpgradeInputs, UpgradePlan, Upgrading};
pub(crate) use upgrade::{
    current_images, finish_pool_upgrade, plan_upgrade, pool_progress, upgrade_pool,
};
