//! Pairs the pools of two states.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::objects::Identity;
use super::{Impact, PoolPlan, Reason, impact};
use crate::findings::quoted;
use crate::manifest::FoundRelease;

pub(crate) fn compare_pools<'a>(
    old: impl IntoIterator<Item = &'a FoundRelease>,
    new: impl IntoIterator<Item = &'a FoundRelease>,
) -> Vec<PoolPlan> {
    let mut before: BTreeMap<_, _> = old
        .into_iter()
        .map(|pool| (Identity::of(&pool.release), pool))
        .collect();
    let mut plans = Vec::new();
    let mut created = Vec::new();
    let mut deleted = Vec::new();
    for new in new {
        let Some(old) = Identity::of(&new.release).take_from(&mut before) else {
            created.push(new);
            continue;
        };
        if let Some(cause) = uninstall_cause(old, new) {
            deleted.push(pool_plan(
                old,
                vec![Reason::new(Impact::DeletesPool, cause)],
            ));
            created.push(new);
        } else {
            plans.push(pool_plan(new, impact::reasons(old, new)));
        }
    }
    for old in before.into_values() {
        let cause = "its HelmRelease is removed, renamed or moved, so Flux uninstalls it";
        deleted.push(pool_plan(
            old,
            vec![Reason::new(Impact::DeletesPool, cause)],
        ));
    }
    plans.extend(plan_new_pools(&created, &mut deleted));
    plans.append(&mut deleted);
    plans.sort_by(|a, b| (&a.name, &a.namespace).cmp(&(&b.name, &b.namespace)));
    plans
}

/// A new pool with the name of a deleted one is added to that one's plan, so that the deletion
/// cannot be overlooked.
fn plan_new_pools(created: &[&FoundRelease], deleted: &mut [PoolPlan]) -> Vec<PoolPlan> {
    let mut deleted_by_name: BTreeMap<String, &mut PoolPlan> = deleted
        .iter_mut()
        .map(|plan| (plan.name.clone(), plan))
        .collect();
    let mut plans = Vec::new();
    for new in created {
        match deleted_by_name.get_mut(&new.pool_name()) {
            Some(plan) if plan.summary.is_none() => {
                let message = format!(
                    "a new pool of this name is installed in {}",
                    quoted(new.release.shown_namespace())
                );
                plan.reasons.push(Reason::new(Impact::CreatesPool, message));
                plan.summary = new.summary();
            }
            _ => {
                let plan = pool_plan(
                    new,
                    vec![Reason::new(Impact::CreatesPool, "the release is new")],
                );
                plans.push(PoolPlan {
                    summary: new.summary(),
                    ..plan
                });
            }
        }
    }
    plans
}

fn pool_plan(pool: &FoundRelease, mut reasons: Vec<Reason>) -> PoolPlan {
    reasons.sort_by_key(|reason| Reverse(reason.impact));
    PoolPlan {
        name: pool.pool_name(),
        namespace: pool.release.shown_namespace().into(),
        impact: reasons.first().map_or(Impact::None, |reason| reason.impact),
        reasons,
        summary: None,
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
    None
}

/// What cannot change without an uninstall. A fact is `None` if it is not known, as is the chart of
/// a source that was not seen.
fn identifying_facts(
    found: &FoundRelease,
    namespace: Option<&str>,
) -> [(&'static str, Option<String>); 5] {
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
        ("chart's name", known(found.chart_name())),
    ]
}
