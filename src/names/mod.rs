//! Single values that are checked when they are made. Parse them from text: `"gpu-l4".parse::<PoolName>()`.

mod artifact;
mod credential;
mod duration;
mod kubernetes;
mod machine;
mod network;
mod quantity;
mod range;
mod version;

pub use artifact::{ChartUrl, Digest, ImageReference};
pub use credential::Credential;
pub use duration::{ConsolidateAfter, Interval};
pub use kubernetes::{
    ClusterName, FreeText, LabelKey, LabelValue, Namespace, ObjectName, OptionalName, Organization, OwnerApiVersion,
    PoolName, SecretKey, Uid,
};
pub use machine::{DriverBranch, MachineImage, Zone};
pub use network::{Domain, DownloadUrl, IssuerUrl, NoProxy, ProxyUrl, RegistryEndpoint, RegistryHost};
pub(crate) use quantity::GIB;
pub use quantity::{Quantity, VolumeSize};
pub use range::VersionRange;
pub(crate) use version::Triple;
pub use version::{ChartVersion, FluxVersion, KubernetesVersion};

use crate::record::InvalidValue;

type Checked<T = ()> = Result<T, InvalidValue>;

/// Accepts `text` if `is_valid`; else it "is not `what`".
pub(crate) fn require(is_valid: bool, text: &str, what: &str, help: &str) -> Checked {
    if is_valid { Ok(()) } else { Err(InvalidValue::not_a(text, what, help)) }
}

/// Whether `text` has only ASCII letters, digits and `others`.
fn is_made_of(text: &str, others: &[u8]) -> bool {
    text.bytes().all(|b| b.is_ascii_alphanumeric() || others.contains(&b))
}

fn has_alphanumeric_ends(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.ends_with(|c: char| c.is_ascii_alphanumeric())
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit())
}

fn is_dns_label(text: &str) -> bool {
    text.len() <= 63
        && has_alphanumeric_ends(text)
        && text.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn is_dns_name(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_label)
}
