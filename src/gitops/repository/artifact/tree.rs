//! What a folder lists, at any depth.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::base::findings::quoted;
use crate::base::yaml::Span;
use crate::rules::manifest::Location;

/// How many kustomizations may lie one within the other.
pub const DEEPEST_KUSTOMIZATION: usize = 64;

/// What one folder lists. Files are known by their numbers.
#[derive(Default)]
pub struct Tree {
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
    /// Where each of its files lies in the artifact.
    pub places: Vec<(Location, usize)>,
    pub gaps: Vec<Gap>,
    /// The most kustomizations on any way down from it, with its own.
    pub depth: usize,
}

/// An entry that leads to nothing that can be read.
pub struct Gap {
    pub cause: GapCause,
    pub entry: String,
    /// Whether the entry is surely a name, and so may be shown.
    pub is_name: bool,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub enum GapCause {
    /// Objects from another repository. The rest can be built without them.
    RemoteBase,
    /// Anything else from another repository.
    Remote,
    /// The caller has not said whether it exists.
    NotGiven,
    /// The caller has looked for it, and not found it.
    Absent,
    /// It is on the disk, and for this reason not in the artifact.
    LeftOut(&'static str),
    /// kustomize refuses it, because it is like this.
    Refused(&'static str),
    TooDeep,
    Unreadable,
}

impl Gap {
    pub fn fails_build(&self) -> bool {
        matches!(
            self.cause,
            GapCause::Absent | GapCause::LeftOut(_) | GapCause::Refused(_)
        )
    }

    /// What is the matter, and the way out.
    pub fn explained(&self) -> (String, &'static str) {
        let (matter, help) = match self.cause {
            GapCause::RemoteBase | GapCause::Remote => (
                "is remote, and is never fetched".into(),
                "keep a copy in the repository, or plan and check the built output",
            ),
            GapCause::NotGiven => ("is listed, and was not given".into(), "give it as well"),
            GapCause::Absent => (
                "is listed, and is no file or folder with a kustomization".into(),
                "restore it, or take it off the list",
            ),
            GapCause::LeftOut(why) => (
                format!("is listed, and {why}"),
                "list a plain file or folder that the source has",
            ),
            GapCause::Refused(matter) => (
                matter.into(),
                "fix it, so that kustomize can build the folder",
            ),
            GapCause::TooDeep => (
                format!("nests kustomizations more than {DEEPEST_KUSTOMIZATION} deep"),
                "list the inner ones further up",
            ),
            GapCause::Unreadable => (
                "cannot be followed".into(),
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
pub struct Contents {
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

    pub fn places(&self) -> impl Iterator<Item = &(Location, usize)> {
        self.trees.iter().flat_map(|tree| &tree.places)
    }

    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.trees.iter().flat_map(|tree| &tree.gaps)
    }
}
