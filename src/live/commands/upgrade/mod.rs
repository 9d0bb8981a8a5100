//! Moves live pools to their cluster's current image, to a newer chart, or both.
//!
//! `entry.rs` chooses the pools and has the public functions. `pool.rs` decides about one pool.

mod entry;
mod images;
mod pool;
mod result;

pub(crate) use entry::{plan_upgrade, upgrade_pool};
pub(crate) use images::current_images;
pub use result::{PoolUpgrade, UpgradeInputs, UpgradePlan, Upgrading};
