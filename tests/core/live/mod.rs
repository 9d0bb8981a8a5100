//! The decisions about a live cluster, on one in memory.

mod apply;
mod create;
mod delete;
mod launch;
mod snapshot;
mod status;
