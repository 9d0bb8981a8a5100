//! What a change does to a pool's cost.

use super::result::{Plan, PoolPlan};
use crate::base::findings::{dollars, hourly, list};
use crate::model::contract::{Cost, PoolSummary, Prices};
use crate::rules::manifest::FoundRelease;

/// A cluster does not move, so a side that does not tell the region takes the other's.
pub(super) fn in_one_region(
    mut before: Option<Cost>,
    mut after: Option<Cost>,
) -> (Option<Cost>, Option<Cost>) {
    if let (Some(before), Some(after)) = (&mut before, &mut after) {
        share_region(before, after);
        share_region(after, before);
    }
    (before, after)
}

pub(crate) fn cost_of(pool: &FoundRelease, summary: Option<&PoolSummary>) -> Cost {
    match summary {
        Some(summary) => summary.cost.clone(),
        None => Cost::of(None, pool.surroundings.region.clone(), &Prices::default()),
    }
}

fn share_region(from: &Cost, to: &mut Cost) {
    if to.region.is_none() && from.region.is_some() {
        to.region = from.region.clone();
        to.reprice(&Prices::default());
    }
}

impl PoolPlan {
    /// Such as `g6.xlarge $1.006, g6.2xlarge $1.222 a node-hour`.
    pub(super) fn node_prices(&self) -> Option<String> {
        let nodes = &self.latest_cost()?.nodes;
        let prices = nodes
            .iter()
            .map(|it| format!("{} {}", it.instance_type, hourly(it.price_per_hour_usd)));
        (!nodes.is_empty()).then(|| format!("{} a node-hour", list(prices)))
    }

    /// Such as `at most $2,939 to $5,877 a month`, unless neither side has a ceiling.
    pub(super) fn ceiling(&self) -> Option<String> {
        let [before, after] = [&self.previous_cost, &self.cost].map(|cost| {
            cost.as_ref()
                .map(|it| it.ceiling_per_month_usd.map(dollars))
        });
        Some(match (before, after) {
            (Some(Some(before)), Some(Some(after))) if before != after => {
                format!("at most {before} to {after} a month")
            }
            (Some(None), Some(Some(after))) => format!("at most {after} a month; not known before"),
            (_, Some(Some(after))) => format!("at most {after} a month"),
            (Some(Some(before)), None) => format!("at most {before} to $0 a month"),
            (Some(Some(before)), Some(None)) => {
                format!(
                    "not known: {}; it was at most {before} a month",
                    self.latest_cost()?.note
                )
            }
            (None | Some(None), None | Some(None)) => return None,
        })
    }

    pub(super) fn latest_cost(&self) -> Option<&Cost> {
        self.cost.as_ref().or(self.previous_cost.as_ref())
    }
}

impl Plan {
    /// Where the prices come from and what the ceilings leave out, if the plan shows any.
    pub(super) fn cost_footnote(&self) -> Option<String> {
        let costs = self
            .pools
            .iter()
            .flat_map(|pool| [&pool.cost, &pool.previous_cost]);
        let mut sources: Vec<&str> = Vec::new();
        for source in costs.flatten().flat_map(|cost| &cost.sources) {
            if !sources.contains(&source.as_str()) {
                sources.push(source);
            }
        }
        (!sources.is_empty())
            .then(|| format!("Prices: {}; {}.", sources.join("; "), Cost::LEAVES_OUT))
    }
}
