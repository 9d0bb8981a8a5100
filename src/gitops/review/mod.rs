//! Checks one state of a repository: its requests, what Flux applies, and how the two agree.

mod control_planes;
mod hidden_inputs;
pub(crate) mod markdown;
mod outputs;
mod requested;
mod skew;
mod stale_outputs;
mod state;
mod verdict;

pub(crate) use hidden_inputs::{blind_spots_of, blind_spots_of_vultr};
pub(crate) use state::State;
pub use verdict::{Checked, Verdict, check};
