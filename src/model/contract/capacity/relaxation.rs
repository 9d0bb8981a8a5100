//! The best mix of nodes if fractions of a node could be had. No real mix is worth more.

use super::resource::{Amounts, UNLIMITED};

const NEGLIGIBLE: f64 = 1e-9;

/// A kind of node: what it counts against the limits, and a whole number that it is worth.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub uses: Amounts,
    pub worth: f64,
}

pub(super) struct Relaxed {
    pub worth: f64,
    /// How much of the first item the mix has.
    pub first: f64,
}

/// One limit in the simplex method's table.
struct TableauRow {
    /// A factor for each item, then one for the unused part of each limit, and then the room left.
    factors: Vec<f64>,
    /// The column whose amount this row gives.
    solves_for: usize,
}

/// Solves the linear program by the simplex method. Taking the first column and row that will do,
/// which is Bland's rule, makes sure that it ends.
pub(super) fn relax(items: &[Item], room: &Amounts) -> Relaxed {
    let last = items.len() + room.len();
    let mut rows: Vec<TableauRow> = (0..room.len())
        .filter(|resource| room[*resource] != UNLIMITED)
        .map(|resource| limit_row(items, room, resource))
        .collect();
    let highest = items.iter().map(|item| item.worth).fold(1.0, f64::max);
    let mut gains: Vec<f64> = items.iter().map(|item| item.worth / highest).collect();
    gains.resize(last + 1, 0.0);

    while let Some(column) = gains[..last].iter().position(|gain| *gain > NEGLIGIBLE) {
        let headroom = |row: &TableauRow| (row.factors[last] / row.factors[column], row.solves_for);
        let tightest = (0..rows.len())
            .filter(|row| rows[*row].factors[column] > NEGLIGIBLE)
            .reduce(|a, b| {
                if headroom(&rows[b]) < headroom(&rows[a]) {
                    b
                } else {
                    a
                }
            });
        let Some(tightest) = tightest else {
            return Relaxed {
                worth: f64::INFINITY,
                first: 0.0,
            };
        };
        let mut pivot = rows.swap_remove(tightest);
        let divisor = pivot.factors[column];
        pivot
            .factors
            .iter_mut()
            .for_each(|factor| *factor /= divisor);
        pivot.solves_for = column;
        for row in &mut rows {
            eliminate(&mut row.factors, &pivot);
        }
        eliminate(&mut gains, &pivot);
        rows.push(pivot);
    }
    let of_first = rows.iter().find(|row| row.solves_for == 0);
    Relaxed {
        worth: -gains[last] * highest,
        first: of_first.map_or(0.0, |row| row.factors[last]),
    }
}

/// The row is scaled, so that GPUs and MiB are rounded alike.
fn limit_row(items: &[Item], room: &Amounts, resource: usize) -> TableauRow {
    let uses = || items.iter().map(|item| item.uses[resource] as f64);
    let scale = uses().fold(1.0, f64::max);
    let unused = (0..room.len()).map(|other| f64::from(other == resource));
    let factors = uses().map(|amount| amount / scale).chain(unused);
    TableauRow {
        factors: factors.chain([room[resource] as f64 / scale]).collect(),
        solves_for: items.len() + resource,
    }
}

fn eliminate(factors: &mut [f64], pivot: &TableauRow) {
    let multiple = factors[pivot.solves_for];
    for (factor, of_pivot) in factors.iter_mut().zip(&pivot.factors) {
        *factor -= multiple * of_pivot;
    }
}
