//! What an instance type costs in a region, and whether it is offered there.

mod file;
mod listing;
mod lookup;
mod table;

pub(crate) use lookup::Price;
pub use lookup::Prices;
