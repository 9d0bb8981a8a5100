//! What is read on the cluster that the pools' nodes join, where the caller gives access to it.

mod access;
mod cache_claims;
mod gateway_api;
mod issuers;
mod launches;
mod models;
mod nodes;
mod operator_shape;
mod providers;
mod serving_namespace;
mod stranded_configs;

pub(super) use access::{Lookup, Selector, Workload};
pub(super) use cache_claims::{
    base_name, cache_claims, priced_claim, warn_of_unread_claims, warn_of_unused_claims,
};
pub(super) use gateway_api::{GATEWAY_DEFINITION, check_gateway_api, choose_gateway_api};
pub(super) use issuers::{check_certificate_issuer, check_trust, models_host};
pub(super) use launches::{
    LaunchFailure, NO_CAPACITY, Stage, launch_failures, read_launches_ahead,
};
pub(super) use models::{controllers, is_model_managers, served_models, waiting_models};
pub(super) use nodes::{Busy, PoolNode, PoolNodes, Usage, pool_nodes};
pub(super) use operator_shape::shape_of_nodes;
pub(super) use providers::{detect, discovery_namespace, read_signs_ahead};
pub(super) use serving_namespace::{Retirement, reclaim_namespace, retirement};
pub(super) use stranded_configs::heal_stranded_configs;
