//! Pairs the pools of two states.

use std::collections::BTreeMap;

use super::{Impact, PoolPlan, Reason, identity, impact, take_match};
use crate::findings::quoted;
use crate::inspect::FoundRelease;

pub(crate) fn compare_pools<'a>(
    old: impl IntoIterator<Item = &'a FoundRelease>,
    new: impl IntoIterator<Item = &'a FoundRelease>,
) -> Vec<PoolPlan> {
    let mut before: BTreeMap<_, _> = old.into_iter().map(|pool| (identity(&pool.release), pool)).collect();
    let (mut plans, mut created, mut deleted) = (Vec::new(), Vec::new(), Vec::new());
    for new in new {
        match take_match(&mut before, identity(&new.release)).map(|old| (old, uninstall_cause(old, new))) {
            None => created.push(new),
            Some((old, None)) => plans.push(pool_plan(new, impact::reasons(old, new))),
            Some((old, Some(cause))) => {
                deleted.push((old, cause));
                created.push(new);
            }
        }
    }
    deleted.extend(
        before
            .into_values()
            .map(|old| (old, "its HelmRelease is removed, renamed or moved, so Flux uninstalls it".into())),
    );

    let reason = |impact, message| vec![Reason { impact, message }];
    let mut deleted: Vec<_> =
        deleted.into_iter().map(|(old, cause)| pool_plan(old, reason(Impact::DeletesPool, cause))).collect();
    let by_name: BTreeMap<_, _> = deleted.iter().enumerate().map(|(index, plan)| (plan.name.clone(), index)).collect();
    for new in created {
        let summary = new.summary();
        match by_name
            .get(&new.pool_name())
            .and_then(|index| deleted.get_mut(*index))
            .filter(|plan| plan.summary.is_none())
        {
            // One entry for a name, so that the deletion cannot be overlooked.
            Some(plan) => {
                plan.reasons.extend(reason(
                    Impact::CreatesPool,
                    format!("a new pool of this name is installed in {}", quoted(new.release.namespace())),
                ));
                plan.summary = summary;
            }
            None => plans
                .push(PoolPlan { summary, ..pool_plan(new, reason(Impact::CreatesPool, "the release is new".into())) }),
        }
    }
    plans.append(&mut deleted);
    plans.sort_by(|a, b| (&a.name, &a.namespace).cmp(&(&b.name, &b.namespace)));
    plans
}

fn pool_plan(pool: &FoundRelease, mut reasons: Vec<Reason>) -> PoolPlan {
    reasons.sort_by_key(|reason| std::cmp::Reverse(reason.impact));
    let impact = reasons.first().map_or(Impact::None, |reason| reason.impact);
    PoolPlan { name: pool.pool_name(), namespace: pool.release.namespace().into(), impact, reasons, summary: None }
}

/// Why Flux or Helm would take a release down although its HelmRelease stays.
pub(crate) fn uninstall_cause(old: &FoundRelease, new: &FoundRelease) -> Option<String> {
    let own_namespace = old.release.namespace().max(new.release.namespace());
    let facts = |found: &FoundRelease| {
        let namespace = |key| found.release.node.text_at(key).unwrap_or(own_namespace).to_owned();
        [
            ("pool's name", found.pool_name()),
            ("release name", found.release_name()),
            ("target namespace", namespace("spec.targetNamespace")),
            ("storage namespace", namespace("spec.storageNamespace")),
            ("chart's name", found.chart_name().to_owned()),
        ]
    };
    // An empty chart name is one whose source is not at hand.
    let mut changed = facts(old)
        .into_iter()
        .zip(facts(new))
        .filter(|((_, old), (_, new))| old != new && !old.is_empty() && !new.is_empty());
    changed.next().map(|((what, old), (_, new))| {
        format!("the {what} changes from {} to {}, which uninstalls it first", quoted(&old), quoted(&new))
    })
}
