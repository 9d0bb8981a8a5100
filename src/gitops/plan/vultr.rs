//! What happens to the GPU pools of a VultrCluster.

use super::ground::Grounds;
use super::moves::Moves;
use super::objects::authors_differences;
use super::pairing::OldAndNew;
use super::unseen::{ChangedSpots, Notes};
use super::{Impact, PoolPlan, Reason};
use crate::base::findings::{Code, Report, quoted};
use crate::gitops::repository::Standing;
use crate::gitops::review::blind_spots_of_vultr;
use crate::model::vultr::{GpuPoolView, NODE_POOLS, gpu_pools};
use crate::rules::manifest::Manifest;

pub(super) fn note_vultr_uncertainties(
    pair: &OldAndNew<&Manifest>,
    moves: Moves<'_>,
    notes: &mut Notes,
) {
    if let Some(new) = pair.new {
        let before = pair.old.map(blind_spots_of_vultr).unwrap_or_default();
        ChangedSpots::between(&before, &blind_spots_of_vultr(new), moves).report(notes);
    }
}

pub(super) fn plan_gpu_pools(
    pair: &OldAndNew<&Manifest>,
    grounds: &mut Grounds<'_>,
    notes: &mut Report,
) -> Vec<PoolPlan> {
    let Some(cluster) = pair.new.or(pair.old) else {
        return Vec::new();
    };
    if let (Some(old), Some(new)) = (pair.old, pair.new) {
        warn_of_creation_only(old, new, notes);
    }
    let [before, after] = [pair.old, pair.new].map(|side| -> Vec<GpuPoolView<'_>> {
        side.into_iter()
            .flat_map(|object| gpu_pools(&object.node))
            .collect()
    });
    let mut plan = |pool: &GpuPoolView<'_>, reason: Option<(Impact, &str)>| {
        let mut reasons =
            Vec::from_iter(reason.map(|(impact, message)| Reason::new(impact, message)));
        if let Some((old, new)) = pair.old.zip(pair.new) {
            let [then, now] = [old, new].map(|it| Standing::new(it, true));
            reasons.extend(grounds.reasons(&pool.full_name(), &then, &now));
        }
        PoolPlan {
            root: pair.shares_name.then(|| cluster.root().name.clone()),
            ..PoolPlan::new(pool.full_name(), cluster.shown_namespace(), reasons)
        }
    };
    let mut plans = Vec::new();
    for new in &after {
        let reason = match before.iter().find(|old| old.name() == new.name()) {
            Some(old) => change(old, new),
            None => Some((Impact::CreatesPool, "the VultrCluster gains this GPU pool")),
        };
        plans.push(plan(new, reason));
    }
    let removed = before
        .iter()
        .filter(|old| after.iter().all(|new| new.name() != old.name()));
    let reason = (
        Impact::DeletesPool,
        "the VultrCluster goes, or no longer has this GPU pool",
    );
    plans.extend(removed.map(|old| plan(old, Some(reason))));
    plans
}

fn change(old: &GpuPoolView<'_>, new: &GpuPoolView<'_>) -> Option<(Impact, &'static str)> {
    if old.hardware() != new.hardware() {
        Some((
            Impact::ReplacesNodes,
            "no running node has the new plan and region",
        ))
    } else if old.kubernetes_version() != new.kubernetes_version() {
        Some((
            Impact::MayReplaceNodes,
            "the cluster's Kubernetes version changes",
        ))
    } else if new.ceiling() < old.ceiling() {
        Some((
            Impact::MayReplaceNodes,
            "the nodes above the new ceiling are removed",
        ))
    } else {
        (old.node != new.node).then_some((Impact::InPlace, "running nodes stay"))
    }
}

fn warn_of_creation_only(old: &Manifest, new: &Manifest, notes: &mut Report) {
    if authors_differences(old, new)
        .iter()
        .any(|difference| difference.path.is(NODE_POOLS))
    {
        let name = quoted(new.shown_name());
        let message = format!(
            "the Vultr provider is documented to honour node pool changes only at creation, and \
             {name} exists"
        );
        notes
            .warning(Code::CreationOnly, NODE_POOLS, message)
            .help("check the pools at Vultr afterwards");
    }
}
