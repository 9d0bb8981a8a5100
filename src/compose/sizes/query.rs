//! Which sizes to look at.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::checkpoint::ModelFile;
use super::needs::ModelNeeds;
use crate::base::decode::{Decoder, Dialect, record};
use crate::base::findings::Findings;
use crate::base::yaml::{At, Node, Span};
use crate::model::contract::{Accelerator, Size};
use crate::model::names::{Amount, Region, VolumeSize};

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
    /// The pool's root volume, against which a preset's request for storage counts. Without it, the
    /// chart's default applies.
    pub root_volume: Option<VolumeSize>,
    /// A model to place, beside any presets. Its row is named `model`.
    pub model: Option<ModelNeeds>,
    /// That model's own files: those of its folder, or its `config.json` alone.
    #[serde(skip)]
    pub model_files: Vec<ModelFile>,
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
        /// The root volume.
        #[field(key = "rootVolume")]
        root_volume: Optional<VolumeSize>,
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
            root_volume: written.root_volume().cloned(),
            model: written.model().cloned(),
            model_files: Vec::new(),
        })
    }
}
