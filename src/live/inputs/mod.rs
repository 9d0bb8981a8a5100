//! What a caller gives the decisions.

mod arguments;
mod create_arguments;
mod facts;
mod options;
mod other_arguments;
mod tool_findings;
mod tool_inputs;

pub use arguments::Arguments;
pub use create_arguments::{CreateArguments, Mode};
pub use facts::Facts;
pub(crate) use facts::{ClusterFacts, FACTS};
pub use options::{LiveOptions, Target};
pub(crate) use other_arguments::{
    DeleteArguments, DisableArguments, EnableArguments, ListArguments,
};
pub(crate) use tool_inputs::ValuesSchema;
pub use tool_inputs::{PulledChart, ToolInputs};
