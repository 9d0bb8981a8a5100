//! What a folder lists, at any depth.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{BrokenFile, Repository};
use crate::base::findings::quoted;
use crate::base::yaml::Span;
use crate::rules::manifest::{FluxKustomizationView, Location, flux_kustomizations};

/// What one folder lists. Files are known by their numbers.
#[derive(Default)]
pub(super) struct Tree {
    /// Its real location.
    pub folder: Location,
    /// `None` for a folder that Flux searches.
    pub kustomization: Option<usize>,
    /// Whether only a build can tell its objects.
    pub transforms: bool,
    pub resources: Vec<usize>,
    /// Each under the location by which it is listed, which may be a link.
    pub subtrees: Vec<(Location, Rc<Tree>)>,
    /// The patches, and the other files that are read and not applied.
    pub inputs: Vec<usize>,
    pub gaps: Vec<Gap>,
}

/// An entry that leads to nothing that can be read.
pub(super) struct Gap {
    pub cause: GapCause,
    pub entry: String,
    /// Whether the entry is surely a name, and so may be shown.
    pub is_name: bool,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum GapCause {
    Remote,
    /// The caller has looked for it, and not found it.
    Absent,
    /// The caller has not said whether it exists.
    NotGiven,
    /// It includes itself, lies too deep, or cannot be understood.
    Unreadable,
}

impl Gap {
    /// Set if a kustomization is there, and what it lists is not known.
    pub fn broken_file(&self) -> Option<BrokenFile> {
        (self.cause == GapCause::Unreadable).then_some(BrokenFile::Kustomization)
    }

    /// What is the matter, and the way out.
    pub fn explained(&self) -> (String, &'static str) {
        let (matter, help) = match self.cause {
            GapCause::Remote => (
                "is remote, and is never fetched",
                "keep a copy in the repository, or plan and check the built output",
            ),
            GapCause::Absent => (
                "is listed, and is no file or folder with a kustomization",
                "restore it, or take it off the list",
            ),
            GapCause::NotGiven => ("is listed, and was not given", "give it as well"),
            GapCause::Unreadable => (
                "cannot be followed",
                "fix it, or plan and check the built output",
            ),
        };
        let entry = if self.is_name {
            quoted(&self.entry)
        } else {
            "an entry".into()
        };
        (format!("{entry} {matter}"), help)
    }
}

/// A tree with all of its subtrees, each once.
#[derive(Default)]
pub(super) struct Contents {
    pub trees: Vec<Rc<Tree>>,
}

impl Contents {
    pub fn of(roots: impl IntoIterator<Item = Rc<Tree>>) -> Self {
        let (mut seen, mut trees) = (BTreeSet::new(), Vec::new());
        let mut open = Vec::from_iter(roots);
        while let Some(tree) = open.pop() {
            if seen.insert(Rc::as_ptr(&tree)) {
                open.extend(tree.subtrees.iter().map(|(_, subtree)| subtree.clone()));
                trees.push(tree);
            }
        }
        Self { trees }
    }

    pub fn resources(&self) -> impl Iterator<Item = usize> {
        self.trees.iter().flat_map(|tree| &tree.resources).copied()
    }

    /// The kustomizations, and what they read and do not apply.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        let trees = self.trees.iter();
        trees
            .flat_map(|tree| tree.kustomization.iter().chain(&tree.inputs))
            .copied()
    }

    pub fn files(&self) -> impl Iterator<Item = usize> {
        self.resources().chain(self.inputs())
    }

    /// Those among the resources, as they are written.
    pub fn flux_kustomizations(&self, repository: &Repository) -> Vec<FluxKustomizationView> {
        flux_kustomizations(
            self.resources()
                .flat_map(|it| &repository.files[it].manifests),
        )
        .collect()
    }

    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.trees.iter().flat_map(|tree| &tree.gaps)
    }
}
