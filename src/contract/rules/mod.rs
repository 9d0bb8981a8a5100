//! Rules across the fields of the chart's values.
//!
//! They report paths into the values. The caller translates those into what the user wrote.

mod cluster;
mod limits;
mod node;
mod pool;
mod version;

pub(crate) use cluster::check_cluster;
pub(crate) use pool::check_pool;
pub(crate) use version::{check_chart_version, check_skew};
