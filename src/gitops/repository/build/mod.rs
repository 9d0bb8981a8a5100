//! Asks the real tool for a build, and reads its answer.

mod copy;
mod job;
mod origins;
mod variables;

pub use copy::Build;
pub(super) use job::Job;
pub(super) use variables::Variables;
pub(crate) use variables::variables_in;
