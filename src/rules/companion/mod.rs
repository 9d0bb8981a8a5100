//! The releases that all pools of a cluster share.
//!
//! Each companion has one file, with its values, its rules, how it covers the pools, and how it is
//! read back from a release that exists. `dispatch.rs` picks the file by an exhaustive match.
//! `surroundings.rs` says what the companions mean for the pools.

mod dispatch;
pub(crate) mod operator;
pub(crate) mod serving;
mod sharing;
pub(crate) mod slim_runtime;
mod surroundings;

pub(crate) use dispatch::Destination;
