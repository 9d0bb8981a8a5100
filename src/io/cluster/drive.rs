//! Carries out the steps of a run.

use std::time::SystemTime;

use futures_util::future::join_all;
use tokio::time::{Instant, sleep, timeout_at};

use super::ManagementCluster;
use super::workload::Connected;
use crate::base::findings::{Code, Finding, Findings};
use crate::compose::pin::ChartQuery;
use crate::live::{Answer, PulledChart, Read, Reply, Run, Step};
use crate::model::names::VersionRange;

impl ManagementCluster {
    pub(super) async fn drive<T>(&self, run: Run<T>) -> Result<T, Findings> {
        self.drive_pulling(run, |query| async { not_given(query) })
            .await
    }

    pub(super) async fn drive_pulling<T, F: Future<Output = PulledChart>>(
        &self,
        run: Run<T>,
        pull: impl Fn(ChartQuery) -> F,
    ) -> Result<T, Findings> {
        let mut run = run
            .with_dry_run(self.is_dry_run)
            .with_time(SystemTime::now());
        if let Some(workload) = &self.workload {
            run = run.with_access(workload.access());
        }
        if let Some(timeout) = self.timeout {
            run = run.with_timeout(timeout);
        }
        let (start, mut reply) = (Instant::now(), Reply::Ready);
        let mut workload: Option<Connected> = None;
        loop {
            let step = run.next(reply, start.elapsed());
            if let (None, Some(connection)) = (&workload, &self.workload) {
                let opened = connection.open(run.workload_cluster().cloned());
                workload = self.in_time(opened).await.flatten();
            }
            // Without a second connection, only the management cluster's own workloads are asked
            // for.
            let api = |is_for_workload| match &workload {
                Some(connected) if is_for_workload => connected
                    .as_ref()
                    .map_err(|why| Answer::Failed(why.clone())),
                _ => Ok(&self.management),
            };
            let read = |read: Read| async move {
                match api(read.workload) {
                    Ok(api) => api.read(&read).await,
                    Err(failed) => failed,
                }
            };
            reply = match step {
                Step::Read(reads) => self
                    .in_time(join_all(reads.into_iter().map(read)))
                    .await
                    .map(Reply::Read),
                Step::Pull(queries) => self
                    .in_time(join_all(queries.into_iter().map(&pull)))
                    .await
                    .map(Reply::Pulled),
                Step::Write { write, dry_run } => match api(write.workload) {
                    Ok(api) => self
                        .in_time(api.write(&write, dry_run))
                        .await
                        .map(Reply::Written),
                    Err(failed) => Some(Reply::Written(failed)),
                },
                Step::Sleep(pause) => self.in_time(sleep(pause)).await.map(|()| Reply::Ready),
                Step::Done(outcome) => return outcome,
            }
            .unwrap_or(Reply::Deadline);
        }
    }

    /// `None` if the deadline comes first.
    async fn in_time<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        match self.deadline.map(Instant::from_std) {
            Some(deadline) if deadline <= Instant::now() => None,
            Some(deadline) => timeout_at(deadline, work).await.ok(),
            None => Some(work.await),
        }
    }
}

fn not_given(query: ChartQuery) -> PulledChart {
    let range = query.range.as_ref().map_or("", VersionRange::as_str);
    let message = format!(
        "{} {range} is not among the charts that were given",
        query.url
    );
    let why = Finding::error(Code::NoSuchVersion, "", message).with_help("give it too");
    PulledChart::failed(query.url, why.into())
}
