//! The decisions about a live cluster, on one in memory.

mod apply;
mod batches;
mod beside_cluster_manager;
mod composite;
mod create;
mod create_again;
mod delete;
mod fleet;
mod fleet_upgrade;
mod flux_states;
mod images;
mod launch;
mod properties;
mod snapshot;
mod status;
mod undeployed;
mod upgrades;
