//! Has Flux try a failed uninstall again at once. By itself, it waits ever longer between tries.

use crate::base::kubernetes::{Kind, flux};
use crate::gitops::plan::{Action, ObjectPlan, Plan};
use crate::live::writes::{Changes, Decision};
use crate::rules::manifest::HelmReleaseView;

pub(super) const STUCK: &str = "Flux is asked to try again; if that fails too, fix the cause";

pub(super) fn retry_uninstall(release: &HelmReleaseView, decision: &mut Decision) {
    if release.uninstall_failure().is_some() && !release.has_open_request() {
        decision.ask_flux_to_reconcile(release);
    }
}

/// The changes of one round of a deletion. A run asks Flux only once for each release, or it
/// would go on for as long as the cause lasts. A dry run lists what would have to wait too.
pub(super) fn for_round(mut changes: Changes, earlier: Option<&Plan>, is_dry_run: bool) -> Changes {
    let is_retry = |object: &ObjectPlan| {
        object.action == Action::Update
            && object.kind == Kind::HelmRelease.name()
            && object
                .changes
                .iter()
                .any(|path| path.contains(flux::REQUESTED_AT))
    };
    let asked = earlier
        .iter()
        .flat_map(|plan| &plan.objects)
        .filter(|it| is_retry(it));
    for asked in asked {
        let mut planned = changes.plan.objects.iter().take(changes.writes.len());
        if let Some(position) = planned.position(|it| is_retry(it) && it.name == asked.name) {
            changes.plan.objects.remove(position);
            changes.writes.remove(position);
        }
    }
    if is_dry_run {
        changes.plan.objects.append(&mut changes.plan.pending);
        (changes.plan.next_step, changes.writes) = (None, Vec::new());
    }
    changes
}
