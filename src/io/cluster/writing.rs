//! Makes the writes of a decision, and keeps track of them across attempts.

use super::api::WriteFailure;
use super::connections::Connections;
use crate::base::findings::{Code, Findings, Report};
use crate::base::yaml::Path;
use crate::gitops::plan::{ObjectPlan, Plan, PoolPlan};
use crate::live::Write;

/// How often a decision is made again because someone else wrote first.
const MOST_ATTEMPTS: usize = 8;

/// What has been written so far, in this attempt and in earlier ones.
#[derive(Default)]
pub(super) struct Progress {
    objects: Vec<ObjectPlan>,
    /// The pools as they were planned before the first write. A later attempt sees them half
    /// changed.
    pools: Option<Vec<PoolPlan>>,
    conflicts: usize,
}

impl Progress {
    /// Tries each write as a dry run, and then makes them. Then `plan` gets those of earlier
    /// attempts too. It returns false if someone else wrote first.
    pub async fn attempt(
        &mut self,
        connections: &Connections,
        plan: &mut Plan,
        writes: &[Write],
    ) -> Result<bool, Findings> {
        for write in writes {
            match connections.to(write.workload).write(write, true).await {
                Ok(()) => {}
                Err(WriteFailure::Conflict) => return self.count_conflict(),
                Err(WriteFailure::Other(code, why)) if self.objects.is_empty() => {
                    return Err(failure(code, write, &why, "nothing was written"));
                }
                Err(WriteFailure::Other(code, why)) => {
                    return Err(failure(code, write, &why, &self.advice()));
                }
            }
        }
        let earlier = self.objects.clone();
        for (write, object) in writes.iter().zip(&plan.objects) {
            match connections.to(write.workload).write(write, false).await {
                Ok(()) => {}
                Err(WriteFailure::Conflict) => return self.count_conflict(),
                // Even the first write may have been made, and only its answer lost.
                Err(WriteFailure::Other(code, why)) => {
                    return Err(failure(code, write, &why, &self.advice()));
                }
            }
            self.pools.get_or_insert_with(|| plan.pools.clone());
            self.objects.push(object.clone());
        }
        plan.objects.splice(..0, earlier);
        if let Some(pools) = self.pools.take() {
            plan.pools = pools;
        }
        Ok(true)
    }

    pub fn has_written(&self) -> bool {
        !self.objects.is_empty()
    }

    fn count_conflict(&mut self) -> Result<bool, Findings> {
        self.conflicts += 1;
        if self.conflicts < MOST_ATTEMPTS {
            return Ok(false);
        }
        let (message, help) = (
            "someone else keeps changing these objects",
            "run it again to finish",
        );
        Err(Report::refusal(Code::ClusterUnavailable, message, help).finish(&[]))
    }

    fn advice(&self) -> String {
        format!(
            "{} writes were made before it; run it again to finish",
            self.objects.len()
        )
    }
}

fn failure(code: Code, write: &Write, why: &str, help: &str) -> Findings {
    Report::refusal(code, format!("cannot {write}: {why}"), help).finish(&[])
}

/// A refusal usually means that nothing was written, so this one must say otherwise.
pub(super) fn after_deletion(refusal: Findings) -> Findings {
    let mut report = Report::default();
    let message = "the pool is deleted, but its companions or its backend may be left";
    let help = "run it again to finish; a slice that is still whole stays, until another pool is \
                the last to go";
    report
        .warning(Code::BeingDeleted, Path::ROOT, message)
        .help(help);
    refusal.followed_by(report.finish(&[]))
}
