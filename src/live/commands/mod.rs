//! One decision for each live command.

mod apply;
mod charts;
mod create;
mod create_companions;
mod delete;
mod snapshot;
mod status;

pub use apply::apply;
pub use create::create;
pub use delete::delete;
pub use snapshot::snapshot;
pub use status::{PoolStatus, status};
