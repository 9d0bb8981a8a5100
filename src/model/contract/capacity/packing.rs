//! Finds the mix of nodes that is worth most within the limits.
//!
//! No single size need be best: 5 GPUs and 112 vCPUs hold one `12xlarge` or one `16xlarge`, and
//! also both together. So this is a knapsack problem, which is solved by branch and bound.

use std::cmp::Reverse;

use super::relaxation::{Item, relax};
use super::resource::{Amounts, UNLIMITED};

/// A search that is not done by then gives the bound from fractional nodes, which is a little high.
const MOST_STEPS: u32 = 20_000;

pub(super) fn most_worth(items: impl IntoIterator<Item = Item>, room: &Amounts) -> f64 {
    let mut items = worth_taking(items, room);
    if let [only] = items[..] {
        return how_many_fit(&only.uses, room) as f64 * only.worth;
    }
    // With the large ones settled first, the small ones fill the gaps.
    items.sort_unstable_by_key(|item| Reverse(item.uses));
    let room = usable_room(&items, room);
    let mut search = Search {
        best: 0.0,
        steps_left: MOST_STEPS,
    };
    search.explore(&items, &room, 0.0);
    if search.steps_left == 0 {
        rounded_down(relax(&items, &room).worth)
    } else {
        search.best
    }
}

pub(super) fn how_many_fit(uses: &Amounts, room: &Amounts) -> u64 {
    let limited = room
        .iter()
        .zip(uses)
        .filter(|(room, _)| **room != UNLIMITED);
    let counts = limited.filter_map(|(room, uses)| room.checked_div(*uses));
    counts.min().unwrap_or(UNLIMITED)
}

/// The room that `count` nodes leave.
pub(super) fn room_after(count: u64, uses: &Amounts, room: &Amounts) -> Amounts {
    std::array::from_fn(|resource| match room[resource] {
        UNLIMITED => UNLIMITED,
        limit => limit.saturating_sub(count.saturating_mul(uses[resource])),
    })
}

pub(super) fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}

/// Leaves out what does not fit, and what another item beats in every respect.
fn worth_taking(items: impl IntoIterator<Item = Item>, room: &Amounts) -> Vec<Item> {
    let beats = |one: &Item, other: &Item| {
        let uses_no_more =
            |index: usize| room[index] == UNLIMITED || one.uses[index] <= other.uses[index];
        one.worth >= other.worth && (0..room.len()).all(uses_no_more)
    };
    let mut kept: Vec<Item> = Vec::new();
    for item in items {
        if how_many_fit(&item.uses, room) > 0 && !kept.iter().any(|other| beats(other, &item)) {
            kept.retain(|other| !beats(&item, other));
            kept.push(item);
        }
    }
    kept
}

/// Nodes use a resource in steps, so the part of a limit above the last step is of no use.
fn usable_room(items: &[Item], room: &Amounts) -> Amounts {
    std::array::from_fn(|resource| {
        let amounts = items.iter().map(|item| item.uses[resource]);
        match (room[resource], amounts.fold(0, greatest_common_divisor)) {
            (limit @ UNLIMITED, _) | (limit, 0) => limit,
            (limit, step) => limit - limit % step,
        }
    })
}

/// Rounds a bound down, with a margin for the error of floating point.
fn rounded_down(bound: f64) -> f64 {
    (bound * (1.0 + 1e-12) + 1e-6).floor()
}

struct Search {
    best: f64,
    steps_left: u32,
}

impl Search {
    /// Tries the mixes of `items`, on top of nodes that are worth `gained`. Returns whether the
    /// bound left hope of a better one.
    fn explore(&mut self, items: &[Item], room: &Amounts, gained: f64) -> bool {
        if self.steps_left == 0 {
            return false;
        }
        self.steps_left -= 1;
        let relaxed = relax(items, room);
        if rounded_down(gained + relaxed.worth) <= self.best {
            return false;
        }
        let Some((first, rest)) = items.split_first() else {
            self.best = gained;
            return true;
        };
        let most = how_many_fit(&first.uses, room);
        let mut try_count = |count: u64| {
            let left = room_after(count, &first.uses, room);
            self.explore(rest, &left, gained + count as f64 * first.worth)
        };
        // The bound only falls on either side of the fractional count, so each side can stop at
        // its first hopeless one.
        let start = (relaxed.first as u64).min(most);
        (0..=start).rev().all(&mut try_count);
        (start..=most).skip(1).all(&mut try_count);
        true
    }
}
