//! A creation whose charts come from their registry.

use super::ManagementCluster;
use crate::base::findings::{Finding, Findings, Report};
use crate::io::registry::{Registry, check_requests};
use crate::live::{Arguments, CreateResult, Creation, PulledChart};

impl ManagementCluster {
    /// Like [`create_node_pool`](Self::create_node_pool), and pulls the charts. A new release gets
    /// the newest version in its range, pinned by digest, and its values are checked against the
    /// chart's own schema. This needs the feature `registry` too.
    pub async fn resolve_and_create_node_pool(
        &self,
        registry: &Registry,
        arguments: &Arguments,
    ) -> Result<CreateResult, Findings> {
        let (mut inputs, mut packages) = (self.inputs.clone(), Vec::new());
        inputs.charts.get_or_insert_default();
        let mut seen = self.connections.observations();
        let drafted = loop {
            let queries = match self.decide_creation(arguments, &inputs, &mut seen).await? {
                Creation::Decided(decided) => break decided.result,
                Creation::NeedsCharts(queries) => queries,
            };
            for query in queries {
                let chart = match registry.resolve(&query).await {
                    Ok((resolved, package)) => {
                        let files = package.files().to_vec();
                        packages.push((query.url.clone(), package));
                        PulledChart::new(query.url, resolved, files)
                    }
                    Err(why) => PulledChart::failed(query.url, why),
                };
                inputs.charts.get_or_insert_default().push(chart);
            }
        };
        let (verdicts, are_all_checked) = check_requests(&drafted.requests, &packages);
        let verdicts = arguments
            .findings(Report::default(), verdicts)
            .into_result()?;

        let mut result = self.create_from(arguments, &inputs, seen).await?;
        let still_holds = |it: &Finding| !(are_all_checked && it.code.is_settled_by_schema());
        let warnings = result.plan.findings.into_iter().filter(still_holds);
        result.plan.findings = warnings.chain(verdicts).collect();
        Ok(result)
    }
}
