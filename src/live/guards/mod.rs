//! What stops a write.

mod deletion;
mod launch;
mod ownership;
mod references;
mod request;

pub(super) use deletion::check_deletion;
pub(super) use launch::{check_launch, check_unmentioned_pool, drop_offline_guesses};
pub(super) use ownership::{Owner, check_role};
pub(super) use references::check_references;
pub(super) use request::{check_request, explain_teleport};
