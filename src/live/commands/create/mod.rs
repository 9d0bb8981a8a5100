//! Adds a pool to a live cluster, or changes one.
//!
//! `entry.rs` brings the faults together. `draft.rs` puts the requests for the pool and its
//! companions together, `decide.rs` turns them into writes, and `answer.rs` makes the tool's
//! result. `preview.rs` applies the same rules to given facts.

mod answer;
mod cache;
mod call;
mod companions;
mod decide;
mod draft;
mod entry;
mod fit;
mod prefetch;
mod preview;
mod slice;

pub use entry::check_create_arguments;
pub(crate) use entry::create_node_pool;
pub use preview::preview_node_pool;
