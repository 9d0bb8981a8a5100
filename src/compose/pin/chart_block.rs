//! Where a chart stands in a request file.

use crate::base::yaml::Path;

/// One `chart` block of the file.
#[derive(Debug)]
pub(crate) struct ChartBlock {
    /// The position of its document in the file.
    pub document: usize,
    pub path: Path,
    /// The position of the query that answers for it.
    pub query: usize,
}

impl ChartBlock {
    pub const VERSION: &str = "version";
    pub const DIGEST: &str = "digest";

    pub fn version_path(&self) -> Path {
        self.path.key(Self::VERSION)
    }

    pub fn digest_path(&self) -> Path {
        self.path.key(Self::DIGEST)
    }
}
