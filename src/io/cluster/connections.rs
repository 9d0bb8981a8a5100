//! Answers a decision's reads, from whichever of the two clusters each is for.

use super::api::Api;
use crate::base::findings::Findings;
use crate::live::{Observations, Step, Stop, WorkloadAccess};

pub(super) type Decide<'a, T> = dyn Fn(&Observations) -> Result<T, Stop> + Sync + 'a;

#[derive(Clone)]
pub(super) struct Connections {
    pub management: Api,
    pub workload: Option<Api>,
}

impl Connections {
    /// Without a second connection, only the management cluster's own workloads are asked for.
    pub fn to(&self, is_for_workload: bool) -> &Api {
        let workload = self.workload.as_ref().filter(|_| is_for_workload);
        workload.unwrap_or(&self.management)
    }

    /// No answers yet, for a decision that may look at the workload cluster.
    pub fn observations(&self) -> Observations {
        Observations::with_access(match self.workload {
            Some(_) => WorkloadAccess::Connected,
            None => WorkloadAccess::ManagementCluster,
        })
    }

    pub async fn decide<T>(
        &self,
        seen: &mut Observations,
        decision: &Decide<'_, T>,
    ) -> Result<T, Findings> {
        // A workload cluster that gives no answer is waited for once, and not for each read.
        let mut outage = None;
        loop {
            let reads = match seen.step(decision)? {
                Step::Done(result) => return Ok(result),
                Step::Needs(reads) => reads,
            };
            for read in reads {
                let api = self.to(read.workload);
                let answer = if read.workload {
                    api.read_or_say_why(&read, &mut outage).await
                } else {
                    api.read(&read).await?
                };
                seen.insert(read, answer);
            }
        }
    }
}
