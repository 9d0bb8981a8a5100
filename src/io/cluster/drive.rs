//! Carries out the steps of a run.

use futures_util::future::join_all;
use tokio::time::{Instant, sleep, timeout_at};

use super::ManagementCluster;
use super::api::Api;
use crate::base::findings::{Code, Finding, Findings};
use crate::compose::pin::ChartQuery;
use crate::live::{PulledChart, Read, Reply, Run, Step, WorkloadAccess};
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
        let mut run = run.with_dry_run(self.is_dry_run);
        if self.workload.is_some() {
            run = run.with_access(WorkloadAccess::Connected);
        }
        if let Some(timeout) = self.timeout {
            run = run.with_timeout(timeout);
        }
        let (start, mut reply) = (Instant::now(), Reply::Ready);
        loop {
            let read = |read: Read| async move { self.api(read.workload).read(&read).await };
            reply = match run.next(reply, start.elapsed()) {
                Step::Read(reads) => self
                    .in_time(join_all(reads.into_iter().map(read)))
                    .await
                    .map(Reply::Read),
                Step::Pull(queries) => self
                    .in_time(join_all(queries.into_iter().map(&pull)))
                    .await
                    .map(Reply::Pulled),
                Step::Write { write, dry_run } => self
                    .in_time(self.api(write.workload).write(&write, dry_run))
                    .await
                    .map(Reply::Written),
                Step::Sleep(pause) => self.in_time(sleep(pause)).await.map(|()| Reply::Ready),
                Step::Done(outcome) => return outcome,
            }
            .unwrap_or(Reply::Deadline);
        }
    }

    /// Without a second connection, only the management cluster's own workloads are asked for.
    fn api(&self, is_for_workload: bool) -> &Api {
        let workload = self.workload.as_ref().filter(|_| is_for_workload);
        workload.unwrap_or(&self.management)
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
