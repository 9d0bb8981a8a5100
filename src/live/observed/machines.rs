//! What a pool's chart has put on the management cluster.

use super::{ClusterState, Observations, Observed, Stop, together};
use crate::base::kubernetes::Kind;
use crate::rules::manifest::{Condition, ConditionType, KarpenterPoolView, MachinePoolView};

/// The two objects that have a pool's full name.
pub(crate) struct Machines {
    pub pool: Observed<MachinePoolView>,
    pub karpenter: Observed<KarpenterPoolView>,
}

/// What the pool's controller could not do.
pub(crate) struct Trouble {
    pub cause: String,
    /// Whether it is more than a step of a first setup that has not ended yet.
    pub is_failure: bool,
}

impl Machines {
    pub fn of(state: &ClusterState<'_>, pool: &str) -> Result<Self, Stop> {
        let (machines, karpenter) = (state.get(pool), state.get(pool));
        Ok(Self {
            pool: machines?,
            karpenter: karpenter?,
        })
    }

    /// Reads those of these pools at once, so that looking one up needs no read.
    pub fn read_all(state: &ClusterState<'_>, pools: &[String]) -> Result<(), Stop> {
        let read = |kind| state.read_all(kind, pools.iter().cloned());
        // Where the second kind is not served, asking for each object finds none.
        let karpenter = Stop::if_known(read(Kind::KarpenterMachinePool)).map(drop);
        together([read(Kind::MachinePool), karpenter]).map(drop)
    }

    /// From the lists of a whole fleet.
    pub fn in_lists(
        seen: &Observations,
        scope: Option<&str>,
        (namespace, pool): (&str, &str),
    ) -> Result<Self, Stop> {
        let machines = seen.get_in_list(scope, namespace, pool);
        let karpenter = Stop::if_known(seen.get_in_list(scope, namespace, pool));
        Ok(Self {
            pool: machines?,
            karpenter: karpenter?.unwrap_or(Observed::Absent),
        })
    }

    /// The controller leaves a pool provisioned when it can no longer update it, so only the
    /// conditions tell.
    pub fn trouble(&self) -> Option<Trouble> {
        let Observed::Found(machines) = &self.pool else {
            return None;
        };
        let mut unmet: Vec<Condition<'_>> = match &self.karpenter {
            Observed::Found(karpenter) => karpenter.conditions().collect(),
            _ => Vec::new(),
        };
        unmet.extend(machines.condition(ConditionType::InfrastructureReady));
        let is_provisioned = machines.is_provisioned();
        unmet.extend(
            machines
                .condition(ConditionType::Ready)
                .filter(|_| !is_provisioned),
        );
        unmet.retain(Condition::is_false);

        let is_only_waiting = |it: &Condition<'_>| {
            ["Ready", "InfrastructureReady", "BootstrapDataReady"].contains(&it.name())
        };
        let has_failed = machines.phase() == Some("Failed");
        let is_failure = has_failed || is_provisioned || !unmet.iter().all(is_only_waiting);
        let telling = unmet
            .iter()
            .min_by_key(|it| (is_only_waiting(it), it.name() == "Ready"));
        let cause = telling.map(Condition::cause);
        let cause = cause.or_else(|| has_failed.then(|| "its phase is Failed".into()))?;
        Some(Trouble { cause, is_failure })
    }
}
