//! Checks requests and manifests, and decides which of their values may be shown.

pub(crate) mod check;
pub(crate) mod companion;
pub(crate) mod disclosure;
pub(crate) mod manifest;
