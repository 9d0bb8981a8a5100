//! Keeps a plan from passing on pools that it has not looked at.

use std::collections::{BTreeMap, BTreeSet};

use super::moves::Moves;
use super::unseen::Notes;
use super::{Impact, PoolPlan};
use crate::base::findings::{Code, Report};
use crate::base::yaml::Path;
use crate::gitops::repository::{Repository, Unreached};
use crate::gitops::review::State;

const FILES_CHANGE: &str = "its files change";

/// Warns of each pool that no route reaches and that may change, and of a plan without any pool.
pub(super) fn note_unreached(
    [old, new]: [(&Repository, &State); 2],
    pools: &[PoolPlan],
    notes: &mut Notes,
) {
    let comes_or_goes = pools
        .iter()
        .filter(|it| matches!(it.impact, Impact::CreatesPool | Impact::DeletesPool));
    let planned: BTreeSet<&String> = comes_or_goes.map(|pool| &pool.name).collect();
    let changed = |state: &State, other: &Repository| -> Vec<Unreached> {
        if other.is_only_named_files() {
            return Vec::new();
        }
        let anchor = other.anchor();
        let has_changed = |pool: &&Unreached| {
            // A pool that moves onto or off its route is planned as that.
            let has_moved = pool.names.iter().any(|name| planned.contains(name));
            pool.compared_with(other, &anchor)
                .any(|is_same| !is_same.unwrap_or(has_moved))
        };
        state
            .unreached
            .iter()
            .filter(has_changed)
            .cloned()
            .collect()
    };
    let after = changed(new.1, old.0);
    after
        .iter()
        .for_each(|pool| warn(pool, FILES_CHANGE, &mut notes.on_new));
    let said: BTreeSet<_> = after.iter().map(|pool| &pool.names).collect();
    for pool in changed(old.1, new.0)
        .iter()
        .filter(|pool| !said.contains(&pool.names))
    {
        warn(pool, FILES_CHANGE, &mut notes.on_old);
    }

    note_lost_unreached(old.1, new.1, notes);

    let states = [old.1, new.1];
    let covers_none = pools.is_empty() && states.iter().all(|state| state.pools_hidden() == 0);
    if covers_none && states.iter().any(|state| state.survey.holds_pool) {
        let message = "the plan covers no pool, although the repository holds one";
        let help = "give a folder that has its pools, or the Flux Kustomizations that lead to them";
        notes
            .on_new
            .warning(Code::CannotTell, Path::ROOT, message)
            .help(help);
    }
}

/// A pool that a route out of sight applies is deleted with its owner, or once it is no longer packed.
fn note_lost_unreached(before: &State, after: &State, notes: &mut Notes) {
    let moves = Moves::between(before, after);
    let by_file = after
        .unreached
        .iter()
        .map(|pool| ((&pool.names, &pool.file), pool));
    let still: BTreeMap<_, _> = by_file.collect();
    for pool in &before.unreached {
        let Some(now) = still.get(&(&pool.names, &pool.file)) else {
            continue;
        };
        if let Some(owner) = pool.owners.iter().find(|it| moves.is_lost(it)) {
            warn(
                now,
                &format!("its {} is removed", owner.kind_and_name()),
                &mut notes.on_new,
            );
        } else if pool.is_packed != now.is_packed {
            warn(
                now,
                "its file comes into the source or leaves it",
                &mut notes.on_new,
            );
        }
    }
}

fn warn(pool: &Unreached, what: &str, report: &mut Report) {
    let message = format!(
        "cannot tell what becomes of {}: {what}, and {}",
        pool.subject(),
        pool.why
    );
    report
        .warning(Code::CannotTell, Path::ROOT, message)
        .help(pool.help)
        .at(pool.span);
}
