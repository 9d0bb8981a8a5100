//! Tells whether inputs that cannot be understood are the same.

use std::fmt;

use sha2::{Digest, Sha256};

use crate::base::yaml::Node;

/// A digest of a sequence of parts. It is SHA-256, because a pull request chooses the parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub fn of(part: impl AsRef<[u8]>) -> Self {
        Self::default().and(part)
    }

    pub fn of_node(node: &Node) -> Self {
        Self::default().and_node(node)
    }

    pub fn and(self, part: impl AsRef<[u8]>) -> Self {
        let digest = Sha256::new().chain_update(self.0).chain_update(part);
        Self(digest.finalize().into())
    }

    /// Adds what a tree says, whatever its layout and comments.
    pub fn and_node(self, node: &Node) -> Self {
        self.and(node.to_value().to_string())
    }

    /// Adds parts whose order does not matter.
    pub fn and_all(self, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<Self> = parts.into_iter().collect();
        parts.sort();
        parts.into_iter().fold(self, Self::and)
    }
}

impl AsRef<[u8]> for Fingerprint {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
