//! What following the routes has found, before anyone asks which of it matters to a pool.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::json;

use crate::base::findings::Draft;
use crate::base::yaml::{Node, Span};
use crate::gitops::repository::ground::Catalog;
use crate::gitops::repository::telltales::Mentions;
use crate::gitops::repository::{BlindSpot, Build};
use crate::rules::manifest::{Location, Manifest, Root};

/// What the other state of a plan tells about this one. Each start is known by its file.
#[derive(Default)]
pub struct Premises {
    /// The starts that are none, because what led to them has let go of them.
    pub stranded: BTreeSet<Location>,
    /// Whether each of these is applied, where no route of its own decides that.
    pub is_applied: BTreeMap<Location, bool>,
}

#[derive(Default)]
pub struct Trail {
    pub parts: Vec<Part>,
    pub catalog: Catalog,
    /// By [`Root::blind_spot`].
    pub unseen: Vec<Unseen>,
    /// Whether a Flux Kustomization leads to a folder of this repository.
    pub has_flux: bool,
    /// The tops that a kustomization or Flux Kustomization holds together, with or without objects.
    pub tops: BTreeSet<String>,
    /// The files that any kustomization reads and does not apply.
    pub inputs: BTreeSet<usize>,
    /// What leads to each file. A kustomization stands for its folder.
    pub includers: BTreeMap<usize, Vec<Includer>>,
    /// The name of every kustomization and Flux Kustomization, whatever it includes.
    pub includer_names: BTreeSet<String>,
}

/// All that follows from one start. Files are known by their numbers.
#[derive(Default)]
pub struct Part {
    /// The kustomization, or the loose files, at which it starts.
    pub start: Vec<usize>,
    pub is_reached: bool,
    pub objects: Vec<Manifest>,
    /// The files that are applied.
    pub resources: Vec<usize>,
    /// The kustomizations, and the files that they read.
    pub inputs: Vec<usize>,
    /// Its numbers in [`Trail::unseen`].
    pub unseen: Vec<usize>,
    pub failures: Vec<Failure>,
    pub dead_ends: Vec<DeadEnd>,
    pub unreadable: Vec<(usize, Use, Arc<Root>)>,
}

#[derive(Clone)]
pub struct Includer {
    pub name: String,
    /// Whether it is a Flux Kustomization, and not a kustomization.
    pub is_route: bool,
    /// Whether what it led to is no longer applied once it is gone.
    pub is_the_only_way: bool,
}

/// How a file comes to be read.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// Flux takes it for a manifest.
    Listed,
    /// Nothing says what it is for.
    Loose,
    /// Flux does not read it.
    Unlisted,
}

/// Objects that are known only as they are written.
pub struct Unseen {
    pub spot: BlindSpot,
    /// It is set if they are those of a folder.
    pub overlay: Option<Overlay>,
    /// Otherwise this is the object that makes them on the cluster.
    pub wrapper: Option<Manifest>,
}

/// A folder that was not built.
#[derive(Default)]
pub struct Overlay {
    /// The build that would show its objects, unless that was tried or cannot be.
    pub build: Option<Build>,
    /// The words of its kustomizations and patches.
    pub instructions: Mentions,
    pub speaks_of_gpus: bool,
    /// Whether its instructions may make a pool of something else.
    pub may_make_pool: bool,
    pub has_affix: bool,
    /// Whether it may give an object any name that its instructions have.
    pub renames: bool,
}

pub struct Failure {
    pub kind: FailureKind,
    pub root: Arc<Root>,
    pub draft: Draft,
    /// The files whose objects it concerns, besides those of its root.
    pub files: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FailureKind {
    /// Flux applies nothing from the root.
    Build,
    /// The same, or it would if the caller had looked, at an entry that may be the pool itself.
    Entry {
        is_certain: bool,
        speaks_of_gpus: bool,
    },
    /// Flux applies something else than the file says.
    Misreading,
    /// The files lie behind a link, which Flux would not pack.
    Link,
    /// What lies beyond it was not followed.
    Limit,
}

/// A route that leads out of sight.
pub struct DeadEnd {
    /// The Flux Kustomization, or a [stand-in](stand_in) for a remote base.
    pub object: Manifest,
    pub spot: BlindSpot,
    /// For a remote base, whether the patches on it speak of GPUs.
    pub is_patched_for_gpus: bool,
}

/// An object without a type, which stands for files that were not seen.
pub fn stand_in(name: &str, root: &Arc<Root>, span: Span) -> Manifest {
    Manifest::new(Node::from_value(&json!({"metadata": {"name": name}}), span)).within(root)
}
