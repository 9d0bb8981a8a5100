//! An object that stands on others, and how it is tied to each.

use crate::base::kubernetes::Kind;
use crate::model::request::Role;
use crate::rules::manifest::{FoundRelease, Manifest, SourceReference};

const ORGANIZATION: &str = "Organization";

/// What a footing is to the object that stands on it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// The Flux Kustomization that applies it.
    Applier,
    /// The ResourceSet, FluxInstance or other object that makes it on the cluster.
    Maker,
    /// Where a Flux Kustomization's files come from.
    Source,
    Variables,
    Chart,
    Values,
    /// It names values or variables, and so may make them.
    Namer,
    /// Its Namespace, Organization or cluster, with which it is deleted.
    Owner,
}

/// An object, with how it is looked at.
#[derive(Clone)]
pub struct Standing {
    pub object: Manifest,
    /// Whether what it gives was seen, so that a change in its path, patches or content shows there.
    pub is_rated: bool,
    /// For a pool, the name of its cluster.
    pub cluster: Option<String>,
}

#[derive(Clone)]
pub struct Footing {
    pub tie: Tie,
    /// Tells it from the other footings of this tie. It is empty if there can be only one.
    pub label: String,
    pub kind: String,
    pub name: String,
    /// `None` if the repository has no such object.
    pub found: Option<Standing>,
}

impl Standing {
    pub fn new(object: &Manifest, is_rated: bool) -> Self {
        Self {
            object: object.clone(),
            is_rated: is_rated && object.root().blind_spot.is_none(),
            cluster: None,
        }
    }

    pub fn of_release(found: &FoundRelease) -> Self {
        let cluster = found.cluster().filter(|_| found.role == Role::Pool);
        Self {
            cluster: cluster.map(String::from),
            ..Self::new(&found.release, true)
        }
    }

    /// The objects that it is deleted with, if they exist.
    pub fn owners(&self) -> Vec<SourceReference<'_>> {
        let namespace = self.object.namespace();
        let mut owners = Vec::from_iter(namespace.into_iter().flat_map(owners_of_namespace));
        if let Some(name) = &self.cluster {
            let kinds = [Kind::Cluster, Kind::HelmRelease, Kind::App];
            owners.extend(kinds.map(|kind| SourceReference {
                kind: kind.name(),
                name,
                namespace,
            }));
        }
        owners
    }

    /// Tells it from every other object of its state.
    pub fn identity(&self) -> (String, String, bool) {
        (
            self.object.root().name.clone(),
            self.object.to_string(),
            self.is_rated,
        )
    }
}

/// The Namespace of this name, and the Organization that would make it.
pub fn owners_of_namespace(namespace: &str) -> impl Iterator<Item = SourceReference<'_>> {
    let organization = namespace
        .strip_prefix("org-")
        .map(|name| (ORGANIZATION, name));
    let owners = [(Kind::Namespace.name(), namespace)]
        .into_iter()
        .chain(organization);
    owners.map(|(kind, name)| SourceReference {
        kind,
        name,
        namespace: None,
    })
}
