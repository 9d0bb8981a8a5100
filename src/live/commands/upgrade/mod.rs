//! Moves live pools to another image, another chart, or both.
//!
//! `entry.rs` chooses the pools, and `pool.rs` decides about one. `replacement.rs` is the note that
//! a release carries while its nodes are replaced, and `progress.rs` watches that happen.

mod entry;
mod images;
mod pool;
mod progress;
mod replacement;
mod result;
mod targets;

pub(crate) use entry::{plan_upgrade, upgrade_pool};
pub(crate) use images::current_images;
pub(crate) use progress::{finish_pool_upgrade, pool_progress};
pub use result::{PoolProgress, PoolUpgrade, Succession, UpgradeInputs, UpgradePlan, Upgrading};
