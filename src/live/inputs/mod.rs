//! What a caller gives the decisions.

mod new_pool;
mod options;

pub use new_pool::NewPool;
pub use options::{LiveOptions, Target};
