//! Each pool's and companion's chart, and Flux's word on it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::leaving::{leaving_pool, leaving_pools};
use super::steps::{Lifecycle, machine_pool_step, prewarms};
use crate::base::findings::{Code, Findings, Report, quoted};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Path;
use crate::live::guards::{check_full_name, warn_of_begun_teardown};
use crate::live::observed::{
    ClusterState, Machines, Observations, Observed, Progress, Readiness, Stop, Undeployed,
    UndeployedValue, no_such_cluster, together,
};
use crate::live::views::JobView;
use crate::live::workload::{Workload, read_launches_ahead};
use crate::live::{LiveOptions, Phase, PoolStep, StepName, StepState, Target};
use crate::model::names::PoolName;
use crate::model::request::Role;
use crate::rules::manifest::{FoundRelease, MachinePoolView};

/// The state of a cluster's pools and companions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ClusterStatus {
    /// Each pool. A deleted one is among them until its MachinePool is gone.
    pub pools: Vec<PoolStatus>,
    /// The GPU operator and the serving slice, as far as the cluster has them.
    pub companions: Vec<PoolStatus>,
    /// Warnings about what Flux does not report.
    pub findings: Findings,
}

/// The state of one pool or companion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PoolStatus {
    /// The pool's full name, `<cluster>-<pool>`, or the name of the companion's release.
    pub name: String,
    /// Its release's namespace.
    pub namespace: String,
    /// The chart's tag, or the range that it floats in. It is empty once the release is gone.
    pub version: String,
    /// The chart's digest, if that is pinned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// The version of the chart that Helm has deployed, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running_version: Option<String>,
    /// The values that run in the place of its release's, while Flux has not deployed those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undeployed: Vec<UndeployedValue>,
    /// Whether Flux has released the pinned chart with the present specification. A pool must also
    /// have its MachinePool, and no step of its phase may have failed.
    pub ready: bool,
    /// Whether Flux has given up on that chart and specification, until something changes.
    pub stalled: bool,
    /// The MachinePool's replicas, if it can be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<u32>,
    /// What it waits for, or Flux's message, without the pool's masked values and any login in a URL.
    pub message: String,
    /// A pool's steps in one word. Unlike `ready`, it waits for the nodes too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<Phase>,
    /// A pool's steps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<PoolStep>,
}

/// The decision of [`cluster_status`](crate::live::cluster_status()).
pub(crate) fn cluster_status(
    target: &Target,
    pool: Option<&PoolName>,
    seen: &Observations,
) -> Result<ClusterStatus, Stop> {
    let options = LiveOptions::default();
    let Some(pool) = pool else {
        return status_of_all(&ClusterState::require(seen, target)?.0, &options);
    };
    let cluster = &target.cluster;
    let namespace =
        ClusterState::namespace_of(seen, target)?.ok_or_else(|| no_such_cluster(target))?;
    let read_pool = |name: &str| ClusterState::read_pool(seen, &namespace, cluster, name);
    let state = read_pool(pool.within(cluster).as_str())?;
    if state.cluster.is_none() {
        return Err(no_such_cluster(target));
    }
    let leaving = leaving_pool(&state, pool)?;
    if state.inventory.pools().next().is_none() && !matches!(leaving, Observed::Found(_)) {
        check_full_name(&read_pool(pool.as_str())?, pool)?;
        let mut message = format!("there is no pool {}", pool.within(cluster));
        if let Observed::Forbidden(read) = &leaving {
            let why = seen.why_unread(read);
            message += &format!("; {why}, so a deleted one may still have nodes");
        }
        return Err(Stop::refusal(Code::NotFound, message, "check the name"));
    }
    let leaving = leaving.if_readable();
    status_with(&state, leaving.as_slice(), &options, Report::in_order())
}

pub(super) fn status_of_all(
    state: &ClusterState<'_>,
    options: &LiveOptions,
) -> Result<ClusterStatus, Stop> {
    let mut report = Report::in_order();
    let leaving = leaving_pools(state, &mut report)?;
    status_with(state, &leaving, options, report)
}

/// `leaving` are the MachinePools of deleted pools.
fn status_with(
    state: &ClusterState<'_>,
    leaving: &[MachinePoolView],
    options: &LiveOptions,
    mut report: Report,
) -> Result<ClusterStatus, Stop> {
    let pools: Vec<&FoundRelease> = state.inventory.pools().collect();
    let names: Vec<String> = pools.iter().map(|pool| pool.pool_name()).collect();
    let prewarmed = pools.iter().filter(|pool| prewarms(pool));
    let jobs = prewarmed.map(|it| JobView::name_for(&it.pool_name()));
    together([
        Machines::read_all(state, &names),
        state.read_all(Kind::Job, jobs),
    ])?;
    let workload = Workload::of(state, options)?;
    for name in &names {
        read_launches_ahead(workload, name);
    }

    let (mut pools, mut companions) = (Vec::new(), Vec::new());
    for found in &state.inventory.releases {
        match found.role {
            Role::Pool => pools.push(status_with_steps(state, workload, found, &mut report)?),
            Role::Companion(_) => {
                companions.push(status_of(found, &Readiness::of(found), &mut report))
            }
        }
    }
    pools.extend(leaving.iter().map(status_of_leaving));
    warn_of_begun_teardown(state, &mut report)?;
    Ok(ClusterStatus {
        pools,
        companions,
        findings: report.finish(&[]),
    })
}

pub(in crate::live::commands) fn status_with_steps(
    state: &ClusterState<'_>,
    workload: Workload<'_>,
    pool: &FoundRelease,
    report: &mut Report,
) -> Result<PoolStatus, Stop> {
    let machines = &Machines::of(state, &pool.pool_name())?;
    let readiness = &Readiness::of(pool);
    let mut status = status_of_pool(pool, readiness, machines, report);
    let lifecycle = Lifecycle {
        state,
        workload,
        pool,
        readiness,
        machines,
    };
    let (phase, steps) = lifecycle.phase_and_steps(report)?;
    let failed = steps.iter().find(|step| step.state == StepState::Failed);
    if let Some(failed) = failed.filter(|_| phase == Phase::Failed) {
        status.withhold_ready(&failed.message);
    }
    (status.phase, status.steps) = (Some(phase), steps);
    Ok(status)
}

pub(super) fn status_of_leaving(machines: &MachinePoolView) -> PoolStatus {
    let message = match machines.is_being_deleted() {
        true => "its release is gone, and its MachinePool is terminating",
        false => "its release is gone, and its MachinePool has not been deleted",
    };
    let step = PoolStep {
        name: StepName::MachinePool,
        state: StepState::InProgress,
        since: machines.deleted_at().map(String::from),
        finished_at: None,
        message: message.into(),
    };
    PoolStatus {
        name: machines.shown_name().into(),
        namespace: machines.shown_namespace().into(),
        version: String::new(),
        digest: None,
        running_version: None,
        undeployed: Vec::new(),
        ready: false,
        stalled: false,
        replicas: machines.replicas(),
        message: message.into(),
        phase: Some(Phase::Removing),
        steps: vec![step],
    }
}

pub(crate) fn status_of(
    found: &FoundRelease,
    readiness: &Readiness,
    report: &mut Report,
) -> PoolStatus {
    warn_of_stale_digest(found, report);
    warn_of_unjudged_source(found, report);
    let progress = readiness.progress;
    PoolStatus {
        name: found.pool_name(),
        namespace: found.release.shown_namespace().into(),
        version: found.range_or_tag().unwrap_or_default(),
        digest: found.digest().map(String::from),
        running_version: found.release.running_version().map(|it| it.to_string()),
        undeployed: Vec::new(),
        ready: progress == Progress::Ready,
        stalled: progress == Progress::Stalled,
        replicas: None,
        message: readiness.message.clone(),
        phase: None,
        steps: Vec::new(),
    }
}

impl PoolStatus {
    fn withhold_ready(&mut self, cause: &str) {
        if self.ready {
            self.ready = false;
            self.message = format!("Flux has released it, but {cause}");
        }
    }
}

/// A pool's state, as far as the management cluster tells.
///
/// Before Flux 2.8, a pool that is made again over its terminating MachinePool is released at once,
/// and stays so when that is gone.
pub(in crate::live::commands) fn status_of_pool(
    found: &FoundRelease,
    readiness: &Readiness,
    machines: &Machines,
    report: &mut Report,
) -> PoolStatus {
    let mut status = status_of(found, readiness, report);
    if let Some(undeployed) = Undeployed::of(found, machines) {
        undeployed.warn(report);
        status.undeployed = undeployed.values;
    }
    match &machines.pool {
        Observed::Found(machines) => {
            status.replicas = machines.replicas();
            if machines.is_being_deleted() {
                status.withhold_ready("its MachinePool is terminating");
            }
        }
        Observed::Absent if status.ready => {
            let message = format!(
                "Flux has released {}, but there is no MachinePool of that name to launch nodes",
                status.name
            );
            report
                .warning(Code::NotFound, Path::ROOT, message)
                .help("delete the pool, and create it again when it is gone");
        }
        Observed::Forbidden(_) if status.ready => {
            let message = format!(
                "the account may not read MachinePool {}, so only Flux's verdict is known",
                status.name
            );
            report
                .warning(Code::Assumed, Path::ROOT, message)
                .help("it may be missing or terminating: let the account get MachinePools");
        }
        Observed::Absent | Observed::Forbidden(_) => {}
    }
    if let (Observed::Found(_), Observed::Forbidden(_)) = (&machines.pool, &machines.karpenter)
        && status.ready
    {
        let message = format!(
            "the account may not read KarpenterMachinePool {}, so an error there is not seen",
            status.name
        );
        report
            .warning(Code::Assumed, Path::ROOT, message)
            .help("let the account get and list KarpenterMachinePools");
    }
    let step = machine_pool_step(found, readiness, machines);
    if step.state == StepState::Failed {
        status.withhold_ready(&step.message);
    }
    status
}

/// Flux goes by the digest and ignores the tag, so editing only the tag changes nothing.
fn warn_of_stale_digest(found: &FoundRelease, report: &mut Report) {
    let release = &found.release;
    if found.digest().is_some()
        && found.digest() == release.attempted_digest()
        && let (Some(tagged), Some(held)) = (found.version(), release.attempted_version())
        && tagged.triple() != held.triple()
    {
        let message = format!(
            "{} has the tag {tagged}, but its digest holds chart {held}, and Flux goes by that",
            found.name()
        );
        report
            .warning(Code::StaleDigest, Path::ROOT, message)
            .help("pin the digest of the tag, or remove the digest");
    }
}

fn warn_of_unjudged_source(found: &FoundRelease, report: &mut Report) {
    if !found.release.refers_to_oci_repository() {
        let message = format!(
            "the chart of {} comes from no OCIRepository, so only its release is judged",
            quoted(found.name())
        );
        report
            .warning(Code::Assumed, Path::ROOT, message)
            .help("look at its source too");
    }
}
