//! Waits for one pool of a live upgrade: for Flux, and then for the successors of its nodes.

use std::time::{Duration, Instant};

use gpu_pool_composer::cluster::ManagementCluster;
use gpu_pool_composer::live::{PoolProgress, PoolUpgrade, Succession};
use gpu_pool_composer::{Code, Finding, Findings};

use super::Upgrade;
use crate::commands::waiting::{Awaited, wait_for};
use crate::report;

/// How long the pool's controller and Karpenter get to notice that a node has drifted.
const TIME_TO_DRIFT: Duration = Duration::from_secs(30);

pub struct Watch<'a> {
    pub command: &'a Upgrade,
    pub cluster: &'a ManagementCluster,
    pub pool: &'a PoolUpgrade,
}

/// One look at the pool.
struct Look {
    progress: PoolProgress,
    is_awaited: bool,
}

impl Watch<'_> {
    /// `is_followed` says whether a later pool is yet to be written.
    pub async fn until_done(&self, is_followed: bool) -> Result<(), Findings> {
        let name = &self.pool.name;
        let mut progress = self.wait(|_| true).await?;
        report::note(format_args!("Flux has released {name}"));
        if progress.nodes != Succession::Done {
            progress = match self.command.pause {
                Some(pause) if is_followed => self.after_pause(pause).await?,
                Some(_) => progress,
                None => self.until_replaced().await?,
            };
        }
        report::warnings(&progress.findings, &[]);
        match progress.nodes {
            Succession::Unseen(why) if self.command.pause.is_none() => {
                self.unseen(&why, is_followed)
            }
            _ => self.cluster.finish_pool_upgrade(self.pool).await.map(drop),
        }
    }

    /// The time starts anew with each old node that has gone.
    async fn until_replaced(&self) -> Result<PoolProgress, Findings> {
        let (start, mut fewest) = (Instant::now(), usize::MAX);
        let time_to_drift = TIME_TO_DRIFT.min(self.command.timeout / 2);
        loop {
            let has_moved_on = |nodes: &Succession| match nodes {
                Succession::Done | Succession::Unseen(_) => true,
                Succession::Undrifted => start.elapsed() >= time_to_drift,
                Succession::Waiting { left, .. } => *left < fewest,
            };
            let progress = self.wait(has_moved_on).await?;
            let name = &self.pool.name;
            match progress.nodes {
                Succession::Waiting { left, .. } => {
                    fewest = left;
                    continue;
                }
                Succession::Done => report::note(format_args!("the nodes of {name} are ready")),
                Succession::Undrifted => {
                    report::note(format_args!("no node of {name} has drifted"))
                }
                Succession::Unseen(_) => {}
            }
            return Ok(progress);
        }
    }

    /// Time stands in for success, but not against a failure that can be seen.
    async fn after_pause(&self, pause: Duration) -> Result<PoolProgress, Findings> {
        report::note(format_args!(
            "pausing for {}",
            humantime::format_duration(pause)
        ));
        tokio::time::sleep(pause).await;
        self.wait(|nodes| {
            !matches!(
                nodes,
                Succession::Waiting {
                    failure: Some(_),
                    ..
                }
            )
        })
        .await
    }

    /// Until the pool is ready and its nodes are as `is_awaited` wants them.
    async fn wait(
        &self,
        is_awaited: impl Fn(&Succession) -> bool,
    ) -> Result<PoolProgress, Findings> {
        let look = async || {
            let progress = self.cluster.pool_progress(self.pool).await?;
            Ok(Look {
                is_awaited: progress.status.ready && is_awaited(&progress.nodes),
                progress,
            })
        };
        let why = match wait_for(self.command.timeout, look).await? {
            Some(look) if look.is_awaited => return Ok(look.progress),
            Some(look) => {
                report::warnings(&look.progress.findings, &[]);
                match look.progress.status.stalled {
                    true => format!("Flux has given up: {}", look.state()),
                    false => format!("the time has run out: {}", look.state()),
                }
            }
            None => "the API server has not answered".into(),
        };
        let name = &self.pool.name;
        let help = format!(
            "fix the cause and run this again, move it back with `--allow-downgrade`, or go on \
             without it: `--exclude {name}`"
        );
        let message = format!("{name} has not become ready; {why}");
        Err(Finding::error(Code::NotReady, "", message)
            .with_help(help)
            .into())
    }

    /// With no pool to protect and no access that has failed, this is only a warning.
    fn unseen(&self, why: &str, is_followed: bool) -> Result<(), Findings> {
        let name = &self.pool.name;
        let message = format!("it is not known whether the new nodes of {name} work, since {why}");
        let help = "run this again with the pattern of your contexts, such as `--workload-context \
                    '{cluster}'`, or to go on by time, with `--pause 30m`";
        if is_followed || self.command.names_workloads() {
            return Err(Finding::error(Code::NotSeen, "", message)
                .with_help(help)
                .into());
        }
        let warning = Finding::warning(Code::NotSeen, "", message).with_help(help);
        report::warnings(&warning.into(), &[]);
        Ok(())
    }
}

impl Look {
    fn state(&self) -> String {
        let PoolProgress { status, nodes, .. } = &self.progress;
        match nodes {
            Succession::Waiting {
                message, failure, ..
            } if status.ready => {
                let failure = failure
                    .iter()
                    .map(|cause| format!("; no node launches: {cause}"));
                format!("{message}{}", String::from_iter(failure))
            }
            Succession::Undrifted if status.ready => "no node has drifted so far".into(),
            _ => status.message.clone(),
        }
    }
}

impl Awaited for Look {
    fn is_settled(&self) -> bool {
        self.is_awaited || self.progress.status.stalled
    }

    fn progress(&self) -> Vec<String> {
        vec![format!("{}: {}", self.progress.status.name, self.state())]
    }
}
