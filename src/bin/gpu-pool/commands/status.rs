use std::time::{Duration, Instant};

use clap::Args;
use gpu_pool_composer::live::PoolStatus;
use serde::Serialize;

use super::live::{Connection, Which};
use super::{TextOrJson, duration};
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

#[derive(Serialize)]
struct Report<'a> {
    pools: &'a [PoolStatus],
}

impl Status {
    pub fn run(self) -> Outcome {
        let start = Instant::now();
        let pools = self.connection.run(
            |_| {},
            async |cluster| {
                let mut shown = Vec::new();
                loop {
                    let pools = cluster.status(&self.which.target()).await?;
                    let is_settled = pools.iter().all(|pool| pool.ready) || pools.iter().any(|pool| pool.stalled);
                    if !self.wait || is_settled || start.elapsed() >= self.timeout {
                        return Ok(pools);
                    }
                    for pool in pools.iter().filter(|pool| !shown.contains(*pool)) {
                        report::note(format_args!("{:>4}s {}: {}", start.elapsed().as_secs(), pool.name, pool.message));
                    }
                    shown = pools;
                    tokio::time::sleep(POLL.min(self.timeout.saturating_sub(start.elapsed()))).await;
                }
            },
        )?;
        match self.output {
            TextOrJson::Json => report::json(&Report { pools: &pools })?,
            TextOrJson::Text => report::coloured(&table(&pools))?,
        }
        let Some(waiting) = pools.iter().filter(|pool| self.wait && !pool.ready).max_by_key(|pool| pool.stalled) else {
            return Ok(());
        };
        let why = if waiting.stalled { "Flux has given up on" } else { "timed out waiting for" };
        report::note(format_args!("error: {why} {}", waiting.name));
        Err(Failure::Refused)
    }
}

fn table(pools: &[PoolStatus]) -> String {
    let row = |pool: &PoolStatus| {
        let digest = pool.digest.as_ref().map(|digest| format!("@{digest:.19}")).unwrap_or_default();
        let replicas = pool.replicas.map_or("-".into(), |replicas| replicas.to_string());
        [
            pool.name.clone(),
            format!("{}{digest}", pool.version),
            if pool.ready { "True" } else { "False" }.into(),
            replicas,
            pool.message.clone(),
        ]
    };
    let rows: Vec<_> = [["POOL", "CHART", "READY", "REPLICAS", "MESSAGE"].map(String::from)]
        .into_iter()
        .chain(pools.iter().map(row))
        .collect();
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0) + 2;
    let line = |row: &[String; 5]| {
        row.iter()
            .enumerate()
            .map(|(column, cell)| format!("{cell:0$}", if column < 4 { width(column) } else { 0 }))
            .collect::<String>()
            + "\n"
    };
    rows.iter().map(line).collect()
}
