//! What is read on the cluster that the pools' nodes join, where the caller gives access to it.

mod access;
mod cache_claims;
mod gateway_api;
mod issuers;
mod launches;
mod models;
mod nodes;
mod providers;
mod serving_namespace;

pub(super) use access::{Lookup, Selector, Workload};
pub(super) use cache_claims::{FoundClaim, cache_claims, priced_claim};
pub(super) use gateway_api::{GATEWAY_DEFINITION, check_gateway_api, choose_gateway_api};
pub(super) use issuers::{check_certificate_issuer, check_trust};
pub(super) use launches::{LaunchFailure, launch_failures};
pub(super) use models::{controllers, is_model_managers, waiting_models};
pub(super) use nodes::{PoolNode, Usage, pool_nodes};
pub(super) use providers::detect;
pub(super) use serving_namespace::{reclaim_namespace, retirement};
