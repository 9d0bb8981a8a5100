//! Adds a pool to a live cluster, or changes one.
//!
//! `entry.rs` brings the faults together. `draft.rs` puts the requests for the pool and its
//! companions together, `decide.rs` turns them into writes, and `answer.rs` makes the tool's
//! result. `enable.rs` does the same without a pool, and `preview.rs` applies the same rules to
//! given facts.

mod answer;
mod cache;
mod call;
mod companions;
mod decide;
mod draft;
mod enable;
mod entry;
mod fit;
mod follow;
mod platform;
mod prefetch;
mod preview;
mod read_ahead;
mod slice;

pub(crate) use enable::enable_model_serving;
pub use entry::check_create_arguments;
pub(crate) use entry::create_node_pool;
pub use preview::preview_node_pool;
