//! What a tool's caller has fetched from elsewhere than a cluster.

use crate::base::findings::Findings;
use crate::base::yaml::Source;
use crate::compose::pin::ResolvedChart;
use crate::model::contract::Prices;
use crate::model::names::ChartUrl;

/// What the tools take beside their arguments. A result says what it lacks for want of these.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ToolInputs {
    /// With a list, even an empty one, charts are pinned by digest and presets are read from them.
    /// The decision [asks](crate::live::Creation::NeedsCharts) for those that the list lacks.
    pub charts: Option<Vec<PulledChart>>,
    /// For commit mode, the files that the GitOps folder has, named without a directory.
    pub folder: Option<Vec<Source>>,
    /// The prices of instances.
    pub prices: Prices,
}

/// What a registry has answered to the [query](crate::pin::ChartQuery) for one repository.
#[derive(Clone, Debug)]
pub struct PulledChart {
    pub(crate) url: ChartUrl,
    pub(crate) outcome: Result<ResolvedChart, Findings>,
    pub(crate) files: Vec<Source>,
}

impl PulledChart {
    /// The folder of a chart that holds its serving presets.
    pub const PRESETS: &str = "files/model-serving/presets/";

    /// A chart with its `values.yaml` and any [presets](Self::PRESETS), each named by its path in
    /// the chart. Other files are ignored.
    pub fn new(url: ChartUrl, resolved: ResolvedChart, files: Vec<Source>) -> Self {
        Self {
            url,
            outcome: Ok(resolved),
            files,
        }
    }

    /// A chart that cannot be had, and why.
    pub fn failed(url: ChartUrl, why: Findings) -> Self {
        Self {
            url,
            outcome: Err(why),
            files: Vec::new(),
        }
    }
}
