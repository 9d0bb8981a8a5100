//! What a pool costs: each node by the hour, and all of them at most by the month.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::prices::Price;
use super::{Capacity, Prices, Size};
use crate::model::names::Region;

const HOURS_IN_A_MONTH: f64 = 730.0;
/// The search for the most expensive mix needs whole numbers, and no list price has more digits.
const PARTS_OF_A_DOLLAR: f64 = 1e6;

/// What a pool costs on demand. An idle pool has no node, and costs nothing.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::{Source, compose};
///
/// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
/// let composition = compose(&[source])?;
///
/// let cost = &composition.pools()[0].cost;
/// let most_expensive_node = cost.nodes[2].price_per_hour_usd;
/// let ceiling = cost.ceiling_per_month_usd.expect("the request names its region");
/// assert!((ceiling - 4.0 * most_expensive_node * 730.0).abs() < 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cost {
    /// The region, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<Region>,
    /// Each instance type that can launch and has a price. A tool's JSON has these under `sizes`
    /// instead, with their sources.
    pub nodes: Vec<NodePrice>,
    /// The most expensive mix of nodes that the limits admit, for 730 hours, to the cent.
    #[serde(rename = "ceilingPerMonthUSD", skip_serializing_if = "Option::is_none")]
    pub ceiling_per_month_usd: Option<f64>,
    /// Where the prices come from, each source with its date.
    pub sources: Vec<String>,
    /// What the ceiling leaves out, or why there is none.
    pub note: String,
    /// What it takes to work this out again with other prices.
    #[serde(skip)]
    pub(crate) capacity: Option<Capacity>,
}

/// What one node costs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct NodePrice {
    /// Its instance type, such as `g6.xlarge`.
    pub instance_type: String,
    /// Its price on demand.
    #[serde(rename = "pricePerHourUSD")]
    pub price_per_hour_usd: f64,
}

impl Cost {
    pub(crate) const LEAVES_OUT: &str = "the ceiling counts nodes for 730 hours, and leaves out \
                                         EBS volumes, traffic, taxes, and nodes that are shutting \
                                         down";

    /// Without a capacity, not even the accelerator is known.
    pub(crate) fn of(capacity: Option<Capacity>, region: Option<Region>, prices: &Prices) -> Self {
        let mut cost = Self {
            region,
            nodes: Vec::new(),
            ceiling_per_month_usd: None,
            sources: Vec::new(),
            note: String::new(),
            capacity: None,
        };
        let ceiling = match &capacity {
            Some(capacity) => cost.work_out(capacity, prices),
            None => Err("the pool's accelerator was not seen".into()),
        };
        cost.ceiling_per_month_usd = ceiling.as_ref().ok().copied();
        cost.note = ceiling.err().unwrap_or_else(|| Self::LEAVES_OUT.into());
        cost.capacity = capacity;
        cost
    }

    /// A cost that was read from JSON has no capacity, and keeps its prices and their sources.
    pub(crate) fn reprice(&mut self, prices: &Prices) {
        if let Some(capacity) = self.capacity.take() {
            *self = Self::of(Some(capacity), self.region.take(), prices);
        }
    }

    /// For a result that lists the sizes with their prices.
    #[cfg(feature = "live")]
    pub(crate) fn leave_prices_to_sizes(&mut self) {
        (self.nodes, self.sources) = Default::default();
    }

    /// Lists the nodes' prices. Returns the ceiling, or why there is none.
    fn work_out(&mut self, capacity: &Capacity, prices: &Prices) -> Result<f64, String> {
        let region = self.region.clone().ok_or("the region is not known")?;
        let accelerator = capacity.accelerator;
        let (mut priced, mut gap) = (Vec::new(), None);
        for size in capacity.launchable() {
            match prices.price(accelerator, size, Some(&region)) {
                Ok(price) => {
                    priced.push((size, (price.usd_per_hour * PARTS_OF_A_DOLLAR).round()));
                    self.list(accelerator.instance_type(size), price);
                }
                Err(_) if prices.is_offered(accelerator, size, &region) == Some(false) => {}
                Err(why) => gap = gap.or(Some(why)),
            }
        }
        if !capacity.is_known {
            let unseen = "the sizes or the GPU limit may come from values that were not seen";
            return Err(capacity.doubt.unwrap_or(unseen).into());
        }
        match gap {
            Some(why) => return Err(why),
            None if priced.is_empty() => return Err(format!("no node can launch in {region}")),
            None => {}
        }
        let worth = |size: Size| priced.iter().find(|it| it.0 == size).map(|it| it.1);
        let per_month = capacity.most_worth(worth) / PARTS_OF_A_DOLLAR * HOURS_IN_A_MONTH;
        Ok((per_month * 100.0).round() / 100.0)
    }

    fn list(&mut self, instance_type: String, price: Price) {
        self.nodes.push(NodePrice {
            instance_type,
            price_per_hour_usd: price.usd_per_hour,
        });
        let source = match price.as_of {
            Some(day) => format!("{}, {day}", price.source),
            None => price.source,
        };
        if !self.sources.contains(&source) {
            self.sources.push(source);
        }
    }
}
