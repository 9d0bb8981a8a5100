//! Reads the two states of a plan, makes them comparable, and compares them.

use std::collections::BTreeSet;

use super::chart_findings::ChartFindings;
use super::cut_off::hide_what_is_cut_off;
use super::ground::Grounds;
use super::moves::Moves;
use super::objects::plan_objects;
use super::pairing::{OldAndNew, pair_up};
use super::pools::{plan_pools, sorted};
use super::releases::{
    EarlierObjects, ReleasePair, aligned, note_possible_rename, note_removed_companions,
    note_stale_digest, note_uncertainties,
};
use super::rendering::Judge;
use super::unreached::note_unreached;
use super::unseen::{ChangedSpots, Notes};
use super::vultr::{note_vultr_uncertainties, plan_gpu_pools};
use super::{ObjectPlan, Plan, PoolPlan};
use crate::base::findings::{Code, Findings, Report};
use crate::base::yaml::{Path, Span};
use crate::gitops::repository::{BlindSpot, Repository, Standing};
use crate::gitops::review::{Checked, State, Verdict};
use crate::model::contract::Key;
use crate::model::request::Role;
use crate::rules::check::Known;
use crate::rules::manifest::{FoundRelease, Manifest};

pub(super) fn compare_states(
    old: &Repository,
    new: &Repository,
    allowed: &[Code],
    judge: &mut Judge<'_>,
) -> Result<Plan, Verdict> {
    let [old_survey, new_survey] = Repository::surveys(old, new);
    let (mut before, mut after) = (State::read(old, old_survey), State::read(new, new_survey));
    hide_what_is_cut_off(&mut before, &after);
    hide_what_is_cut_off(&mut after, &before);

    if old.has_no_input() && new.has_no_input() {
        after.report.append(Report::of_no_files());
    }
    after.report.allow_as_before(&before.report);
    let mut notes = Notes::default();
    let unseen = ChangedSpots::between(
        &before.blind_spots,
        &after.blind_spots,
        Moves::between(&before, &after),
    );
    unseen.report(&mut notes);
    let faults = |report: Report| report.finish(new.sources()).allowing(allowed);
    let with_notes = |faults: Findings, notes: Notes| {
        faults
            .followed_by(notes.on_new.finish(new.sources()))
            .followed_by(about_old_state(notes.on_old, old).finish(old.sources()))
    };
    let refusal = |findings| Verdict {
        findings,
        checked: after.checked(),
    };
    if after.report.has_errors() {
        let faults = faults(after.report.clone());
        if faults.has_errors() {
            return Err(refusal(with_notes(faults, notes)));
        }
    }

    let mut of_charts = ChartFindings {
        judge,
        report: Report::default(),
        validated_places: BTreeSet::new(),
    };
    let (objects, pools) = compare(&before, &after, &unseen, &mut of_charts, &mut notes);
    note_unreached([(old, &before), (new, &after)], &pools, &mut notes);
    notes.on_old.append(as_warnings(before.report.clone()));
    let mut report = match of_charts.validated_places.is_empty() {
        true => after.report.clone(),
        false => check_again(new, &before, &after, of_charts.validated_places),
    };
    report.append(of_charts.report);
    let findings = with_notes(faults(report), notes);
    let findings = findings.into_result().map_err(refusal)?;
    let needs_review = |code: &Code| Code::NEED_REVIEW.contains(code) && !allowed.contains(code);
    let hidden_before: usize = unseen.removed().map(BlindSpot::pool_count).sum();
    Ok(Plan {
        checked: Checked {
            pools: pools.len(),
            passed_over: after.pools_skipped() + hidden_before,
        },
        needs_review: findings.iter().any(|finding| needs_review(&finding.code)),
        objects,
        pools,
        findings,
        ..Plan::default()
    })
}

/// Only the rendering tells which pools a schema has checked, so the rules run again with that known.
fn check_again(
    new: &Repository,
    before: &State,
    after: &State,
    validated_places: BTreeSet<Span>,
) -> Report {
    let known = Known {
        validated_places,
        ..new.known.clone()
    };
    let mut report = State::read_given(new, after.survey.clone(), &known).report;
    report.allow_as_before(&before.report);
    report
}

fn compare(
    before: &State,
    after: &State,
    unseen: &ChangedSpots<'_>,
    of_charts: &mut ChartFindings<'_, '_>,
    notes: &mut Notes,
) -> (Vec<ObjectPlan>, Vec<PoolPlan>) {
    let moves = Moves::between(before, after);
    let requested_before = before.requested_releases();
    let requested_after = still_requested(before, after, &requested_before);
    let old = before.inventory.releases.iter().chain(&requested_before);
    let new = after.inventory.releases.iter().chain(&requested_after);
    let mut pairs = pair_up(old, new, |old, new| may_be_one(old, new, moves));
    pairs.retain(|pair| !unseen.may_explain(pair));
    let (mut grounds, mut orphans) = (Grounds::new(moves, unseen), Vec::new());
    pairs.retain(|pair| {
        let old = pair.old.filter(|_| pair.new.is_none());
        let Some(plan) = old.and_then(|old| grounds.plan_of_orphan(old)) else {
            return true;
        };
        orphans.extend(
            old.is_some_and(|old| old.role == Role::Pool)
                .then_some(plan),
        );
        false
    });
    let pairs: Vec<ReleasePair<'_>> = pairs.into_iter().map(|pair| aligned(pair, notes)).collect();

    let earlier = EarlierObjects::of(&before.inventory);
    for pair in &pairs {
        note_uncertainties(pair, &earlier, moves, notes);
        note_stale_digest(pair, after, notes);
    }
    note_removed_companions(&pairs, notes);

    let of_pools = pairs.iter().map(ReleasePair::as_pair);
    let of_pools = of_pools.filter(|pair| {
        pair.old
            .iter()
            .chain(&pair.new)
            .any(|found| found.role == Role::Pool)
    });
    let cause_of_deletion = |old: &FoundRelease| moves.cause_of_deletion(&old.release);
    let mut pools = plan_pools(of_pools, cause_of_deletion, |old, new| {
        let mut judgement = of_charts.judge(old, new, after);
        if let Some(old) = old {
            let [then, now] = [old, new].map(Standing::of_release);
            judgement
                .reasons
                .extend(grounds.reasons(&new.pool_name(), &then, &now));
        }
        if let Some(old) = old.filter(|_| !judgement.is_rendered) {
            note_possible_rename(old, new, notes);
        }
        judgement
    });
    let mut clusters = vultr_clusters(before, after, moves);
    clusters.retain(|pair| !unseen.may_explain(pair));
    for pair in &clusters {
        note_vultr_uncertainties(pair, moves, notes);
        pools.extend(plan_gpu_pools(pair, &mut grounds, &mut notes.on_new));
    }
    pools.append(&mut orphans);
    grounds.compare_hidden(&before.blind_spots, &after.blind_spots);
    grounds.report(notes);
    let old = pairs
        .iter()
        .filter_map(|pair| pair.old.as_deref())
        .flat_map(FoundRelease::objects);
    let new = pairs
        .iter()
        .filter_map(|pair| pair.new.as_deref())
        .flat_map(FoundRelease::objects);
    let old = old.chain(clusters.iter().filter_map(|cluster| cluster.old));
    let new = new.chain(clusters.iter().filter_map(|cluster| cluster.new));
    (plan_objects(old, new, moves), sorted(pools))
}

/// The releases that only a request gives, less those whose manifests were taken away from it.
fn still_requested(
    before: &State,
    after: &State,
    requested_before: &[FoundRelease],
) -> Vec<FoundRelease> {
    let place = |found: &FoundRelease| (found.release.root().name.clone(), found.name().to_owned());
    let never_composed: BTreeSet<_> = requested_before.iter().map(place).collect();
    // A request that is planned against its folder is given in another way, and takes nothing away.
    let (outputs, is_named) = (
        before.outputs(),
        after.requests.iter().any(|request| request.is_named()),
    );
    let mut releases = after.requested_releases();
    releases.retain(|release| {
        !outputs.contains(&(release.name(), is_named)) || never_composed.contains(&place(release))
    });
    releases
}

fn may_be_one(old: &FoundRelease, new: &FoundRelease, moves: Moves<'_>) -> bool {
    let (old_root, new_root) = (old.release.root(), new.release.root());
    let installations = old
        .value_of(Key::ManagementCluster)
        .zip(new.value_of(Key::ManagementCluster));
    let is_elsewhere = old_root.top != new_root.top
        && old_root.kind == new_root.kind
        && installations.is_some_and(|(old, new)| old != new);
    !is_elsewhere && moves.survives(&old.release, &new.release)
}

/// A state of nothing but requests cannot speak of these, so it leaves them alone.
fn vultr_clusters<'a>(
    before: &'a State,
    after: &'a State,
    moves: Moves<'_>,
) -> Vec<OldAndNew<&'a Manifest>> {
    let is_only_requests = |state: &State| {
        state.inventory.manifests.is_empty()
            && state.requests.iter().any(|request| request.is_named())
    };
    if is_only_requests(before) || is_only_requests(after) {
        return Vec::new();
    }
    let survives = |old: &Manifest, new: &Manifest| moves.survives(old, new);
    pair_up(
        before.inventory.vultr_clusters(),
        after.inventory.vultr_clusters(),
        survives,
    )
}

fn as_warnings(mut faults: Report) -> Report {
    faults.retain(|fault| fault.is_error() && fault.code != Code::EmptyInput);
    faults.lowered()
}

fn about_old_state(mut notes: Report, old: &Repository) -> Report {
    for note in notes.drafts_mut() {
        note.message = format!("in the old state, {}", note.message);
    }
    if old.is_empty() {
        let message = "the old state has no request or manifest, so everything counts as new";
        let warning = notes.warning(Code::EmptyInput, Path::ROOT, message);
        warning.help("if there were pools before, look at how the old state was checked out");
    }
    notes
}
