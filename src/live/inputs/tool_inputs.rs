//! What a tool's caller has fetched from elsewhere than a cluster.

use std::fmt::Debug;
use std::sync::Arc;

use crate::base::findings::{Code, Finding, Findings, Report};
use crate::base::yaml::Source;
use crate::compose::pin::{ChartQuery, ResolvedChart};
use crate::compose::sizes::PRESETS_IN_CHART;
use crate::model::contract::Prices;
use crate::model::names::ChartUrl;
use crate::model::request::Request;

/// What the tools take beside their arguments. A result says what it lacks without these.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ToolInputs {
    /// With a list, even an empty one, charts are pinned by digest and presets are read from them.
    /// The run [asks](crate::live::Step::Pull) for those that the list lacks.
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
    /// Only a registry client of this crate brings it.
    pub(crate) schema: Option<Arc<dyn ValuesSchema>>,
}

/// A chart's own JSON Schema. Its validator would add half to the WebAssembly module, so only the
/// feature `registry` has one.
pub(crate) trait ValuesSchema: Debug + Send + Sync {
    /// What it refuses in one of a request's [releases](Request::releases), by its position.
    fn check_release(&self, request: &Request, position: usize) -> Report;

    /// False if the chart has no schema that can be used. The check then says so.
    fn is_usable(&self) -> bool;
}

impl PulledChart {
    /// The folder of a chart that holds its serving presets.
    pub const PRESETS: &str = PRESETS_IN_CHART;

    /// A chart with its `values.yaml` and any [presets](Self::PRESETS), each named by its path in
    /// the chart. Other files are ignored.
    pub fn new(url: ChartUrl, resolved: ResolvedChart, files: Vec<Source>) -> Self {
        Self {
            url,
            outcome: Ok(resolved),
            files,
            schema: None,
        }
    }

    /// A chart that cannot be had, and why.
    pub fn failed(url: ChartUrl, why: Findings) -> Self {
        Self {
            url,
            outcome: Err(why),
            files: Vec::new(),
            schema: None,
        }
    }

    /// A chart that does not answer its query would be asked for again and again.
    pub(crate) fn into_answer_to(self, query: ChartQuery) -> Self {
        match &self.outcome {
            Ok(resolved) if !query.is_answered_by(resolved) => {
                let message = format!(
                    "{} {} is not what was asked for",
                    query.url, resolved.version
                );
                let why = Finding::error(Code::NoSuchVersion, "", message);
                Self::failed(query.url, why.with_help("check the registry client").into())
            }
            _ => Self {
                url: query.url,
                ..self
            },
        }
    }
}
