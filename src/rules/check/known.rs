//! What the caller of the rules knows beyond the documents. A rule that is told does not guess.

use std::collections::BTreeSet;

use crate::base::yaml::Span;
use crate::model::names::Digest;
use crate::model::request::Role;

#[derive(Clone, Debug, Default)]
pub(crate) struct Known {
    /// The pools are held against their live cluster. So no rule goes by what a request says of its
    /// control plane, its region or its companions.
    pub is_live: bool,
    /// The charts whose own schemas check the values too.
    pub validated_digests: Vec<Digest>,
    /// The same for every chart of one role.
    pub validated_role: Option<Role>,
    /// The same for single pools, by where each starts: its HelmRelease, or its block in a request.
    pub validated_places: BTreeSet<Span>,
}

impl Known {
    #[cfg(feature = "live")]
    pub const LIVE: Self = Self {
        is_live: true,
        validated_digests: Vec::new(),
        validated_role: None,
        validated_places: BTreeSet::new(),
    };

    pub fn is_validated(&self, role: Role, digest: Option<&Digest>) -> bool {
        self.validated_role == Some(role)
            || digest.is_some_and(|digest| self.validated_digests.contains(digest))
    }
}
