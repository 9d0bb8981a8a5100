//! The releases that all pools of a cluster share.
//!
//! Each companion has one file, with its values, its rules, how it covers the pools, and how it is
//! read back from a release that exists. `dispatch.rs` picks the file by an exhaustive match.

mod dispatch;
pub(crate) mod operator;
pub(crate) mod serving;

pub(crate) use dispatch::Destination;
