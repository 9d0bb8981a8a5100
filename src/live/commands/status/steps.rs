//! A pool's steps, and the phase that they come to.

use super::launch_advice::advice;
use crate::base::findings::{Code, Report, counted};
use crate::base::yaml::Path;
use crate::live::observed::{ClusterState, Machines, Observed, Progress, Readiness, Stop};
use crate::live::views::{JobView, PodView};
use crate::live::workload::{PoolNode, Selector, Stage, Workload, launch_failures, pool_nodes};
use crate::live::{Phase, PoolStep, StepName, StepState};
use crate::model::contract::Key;
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::{Condition, ConditionType, FoundRelease};

pub(super) struct Lifecycle<'a> {
    pub state: &'a ClusterState<'a>,
    pub workload: Workload<'a>,
    pub pool: &'a FoundRelease,
    pub readiness: &'a Readiness,
    pub machines: &'a Machines,
}

fn step(name: StepName, state: StepState, message: impl Into<String>) -> PoolStep {
    PoolStep {
        name,
        state,
        since: None,
        finished_at: None,
        message: message.into(),
    }
}

impl PoolStep {
    /// `end` counts only for a step that has ended.
    fn between(mut self, start: Option<&str>, end: Option<Condition<'_>>) -> Self {
        let has_ended = matches!(self.state, StepState::Done | StepState::Failed);
        self.since = start.map(String::from);
        let end = end
            .and_then(|condition| condition.since())
            .filter(|_| has_ended);
        self.finished_at = end.map(String::from);
        self
    }
}

pub(super) fn prewarms(pool: &FoundRelease) -> bool {
    pool.value_of(Key::Prewarm) == Some("true")
}

pub(super) fn machine_pool_step(
    found: &FoundRelease,
    readiness: &Readiness,
    machines: &Machines,
) -> PoolStep {
    let step = |state, message: &str| step(StepName::MachinePool, state, message);
    let pool = match &machines.pool {
        Observed::Found(pool) => pool,
        Observed::Absent if readiness.progress == Progress::Ready => {
            return step(StepState::Failed, "there is no MachinePool");
        }
        Observed::Absent => return step(StepState::Pending, "there is no MachinePool yet"),
        Observed::Forbidden(_) => {
            return step(
                StepState::Unknown,
                "the account may not read the MachinePool",
            );
        }
    };
    let step = match machines.trouble() {
        Some(trouble) => {
            let cause = MaskedValues::of_objects(found.objects()).removed_from(&trouble.cause);
            match trouble.is_failure {
                true => step(
                    StepState::Failed,
                    &format!("the MachinePool has failed: {cause}"),
                ),
                false => step(
                    StepState::InProgress,
                    &format!("the MachinePool is not ready yet: {cause}"),
                ),
            }
        }
        None if pool.is_provisioned() => step(StepState::Done, "the MachinePool is ready"),
        None => step(StepState::InProgress, "the MachinePool is not ready yet"),
    };
    let end = pool.condition(ConditionType::InfrastructureReady);
    step.between(
        pool.created_at(),
        end.or(pool.condition(ConditionType::Ready)),
    )
}

impl Lifecycle<'_> {
    pub fn phase_and_steps(&self, report: &mut Report) -> Result<(Phase, Vec<PoolStep>), Stop> {
        let machines = machine_pool_step(self.pool, self.readiness, self.machines);
        let nodes = self.nodes(machines.state == StepState::Done, report)?;
        let mut steps = vec![self.release(), machines, nodes];
        let unfinished = steps.iter().find(|step| step.state != StepState::Done);
        let phase = match unfinished.map(|it| (it.name, it.state)) {
            _ if self.is_being_removed() => Phase::Removing,
            _ if steps.iter().any(|step| step.state == StepState::Failed) => Phase::Failed,
            None => Phase::Ready,
            Some((_, StepState::Unknown)) => Phase::Unknown,
            Some((StepName::Nodes, StepState::InProgress)) => Phase::Scaling,
            Some(_) => Phase::Creating,
        };
        if prewarms(self.pool) {
            steps.push(self.prewarm()?);
        }
        Ok((phase, steps))
    }

    fn is_being_removed(&self) -> bool {
        let (pool, release) = (self.pool, &self.pool.release);
        // A deletion takes the source first. One that was never there is no sign of that.
        let has_lost_source =
            release.refers_to_oci_repository() && pool.source.is_none() && release.has_history();
        has_lost_source
            || pool
                .sources()
                .chain([&**release])
                .any(|object| object.is_being_deleted())
            || matches!(&self.machines.pool, Observed::Found(it) if it.is_being_deleted())
    }

    fn release(&self) -> PoolStep {
        let release = &self.pool.release;
        let ready = release.current(ConditionType::Ready);
        let state = match self.readiness.progress {
            Progress::Ready => StepState::Done,
            Progress::Stalled => StepState::Failed,
            Progress::Pending if ready.as_ref().is_some_and(Condition::is_false) => {
                StepState::Failed
            }
            Progress::Pending => StepState::InProgress,
        };
        step(StepName::Release, state, &self.readiness.message).between(release.created_at(), ready)
    }

    /// Until the pool is provisioned, it cannot have a NodePool.
    fn nodes(&self, is_provisioned: bool, report: &mut Report) -> Result<PoolStep, Stop> {
        let step = |state, message: String| step(StepName::Nodes, state, message);
        let name = self.pool.pool_name();
        let nodes = pool_nodes(self.workload, &name)?;
        let (mut failures, unread_events) = launch_failures(self.workload, &name, &nodes)?;
        failures.retain(|failure| is_provisioned || failure.stage != Stage::NoNodePool);
        if let Some(last) = failures.last() {
            let cause = MaskedValues::of_objects(self.pool.objects()).removed_from(&last.cause);
            let advice = advice(self.state, self.pool, last)?;
            let message = format!("Karpenter cannot launch a node of {name}: {cause}");
            report
                .warning(Code::LaunchFailed, Path::ROOT, &message)
                .help(&advice);
            let state = match last.stage {
                Stage::NoNodePool => StepState::Pending,
                Stage::NodePool => StepState::Failed,
                Stage::Launch | Stage::Join => StepState::InProgress,
            };
            let start = failures.iter().filter_map(|it| it.time.as_deref()).min();
            return Ok(step(state, format!("{message} ({advice})")).between(start, None));
        }
        let count =
            |is_it: fn(&PoolNode) -> bool| nodes.nodes.iter().filter(|node| is_it(node)).count();
        let launching = count(PoolNode::is_starting);
        let terminating = count(|node| matches!(node, PoolNode::Terminating(_)));
        let running = counted(nodes.nodes.len() - launching - terminating, "node");
        Ok(match nodes.unread().or(unread_events.as_ref()) {
            Some(unread) => {
                let consequence = "it is not known whether nodes can launch";
                self.workload.warn(unread, Path::ROOT, consequence, report);
                step(StepState::Unknown, unread.to_string())
            }
            None if launching + terminating == 0 => step(StepState::Done, running),
            None => {
                let message =
                    format!("{running}, {launching} launching, {terminating} terminating");
                let claims = nodes.nodes.iter().filter(|node| node.is_starting());
                let start = claims.filter_map(|claim| claim.claim()?.created_at()).min();
                step(StepState::InProgress, message).between(start, None)
            }
        })
    }

    fn prewarm(&self) -> Result<PoolStep, Stop> {
        let step = |state, message: &str| step(StepName::Prewarm, state, message);
        let job = match self
            .state
            .get::<JobView>(&JobView::name_for(&self.pool.pool_name()))?
        {
            Observed::Found(job) => job,
            Observed::Absent if self.pool.release.running_version().is_some() => {
                return Ok(step(StepState::Done, "the Job is gone since the install"));
            }
            Observed::Absent => return Ok(step(StepState::Pending, "there is no Job yet")),
            Observed::Forbidden(_) => {
                return Ok(step(StepState::Unknown, "the account may not read the Job"));
            }
        };
        let holds = |wanted| job.condition(wanted).filter(Condition::is_true);
        let (complete, failed) = (holds(ConditionType::Complete), holds(ConditionType::Failed));
        let outcome = match (&complete, &failed) {
            (Some(_), _) => step(StepState::Done, "the placeholder has held its node"),
            (None, None) => step(
                StepState::InProgress,
                "the placeholder waits for a node or holds it",
            ),
            (None, Some(why)) if why.reason() == Some("DeadlineExceeded") => {
                step(StepState::Failed, "the Job has reached its deadline")
            }
            // A Job whose pod is preempted fails too, and that is the purpose of a placeholder.
            (None, Some(_)) => {
                let of_job = Selector::Label("job-name", job.shown_name());
                match self.workload.list::<PodView>(job.namespace(), of_job)? {
                    Ok(pods) if pods.iter().any(PodView::has_crashed) => {
                        step(StepState::Failed, "the placeholder's container has failed")
                    }
                    Ok(_) => step(StepState::Done, "a workload has preempted the placeholder"),
                    Err(unread) => step(
                        StepState::Unknown,
                        &format!("the Job has ended, and {unread}"),
                    ),
                }
            }
        };
        Ok(outcome.between(job.created_at(), complete.or(failed)))
    }
}
