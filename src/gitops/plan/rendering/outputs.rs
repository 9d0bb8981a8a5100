//! What an edge has got from Helm.

use std::collections::BTreeMap;
use std::fmt;

use super::sources::ChartSources;
use crate::base::findings::{Code, Draft, Finding, Remedy};
use crate::base::yaml::{Path, Source};
use crate::rules::manifest::Manifest;

/// The answers to [render jobs](super::RenderJob). [`render_jobs`](crate::plan::render_jobs) has an
/// example.
///
/// A pool whose job has no answer is rated by the contract, with a warning.
#[derive(Clone, Default)]
pub struct RenderOutputs(BTreeMap<String, Result<RenderOutput, Draft>>);

/// What one job has rendered.
#[derive(Clone)]
pub struct RenderOutput {
    pub(super) chart_name: String,
    pub(super) has_schema: bool,
    /// `None` if the chart's files were not given.
    pub(super) sources: Option<ChartSources>,
    /// The objects, or why there are none.
    pub(super) objects: Result<Vec<Manifest>, String>,
}

impl RenderOutput {
    /// What Helm and the post-renderers have printed. The name is that in the chart's Chart.yaml,
    /// and `has_schema` says whether the chart has a `values.schema.json`.
    pub fn new(chart_name: &str, has_schema: bool, printed: &[u8]) -> Self {
        let objects = match Source::new("", printed).documents(usize::MAX) {
            Err(fault) => Err(format!("its output cannot be read: {}", fault.message)),
            Ok(documents) if documents.is_empty() => Err("it renders no object".into()),
            Ok(documents) => {
                let objects = documents.into_iter().map(Manifest::new);
                Ok(objects.flat_map(Manifest::flattened).collect())
            }
        };
        Self {
            chart_name: chart_name.into(),
            has_schema,
            sources: None,
            objects,
        }
    }

    /// Adds all files of the chart and of its subcharts, each named by its path in the chart.
    ///
    /// They tell whether Flux may render something else, as for a template that uses `lookup`.
    /// Without them, the plan of an upgrade has the warning `cannot-tell`.
    #[must_use]
    pub fn with_files(self, files: &[Source]) -> Self {
        Self {
            sources: Some(ChartSources::of(files)),
            ..self
        }
    }
}

impl RenderOutputs {
    /// Adds what the job with this id has rendered, or the message with which a tool has failed.
    /// That is shown less the pool's masked values.
    pub fn add(&mut self, id: &str, output: Result<RenderOutput, &str>) {
        let output = output.map_err(|message| failure(message.into()));
        self.0.insert(id.into(), output);
    }

    /// Says why the chart of the job with this id cannot be had.
    pub fn add_missing_chart(&mut self, id: &str, why: Finding) {
        self.0.insert(id.into(), Err(why.into()));
    }

    pub(super) fn get(&self, id: &str) -> Option<Result<(&RenderOutput, &[Manifest]), Draft>> {
        Some(match self.0.get(id)? {
            Ok(output) => match &output.objects {
                Ok(objects) => Ok((output, objects)),
                Err(why) => Err(failure(why.clone())),
            },
            Err(finding) => Err(finding.clone()),
        })
    }
}

fn failure(message: String) -> Draft {
    let mut failure = Draft::error(Code::RenderFailed, Path::ROOT, message);
    // Without a cluster, Helm holds the chart to a Kubernetes version of its own.
    if failure.message.contains("requires kubeVersion") {
        failure.code = Code::CannotTell;
        failure
            .help("render it for the management cluster's Kubernetes version")
            .remedy(Remedy::GiveKubeVersion)
            .lower();
    } else {
        failure.help("correct the values, or pin a chart that takes them");
    }
    failure
}

// A bootstrap holds the proxy's password, and a tool's message may quote it.
impl fmt::Debug for RenderOutputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

impl fmt::Debug for RenderOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RenderOutput")
            .field("chart_name", &self.chart_name)
            .finish_non_exhaustive()
    }
}
