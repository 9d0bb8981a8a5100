//! Makes the writes of a decision, and keeps track of them across attempts.

use super::api::{Api, WriteFailure};
use crate::findings::{Code, Findings, Report};
use crate::live::{Changes, Write};
use crate::plan::{ObjectPlan, Plan, PoolPlan};

/// What has been written so far, in this attempt and in earlier ones.
#[derive(Default)]
pub(super) struct Progress {
    objects: Vec<ObjectPlan>,
    /// The pools as they were planned before the first write. A later attempt sees them half
    /// changed.
    pools: Option<Vec<PoolPlan>>,
}

impl Progress {
    /// Tries each write as a dry run, and then makes them. It returns `None` if someone else wrote
    /// first.
    pub async fn attempt(
        &mut self,
        api: &Api,
        Changes { plan, writes }: Changes,
    ) -> Result<Option<Plan>, Findings> {
        for write in &writes {
            match api.write(write, true).await {
                Ok(()) => {}
                Err(WriteFailure::Conflict) => return Ok(None),
                Err(WriteFailure::Other(code, why)) if self.objects.is_empty() => {
                    return Err(failure(code, write, &why, "nothing was written"));
                }
                Err(WriteFailure::Other(code, why)) => {
                    return Err(failure(code, write, &why, &self.advice()));
                }
            }
        }
        for (write, object) in writes.iter().zip(&plan.objects) {
            match api.write(write, false).await {
                Ok(()) => {}
                Err(WriteFailure::Conflict) => return Ok(None),
                // Even the first write may have been made, and only its answer lost.
                Err(WriteFailure::Other(code, why)) => {
                    return Err(failure(code, write, &why, &self.advice()));
                }
            }
            self.pools.get_or_insert_with(|| plan.pools.clone());
            self.objects.push(object.clone());
        }
        let Self { objects, pools } = std::mem::take(self);
        Ok(Some(Plan {
            objects,
            pools: pools.unwrap_or(plan.pools),
            ..plan
        }))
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
