//! Rules across the fields of the chart's values.
//!
//! They report paths into the values. The caller translates those into what the user wrote.

mod cluster;
mod limits;
mod node;
mod pool;
mod prewarm;
mod release;
mod surroundings;
mod version;
mod volumes;

pub(crate) use cluster::{WithUnseenValues, check_cluster};
pub(crate) use pool::check_pool;
pub(crate) use release::{check_cluster_chart, check_release_of_cluster, check_release_of_pool};
pub(crate) use surroundings::{check_capacity, check_surroundings};
pub(crate) use version::{check_chart_version, check_skew};
