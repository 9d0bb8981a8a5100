//! Adds a pool to a live cluster, or changes one.
//!
//! `entry.rs` has the public functions. `draft.rs` puts the requests for the pool and its
//! companions together, `decide.rs` turns them into writes, and `answer.rs` makes the tool's
//! result.

mod answer;
mod cache;
mod call;
mod companions;
mod decide;
mod draft;
mod entry;
mod pool;
mod prefetch;
mod pulled;
mod slice;

pub use entry::{check_create_arguments, create, create_node_pool};
