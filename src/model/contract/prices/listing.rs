//! One region of the compiled-in table.

use crate::model::contract::{Accelerator, Size};

/// The name of a size, and its price in USD an hour if that is known.
type Offer = (&'static str, Option<f64>);

pub(super) struct Listing {
    pub region: &'static str,
    /// Its name in AWS's price list.
    pub location: &'static str,
    /// Everything that the region offers of the chart's families.
    pub families: &'static [(&'static str, &'static [Offer])],
}

impl Listing {
    pub fn offers(&self, accelerator: Accelerator, size: Size) -> bool {
        self.offer(accelerator, size).is_some()
    }

    pub fn price(&self, accelerator: Accelerator, size: Size) -> Option<f64> {
        self.offer(accelerator, size)?.1
    }

    fn offer(&self, accelerator: Accelerator, size: Size) -> Option<&Offer> {
        let (_, offers) = self
            .families
            .iter()
            .find(|it| it.0 == accelerator.family())?;
        offers.iter().find(|(name, _)| *name == size.as_str())
    }
}
