//! What a pool stands on. Each object has a few direct footings, and those have their own.

mod catalog;
mod footings;
mod namers;
mod standing;

pub(crate) use catalog::{Catalog, Step};
pub(crate) use standing::{Footing, Standing, Tie, owners_of_namespace};
