//! Which size serves a model, and at what price. Start with [`find_sizes`].

mod choice;
mod needs;
mod presets;
mod query;
mod result;
mod search;
mod text;

pub use needs::{ModelGpus, ModelNeeds};
pub(crate) use presets::PUBLISHED_LABEL;
pub use query::SizeQuery;
pub use result::{Fit, PresetFit, PresetOrigin, Sizes};
pub use search::find_sizes;

/// The folder of a chart that holds its serving presets.
#[cfg(any(feature = "live", feature = "registry"))]
pub(crate) const PRESETS_IN_CHART: &str = "files/model-serving/presets/";
