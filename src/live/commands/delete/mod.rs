//! Takes a pool away from a live cluster, or with `disable.rs`, serving by itself.
//!
//! `rounds.rs` chooses what each round decides, `decide.rs` has those decisions, and `deletion.rs`
//! the order of the writes. `teardown.rs` and `remains.rs` have the writes on the workload cluster,
//! before the slice goes and after.

mod decide;
mod deletion;
mod disable;
mod gone_cluster;
mod read_ahead;
mod remains;
mod removal;
mod retry;
mod rounds;
mod teardown;

pub(crate) use decide::clear_gone_cluster;
pub(crate) use disable::disable_model_serving;
pub(crate) use removal::removal;
pub use removal::{Remnant, Removal};
pub(crate) use rounds::Deleting;
