//! The only code of the library that talks to the network.

#[cfg(feature = "kube-client")]
pub mod cluster;
#[cfg(feature = "registry")]
pub mod registry;
