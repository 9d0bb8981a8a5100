//! Facts about Kubernetes, Flux and Giant Swarm that both the writing and the reading side need.

pub(crate) mod flux;
mod kind;
pub(crate) mod labels;

pub(crate) use kind::{Kind, group_of, resource_of};
