//! Looks a price up, among a caller's own and then in the compiled-in table.

use std::sync::Arc;

use super::listing::Listing;
use super::table::{LISTINGS, OFFERINGS_SOURCE, PRICES_AS_OF};
use crate::base::findings::{Finding, list};
use crate::model::contract::{Accelerator, Size};
use crate::model::names::Region;

/// What instance types cost, and where they are offered.
///
/// The default is the compiled-in table of AWS's list prices. [`read`](Self::read) lays your own
/// over it. The price of one region never stands in for another's.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::contract::{Accelerator, Prices, Size};
///
/// let ireland = "eu-west-1".parse()?;
/// let row = Prices::default().size_row(Accelerator::L4, Size::Xlarge, Some(&ireland));
/// assert_eq!(row.expect("g6 has this size").offered, Some(false));
/// # Ok::<(), gpu_pool_composer::InvalidValue>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prices {
    pub(super) own: Arc<[OwnPrice]>,
    /// What results name as the source of those.
    pub(super) own_source: Arc<str>,
    pub(super) warning: Option<Arc<Finding>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct OwnPrice {
    pub region: Region,
    pub instance: (Accelerator, Size),
    pub usd_per_hour: f64,
    pub as_of: Option<String>,
}

/// The price of one instance type in one region.
pub(crate) struct Price {
    pub usd_per_hour: f64,
    pub source: String,
    pub as_of: Option<String>,
}

fn listing(region: &Region) -> Option<&'static Listing> {
    LISTINGS
        .iter()
        .find(|entry| entry.region == region.as_str())
}

impl Prices {
    /// What the compiled-in offerings rest on.
    pub(crate) const OFFERINGS_SOURCE: &str = OFFERINGS_SOURCE;

    /// Says how many rows of the file were skipped, if any were. A result that is made with these
    /// prices has it among its findings.
    pub fn warning(&self) -> Option<Finding> {
        self.warning.as_deref().cloned()
    }

    /// `None` for a region that the table lacks. What has a price of the caller's is offered.
    pub(crate) fn is_offered(
        &self,
        accelerator: Accelerator,
        size: Size,
        region: &Region,
    ) -> Option<bool> {
        if self.own_price(accelerator, size, region).is_some() {
            return Some(true);
        }
        Some(listing(region)?.offers(accelerator, size))
    }

    /// The regions that are known to offer it.
    pub(crate) fn regions_with(&self, accelerator: Accelerator, size: Size) -> Vec<String> {
        let listed = LISTINGS
            .iter()
            .filter(|entry| entry.offers(accelerator, size));
        let own = self
            .own
            .iter()
            .filter(|entry| entry.instance == (accelerator, size));
        let mut regions: Vec<String> = listed.map(|entry| entry.region.into()).collect();
        regions.extend(own.map(|entry| entry.region.to_string()));
        regions.sort();
        regions.dedup();
        regions
    }

    /// Help that names the accelerators of which the region offers some size.
    pub(crate) fn alternatives_in(&self, region: &Region) -> String {
        let is_offered = |accelerator: &Accelerator| {
            let mut sizes = Size::ALL.iter();
            sizes.any(|size| self.is_offered(*accelerator, *size, region) == Some(true))
        };
        match list(Accelerator::ALL.iter().copied().filter(is_offered)) {
            none if none.is_empty() => "it has none of the chart's accelerators".into(),
            others => format!("it has {others}"),
        }
    }

    /// The price, or why there is none.
    pub(crate) fn price(
        &self,
        accelerator: Accelerator,
        size: Size,
        region: Option<&Region>,
    ) -> Result<Price, String> {
        let region = region.ok_or("the region is not known")?;
        if let Some(own) = self.own_price(accelerator, size, region) {
            return Ok(Price {
                usd_per_hour: own.usd_per_hour,
                source: self.own_source.to_string(),
                as_of: own.as_of.clone(),
            });
        }
        let listing = listing(region);
        if listing.is_some_and(|entry| !entry.offers(accelerator, size)) {
            let instance = accelerator.instance_type(size);
            return Err(format!("{instance} is not offered in {region}"));
        }
        match listing.and_then(|entry| Some((entry.price(accelerator, size)?, entry.location))) {
            Some((usd_per_hour, location)) => Ok(Price {
                usd_per_hour,
                source: format!("AWS's on-demand Linux list price in {location}"),
                as_of: Some(PRICES_AS_OF.into()),
            }),
            None => Err(format!(
                "the table has no price for {} in {region}",
                accelerator.instance_type(size)
            )),
        }
    }

    fn own_price(
        &self,
        accelerator: Accelerator,
        size: Size,
        region: &Region,
    ) -> Option<&OwnPrice> {
        let mut own = self.own.iter();
        own.find(|entry| entry.instance == (accelerator, size) && entry.region == *region)
    }
}
