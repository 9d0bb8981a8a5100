//! Which sizes to look at.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::ModelNeeds;
use crate::base::decode::{Decoder, Dialect, record};
use crate::base::findings::Findings;
use crate::base::yaml::{At, Node, Span};
use crate::model::contract::{Accelerator, Size};
use crate::model::names::{Amount, Region};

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

record!(
    /// A query whose faults are each found at their key.
    struct WrittenQuery {
        /// The GPU model.
        #[field(key = "accelerator")]
        accelerator: Optional<Accelerator>,
        /// Its sizes.
        #[field(key = "sizes")]
        sizes: Many<Size>,
        /// The region.
        #[field(key = "region")]
        region: Optional<Region>,
        /// The budget.
        #[field(key = "maxPricePerHourUSD")]
        budget: Optional<Amount>,
        /// A model to place.
        #[field(key = "model")]
        model: Optional<ModelNeeds>,
    }
);

/// Reads a query that a user has filled in. Unlike serde, it gives every fault as a finding.
impl TryFrom<&Value> for SizeQuery {
    type Error = Findings;

    fn try_from(query: &Value) -> Result<Self, Findings> {
        let mut decoder = Decoder::new(Dialect::SERDE);
        let written = decoder.decode(&Node::from_value(query, Span::NOWHERE), &At::ROOT);
        decoder.report.conclude(&[])?;
        let written = written.unwrap_or_else(WrittenQuery::unset);
        Ok(Self {
            accelerator: written.accelerator().copied(),
            sizes: Some(written.sizes().to_vec()).filter(|sizes| !sizes.is_empty()),
            region: written.region().cloned(),
            max_price_per_hour_usd: written.budget().copied(),
            model: written.model().cloned(),
        })
    }
}
