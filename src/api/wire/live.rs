//! The forms for a live cluster.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::FileJson;
use crate::base::findings::{Code, Finding, Findings};
use crate::compose::pin::{ChartQuery, ResolvedChart};
use crate::live::{self, CreateResult, Read, Write};
use crate::model::names::{ChartUrl, Credential};
use crate::rules::disclosure::MaskedValues;

/// What the host of a live call does next. Exactly one of `reads`, `charts`, `write` and
/// `sleepMillis` is set.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HostStep {
    /// The reads to make at the same time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reads: Vec<Read>,
    /// The charts to pull.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    charts: Vec<ChartQuery>,
    /// The write to make.
    #[serde(skip_serializing_if = "Option::is_none")]
    write: Option<Write>,
    /// Whether that write is only tried.
    dry_run: bool,
    /// The workload cluster, for a host that connects to it on demand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<live::FoundCluster>,
    /// How long to wait.
    sleep_millis: u128,
}

impl HostStep {
    /// The step, or else the outcome of the call.
    pub fn of<T>(step: live::Step<T>) -> Result<Self, Result<T, Findings>> {
        let mut this = Self::default();
        match step {
            live::Step::Read(reads) => this.reads = reads,
            live::Step::Pull(charts) => this.charts = charts,
            live::Step::Write { write, dry_run } => {
                (this.write, this.dry_run) = (Some(write), dry_run)
            }
            live::Step::Sleep(pause) => this.sleep_millis = pause.as_nanos().div_ceil(1_000_000),
            live::Step::Done(outcome) => return Err(outcome),
        }
        Ok(this)
    }
}

/// What became of a step. After a sleep, nothing is set.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct HostReply {
    reads: Option<Vec<HostAnswer>>,
    charts: Option<Vec<HostChart>>,
    write: Option<HostAnswer>,
    deadline: bool,
}

impl HostReply {
    /// `None` if some content is not base64.
    pub fn into_reply(self) -> Option<live::Reply> {
        Some(if self.deadline {
            live::Reply::Deadline
        } else if let Some(answers) = self.reads {
            live::Reply::Read(answers.into_iter().map(Into::into).collect())
        } else if let Some(charts) = self.charts {
            live::Reply::Pulled(
                charts
                    .into_iter()
                    .map(HostChart::into_chart)
                    .collect::<Option<_>>()?,
            )
        } else {
            self.write.map_or(live::Reply::Ready, |answer| {
                live::Reply::Written(answer.into())
            })
        })
    }
}

/// A success has no `failure`. One without a `status` got no answer.
#[derive(Deserialize)]
struct HostAnswer {
    objects: Option<Vec<Value>>,
    status: Option<u16>,
    failure: Option<String>,
}

impl From<HostAnswer> for live::Answer {
    fn from(answer: HostAnswer) -> Self {
        match (answer.status, answer.failure) {
            (Some(status), why) => Self::Status(status, why.unwrap_or_default()),
            (None, Some(why)) => Self::Failed(why),
            (None, None) => Self::Objects(answer.objects.unwrap_or_default()),
        }
    }
}

/// A registry's answer to a tool's query.
#[derive(Deserialize)]
struct HostChart {
    /// The repository that was asked for.
    pub url: ChartUrl,
    /// Its version and digest.
    pub resolved: Option<ResolvedChart>,
    /// Its `values.yaml` and its presets, each named by its path in the chart.
    pub files: Option<Vec<FileJson>>,
    /// Why it cannot be had.
    pub failure: Option<String>,
}

impl HostChart {
    /// `None` if some content is not base64.
    fn into_chart(self) -> Option<live::PulledChart> {
        let Some(resolved) = self.resolved else {
            let why = MaskedValues::of_objects([]).removed_from(&self.failure.unwrap_or_default());
            let failure = Finding::error(Code::RegistryUnavailable, "", why);
            return Some(live::PulledChart::failed(self.url, failure.into()));
        };
        let files = self.files.into_iter().flatten().map(FileJson::into_source);
        let files = files.collect::<Option<_>>()?;
        Some(live::PulledChart::new(self.url, resolved, files))
    }
}

/// The result of `createNodePool`, with what its JSON leaves out.
#[derive(Serialize)]
pub struct CreatedWithSecrets {
    /// The tool's result.
    result: CreateResult,
    /// In commit mode, the Secrets to encrypt, by file name.
    secrets: BTreeMap<String, Credential>,
}

impl From<CreateResult> for CreatedWithSecrets {
    fn from(mut result: CreateResult) -> Self {
        let secrets = std::mem::take(&mut result.secrets);
        Self { result, secrets }
    }
}

/// Why something is refused.
#[derive(Serialize, JsonSchema)]
pub struct Refusal<'a> {
    /// At least one error, and the warnings beside them.
    pub findings: &'a Findings,
}
