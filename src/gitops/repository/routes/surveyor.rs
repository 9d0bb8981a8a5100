//! The state of one pass over a repository.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::supply::Supplier;
use super::trail::{Failure, FailureKind, Includer, Part, Trail, Unseen};
use crate::base::findings::{Code, Draft};
use crate::base::yaml::{Path, Span};
use crate::gitops::repository::Repository;
use crate::rules::manifest::{Fingerprint, Location, Reach, Root, RootKind};

pub(super) struct Surveyor<'a, 's> {
    pub repository: &'a Repository,
    pub supplier: &'s mut Supplier<'a>,
    anchor: Location,
    pub trail: Trail,
    /// The part that is being collected.
    pub part: Part,
    /// The files that Flux Kustomizations lead to, each with the number of the last part that does.
    pub taken: BTreeMap<usize, usize>,
    /// The folders that they lead to.
    pub targets: BTreeMap<Location, TargetKind>,
    /// The artifacts and paths on the way to the Flux Kustomization that is being followed.
    pub open: Vec<(Fingerprint, Location)>,
    /// The Flux Kustomizations that were followed, by the name of their root.
    pub followed: BTreeMap<String, BTreeSet<Fingerprint>>,
}

/// What a Flux path says about the files below it that it does not lead to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TargetKind {
    /// Nothing: another route may start at them.
    Kustomized,
    /// Flux has searched it, so no loose file is left to start at.
    Searched,
    /// It is a cluster's own folder, so nothing is.
    Bootstrapped,
}

impl<'a, 's> Surveyor<'a, 's> {
    pub fn new(repository: &'a Repository, supplier: &'s mut Supplier<'a>) -> Self {
        Self {
            repository,
            supplier,
            anchor: repository.anchor(),
            trail: Trail::default(),
            part: Part::default(),
            taken: BTreeMap::new(),
            targets: BTreeMap::new(),
            open: Vec::new(),
            followed: BTreeMap::new(),
        }
    }

    /// The location as it is called in any copy of the repository.
    pub fn portable(&self, location: &Location) -> Location {
        location.relative_to(&self.anchor)
    }

    /// The root of a folder that no Flux Kustomization leads to.
    pub fn top_root(&self, folder: &Location, kind: RootKind, reach: Reach) -> Root {
        Root::at(folder, &self.anchor, kind, reach)
    }

    /// The root, marked as of interest if one of these files was given.
    pub fn passing(&self, root: &Arc<Root>, files: impl IntoIterator<Item = usize>) -> Arc<Root> {
        let mut files = files.into_iter();
        if root.reach == Reach::Elsewhere && files.any(|file| self.repository.is_given(file)) {
            return Arc::new(Root {
                reach: Reach::Given,
                ..Root::clone(root)
            });
        }
        root.clone()
    }

    /// The same root, for the objects that this hides.
    pub fn hide(&mut self, unseen: Unseen) -> Arc<Root> {
        let number = self.trail.unseen.len();
        let root = Root {
            blind_spot: Some(number),
            ..Root::clone(&unseen.spot.root)
        };
        self.trail.unseen.push(unseen);
        self.part.unseen.push(number);
        Arc::new(root)
    }

    pub fn fail(
        &mut self,
        kind: FailureKind,
        root: &Arc<Root>,
        span: Span,
        (message, help): (String, &str),
    ) -> &mut Failure {
        let code = if kind == FailureKind::Limit {
            Code::InputLimit
        } else {
            Code::BuildFails
        };
        let mut draft = Draft::error(code, Path::ROOT, message);
        draft.help(help).at(span);
        self.part.failures.push_mut(Failure {
            kind,
            root: root.clone(),
            draft,
            files: Vec::new(),
        })
    }

    pub fn add_includer(&mut self, file: usize, includer: Includer) {
        self.trail.includers.entry(file).or_default().push(includer);
    }
}
