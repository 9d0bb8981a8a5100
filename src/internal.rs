//! What the `gpu-pool` command and the WebAssembly module share with the library. It may change in
//! any release, so no other program should use it.

#[cfg(feature = "live")]
pub use crate::api::wire;
pub use crate::base::findings::{IMAGE_ORIGIN, counted, dollars, printable};

/// Each argument of `create_node_pool`, in order, with the places in a request that it sets.
#[cfg(feature = "live")]
pub const CREATE_ARGUMENTS: &[(&str, &[&str])] = crate::live::CreateArguments::KEYS;
