//! Keeps track of which release names are taken.
//!
//! Helm adopts objects that exist, so a second release of a name takes over those of the first.

use std::collections::BTreeMap;

use super::Known;
use super::neighbour_requests::Neighbours;
use crate::base::findings::{Code, Report, quoted};
use crate::base::yaml::{At, Source, Span};
use crate::model::contract::Prices;
use crate::rules::manifest::{Location, Root};

/// Within what a name must be unique.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    Namespace(String),
    /// For manifests without a namespace, since another tool may give each folder its own.
    Folder(Location),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claimant {
    Request,
    Manifest,
}

pub(super) struct Claim {
    pub claimant: Claimant,
    pub cluster: Option<String>,
    pub management_cluster: Option<String>,
    /// The names of its root, and of that one's top.
    pub root: (String, String),
    pub span: Span,
}

/// How sure it is that two claims are for one management cluster.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Clash {
    Certain,
    Likely,
}

impl Claim {
    fn clash_with(&self, other: &Self) -> Option<Clash> {
        let ((root, top), (other_root, other_top)) = (&self.root, &other.root);
        if self.cluster != other.cluster {
            let is_beside = self.management_cluster == other.management_cluster;
            return (is_beside || root == other_root).then_some(Clash::Certain);
        }
        // A request and the manifests that were composed from it may well lie in one repository.
        if self.claimant != other.claimant {
            None
        } else if root == other_root {
            Some(Clash::Certain)
        } else {
            (top == other_top).then_some(Clash::Likely)
        }
    }
}

#[derive(Default)]
pub(crate) struct Claims<'a> {
    /// The root of the request that is being read.
    pub(super) root: (String, String),
    /// What the requests so far have told about their clusters.
    pub(super) neighbours: Neighbours,
    pub(super) known: Known,
    sources: &'a [Source],
    granted: BTreeMap<(Scope, String), Vec<Claim>>,
}

impl<'a> Claims<'a> {
    pub fn among(sources: &'a [Source], prices: &Prices, known: &Known) -> Self {
        Self {
            known: known.clone(),
            sources,
            neighbours: Neighbours::with_prices(prices),
            ..Self::default()
        }
    }

    /// Has the next requests count as a part of this root.
    pub fn enter(&mut self, root: &Root) {
        self.root = (root.name.clone(), root.top.clone());
    }

    /// Takes a name, or reports at `at` who has it.
    pub(super) fn add(
        &mut self,
        scope: Scope,
        name: &str,
        claim: Claim,
        at: &At<'_>,
        report: &mut Report,
    ) {
        let granted = self.granted.entry((scope, name.to_owned())).or_default();
        let holders = granted
            .iter()
            .filter_map(|it| Some((it.clash_with(&claim)?, it)));
        let nearest = holders.min_by_key(|(clash, it)| (*clash, it.claimant == Claimant::Request));
        let Some((clash, holder)) = nearest else {
            granted.push(claim);
            return;
        };
        let cluster = quoted(holder.cluster.as_deref().unwrap_or_default());
        let mut message = format!(
            "a release of cluster {cluster} is named {} already",
            quoted(name)
        );
        if let (Some(file), line @ 1..) = (holder.span.file_name(self.sources), holder.span.line) {
            message = format!("{message}, at {file}:{line}");
        }
        report
            .error(Code::NameCollision, at, message)
            .help("rename one of them: each would take over the other's objects")
            .warn_only_if(clash == Clash::Likely);
    }
}
