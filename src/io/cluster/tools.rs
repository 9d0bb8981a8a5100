//! Runs cluster-manager's two tools to their end.

use std::time::{Duration, Instant};

use serde_json::Map;

use super::ManagementCluster;
use super::connections::Decide;
use super::writing::{Progress, after_deletion};
use crate::base::findings::{Code, Findings, Report, list};
use crate::compose::pin::ChartQuery;
use crate::live::{
    self, Arguments, CreateResult, Creation, Decided, DeleteResult, Observations, ToolInputs,
};
use crate::model::names::VersionRange;

const POLL: Duration = Duration::from_secs(1);

impl ManagementCluster {
    /// Runs [`live::create_node_pool()`], makes its writes, and returns its result.
    ///
    /// # Examples
    ///
    /// ```no_run
    /// use gpu_pool_composer::cluster::ManagementCluster;
    /// use serde_json::json;
    ///
    /// # async fn run(management: ManagementCluster) {
    /// let arguments = json!({"cluster": "wc1", "name": "gpu-l4", "dryRun": true});
    /// match management.create_node_pool(&(&arguments).into()).await {
    ///     Ok(result) => println!("{}", json!(result)),
    ///     Err(findings) => println!("{}", json!({"findings": findings})),
    /// }
    /// # }
    /// ```
    pub async fn create_node_pool(&self, arguments: &Arguments) -> Result<CreateResult, Findings> {
        let seen = self.connections.observations();
        self.create_from(arguments, &self.inputs, seen).await
    }

    /// Starts from what has been `seen`, and reads again only after a conflict.
    pub(super) async fn create_from(
        &self,
        arguments: &Arguments,
        inputs: &ToolInputs,
        mut seen: Observations,
    ) -> Result<CreateResult, Findings> {
        let arguments = &self.as_dry_run_if_set(arguments);
        let mut progress = Progress::default();
        loop {
            let decided = self.decide_creation(arguments, inputs, &mut seen).await?;
            let Decided { mut result, writes } = match decided {
                Creation::Decided(decided) => *decided,
                Creation::NeedsCharts(queries) => {
                    return Err(at_cluster(arguments, not_given(&queries)));
                }
            };
            let attempt = progress.attempt(&self.connections, &mut result.plan, &writes);
            if attempt
                .await
                .map_err(|failure| at_cluster(arguments, failure))?
            {
                return Ok(result);
            }
            seen = self.connections.observations();
        }
    }

    pub(super) async fn decide_creation(
        &self,
        arguments: &Arguments,
        inputs: &ToolInputs,
        seen: &mut Observations,
    ) -> Result<Creation, Findings> {
        let decision = |seen: &_| live::create_node_pool(arguments, &self.options, inputs, seen);
        let decided = self.connections.decide(seen, &decision).await;
        decided.map_err(|findings| {
            beside_faults(arguments, findings, || {
                live::check_create_arguments(arguments)
            })
        })
    }

    /// Runs [`live::delete_node_pool()`] and [`live::finish_deletion()`], and makes their writes,
    /// until the deletion is finished or its [patience](Self::with_patience) is. In the second case
    /// the result is [partial](DeleteResult::partial), and the same call goes on from there.
    pub async fn delete_node_pool(&self, arguments: &Arguments) -> Result<DeleteResult, Findings> {
        let (arguments, options) = (&self.as_dry_run_if_set(arguments), &self.options);
        let delete = |seen: &_| live::delete_node_pool(arguments, options, &self.inputs, seen);
        let finish = |seen: &_| live::finish_deletion(arguments, options, seen);
        let start = Instant::now();
        let (mut result, mut has_written) = self.round(arguments, &delete).await?;
        while has_written || result.partial {
            if !has_written && start.elapsed() >= self.patience {
                break;
            } else if !has_written {
                tokio::time::sleep(POLL).await;
            }
            let next = if result.pool_pending {
                self.round(arguments, &delete).await?
            } else {
                self.round(arguments, &finish)
                    .await
                    .map_err(after_deletion)?
            };
            result.extend(next.0);
            // Something that puts an object back at once must not keep this going for ever.
            has_written = next.1 && start.elapsed() < self.patience + Self::PATIENCE;
        }
        Ok(result)
    }

    /// Decides and writes once. Returns whether anything was written.
    async fn round(
        &self,
        arguments: &Arguments,
        decision: &Decide<'_, Decided<DeleteResult>>,
    ) -> Result<(DeleteResult, bool), Findings> {
        let mut progress = Progress::default();
        loop {
            let mut seen = self.connections.observations();
            let decided = self.connections.decide(&mut seen, decision).await;
            let Decided { mut result, writes } = decided
                .map_err(|findings| beside_faults(arguments, findings, Findings::default))?;
            let attempt = progress.attempt(&self.connections, &mut result.plan, &writes);
            if attempt
                .await
                .map_err(|failure| at_cluster(arguments, failure))?
            {
                return Ok((result, progress.has_written()));
            }
        }
    }

    fn as_dry_run_if_set(&self, arguments: &Arguments) -> Arguments {
        let dry_run = self.is_dry_run.then(|| ("dryRun".into(), true.into()));
        arguments.clone().with(&Map::from_iter(dry_run).into())
    }
}

fn not_given(queries: &[ChartQuery]) -> Findings {
    let wanted = queries.iter().map(|query| {
        let range = query.range.as_ref().map_or("", VersionRange::as_str);
        format!("{} {range}", query.url)
    });
    let message = format!(
        "these are not among the charts that were given: {}",
        list(wanted)
    );
    Report::refusal(Code::NoSuchVersion, message, "give them too").finish(&[])
}

fn at_cluster(arguments: &Arguments, failure: Findings) -> Findings {
    arguments.findings(Report::default(), failure)
}

/// A refusal has the arguments' faults already. A failure to read does not, and matters less.
fn beside_faults(
    arguments: &Arguments,
    findings: Findings,
    faults: impl FnOnce() -> Findings,
) -> Findings {
    if findings
        .iter()
        .all(|it| it.code != Code::ClusterUnavailable)
    {
        return findings;
    }
    match (faults(), at_cluster(arguments, findings)) {
        (faults, failure) if faults.has_errors() => {
            faults.followed_by(failure.allowing(&[Code::ClusterUnavailable]))
        }
        (_, failure) => failure,
    }
}
