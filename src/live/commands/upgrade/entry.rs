//! Chooses the pools of an upgrade, and puts them in order.

use super::pool::{PoolOutcome, Upgrade};
use super::result::{PoolUpgrade, UpgradeInputs, UpgradePlan, Upgrading};
use crate::base::findings::{Code, Finding, Findings, Report, Severity};
use crate::gitops::plan::{ObjectPlan, Plan};
use crate::gitops::upgrade::{Unmatched, UpgradeOptions};
use crate::live::observed::{ClusterState, Observations, Progress, Readiness, Stop, together};
use crate::live::writes::Changes;
use crate::live::{LiveOptions, Target};
use crate::model::names::Namespace;
use crate::model::request::Request;
use crate::rules::manifest::{ClusterView, FoundRelease};

/// The decision of [`plan_upgrade`](crate::live::plan_upgrade()).
pub(crate) fn plan_upgrade(
    options: &UpgradeOptions,
    inputs: &UpgradeInputs,
    live: &LiveOptions,
    seen: &Observations,
) -> Result<Upgrading, Stop> {
    let states = together(targets(options, seen)?.into_iter().map(|target| {
        let (state, _) = ClusterState::require(seen, &target)?;
        if state.inventory.pools().next().is_some() {
            state.read_ahead();
        }
        Ok((target, state))
    }))?;
    let mut unmatched = Unmatched::of(options);
    let mut taken = Vec::new();
    for (target, state) in &states {
        let pools = state.inventory.pools();
        let pools = pools.filter(|pool| unmatched.takes(state.name.as_str(), &pool.pool_name()));
        taken.extend(pools.map(|found| (target, state, found)));
    }
    let mut report = Report::in_order();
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
    let mut whole = UpgradePlan::default();
    whole.plan.findings = report.finish(&[]);
    for ((target, _, found), outcome) in taken.into_iter().zip(outcomes) {
        match outcome {
            PoolOutcome::Skipped(obstacles) => skip(&mut whole.plan, found, obstacles, may_skip),
            PoolOutcome::NeedsChart => {}
            PoolOutcome::Decided { request, decision } => match decision.conclude() {
                Err(refusal) => whole.plan.findings.extend(refusal),
                Ok(changes) => add(&mut whole, target, found, *request, changes.plan),
            },
        }
    }
    whole.plan.findings = whole.plan.findings.into_result()?;
    whole.pools.sort_by_key(|pool| !pool.objects.is_empty());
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
    let PoolOutcome::Decided { decision, .. } =
        Upgrade::new(options, inputs, live).decide(&state, found)?
    else {
        return Err(has_moved_on());
    };
    let changes = decision.conclude()?;
    let is_planned = |object: &ObjectPlan| {
        let mut same_named = planned.objects.iter().filter(|it| it.kind == object.kind);
        same_named.any(|it| {
            object
                .details
                .iter()
                .all(|change| it.details.contains(change))
        })
    };
    if !changes.plan.objects.iter().all(is_planned) {
        return Err(has_moved_on());
    }
    options.objections_to(&changes.plan).into_result()?;
    Ok(changes)
}

/// With a namespace and names, this needs no right to list Clusters.
fn targets(options: &UpgradeOptions, seen: &Observations) -> Result<Vec<Target>, Stop> {
    let target = |cluster, namespace| Target { cluster, namespace };
    let mut targets: Vec<Target> = if options.namespace.is_some() && !options.clusters.is_empty() {
        let named = options.clusters.iter().cloned();
        named
            .map(|it| target(it, options.namespace.clone()))
            .collect()
    } else {
        let scope = options.namespace.as_ref().map(Namespace::as_str);
        let all = seen
            .list::<ClusterView>(scope)?
            .or_refuse()?
            .unwrap_or_default();
        let taken = all
            .iter()
            .filter(|object| options.takes_cluster(object.shown_namespace(), object.shown_name()));
        // A cluster whose name the chart refuses has no pool.
        taken
            .filter_map(|it| {
                Some(target(
                    it.name()?.parse().ok()?,
                    it.checked_namespace().value(),
                ))
            })
            .collect()
    };
    let key = |target: &Target| {
        (
            target.namespace.as_ref().map(ToString::to_string),
            target.cluster.to_string(),
        )
    };
    targets.sort_by_key(key);
    targets.dedup_by_key(|target| key(target));
    Ok(targets)
}

fn skip(plan: &mut Plan, found: &FoundRelease, obstacles: Findings, only_warns: bool) {
    plan.checked.passed_over += 1;
    plan.findings
        .extend(obstacles.into_iter().map(|mut finding| {
            finding.message = format!("{} is not upgraded: {}", found.pool_name(), finding.message);
            if only_warns {
                finding.severity = Severity::Warning;
            }
            finding
        }));
}

fn add(
    whole: &mut UpgradePlan,
    target: &Target,
    found: &FoundRelease,
    request: Request,
    part: Plan,
) {
    let (name, readiness) = (found.pool_name(), Readiness::of(found));
    let is_awaited = part.is_empty() && readiness.progress != Progress::Ready;
    if is_awaited {
        let message = format!(
            "{name} needs no change, and is not ready: {}",
            readiness.message
        );
        let warning = Finding::warning(Code::NotReady, "", message);
        whole
            .plan
            .findings
            .extend([warning.with_help("the upgrade waits for it first")]);
    }
    if is_awaited || !part.is_empty() {
        whole.pools.push(PoolUpgrade {
            target: target.clone(),
            name,
            request,
            objects: part.objects.clone(),
        });
    }
    let plan = &mut whole.plan;
    plan.checked.pools += part.pools.len();
    plan.objects.extend(part.objects);
    plan.pools.extend(part.pools);
    plan.findings.extend(part.findings);
}
