//! What a caller gives the decisions.

mod arguments;
mod facts;
mod new_pool;
mod options;
mod tool_arguments;
mod tool_inputs;

pub use arguments::Arguments;
pub use facts::Facts;
pub(crate) use facts::{ClusterFacts, FACTS};
pub use new_pool::NewPool;
pub use options::{LiveOptions, Target};
pub use tool_arguments::Mode;
pub(crate) use tool_arguments::{CreateArguments, DeleteArguments};
pub use tool_inputs::{PulledChart, ToolInputs};
