//! What an instance type costs in a region, and whether it is offered there.

mod file;
mod gp3;
mod listing;
mod lookup;
mod table;

pub(crate) use gp3::Gp3Volume;
pub(crate) use lookup::Price;
pub use lookup::Prices;
