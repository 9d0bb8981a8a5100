//! What an instance type costs in a region, and whether it is offered there.

mod cells;
mod dollars;
mod file;
mod gp3;
mod listing;
mod lookup;
mod sheet;
mod table;

pub(crate) use gp3::Gp3Volume;
pub(crate) use lookup::Price;
pub use lookup::Prices;
