//! The one loop that carries out every live call, as a state machine without I/O.
//!
//! `machine.rs` chooses each step. `reading.rs` collects the answers that a decision needs, and
//! `writing.rs` makes its writes and keeps account of them.

mod machine;
mod reading;
mod round;
mod step;
mod writing;

pub use machine::Run;
pub(crate) use round::{Context, Round};
pub use step::{Answer, Reply, Step};
