//! What stops a write.

mod change;
mod companions;
mod deletion;
mod existing;
mod launch;
mod ownership;
mod references;
mod request;
mod slice;
mod usage;

pub(super) use change::{
    cache_turned_off, check_cache, check_changes, check_merged_values, check_reinstall,
};
pub(super) use companions::CompanionGuard;
pub(super) use deletion::{
    check_full_name, check_is_only_serving, check_slice_is_known, check_uninstall,
};
pub(super) use existing::allow_as_in;
pub(super) use launch::{check_launch, check_on_cluster, check_unmentioned_pool};
pub(super) use ownership::{Owner, check_role};
pub(super) use references::local_account;
pub(super) use request::{check_request, explain_teleport};
pub(super) use slice::warn_of_begun_teardown;
pub(super) use usage::{check_models, check_nodes, check_nothing_is_served, has_no_nodes};
