//! `gpu-pool status`.

use std::time::Duration;

use clap::Args;
use gpu_pool_composer::cluster::ManagementCluster;
use gpu_pool_composer::live::{ClusterStatus, PoolStatus, StepName, StepState};
use gpu_pool_composer::names::{ClusterName, Namespace};

use super::fleet;
use super::live::{Connection, Which, WorkloadConnection};
use super::shared::{OwnPrices, TextOrJson, duration};
use super::waiting::{Awaited, failed, wait_for};
use crate::report::{self, Outcome};
use crate::table::table;

type Row = [String; 6];

/// Show a cluster's pools and companions: the pinned and the running chart, Flux's word, and
/// each pool's phase. Without a cluster, show the whole fleet, and which pools have fallen behind
#[derive(Args)]
#[command(after_help = "\
Examples:
  gpu-pool status
  gpu-pool status --cluster wc1 --wait --timeout 10m")]
#[command(mut_arg("workload_context", |flag| flag.requires("cluster")))]
#[command(mut_arg("workload_kubeconfig", |flag| flag.requires("cluster")))]
#[command(mut_arg("prices", |flag| flag.conflicts_with("cluster")))]
pub struct Status {
    /// The cluster's name [default: every cluster]
    #[arg(long, value_name = "NAME")]
    cluster: Option<ClusterName>,
    /// Its namespace [default: all are searched]
    #[arg(short, long)]
    namespace: Option<Namespace>,
    /// Leave out the other pools. Together with --namespace, this needs no right to list
    #[arg(long, requires = "cluster")]
    name: Option<String>,
    /// Wait until every pool and companion is ready; exit with 1 if there is no pool, one stalls
    /// or the time runs out
    #[arg(long, requires = "cluster")]
    wait: bool,
    /// How long to wait
    #[arg(long, default_value = "5m", value_parser = duration, requires = "wait")]
    timeout: Duration,
    /// The form of the result
    #[arg(short, long, default_value = "text")]
    output: TextOrJson,
    #[command(flatten)]
    prices: OwnPrices,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    workload: WorkloadConnection,
}

impl Status {
    pub fn run(self) -> Outcome {
        match self.cluster.clone() {
            Some(cluster) => self.of_cluster(&Which::new(cluster, self.namespace.clone())),
            None => self.of_fleet(),
        }
    }

    fn of_fleet(&self) -> Outcome {
        let prices = self.prices.read()?;
        let read =
            async |cluster: ManagementCluster| cluster.fleet_status(self.namespace.as_ref()).await;
        let mut fleet = self.connection.run(self.output, |_| {}, read)?;
        if let Some(prices) = prices {
            fleet = fleet.with_prices(&prices);
        }
        match self.output {
            TextOrJson::Json => report::json(&fleet),
            TextOrJson::Text => fleet::show(&fleet),
        }
    }

    fn of_cluster(&self, which: &Which) -> Outcome {
        let (target, pool) = (which.target(), which.pool(self.name.as_deref())?);
        let status = self.connection.run(
            self.output,
            |_| {},
            async |cluster| {
                let cluster = self.workload.add_to(cluster, &self.connection).await?;
                let read = async || cluster.cluster_status(&target, pool.as_ref()).await;
                if self.wait {
                    wait_for(self.timeout, read).await
                } else {
                    read().await.map(Some)
                }
            },
        )?;
        let status = status.ok_or_else(|| failed("timed out waiting for the API server"))?;
        match self.output {
            TextOrJson::Json => report::json(&status)?,
            TextOrJson::Text => {
                report::warnings(&status.findings, &[]);
                report::coloured(&releases_table(&status))?;
                status.pools.iter().filter_map(phase).for_each(report::note);
            }
        }
        if !self.wait {
            return Ok(());
        }
        if status.pools.is_empty() {
            return Err(failed(format_args!(
                "cluster {} has no pool",
                target.cluster
            )));
        }
        let unready = releases(&status).filter(|release| !release.ready);
        match unready.min_by_key(|release| !release.stalled) {
            Some(it) if it.stalled => Err(failed(format_args!("Flux has given up on {}", it.name))),
            Some(it) => Err(failed(format_args!(
                "timed out waiting for {}: {}",
                it.name, it.message
            ))),
            None => Ok(()),
        }
    }
}

fn releases(status: &ClusterStatus) -> impl Iterator<Item = &PoolStatus> {
    status.pools.iter().chain(&status.companions)
}

impl Awaited for ClusterStatus {
    fn is_settled(&self) -> bool {
        self.pools.is_empty()
            || releases(self).all(|release| release.ready)
            || releases(self).any(|release| release.stalled)
    }

    fn progress(&self) -> Vec<String> {
        let line = |release: &PoolStatus| format!("{}: {}", release.name, release.message);
        releases(self).map(line).collect()
    }
}

/// The pool's phase, with its unfinished steps beyond the release, which the table has.
fn phase(pool: &PoolStatus) -> Option<String> {
    let steps = pool
        .steps
        .iter()
        .filter(|step| step.name != StepName::Release);
    let unfinished = steps.filter(|step| step.state != StepState::Done);
    let lines: String = unfinished
        .map(|it| format!("; {}: {}", it.name, it.message))
        .collect();
    Some(format!("{}: phase {}{lines}", pool.name, pool.phase?))
}

fn releases_table(status: &ClusterStatus) -> String {
    let heading = |first| [first, "CHART", "RUNNING", "READY", "REPLICAS", "MESSAGE"];
    let mut rows: Vec<Row> = vec![heading("POOL").map(String::from)];
    rows.extend(status.pools.iter().map(row));
    if !status.companions.is_empty() {
        rows.push(heading("COMPANION").map(String::from));
        rows.extend(status.companions.iter().map(row));
    }
    table(rows)
}

fn row(pool: &PoolStatus) -> Row {
    let short_digest = pool.digest.as_ref().map(|digest| format!("@{digest:.19}"));
    [
        pool.name.clone(),
        format!("{}{}", pool.version, short_digest.unwrap_or_default()),
        pool.running_version.clone().unwrap_or("-".into()),
        if pool.ready { "True" } else { "False" }.into(),
        pool.replicas
            .map_or("-".into(), |replicas| replicas.to_string()),
        pool.message.clone(),
    ]
}
