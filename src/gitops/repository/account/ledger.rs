//! Records what each pool stands on, so that any root, file or blind spot can be asked whom it concerns.

use std::collections::{BTreeMap, BTreeSet};

use super::stakes::Releases;
use crate::base::findings::Report;
use crate::gitops::repository::artifact::Artifact;
use crate::gitops::repository::ground::{Catalog, Standing, Tie};
use crate::gitops::repository::routes::Unseen;
use crate::gitops::repository::{BlindSpot, Notice, Repository, Unreached};
use crate::rules::manifest::{Location, Manifest, Root};

/// Some pools of each top, with one of its roots.
type ByTop = BTreeMap<String, (Root, Releases)>;

pub(super) struct Ledger<'a> {
    pub repository: &'a Repository,
    pub catalog: &'a Catalog,
    pub anchor: Location,
    /// The checkout, less what its ignore files leave out.
    pub packed: Artifact<'a>,
    pub unseen: Vec<Unseen>,
    /// The other blind spots that concern a pool.
    pub spots: Vec<BlindSpot>,
    pub unreached: Vec<Unreached>,
    pub report: Report,
    /// Whether the repository has a pool anywhere, of interest or not.
    pub holds_pool: bool,
    /// The roots on a route to a pool, by name.
    pub route_roots: BTreeMap<String, Releases>,
    /// The files of the objects that pools stand on.
    pub files: BTreeMap<usize, Releases>,
    /// The files of the pools that no route reaches.
    pub unreached_files: BTreeMap<usize, Releases>,
    /// The names of their sources, values and variables.
    pub names: BTreeSet<String>,
    /// What they refer to and was not found, by kind and name.
    pub missing: BTreeMap<String, BTreeMap<String, ByTop>>,
}

impl Ledger<'_> {
    /// Enters a pool, or a route that counts as one's, with all that it stands on.
    pub fn enter(&mut self, standing: &Standing, releases: &Releases) {
        let object = &standing.object;
        let route = std::iter::successors(Some(object), |it| {
            self.catalog.applier_of(it).map(|flux| &**flux)
        });
        for root in route.map(Manifest::root) {
            self.route_roots
                .entry(root.name.clone())
                .or_default()
                .extend(releases.iter().cloned());
        }
        self.enter_object(object, Notice::IfChanged, releases);
        for footing in self.catalog.ground_of(standing, |_| true) {
            if matches!(footing.tie, Tie::Chart | Tie::Values | Tie::Variables) {
                self.names.insert(footing.name.clone());
            }
            match &footing.found {
                Some(found) => self.enter_object(&found.object, Notice::IfChanged, releases),
                None => {
                    let by_top = self
                        .missing
                        .entry(footing.kind)
                        .or_default()
                        .entry(footing.name)
                        .or_default();
                    let of_top = by_top.entry(object.root().top.clone());
                    let (_, lacking) =
                        of_top.or_insert_with(|| (object.root().clone(), Releases::new()));
                    lacking.extend(releases.iter().cloned());
                }
            }
        }
    }

    /// What a ResourceSet makes is compared as it is written, so it is noticed only if `notice` is
    /// [`Notice::Always`].
    pub fn enter_object(&mut self, object: &Manifest, notice: Notice, releases: &Releases) {
        let file = self
            .files
            .entry(object.node.span.file as usize)
            .or_default();
        file.extend(releases.iter().cloned());
        if let Some(unseen) = self
            .unseen_of(object)
            .filter(|it| it.overlay.is_some() || notice == Notice::Always)
        {
            unseen.spot.concern(notice, releases);
        }
    }

    pub fn unseen_of(&mut self, object: &Manifest) -> Option<&mut Unseen> {
        self.unseen.get_mut(object.root().blind_spot?)
    }
}
