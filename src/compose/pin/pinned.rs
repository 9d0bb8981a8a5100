//! The result of pinning.

use crate::base::findings::Findings;
use crate::model::request::Request;

/// A request file with every chart pinned.
pub struct Pinned {
    pub(super) text: String,
    pub(super) content: Vec<u8>,
    pub(super) requests: Vec<Request>,
    pub(crate) warnings: Findings,
}

impl Pinned {
    /// The file's text, in which only versions and digests changed. It holds any credentials that
    /// the file held.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The same in the file's own encoding, to write back.
    pub fn content(&self) -> &[u8] {
        &self.content
    }

    /// The pinned requests.
    pub fn requests(&self) -> &[Request] {
        &self.requests
    }

    /// What may not work as meant.
    pub fn warnings(&self) -> &Findings {
        &self.warnings
    }
}

impl std::fmt::Debug for Pinned {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pinned")
            .field("requests", &self.requests)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
