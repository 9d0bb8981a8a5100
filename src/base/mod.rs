//! Reads and writes documents, and reports what is wrong with them. It knows nothing of GPU pools.

pub(crate) mod decode;
pub(crate) mod findings;
pub(crate) mod kubernetes;
pub(crate) mod yaml;
