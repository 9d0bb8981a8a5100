//! How far the upgrade of one pool has come, with Flux and with its nodes.

use super::replacement::Replacement;
use super::result::{PoolProgress, PoolUpgrade, Succession};
use crate::base::findings::{Code, Report, counted};
use crate::base::kubernetes::labels;
use crate::live::LiveOptions;
use crate::live::commands::status::status_with_steps;
use crate::live::observed::{ClusterState, Observations, Stop};
use crate::live::views::NodeClaimView;
use crate::live::workload::{PoolNode, Workload, launch_failures, pool_nodes};
use crate::live::writes::{Changes, Decision};
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::FoundRelease;

/// The decision of [`pool_progress`](crate::live::pool_progress()).
pub(crate) fn pool_progress(
    planned: &PoolUpgrade,
    live: &LiveOptions,
    seen: &Observations,
) -> Result<PoolProgress, Stop> {
    let (state, _) = ClusterState::require(seen, &planned.target)?;
    let (pool, workload) = (release_of(planned, &state)?, Workload::of(&state, live)?);
    let mut report = Report::in_order();
    let status = status_with_steps(&state, workload, pool, &mut report)?;
    let nodes = match Replacement::of(pool) {
        Some(replacement) => succession(&replacement, pool, workload, status.replicas)?,
        None => Succession::Done,
    };
    Ok(PoolProgress {
        status,
        nodes,
        findings: report.finish(&[]),
    })
}

/// The decision of [`finish_pool_upgrade`](crate::live::finish_pool_upgrade()).
pub(crate) fn finish_pool_upgrade(
    planned: &PoolUpgrade,
    seen: &Observations,
) -> Result<Changes, Stop> {
    let (state, _) = ClusterState::require(seen, &planned.target)?;
    let (release, mut decision) = (&release_of(planned, &state)?.release, Decision::default());
    if release.annotation(labels::REPLACING).is_some() {
        decision.annotate(release, &[(labels::REPLACING, None)]);
    }
    Ok(decision.conclude()?)
}

fn release_of<'a>(
    planned: &PoolUpgrade,
    state: &'a ClusterState<'_>,
) -> Result<&'a FoundRelease, Stop> {
    state.release(&planned.name).ok_or_else(|| {
        let message = format!("{} has not become ready; it is gone", planned.name);
        Stop::refusal(Code::NotReady, message, "plan the upgrade again")
    })
}

fn succession(
    replacement: &Replacement,
    pool: &FoundRelease,
    workload: Workload<'_>,
    replicas: Option<u32>,
) -> Result<Succession, Stop> {
    let seen = pool_nodes(workload, &pool.pool_name())?;
    match seen.unread() {
        Some(_) if replicas == Some(0) => return Ok(Succession::Done),
        Some(unread) => return Ok(Succession::Unseen(unread.to_string())),
        None => {}
    }
    let is_drifted = |node: &PoolNode| node.claim().is_some_and(NodeClaimView::has_drifted);
    let is_leaving = |node: &&PoolNode| matches!(node, PoolNode::Terminating(_));
    let (leaving, staying): (Vec<&PoolNode>, Vec<_>) = seen.nodes.iter().partition(is_leaving);
    let (old, new): (Vec<&PoolNode>, Vec<_>) = staying
        .into_iter()
        .partition(|node| is_drifted(node) || replacement.had(node, pool));
    // An old claim that never got a node holds no workload, and says nothing of the new image.
    let (unjoined, old): (Vec<&PoolNode>, Vec<_>) = old
        .into_iter()
        .partition(|node| matches!(node, PoolNode::Launching(_)));
    let left = old
        .iter()
        .filter(|node| replacement.all || is_drifted(node))
        .count();
    let ready = new.iter().filter(|node| node.is_ready()).count();

    let (mut failures, unread) = launch_failures(workload, &pool.pool_name(), &seen)?;
    failures.retain(|it| {
        !unjoined
            .iter()
            .any(|node| it.claim.as_deref() == Some(node.name()))
    });
    let failure = failures.pop().map(|it| it.cause);
    let failure = failure.map(|it| MaskedValues::of_objects(pool.objects()).removed_from(&it));

    // Until a node has ended, its pods may yet ask for a successor.
    let awaits_first =
        new.is_empty() && (!leaving.is_empty() || (old.is_empty() && failure.is_some()));
    Ok(if left > 0 || ready < new.len() || awaits_first {
        let (old, new) = (counted(left, "old node"), counted(new.len(), "new node"));
        Succession::Waiting {
            left,
            message: format!("{old} to go, {ready} of {new} ready"),
            failure,
        }
    } else if let Some(unread) = unread.filter(|_| new.is_empty()) {
        Succession::Unseen(unread.to_string())
    } else if new.is_empty() && !old.is_empty() {
        Succession::Undrifted
    } else {
        Succession::Done
    })
}
