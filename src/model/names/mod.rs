//! Single values that are checked when they are made.
//!
//! Each type is parsed from text, and holds only text that passed its check.
//!
//! # Examples
//!
//! ```
//! use gpu_pool_composer::names::{ChartVersion, PoolName};
//!
//! let name: PoolName = "gpu-l4".parse()?;
//! assert_eq!(name.as_str(), "gpu-l4");
//! assert!("GPU_L4".parse::<PoolName>().is_err());
//! assert!(">=0.8.0".parse::<ChartVersion>().is_err());
//! # Ok::<(), gpu_pool_composer::InvalidValue>(())
//! ```

mod amount;
mod artifact;
mod credential;
mod duration;
mod kubernetes;
mod machine;
mod network;
mod quantity;
mod range;
mod syntax;
mod version;

pub use amount::Amount;
pub use artifact::{ChartUrl, Digest, ImageReference};
pub use credential::Credential;
pub(crate) use duration::is_duration;
pub use duration::{ConsolidateAfter, Interval};
pub use kubernetes::{
    ClusterName, FreeText, LabelKey, LabelValue, Namespace, ObjectName, OptionalName, Organization,
    OwnerApiVersion, PoolName, SecretKey, Uid,
};
pub(crate) use kubernetes::{organization_of, stays_text, values_secret_of};
pub use machine::{ComputeCapability, DriverBranch, MachineImage, Region, Zone};
pub use network::{
    Domain, DownloadUrl, IssuerUrl, NoProxy, ProxyUrl, RegistryEndpoint, RegistryHost,
};
pub(crate) use quantity::GIB;
pub use quantity::{Quantity, VolumeSize};
pub use range::VersionRange;
pub(crate) use syntax::{is_digits, is_made_of, require};
pub(crate) use version::Triple;
pub use version::{ChartVersion, FluxVersion, KubernetesVersion};
