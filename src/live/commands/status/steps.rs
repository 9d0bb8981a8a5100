//! A pool's steps, and the phase that they come to.

use super::launch_advice::advice;
use crate::base::findings::{Code, Report, counted};
use crate::base::yaml::Path;
use crate::live::observed::{ClusterState, Observed, Progress, Readiness, Stop};
use crate::live::views::{JobView, PodView};
use crate::live::workload::{PoolNode, Selector, Workload, launch_failures, pool_nodes};
use crate::live::{Phase, PoolStep, StepName, StepState};
use crate::model::contract::Key;
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::{Condition, ConditionType, FoundRelease, MachinePoolView};

pub(super) struct Lifecycle<'a> {
    pub state: &'a ClusterState<'a>,
    pub workload: Workload<'a>,
    pub pool: &'a FoundRelease,
    pub readiness: &'a Readiness,
    pub machines: &'a Observed<MachinePoolView>,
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

impl Lifecycle<'_> {
    pub fn phase_and_steps(&self, report: &mut Report) -> Result<(Phase, Vec<PoolStep>), Stop> {
        let mut steps = vec![self.release(), self.machine_pool(), self.nodes(report)?];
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
            || matches!(self.machines, Observed::Found(it) if it.is_being_deleted())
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

    fn machine_pool(&self) -> PoolStep {
        let step = |state, message| step(StepName::MachinePool, state, message);
        let machines = match self.machines {
            Observed::Found(machines) => machines,
            Observed::Absent => return step(StepState::Pending, "there is no MachinePool yet"),
            Observed::Forbidden(_) => {
                return step(
                    StepState::Unknown,
                    "the account may not read the MachinePool",
                );
            }
        };
        let step = if machines.is_ready() {
            step(StepState::Done, "the MachinePool is ready")
        } else {
            step(StepState::InProgress, "the MachinePool is not ready yet")
        };
        step.between(machines.created_at(), machines.readiness())
    }

    fn nodes(&self, report: &mut Report) -> Result<PoolStep, Stop> {
        let step = |state, message: String| step(StepName::Nodes, state, message);
        let name = self.pool.pool_name();
        let nodes = pool_nodes(self.workload, &name)?;
        let (failures, unread_events) = launch_failures(self.workload, &name, &nodes)?;
        if let Some(last) = failures.last() {
            let cause = format!("{}: {}", last.reason, last.message);
            let cause = MaskedValues::of_objects(self.pool.objects()).removed_from(&cause);
            let advice = advice(self.state, self.pool, last)?;
            let message = format!("Karpenter cannot launch a node of {name}: {cause}");
            report
                .warning(Code::LaunchFailed, Path::ROOT, &message)
                .help(&advice);
            let failed = step(StepState::InProgress, format!("{message} ({advice})"));
            return Ok(failed.between(failures[0].time.as_deref(), None));
        }
        let count =
            |is_it: fn(&PoolNode) -> bool| nodes.nodes.iter().filter(|node| is_it(node)).count();
        let launching = count(|node| matches!(node, PoolNode::Launching(_)));
        let terminating = count(|node| matches!(node, PoolNode::Terminating(_)));
        let running = counted(nodes.nodes.len() - launching - terminating, "node");
        let unread = nodes.unread_claims.as_ref().or(nodes.unread_nodes.as_ref());
        Ok(match unread.or(unread_events.as_ref()) {
            Some(unread) => {
                let consequence = "it is not known whether nodes can launch";
                self.workload.warn(unread, Path::ROOT, consequence, report);
                step(StepState::Unknown, unread.to_string())
            }
            None if launching + terminating == 0 => step(StepState::Done, running),
            None => {
                let message =
                    format!("{running}, {launching} launching, {terminating} terminating");
                let claims = nodes
                    .nodes
                    .iter()
                    .filter(|node| matches!(node, PoolNode::Launching(_)));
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
