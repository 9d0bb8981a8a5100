//! Collects the objects that follow from a folder or file, through every Flux Kustomization.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::flux_paths::FluxPaths;
use super::relevance::Relevance;
use super::survey::{Includer, Part, Survey};
use super::tree::Tree;
use super::unreadable::{Use, judge};
use super::variables::Holders;
use super::walker::Walker;
use super::{Build, Repository};
use crate::rules::manifest::{
    Fingerprint, FluxKustomizationView, Location, Manifest, Root, RootKind, flux_kustomizations,
};

const DEEPEST: usize = 32;

/// One pass over a repository.
pub(super) struct Surveyor<'a> {
    pub repository: &'a Repository,
    pub walker: Walker<'a>,
    pub paths: FluxPaths<'a>,
    /// What the pass before has found.
    pub holders: &'a Holders,
    /// The names of the objects that variables of builds are taken from.
    pub holder_names: BTreeSet<String>,
    /// The tops that have Flux Kustomizations.
    pub flux_tops: BTreeSet<String>,
    /// Made only once it is needed, which a plain repository never does.
    relevance: OnceCell<Relevance<'a>>,
    anchor: Location,

    pub survey: Survey,
    /// The part that is being collected.
    pub part: Part,
    pub builds: BTreeMap<String, Build>,
    /// The real location of each file that is applied, or serves what is applied.
    pub used: BTreeSet<Location>,
    /// The paths of the Flux Kustomizations on the way to the one that is being followed.
    pub open: Vec<Location>,
    /// The Flux Kustomizations that were followed, by the name of their root.
    followed: BTreeMap<String, BTreeSet<Fingerprint>>,
}

impl<'a> Surveyor<'a> {
    pub fn new(repository: &'a Repository, holders: &'a Holders) -> Self {
        Self {
            repository,
            walker: Walker::new(repository),
            paths: FluxPaths::new(repository),
            holders,
            flux_tops: BTreeSet::new(),
            holder_names: holders.names.clone(),
            relevance: OnceCell::new(),
            anchor: repository.anchor(),
            survey: Survey {
                has_flux: flux_kustomizations(repository.all_manifests())
                    .next()
                    .is_some(),
                ..Survey::default()
            },
            part: Part::default(),
            builds: BTreeMap::new(),
            used: BTreeSet::new(),
            open: Vec::new(),
            followed: BTreeMap::new(),
        }
    }

    pub fn relevance(&self) -> &Relevance<'a> {
        let new = || Relevance::new(self.repository, self.holders.names.clone());
        self.relevance.get_or_init(new)
    }

    /// The location as it is called in any copy of the repository.
    pub fn portable(&self, location: &Location) -> Location {
        location.relative_to(&self.anchor)
    }

    /// The root of a folder that no Flux Kustomization leads to.
    pub fn top_root(&self, folder: &Location, kind: RootKind) -> Root {
        let name = self.portable(folder).to_string();
        Root {
            top: name.clone(),
            name,
            folder: folder.clone(),
            kind,
            ..Root::default()
        }
    }

    /// Adds objects to the part, and whatever the Flux Kustomizations among them apply.
    pub fn apply(&mut self, objects: Vec<Manifest>) {
        for kustomization in flux_kustomizations(&objects) {
            self.follow(&kustomization);
        }
        self.part.objects.extend(objects);
    }

    fn follow(&mut self, kustomization: &FluxKustomizationView) {
        self.survey
            .includer_names
            .insert(kustomization.applier().name);
        let Some(folder) = self.paths.resolve(kustomization, &mut self.walker) else {
            return self.note_lost_path(kustomization);
        };
        if self.open.contains(&folder) {
            return;
        } else if self.open.len() >= DEEPEST {
            return self.note_lost_path(kustomization);
        }
        let mut root = self.root_of(kustomization, &folder);
        let namesakes = self.followed.entry(root.name.clone()).or_default();
        if !namesakes.insert(kustomization.fingerprint()) {
            return;
        }
        // Namesakes that differ can only be meant for different clusters.
        if namesakes.len() > 1 {
            root.name = format!("{} ({})", root.name, namesakes.len());
        }
        self.open.push(folder.clone());
        let objects = self.objects_of_flux(kustomization, &folder, root);
        self.apply(objects);
        self.open.pop();
    }

    /// Follows a Flux Kustomization that lies in the folder which it applies.
    pub fn bootstrap(&mut self, written: &FluxKustomizationView, folder: &Location) {
        let root = self.root_of(written, folder);
        self.open.push(folder.clone());
        let mut objects = self.objects_of_flux(written, folder, root.clone());
        // It applies itself too, so a patch on it counts from then on.
        let patched = flux_kustomizations(&objects).find(|it| {
            it.applier().name == written.applier().name && it.fingerprint() != written.fingerprint()
        });
        if let Some(patched) = patched {
            (self.part.blind_spots, self.part.unbuilt) = Default::default();
            objects = self.objects_of_flux(&patched, folder, root);
        }
        self.apply(objects);
        self.open.pop();
    }

    /// Records that the Flux Kustomization leads to this folder, and to what Flux finds in it.
    pub fn note_included(
        &mut self,
        kustomization: &FluxKustomizationView,
        folder: &Location,
        tree: &Tree,
    ) {
        let applier = kustomization.applier();
        self.survey.includer_names.insert(applier.name.clone());
        let includer = Includer {
            name: applier.name,
            flux_part: Some(self.part.entry.clone()),
            is_the_only_way: applier.deletes_on_removal,
            switches_on: self.part.entry != self.portable(folder),
        };
        let mut included = vec![folder.clone(), tree.folder.clone()];
        if tree.kustomization.is_none() {
            included.extend(self.listed_by(tree));
        }
        for location in included {
            self.add_includer(&location, includer.clone());
        }
    }

    pub fn add_includer(&mut self, location: &Location, includer: Includer) {
        let location = self.portable(location);
        self.survey
            .includers
            .entry(location)
            .or_default()
            .push(includer);
    }

    /// The folders that a tree lists, and those of its files that may matter.
    pub fn listed_by(&self, tree: &Tree) -> BTreeSet<Location> {
        let files = tree.resources.iter().chain(&tree.inputs);
        let files = files.map(|file| &self.repository.files[*file]);
        let files = files
            .filter(|file| file.has_content())
            .map(|file| &file.location);
        let listed = files.chain(tree.subtrees.iter().map(|(listed, _)| listed));
        listed
            .flat_map(|it| [it.clone(), self.repository.real(it)])
            .collect()
    }

    /// The objects that a folder gives. It is built if that could change what matters to a pool.
    pub fn objects_of(&mut self, top: Rc<Tree>, root: &Arc<Root>) -> Vec<Manifest> {
        let (mut objects, mut seen, mut open) = (Vec::new(), BTreeSet::new(), vec![top.clone()]);
        while let Some(tree) = open.pop() {
            if !seen.insert(Rc::as_ptr(&tree)) {
                continue;
            }
            if tree.transforms
                && let Some(built) = self.build_if_relevant(&tree, root)
            {
                objects.extend(built);
                continue;
            }
            for gap in &tree.gaps {
                self.note_gap(gap, &top, root);
            }
            for file in tree.kustomization.iter().chain(&tree.resources) {
                objects.extend(self.take(*file, Use::Listed, root));
            }
            open.extend(
                tree.subtrees
                    .iter()
                    .rev()
                    .map(|(_, subtree)| subtree.clone()),
            );
        }
        objects
    }

    /// The objects of a file as they are written.
    pub fn take(&mut self, number: usize, used: Use, root: &Arc<Root>) -> Vec<Manifest> {
        let file = &self.repository.files[number];
        if !file.has_content() {
            return Vec::new();
        }
        self.mark_used([number]);
        if file.fault.is_some() {
            let mut report = std::mem::take(&mut self.survey.report);
            let spot = judge(
                self.repository,
                (number, used),
                root,
                self.relevance(),
                &mut report,
            );
            self.part.blind_spots.extend(spot);
            self.survey.report = report;
        }
        let is_dropped = |it: &&Manifest| used == Use::Listed && it.is_local_config();
        file.manifests
            .iter()
            .filter(|it| !is_dropped(it))
            .map(|it| it.within(root))
            .collect()
    }

    pub fn mark_used(&mut self, files: impl IntoIterator<Item = usize>) {
        let locations = files
            .into_iter()
            .map(|file| &self.repository.files[file].location);
        self.used
            .extend(locations.map(|location| self.repository.real(location)));
    }

    fn root_of(&mut self, kustomization: &FluxKustomizationView, folder: &Location) -> Root {
        let (outer, mut applier) = (kustomization.root(), kustomization.applier());
        applier.route = applier.route.and(self.paths.revision_of(kustomization));
        self.survey.tops.insert(outer.top.clone());
        self.flux_tops.insert(outer.top.clone());
        Root {
            name: format!("{}, by {}", outer.top, applier.name),
            top: outer.top.clone(),
            folder: folder.clone(),
            kind: RootKind::Kustomized,
            appliers: outer.appliers.iter().cloned().chain([applier]).collect(),
            unresolved: outer.unresolved.clone(),
        }
    }
}
