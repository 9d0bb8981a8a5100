//! Keeps what all pools of a cluster share in step with them: the companions and the backend.

mod backend;
mod backend_access;
mod backend_pools;
mod backend_sync;
mod companions;

pub(super) use backend::Backend;
pub use backend::backend;
pub use backend_access::ClusterAccess;
pub(super) use backend_sync::{
    backends_of, find_backends, is_serving_namespace_assumed, keep_backend_true, may_make_backend,
    put_backend, relist_backend, serving_namespace,
};
pub(super) use companions::{covering, has_t4, mark_as_standalone, synced};
