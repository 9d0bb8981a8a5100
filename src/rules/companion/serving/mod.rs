//! The serving slice: the part of the `agent-platform` chart that runs models.

mod components;
mod installed;
mod rules;
mod value_types;
mod values;

pub(crate) use components::{
    CONNECTIVITY, CONTROLLER, FIRST_CHART, RUNTIME_CONFIGS, component_release,
    first_chart_with_gateway_api,
};
pub(crate) use installed::{PlatformValues, read_back, runs_more_than_serving};
pub(crate) use rules::{check, check_installed, check_version};
pub(crate) use values::{cover_pools, dex, target_namespace, typed_values};
