//! `gpu-pool schema`.

use clap::{Args, ValueEnum};
use gpu_pool_composer::names::ChartVersion;
use gpu_pool_composer::request::{request_schema, values_schema};
use gpu_pool_composer::{api_schema, tool_schemas};

use crate::report::{self, Failure, Outcome};

/// Print a JSON Schema, for an editor or a form
#[derive(Args)]
#[command(after_help = "\
Examples:
  gpu-pool schema request > request.schema.json
  gpu-pool schema values --chart-version 0.7.7
  gpu-pool schema api")]
pub struct Schema {
    /// The document to describe
    document: Document,
    /// The chart version whose keys and defaults are meant [default: the newest known]
    #[arg(long, value_name = "VERSION")]
    chart_version: Option<ChartVersion>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Document {
    /// A request: one cluster and its pools
    Request,
    /// The values of the gpu-node-pool chart
    Values,
    /// Every request, argument and result type, to generate types from
    Api,
    /// cluster-manager's five tools, as an MCP server lists them
    Tools,
}

impl Schema {
    pub fn run(self) -> Outcome {
        if matches!(self.document, Document::Api | Document::Tools) && self.chart_version.is_some()
        {
            return Err(Failure::Trouble(
                "this schema is the same for every chart version, so it takes no \
                 --chart-version"
                    .into(),
            ));
        }
        let version = self
            .chart_version
            .unwrap_or_else(ChartVersion::newest_known);
        match self.document {
            Document::Request => report::json(&request_schema(&version)),
            Document::Values => report::json(&values_schema(&version)),
            Document::Api => report::json(&api_schema()),
            Document::Tools => report::json(&tool_schemas()),
        }
    }
}
