//! Checks one state of a repository: its requests, what Flux applies, and how the two agree.

mod control_planes;
mod doubts;
pub(crate) mod markdown;
mod outputs;
mod skew;
mod state;
mod verdict;

pub(crate) use doubts::{doubts_about, doubts_about_vultr};
pub(crate) use state::State;
pub use verdict::{Checked, Verdict, check};
