//! `gpu-pool status`.

use std::time::{Duration, Instant};

use clap::Args;
use gpu_pool_composer::cluster::ManagementCluster;
use gpu_pool_composer::live::PoolStatus;
use gpu_pool_composer::wire::StatusReport;
use gpu_pool_composer::{Findings, printable};

use super::live::{Connection, Which};
use super::shared::{TextOrJson, duration};
use crate::report::{self, Failure, Outcome};

const POLL: Duration = Duration::from_secs(1);

/// Show a cluster's pools with their pin, readiness, replicas and Flux's message
#[derive(Args)]
#[command(after_help = "Example:\n  gpu-pool status --cluster wc1 --wait --timeout 10m")]
pub struct Status {
    #[command(flatten)]
    which: Which,
    /// Wait until every pool is ready; exit with 1 if one stalls or the time runs out
    #[arg(long)]
    wait: bool,
    /// How long to wait
    #[arg(long, default_value = "5m", value_parser = duration, requires = "wait")]
    timeout: Duration,
    /// The form of the result
    #[arg(short, long, default_value = "text")]
    output: TextOrJson,
    #[command(flatten)]
    connection: Connection,
}

impl Status {
    pub fn run(self) -> Outcome {
        let start = Instant::now();
        let pools = self
            .connection
            .run(|_| {}, async |cluster| self.watch(&cluster, start).await)?;
        match self.output {
            TextOrJson::Json => report::json(&StatusReport { pools: &pools })?,
            TextOrJson::Text => report::coloured(&table(&pools))?,
        }
        let unready = pools
            .iter()
            .filter(|pool| !pool.ready)
            .max_by_key(|pool| pool.stalled);
        if let (true, Some(pool)) = (self.wait, unready) {
            let why = if pool.stalled {
                "Flux has given up on"
            } else {
                "timed out waiting for"
            };
            report::note(format_args!("error: {why} {}", pool.name));
            return Err(Failure::Refused);
        }
        Ok(())
    }

    /// Reads the status once, or with `--wait` until it is settled or the time is up.
    async fn watch(
        &self,
        cluster: &ManagementCluster,
        start: Instant,
    ) -> Result<Vec<PoolStatus>, Findings> {
        let mut shown = Vec::new();
        loop {
            let pools = cluster.status(&self.which.target()).await?;
            let is_settled =
                pools.iter().all(|pool| pool.ready) || pools.iter().any(|pool| pool.stalled);
            if !self.wait || is_settled || start.elapsed() >= self.timeout {
                return Ok(pools);
            }
            let seconds = start.elapsed().as_secs();
            for pool in pools.iter().filter(|pool| !shown.contains(*pool)) {
                report::note(format_args!(
                    "{seconds:>4}s {}: {}",
                    pool.name, pool.message
                ));
            }
            shown = pools;
            tokio::time::sleep(POLL.min(self.timeout.saturating_sub(start.elapsed()))).await;
        }
    }
}

fn table(pools: &[PoolStatus]) -> String {
    let mut rows = vec![["POOL", "CHART", "READY", "REPLICAS", "MESSAGE"].map(String::from)];
    rows.extend(pools.iter().map(row));
    let widths =
        [0, 1, 2, 3].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let mut table = String::new();
    for [cells @ .., message] in &rows {
        for (cell, width) in cells.iter().zip(widths) {
            table += &format!("{cell:width$}  ");
        }
        table += &format!("{message}\n");
    }
    table
}

fn row(pool: &PoolStatus) -> [String; 5] {
    let short_digest = pool.digest.as_ref().map(|digest| format!("@{digest:.19}"));
    [
        pool.name.clone(),
        format!("{}{}", pool.version, short_digest.unwrap_or_default()),
        if pool.ready { "True" } else { "False" }.into(),
        pool.replicas
            .map_or("-".into(), |replicas| replicas.to_string()),
        pool.message.clone(),
    ]
    .map(|cell| printable(&cell).into())
}
