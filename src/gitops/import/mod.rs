//! From existing releases back to requests.

mod chart;
mod files;
mod grouping;
mod imported;
mod losses;
mod pool;
mod settings;

pub(crate) use chart::chart_of;
pub use files::{ImportOptions, import};
pub(crate) use grouping::requests_of;
pub use imported::Imported;
pub(crate) use losses::name_losses;
pub(crate) use pool::{Faulty, ImportedPool, pool_of, read_companion};
pub(crate) use settings::settings_of;
