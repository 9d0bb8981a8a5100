//! A claim of the model cache, with its price.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::findings::NamedClaim;
use crate::model::names::Zone;

/// A volume that keeps downloaded models.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CacheClaim {
    /// The claim's name.
    pub name: String,
    /// The serving namespace, in which it lies.
    #[serde(default)]
    pub namespace: String,
    /// Whether it was seen to exist.
    pub exists: bool,
    /// The zone of its volume, once it is bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<Zone>,
    /// Its size.
    #[serde(rename = "sizeGiB", skip_serializing_if = "Option::is_none")]
    pub size_gib: Option<f64>,
    /// What it costs, whether or not a node runs.
    #[serde(rename = "pricePerMonthUSD", skip_serializing_if = "Option::is_none")]
    pub price_per_month_usd: Option<f64>,
    /// Why there is no price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price_note: Option<String>,
}

impl CacheClaim {
    pub(crate) fn named(&self) -> NamedClaim {
        NamedClaim {
            namespace: self.namespace.clone(),
            name: self.name.clone(),
            zone: self.zone.as_ref().map(Zone::to_string),
        }
    }
}
