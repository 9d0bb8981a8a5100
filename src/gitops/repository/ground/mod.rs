//! What a pool stands on. Each object has a few direct footings, and those have their own.

mod catalog;
mod footings;
mod namers;

pub(crate) use catalog::{Catalog, Step};
pub(crate) use footings::{Footing, Standing, Tie, owners_of_namespace};
