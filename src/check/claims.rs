//! Keeps track of which release names are taken.
//!
//! Helm adopts objects that exist, so a second release of a name takes over those of the first.

use std::collections::BTreeMap;

use crate::findings::{Code, Report, quoted};
use crate::yaml::{At, Source, Span};

/// Within what a name must be unique.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    Namespace(String),
    /// For manifests without a namespace, since kustomize may give each folder its own.
    Folder(Option<String>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claimant {
    Request,
    Manifest,
}

pub(super) struct Claim {
    pub claimant: Claimant,
    pub cluster: Option<String>,
    pub span: Span,
}

impl Claim {
    /// A request and the manifests that were composed from it may well lie in one repository.
    fn can_share_name_with(&self, other: &Self) -> bool {
        self.claimant != other.claimant && self.cluster == other.cluster
    }
}

#[derive(Default)]
pub(super) struct Claims<'a> {
    sources: &'a [Source],
    granted: BTreeMap<(Scope, String), Vec<Claim>>,
}

impl<'a> Claims<'a> {
    pub fn among(sources: &'a [Source]) -> Self {
        Self {
            sources,
            granted: BTreeMap::new(),
        }
    }

    /// Takes a name, or reports at `at` who has it.
    pub fn add(
        &mut self,
        scope: Scope,
        name: &str,
        claim: Claim,
        at: &At<'_>,
        report: &mut Report,
    ) {
        let granted = self.granted.entry((scope, name.to_owned())).or_default();
        let rivals = granted
            .iter()
            .filter(|earlier| !earlier.can_share_name_with(&claim));
        let Some(rival) = rivals.min_by_key(|rival| rival.claimant == Claimant::Request) else {
            granted.push(claim);
            return;
        };
        let cluster = quoted(rival.cluster.as_deref().unwrap_or_default());
        let mut message = format!(
            "a release of cluster {cluster} is named {} already",
            quoted(name)
        );
        if let (Some(file), line @ 1..) = (rival.span.file_name(self.sources), rival.span.line) {
            message = format!("{message}, at {file}:{line}");
        }
        report
            .error(Code::NameCollision, at, message)
            .help("rename one of them: each would take over the other's objects");
    }
}
