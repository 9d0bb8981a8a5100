//! Which size serves a model, and at what price. Start with [`find_sizes`].

mod checkpoint;
mod choice;
mod demand;
mod generation;
mod gpu_memory;
mod needs;
mod presets;
mod query;
mod result;
mod row;
mod search;
mod shortfall;
mod text;
mod vllm_arguments;

pub use checkpoint::ModelFile;
pub use needs::{ContextTokens, ModelGpus, ModelNeeds};
pub(crate) use presets::PUBLISHED_LABEL;
pub use query::SizeQuery;
pub use result::{Estimate, Fit, PoolArguments, PresetFit, PresetOrigin, Sizes};
pub use search::find_sizes;

/// The folder of a chart that holds its serving presets.
#[cfg(any(feature = "live", feature = "registry"))]
pub(crate) const PRESETS_IN_CHART: &str = "files/model-serving/presets/";
