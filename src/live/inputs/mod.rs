//! What a caller gives the decisions.

mod arguments;
mod facts;
mod options;
mod tool_arguments;
mod tool_inputs;

pub use arguments::Arguments;
pub use facts::Facts;
pub(crate) use facts::{ClusterFacts, FACTS};
pub use options::{LiveOptions, Target};
pub(crate) use tool_arguments::DeleteArguments;
pub use tool_arguments::{CreateArguments, Mode};
pub(crate) use tool_inputs::ValuesSchema;
pub use tool_inputs::{PulledChart, ToolInputs};
