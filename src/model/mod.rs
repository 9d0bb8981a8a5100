//! The types that describe a pool: single values, the chart's contract, and what users write.

pub mod contract;
pub mod names;
pub mod request;
pub mod vultr;
