//! The forms for a live cluster.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{File, PlanResult};
use crate::base::findings::{Code, Finding, Findings};
use crate::compose::pin::{ChartQuery, ResolvedChart};
use crate::live::{self, Answer, CreateResult, Decided, DeleteResult, PoolStatus, Read, Write};
use crate::model::names::{ChartUrl, Credential};
use crate::rules::disclosure::MaskedValues;

/// A read that a live decision asked for, with its answer.
#[derive(Deserialize, JsonSchema)]
pub struct Observation {
    /// What was asked.
    pub read: Read,
    /// The object, or the items of the list. It is empty if there are none, and null if the read is
    /// forbidden.
    pub objects: Option<Vec<Value>>,
    /// Why a read of the workload cluster has failed.
    pub failure: Option<String>,
    /// Whether the server has answered 404.
    #[serde(default, rename = "notFound")]
    pub not_found: bool,
}

impl Observation {
    /// What was asked, and the answer.
    pub fn into_parts(self) -> (Read, Answer) {
        let answer = match (self.failure, self.objects) {
            _ if self.not_found => Answer::NotFound,
            (Some(why), _) => Answer::Failed(why),
            (None, Some(objects)) => Answer::Objects(objects),
            (None, None) => Answer::Forbidden,
        };
        (self.read, answer)
    }
}

/// A registry's answer to a query of `createNodePool`.
#[derive(Deserialize, JsonSchema)]
pub struct PulledChart {
    /// The repository that was asked for.
    pub url: ChartUrl,
    /// Its version and digest.
    pub resolved: Option<ResolvedChart>,
    /// Its `values.yaml` and its presets, each named by its path in the chart.
    pub files: Option<Vec<File>>,
    /// Why it cannot be had.
    pub failure: Option<String>,
}

impl PulledChart {
    /// `None` if some content is not base64.
    pub fn into_chart(self) -> Option<live::PulledChart> {
        let Some(resolved) = self.resolved else {
            let why = MaskedValues::of_objects([]).removed_from(&self.failure.unwrap_or_default());
            let failure = Finding::error(Code::RegistryUnavailable, "", why);
            return Some(live::PulledChart::failed(self.url, failure.into()));
        };
        let files = self.files.into_iter().flatten().map(File::into_source);
        let files = files.collect::<Option<_>>()?;
        Some(live::PulledChart::new(self.url, resolved, files))
    }
}

/// A decision: the plan to show, and the writes to make.
#[derive(Serialize, JsonSchema)]
pub struct Changes<'a> {
    /// What the writes do.
    plan: PlanResult<'a>,
    /// The writes, in order. After a cut at any point, or a conflict, the same call gives the rest.
    writes: &'a [Write],
}

impl<'a> From<&'a live::Changes> for Changes<'a> {
    fn from(changes: &'a live::Changes) -> Self {
        Self {
            plan: (&changes.plan).into(),
            writes: &changes.writes,
        }
    }
}

/// The state of a cluster's pools, without the rest of a `ClusterStatus`.
#[derive(Serialize, JsonSchema)]
pub(crate) struct StatusReport<'a> {
    /// Each pool.
    pub pools: &'a [PoolStatus],
}

/// How far `createNodePool` has come.
#[derive(Default, Serialize, JsonSchema)]
pub struct Creation<'a> {
    /// The charts to pull before it can be decided.
    charts: &'a [ChartQuery],
    /// The tool's result, unless charts are needed.
    result: Option<&'a CreateResult>,
    /// The writes, in order.
    writes: &'a [Write],
    /// In commit mode, the Secrets to encrypt, by file name.
    secrets: Option<&'a BTreeMap<String, Credential>>,
}

impl<'a> From<&'a live::Creation> for Creation<'a> {
    fn from(creation: &'a live::Creation) -> Self {
        match creation {
            live::Creation::NeedsCharts(charts) => Self {
                charts,
                ..Self::default()
            },
            live::Creation::Decided(decided) => Self {
                charts: &[],
                result: Some(&decided.result),
                writes: &decided.writes,
                secrets: Some(&decided.result.secrets),
            },
        }
    }
}

/// One round of `deleteNodePool`.
#[derive(Serialize, JsonSchema)]
pub struct Deletion<'a> {
    /// The tool's result, as far as this round goes.
    result: &'a DeleteResult,
    /// The writes, in order.
    writes: &'a [Write],
}

impl<'a> From<&'a Decided<DeleteResult>> for Deletion<'a> {
    fn from(decided: &'a Decided<DeleteResult>) -> Self {
        Self {
            result: &decided.result,
            writes: &decided.writes,
        }
    }
}

/// Why something is refused.
#[derive(Serialize, JsonSchema)]
pub struct Refusal<'a> {
    /// At least one error, and the warnings beside them.
    pub findings: &'a Findings,
}
