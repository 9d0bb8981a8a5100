//! What the commands on a live management cluster share.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use gpu_pool_composer::cluster::ManagementCluster;
use gpu_pool_composer::internal::wire;
use gpu_pool_composer::live::{ApplyResult, LiveOptions, Target};
use gpu_pool_composer::names::{ClusterName, LabelValue, Namespace, ObjectName, PoolName};
use gpu_pool_composer::plan::Plan;
use gpu_pool_composer::{Code, Finding, Findings, Source};
use serde::Serialize;

use super::shared::{TextOrJson, block_on, duration};
use super::waiting::failed;
use crate::report::{self, Failure, Outcome, REGISTRY_TROUBLE};

/// These end the command with status 2, since the input is not at fault.
const CLUSTER_TROUBLE: [Code; 2] = [Code::ClusterUnavailable, Code::Forbidden];

#[derive(Args)]
#[command(next_help_heading = "Management cluster")]
pub struct Connection {
    /// The kubeconfig [default: as for kubectl]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: the current one]
    #[arg(long)]
    context: Option<String>,
    /// The managed-by label of our own objects [default: cluster-manager]
    #[arg(long, value_name = "NAME")]
    managed_by: Option<LabelValue>,
    /// The management cluster's name, for a cluster whose values lack it
    #[arg(long, value_name = "NAME")]
    management_cluster: Option<ObjectName>,
    /// Where models run on the cluster [default: model-serving]
    #[arg(long, value_name = "NAMESPACE")]
    serving_namespace: Option<Namespace>,
}

/// The flags of a command that writes to the cluster.
#[derive(Args)]
#[command(next_help_heading = "Management cluster")]
pub struct Writing {
    /// Show the plan and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Stop after this long, and say what was written and what is pending
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub deadline: Option<Duration>,
    /// Where model-manager's backend document goes [default: agent-platform]
    #[arg(long, value_name = "NAMESPACE")]
    model_manager_namespace: Option<Namespace>,
    #[command(flatten)]
    pub connection: Connection,
}

impl Writing {
    /// Like [`Connection::run`].
    pub fn run<T>(
        &self,
        output: TextOrJson,
        lift: impl FnOnce(&mut LiveOptions),
        work: impl AsyncFnOnce(ManagementCluster) -> Result<T, Findings>,
    ) -> Outcome<T> {
        let outcome = self.try_run(lift, work)?;
        outcome.map_err(|findings| Refusal::new(output, &[]).show(&findings))
    }

    /// Like [`Connection::try_run`].
    pub fn try_run<T>(
        &self,
        lift: impl FnOnce(&mut LiveOptions),
        work: impl AsyncFnOnce(ManagementCluster) -> Result<T, Findings>,
    ) -> Outcome<Result<T, Findings>> {
        let deadline = self
            .deadline
            .and_then(|limit| Instant::now().checked_add(limit));
        self.connection.try_run(
            |options| {
                options.model_manager_namespace = self.model_manager_namespace.clone();
                lift(options);
            },
            async |mut cluster| {
                if let Some(deadline) = deadline {
                    cluster = cluster.with_deadline(deadline);
                }
                work(cluster.with_dry_run(self.dry_run)).await
            },
        )
    }

    pub fn show(&self, result: &ApplyResult, output: TextOrJson) -> Outcome {
        show_result("change", result, &result.plan, &[], output)?;
        self.note_dry_run();
        Ok(())
    }

    pub fn note_dry_run(&self) {
        if self.dry_run {
            report::note("dry run: nothing was written");
        }
    }
}

#[derive(Args)]
pub struct Which {
    /// The cluster's name
    #[arg(long, value_name = "NAME")]
    cluster: ClusterName,
    /// Its namespace [default: searched]
    #[arg(short, long)]
    namespace: Option<Namespace>,
}

impl Which {
    pub fn new(cluster: ClusterName, namespace: Option<Namespace>) -> Self {
        Self { cluster, namespace }
    }

    pub fn target(&self) -> Target {
        let mut target = Target::new(self.cluster.clone());
        target.namespace = self.namespace.clone();
        target
    }

    /// Reads `--name`. A full name may be too long for a pool's, and then gets the right one here.
    pub fn pool(&self, name: Option<&str>) -> Outcome<Option<PoolName>> {
        let Some(name) = name else {
            return Ok(None);
        };
        let own_part = name.strip_prefix(&format!("{}-", self.cluster));
        match (name.parse(), own_part.map(str::parse::<PoolName>)) {
            (Ok(pool), _) => Ok(Some(pool)),
            (Err(_), Some(Ok(pool))) => {
                report::note(format_args!(
                    "error: {name} is the pool's full name, which starts with the cluster's; \
                     name it {pool}"
                ));
                Err(Failure::Refused)
            }
            (Err(invalid), _) => Err(Failure::about("invalid value for --name", invalid)),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Workload cluster")]
pub struct WorkloadConnection {
    /// The context of the cluster that the nodes join. The management cluster's own pools need none
    #[arg(long, value_name = "CONTEXT")]
    workload_context: Option<String>,
    /// Its kubeconfig [default: the management cluster's]
    #[arg(long, value_name = "FILE")]
    workload_kubeconfig: Option<PathBuf>,
}

impl WorkloadConnection {
    pub async fn add_to(
        &self,
        cluster: ManagementCluster,
        management: &Connection,
    ) -> Result<ManagementCluster, Findings> {
        let (file, context) = (
            self.workload_kubeconfig.as_deref(),
            self.workload_context.as_deref(),
        );
        if file.is_none() && context.is_none() {
            return Ok(cluster);
        }
        let file = file.or(management.kubeconfig.as_deref());
        cluster.connect_workload(file, context).await
    }
}

/// How a command shows that it is refused.
pub struct Refusal<'a> {
    output: TextOrJson,
    sources: &'a [Source],
}

impl<'a> Refusal<'a> {
    pub fn new(output: TextOrJson, sources: &'a [Source]) -> Self {
        Self { output, sources }
    }

    pub fn show(&self, findings: &Findings) -> Failure {
        let trouble = [&CLUSTER_TROUBLE[..], &REGISTRY_TROUBLE[..]].concat();
        let failure = report::refusal_or_trouble(findings, self.sources, &trouble);
        match self.output {
            TextOrJson::Json => report::json(&wire::Refusal { findings })
                .err()
                .unwrap_or(failure),
            TextOrJson::Text => failure,
        }
    }
}

/// Prints the whole result as JSON, or its plan as text. If it is partial, the `work` has failed.
pub fn show_result(
    work: &str,
    result: &impl Serialize,
    plan: &Plan,
    sources: &[Source],
    output: TextOrJson,
) -> Outcome {
    if matches!(output, TextOrJson::Text) || plan.findings.has_errors() {
        report::warnings(&plan.findings, sources);
    }
    match output {
        TextOrJson::Json => report::json(result)?,
        TextOrJson::Text => report::coloured(&format!("{plan:#}"))?,
    }
    match &plan.next_step {
        Some(next_step) => {
            let unfinished = failed(format_args!("the {work} is not finished; {next_step}"));
            let is_trouble =
                |finding: &Finding| finding.is_error() && CLUSTER_TROUBLE.contains(&finding.code);
            Err(if plan.findings.iter().any(is_trouble) {
                Failure::Reported
            } else {
                unfinished
            })
        }
        None => Ok(()),
    }
}

impl Connection {
    /// Connects and does `work`, and shows a refusal. `lift` may lift guards.
    pub fn run<T>(
        &self,
        output: TextOrJson,
        lift: impl FnOnce(&mut LiveOptions),
        work: impl AsyncFnOnce(ManagementCluster) -> Result<T, Findings>,
    ) -> Outcome<T> {
        let outcome = self.try_run(lift, work)?;
        outcome.map_err(|findings| Refusal::new(output, &[]).show(&findings))
    }

    /// The same, but it leaves a refusal to the caller.
    pub fn try_run<T>(
        &self,
        lift: impl FnOnce(&mut LiveOptions),
        work: impl AsyncFnOnce(ManagementCluster) -> Result<T, Findings>,
    ) -> Outcome<Result<T, Findings>> {
        let mut options = LiveOptions::default();
        options.managed_by = self.managed_by.clone();
        options.management_cluster = self.management_cluster.clone();
        options.serving_namespace = self.serving_namespace.clone();
        lift(&mut options);
        block_on(async {
            let cluster =
                ManagementCluster::connect(self.kubeconfig.as_deref(), self.context.as_deref())
                    .await?;
            work(cluster.with_options(options)).await
        })
    }

    pub fn kubeconfig(&self) -> Option<&Path> {
        self.kubeconfig.as_deref()
    }

    pub fn management_cluster(&self) -> Option<&ObjectName> {
        self.management_cluster.as_ref()
    }
}
