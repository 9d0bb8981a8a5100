//! What the commands on a live management cluster share.

use std::path::PathBuf;

use clap::Args;
use gpu_pool_composer::cluster::ManagementCluster;
use gpu_pool_composer::live::{LiveOptions, Target};
use gpu_pool_composer::names::{ClusterName, LabelValue, Namespace, ObjectName, PoolName};
use gpu_pool_composer::plan::Plan;
use gpu_pool_composer::{Code, Findings};

use super::shared::{TextOrJson, block_on};
use crate::report::{self, Failure, Outcome};

#[derive(Args)]
#[command(next_help_heading = "Management cluster")]
pub struct Connection {
    /// The kubeconfig [default: as for kubectl]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: the current one]
    #[arg(long)]
    context: Option<String>,
    /// Show the plan and write nothing
    #[arg(long)]
    dry_run: bool,
    /// The managed-by label of our own objects [default: cluster-manager]
    #[arg(long, value_name = "NAME")]
    managed_by: Option<LabelValue>,
    /// The management cluster's name, for a cluster whose values lack it
    #[arg(long, value_name = "NAME")]
    management_cluster: Option<ObjectName>,
    /// Where model-manager's backend document goes [default: agent-platform]
    #[arg(long, value_name = "NAMESPACE")]
    model_manager_namespace: Option<Namespace>,
    /// Where models run on the cluster [default: model-serving]
    #[arg(long, value_name = "NAMESPACE")]
    serving_namespace: Option<Namespace>,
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

impl Connection {
    /// Connects and does `work`. `lift` may lift guards.
    pub fn run<T>(
        &self,
        lift: impl FnOnce(&mut LiveOptions),
        work: impl AsyncFnOnce(ManagementCluster) -> Result<T, Findings>,
    ) -> Outcome<T> {
        let mut options = LiveOptions::default();
        options.managed_by = self.managed_by.clone();
        options.management_cluster = self.management_cluster.clone();
        options.model_manager_namespace = self.model_manager_namespace.clone();
        options.serving_namespace = self.serving_namespace.clone();
        lift(&mut options);
        let result = block_on(async {
            let cluster =
                ManagementCluster::connect(self.kubeconfig.as_deref(), self.context.as_deref())
                    .await?;
            work(cluster.with_options(options).with_dry_run(self.dry_run)).await
        })?;
        result.map_err(|findings| -> Failure {
            report::refusal_or_trouble(&findings, &[], &[Code::ClusterUnavailable, Code::Forbidden])
        })
    }

    pub fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    pub fn show(&self, plan: &Plan, output: TextOrJson) -> Outcome {
        match output {
            TextOrJson::Json => report::json(plan)?,
            TextOrJson::Text => {
                report::warnings(&plan.findings, &[]);
                report::coloured(&format!("{plan:#}"))?;
            }
        }
        if self.dry_run {
            report::note("dry run: nothing was written");
        }
        Ok(())
    }
}
