//! Which sizes to look at.

use schemars::JsonSchema;
use serde::Deserialize;

use super::ModelNeeds;
use crate::contract::{Accelerator, Size};
use crate::names::{Amount, Region};

/// Which sizes to look at. The default is every size of every accelerator, without prices.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct SizeQuery {
    /// Only this GPU model.
    pub accelerator: Option<Accelerator>,
    /// Only these sizes of it, such as a pool's. The rows keep this order.
    pub sizes: Option<Vec<Size>>,
    /// The region, for prices and offerings.
    pub region: Option<Region>,
    /// Only the sizes that cost at most this much for a node-hour. It needs a region with prices.
    #[serde(rename = "maxPricePerHourUSD")]
    pub max_price_per_hour_usd: Option<Amount>,
    /// A model to place, beside any presets. Its row is named `model`.
    pub model: Option<ModelNeeds>,
}
