//! Chooses the pools of an upgrade, and puts them in order.

use super::pool::{PoolOutcome, Upgrade};
use super::replacement::Replacement;
use super::result::{PoolUpgrade, UpgradeInputs, UpgradePlan, Upgrading};
use super::targets::targets;
use crate::base::findings::{Code, Draft, Findings, Remedy, Report};
use crate::base::yaml::Path;
use crate::gitops::plan::{Change, ObjectPlan, Plan};
use crate::gitops::upgrade::{Unmatched, UpgradeOptions};
use crate::live::commands::status::status_of_pool;
use crate::live::observed::{
    ClusterState, Machines, Observations, Readiness, Stop, no_such_cluster, together,
};
use crate::live::writes::Changes;
use crate::live::{LiveOptions, Target};
use crate::rules::manifest::{FoundRelease, MetadataMap};

/// The decision of [`plan_upgrade`](crate::live::plan_upgrade()).
pub(crate) fn plan_upgrade(
    options: &UpgradeOptions,
    inputs: &UpgradeInputs,
    live: &LiveOptions,
    seen: &Observations,
) -> Result<Upgrading, Stop> {
    let (mut unmatched, mut report) = (Unmatched::of(options), Report::in_order());
    let targets = targets(options, &mut unmatched, seen, &mut report)?;
    let states = together(
        targets
            .into_iter()
            .map(|target| Ok((read(&target, seen)?, target))),
    )?;
    let mut taken = Vec::new();
    for (state, target) in &states {
        let pools = state.inventory.pools();
        let pools = pools.filter(|pool| unmatched.takes(state.name.as_str(), &pool.pool_name()));
        taken.extend(pools.map(|found| (target, state, found)));
    }
    unmatched.refuse(&mut report);

    let mut upgrade = Upgrade::new(options, inputs, live);
    let outcomes = together(
        taken
            .iter()
            .map(|(_, state, found)| upgrade.decide(state, found)),
    )?;
    if !upgrade.queries.is_empty() {
        return Ok(Upgrading::NeedsCharts(upgrade.queries));
    }
    // To skip a pool that is named, or all pools, would look like success.
    let is_decided = |outcome: &PoolOutcome| matches!(outcome, PoolOutcome::Decided { .. });
    let may_skip = options.pools.is_empty() && outcomes.iter().any(is_decided);
    let (mut whole, mut findings) = (UpgradePlan::default(), Vec::new());
    for ((target, state, found), outcome) in taken.into_iter().zip(outcomes) {
        let of_pool = match outcome {
            PoolOutcome::NeedsChart => continue,
            PoolOutcome::Skipped(obstacles) => {
                whole.plan.checked.passed_over += 1;
                skipped(found, obstacles, may_skip)
            }
            PoolOutcome::Decided {
                request,
                decision,
                is_moved,
            } => match decision.conclude() {
                Err(refusal) => with_way_round(refusal),
                Ok(Changes { mut plan, .. }) => {
                    let wait = reason_to_wait(state, found)?.filter(|_| !is_moved);
                    if is_moved || wait.is_some() {
                        whole.pools.push(PoolUpgrade {
                            target: target.clone(),
                            name: found.pool_name(),
                            request: *request,
                            objects: plan.objects.clone(),
                            is_resumed: !is_moved,
                        });
                    }
                    plan.findings.extend(wait.into_iter().flatten());
                    add(&mut whole.plan, plan)
                }
            },
        };
        findings.push((found.pool_name(), of_pool));
    }
    let findings = report.finish(&[]).followed_by(Findings::of_pools(findings));
    whole.plan.findings = findings.into_result()?;
    whole.pools.sort_by_key(|pool| !pool.is_resumed);
    whole.unrendered = upgrade.judge.into_jobs();
    Ok(Upgrading::Planned(Box::new(whole)))
}

/// The decision of [`upgrade_pool`](crate::live::upgrade_pool()).
pub(crate) fn upgrade_pool(
    planned: &PoolUpgrade,
    options: &UpgradeOptions,
    inputs: &UpgradeInputs,
    live: &LiveOptions,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let has_moved_on = || {
        let message = format!(
            "{} or its cluster has changed since the plan was made",
            planned.name
        );
        Stop::refusal(Code::Conflict, message, "plan the upgrade again")
    };
    let (state, _) = ClusterState::require(seen, &planned.target)?;
    state.read_ahead();
    let found = state.release(&planned.name).ok_or_else(has_moved_on)?;
    let mut upgrade = Upgrade::new(options, inputs, live);
    upgrade.notes_replacement = true;
    let PoolOutcome::Decided { decision, .. } = upgrade.decide(&state, found)? else {
        return Err(has_moved_on());
    };
    let changes = decision.conclude()?;
    // The annotations that this writes are no part of the pool, and depend on the moment.
    let is_planned = |object: &ObjectPlan| {
        let same_kind = planned.objects.iter().filter(|it| it.kind == object.kind);
        let shown: Vec<&Change> = same_kind.flat_map(|it| &it.details).collect();
        let is_own_note = |it: &Change| it.path.starts_with(MetadataMap::Annotations.path());
        object
            .details
            .iter()
            .all(|it| is_own_note(it) || shown.contains(&it))
    };
    if !changes.plan.objects.iter().all(is_planned) {
        return Err(has_moved_on());
    }
    options.objections_to(&changes.plan).into_result()?;
    Ok(changes)
}

/// Its Cluster may be gone.
fn read<'a>(target: &Target, seen: &'a Observations) -> Result<ClusterState<'a>, Stop> {
    let state = ClusterState::find(seen, target)?.ok_or_else(|| no_such_cluster(target))?;
    let pools: Vec<String> = state
        .inventory
        .pools()
        .map(FoundRelease::pool_name)
        .collect();
    if !pools.is_empty() {
        state.read_ahead();
        let _ = Machines::read_all(&state, &pools);
    }
    Ok(state)
}

fn skipped(found: &FoundRelease, obstacles: Findings, only_warns: bool) -> Findings {
    let mut report = Report::in_order();
    for obstacle in obstacles {
        let finding = report.push(obstacle.into());
        finding.message = format!("{} is not upgraded: {}", found.pool_name(), finding.message);
        finding.warn_only_if(only_warns);
    }
    report.finish(&[])
}

/// One pool that cannot move must not keep the others from it.
fn with_way_round(refusal: Findings) -> Findings {
    let mut report = Report::in_order();
    for finding in refusal {
        let finding: &mut Draft = report.push(finding.into());
        if finding.is_error() {
            let help = finding.help.take().map(|help| help + "; or ");
            finding
                .help(help.unwrap_or_default() + "go on without it")
                .remedy(Remedy::Exclude);
        }
    }
    report.finish(&[])
}

/// The warning about a pool that an upgrade must not go past, even if it needs no change.
fn reason_to_wait(
    state: &ClusterState<'_>,
    found: &FoundRelease,
) -> Result<Option<Findings>, Stop> {
    let machines = Machines::of(state, &found.pool_name())?;
    let status = status_of_pool(
        found,
        &Readiness::of(found),
        &machines,
        &mut Report::default(),
    );
    let why = match Replacement::of(found) {
        _ if !status.ready => format!("is not ready: {}", status.message),
        Some(_) => "the successors of its nodes have not been seen".into(),
        None => return Ok(None),
    };
    let mut report = Report::default();
    report
        .warning(
            Code::NotReady,
            Path::ROOT,
            format!("{} needs no change, and {why}", status.name),
        )
        .help("the upgrade sees to it first; or go on without it")
        .remedy(Remedy::Exclude);
    Ok(Some(report.finish(&[])))
}

/// Returns the findings of the part.
fn add(whole: &mut Plan, part: Plan) -> Findings {
    whole.checked.pools += part.pools.len();
    whole.needs_review |= part.needs_review;
    whole.objects.extend(part.objects);
    whole.pools.extend(part.pools);
    part.findings
}
