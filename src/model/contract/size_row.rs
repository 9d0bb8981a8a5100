//! One size, with all that someone who chooses it wants to know.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Accelerator, Instance, Prices, Size};
use crate::model::names::{ComputeCapability, Region};

/// An instance type with its GPU, disks and price, in cluster-manager's field names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SizeRow {
    /// The GPU model.
    pub accelerator: Accelerator,
    /// Its name, CPUs, memory and GPUs.
    #[serde(flatten)]
    pub instance: Instance,
    /// The GPU's generation.
    pub compute_capability: ComputeCapability,
    /// The number of local disks. Pods get only the first.
    pub instance_store_disks: u32,
    /// The size of each.
    #[serde(rename = "instanceStoreDiskGB")]
    pub instance_store_disk_gb: u32,
    /// The size of all together.
    #[serde(rename = "instanceStoreGB")]
    pub instance_store_gb: u32,
    /// What one node costs on demand in the region.
    #[serde(rename = "pricePerHourUSD", skip_serializing_if = "Option::is_none")]
    pub price_per_hour_usd: Option<f64>,
    /// Where that price comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price_source: Option<String>,
    /// The day of that price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price_as_of: Option<String>,
    /// Why there is no price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price_note: Option<String>,
    /// Whether some zone of the region offers it. It is absent if that is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offered: Option<bool>,
    /// The regions that are known to offer it.
    pub offered_in: Vec<String>,
}

impl Prices {
    /// The row of one size, if the family has it. Without a region it has no price.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::contract::{Accelerator, Prices, Size};
    ///
    /// let row = Prices::default().size_row(Accelerator::L40s, Size::Xlarge12, None);
    /// let row = row.expect("g6e has this size");
    /// assert_eq!((row.instance.gpus, row.instance_store_gb), (4, 3800));
    /// assert_eq!(row.price_note.as_deref(), Some("the region is not known"));
    /// ```
    pub fn size_row(
        &self,
        accelerator: Accelerator,
        size: Size,
        region: Option<&Region>,
    ) -> Option<SizeRow> {
        let shape = accelerator.shape(size)?;
        let (price, price_note) = match self.price(accelerator, size, region) {
            Ok(price) => (Some(price), None),
            Err(why) => (None, Some(why)),
        };
        Some(SizeRow {
            accelerator,
            instance: accelerator.instance(size)?,
            compute_capability: accelerator.compute_capability(),
            instance_store_disks: shape.disks,
            instance_store_disk_gb: shape.disk_gb,
            instance_store_gb: shape.disks * shape.disk_gb,
            price_per_hour_usd: price.as_ref().map(|entry| entry.usd_per_hour),
            price_source: price.as_ref().map(|it| it.source.clone()),
            price_as_of: price.and_then(|entry| entry.as_of),
            price_note,
            offered: region.and_then(|region| self.is_offered(accelerator, size, region)),
            offered_in: self.regions_with(accelerator, size),
        })
    }
}
