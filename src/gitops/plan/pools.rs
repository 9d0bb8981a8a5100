//! What happens to each pool.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::chart_impact::certain_rename;
use super::cost::{cost_of, in_one_region};
use super::pairing::{OldAndNew, pair_up};
use super::rendering::{Judge, Judgement};
use super::{Impact, PoolPlan, Reason};
use crate::base::findings::{Report, quoted};
use crate::model::contract::PoolSummary;
use crate::rules::manifest::{FoundRelease, KarpenterPoolView};

/// Plans the pools of one cluster, by the contract.
pub(crate) fn compare_pools<'a>(
    old: impl IntoIterator<Item = &'a FoundRelease>,
    new: impl IntoIterator<Item = &'a FoundRelease>,
) -> Vec<PoolPlan> {
    judge_pools(old, new, &mut Judge::default(), &mut Report::default())
}

/// The same with any judge. What that finds goes into the report.
pub(crate) fn judge_pools<'a>(
    old: impl IntoIterator<Item = &'a FoundRelease>,
    new: impl IntoIterator<Item = &'a FoundRelease>,
    judge: &mut Judge<'_>,
    report: &mut Report,
) -> Vec<PoolPlan> {
    let judge = |old: Option<&FoundRelease>, new: &FoundRelease| {
        let mut judgement = judge.judge(old, new);
        report.append(std::mem::take(&mut judgement.report));
        judgement
    };
    sorted(plan_pools(pair_up(old, new, |_, _| true), |_| None, judge))
}

/// `cause_of_deletion` may know more about a pool that goes than that its HelmRelease does.
pub(super) fn plan_pools<'a>(
    pairs: impl IntoIterator<Item = OldAndNew<&'a FoundRelease>>,
    cause_of_deletion: impl Fn(&FoundRelease) -> Option<String>,
    mut judge: impl FnMut(Option<&'a FoundRelease>, &'a FoundRelease) -> Judgement,
) -> Vec<PoolPlan> {
    let (mut plans, mut created, mut deleted) = (Vec::new(), Vec::new(), Vec::new());
    for pair in pairs {
        let plan = |pool: &FoundRelease, reasons| PoolPlan {
            root: pair.shares_name.then(|| pool.release.root().name.clone()),
            ..PoolPlan::new(pool.pool_name(), pool.release.shown_namespace(), reasons)
        };
        let cause = match (pair.old, pair.new) {
            (Some(old), Some(new)) => uninstall_cause(old, new),
            (Some(old), None) => Some(cause_of_deletion(old).unwrap_or_else(|| REMOVED.into())),
            (None, _) => None,
        };
        let kept = pair.old.filter(|_| cause.is_none());
        let judgement = pair.new.map(|new| judge(kept, new)).unwrap_or_default();
        let [was_rendered, is_rendered] = &judgement.karpenter_pools;
        let summary = pair
            .new
            .and_then(|new| summary_of(new, is_rendered.as_ref()));
        let (previous_cost, cost) = in_one_region(
            pair.old
                .map(|old| cost_of(old, summary_of(old, was_rendered.as_ref()).as_ref())),
            pair.new.map(|new| cost_of(new, summary.as_ref())),
        );
        if let (Some(_), Some(new)) = (kept, pair.new) {
            plans.push(PoolPlan {
                previous_cost,
                cost,
                rendered: judgement.is_rendered,
                bootstrap: judgement.bootstrap,
                ..plan(new, judgement.reasons)
            });
            continue;
        }
        deleted.extend(pair.old.zip(cause).map(|(old, cause)| PoolPlan {
            previous_cost,
            ..plan(old, vec![Reason::new(Impact::DeletesPool, cause)])
        }));
        created.extend(pair.new.map(|new| PoolPlan {
            summary,
            cost,
            rendered: judgement.is_rendered,
            ..plan(
                new,
                vec![Reason::new(Impact::CreatesPool, "the release is new")],
            )
        }));
    }
    plans.extend(without_successors(created, &mut deleted));
    plans.append(&mut deleted);
    plans
}

/// What the chart has rendered counts, since it may not do as its values say.
fn summary_of(pool: &FoundRelease, rendered: Option<&KarpenterPoolView>) -> Option<PoolSummary> {
    let mut summary = pool.summary()?;
    if let Some(rendered) = rendered {
        summary.recount(|capacity| rendered.bound(capacity));
    }
    Some(summary)
}

const REMOVED: &str =
    "its HelmRelease is removed, renamed, moved or no longer listed, so Flux uninstalls it";

pub(super) fn sorted(mut plans: Vec<PoolPlan>) -> Vec<PoolPlan> {
    plans.sort_by(|a, b| (&a.name, &a.namespace, &a.root).cmp(&(&b.name, &b.namespace, &b.root)));
    plans
}

/// A new pool with the name of a deleted one is added to that one's plan, so that the deletion
/// cannot be overlooked.
fn without_successors(mut created: Vec<PoolPlan>, deleted: &mut [PoolPlan]) -> Vec<PoolPlan> {
    let mut deleted_by_name: BTreeMap<String, &mut PoolPlan> = deleted
        .iter_mut()
        .map(|plan| (plan.name.clone(), plan))
        .collect();
    created.retain_mut(|new| {
        let Some(plan) = deleted_by_name.remove(&new.name) else {
            return true;
        };
        let message = format!(
            "a new pool of this name is installed in {}",
            quoted(&new.namespace)
        );
        plan.reasons.push(Reason::new(Impact::CreatesPool, message));
        plan.summary = new.summary.take();
        plan.cost = new.cost.take();
        false
    });
    created
}

impl PoolPlan {
    pub(crate) fn add_reason(&mut self, impact: Impact, message: String) {
        self.reasons.push(Reason::new(impact, message));
        self.reasons.sort_by_key(|reason| Reverse(reason.impact));
        self.impact = self.impact.max(impact);
    }

    pub(super) fn new(name: String, namespace: &str, mut reasons: Vec<Reason>) -> Self {
        reasons.sort_by_key(|reason| Reverse(reason.impact));
        Self {
            name,
            namespace: namespace.into(),
            impact: reasons.first().map_or(Impact::None, |reason| reason.impact),
            reasons,
            summary: None,
            cost: None,
            previous_cost: None,
            root: None,
            rendered: false,
            has_no_nodes: false,
            bootstrap: Vec::new(),
        }
    }
}

/// Why Flux or Helm would take a release down although its HelmRelease stays.
pub(crate) fn uninstall_cause(old: &FoundRelease, new: &FoundRelease) -> Option<String> {
    // It is the same object, so if only one side names its namespace, that holds for both.
    let namespace = old.release.namespace().or(new.release.namespace());
    let before = identifying_facts(old, namespace);
    let after = identifying_facts(new, namespace);
    for ((what, old), (_, new)) in before.into_iter().zip(after) {
        if let (Some(old), Some(new)) = (old, new)
            && old != new
        {
            return Some(format!(
                "the {what} changes from {} to {}, which uninstalls it first",
                quoted(&old),
                quoted(&new)
            ));
        }
    }
    certain_rename(old, new)
}

/// What cannot change without an uninstall. A fact is `None` if it is not known.
fn identifying_facts(
    found: &FoundRelease,
    namespace: Option<&str>,
) -> [(&'static str, Option<String>); 4] {
    let release = &found.release;
    let known = |text: Option<&str>| text.filter(|text| !text.is_empty()).map(String::from);
    [
        ("pool's name", known(Some(&found.pool_name()))),
        (
            "release name",
            known(Some(&release.effective_release_name())),
        ),
        (
            "target namespace",
            known(release.target_namespace().text().or(namespace)),
        ),
        (
            "storage namespace",
            known(release.storage_namespace().text().or(namespace)),
        ),
    ]
}
