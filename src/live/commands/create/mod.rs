//! Adds a pool to a live cluster, or changes one.
//!
//! `entry.rs` has the public functions. `draft.rs` puts the requests for the pool and its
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
mod pool;
mod prefetch;
mod preview;
mod pulled;
mod slice;

pub use entry::{check_create_arguments, create, create_node_pool};
pub use preview::preview_node_pool;
