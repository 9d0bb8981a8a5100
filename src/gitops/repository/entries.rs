//! Finds the folders and files that nothing else leads to, and surveys each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::survey::{Includer, Part};
use super::surveyor::Surveyor;
use super::tree::Contents;
use super::unreadable::Use;
use crate::rules::manifest::{
    FluxKustomizationView, Location, Manifest, Root, RootKind, View, flux_kustomizations,
};

/// Where a survey starts.
enum Entry {
    /// A Flux Kustomization that applies its own file, with its folder.
    Bootstrap(FluxKustomizationView, Location),
    /// A folder with a kustomization.
    Folder(Location),
    Loose(usize),
}

/// The order of the entries. A Flux Kustomization that leads to a later one takes its place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Bootstrap,
    /// It has Flux Kustomizations, and none is written for it.
    Outermost,
    WithFlux,
    Last,
}

impl Surveyor<'_> {
    pub(super) fn survey_entries(&mut self) {
        let entries = self.unincluded();
        let mut loose_roots = BTreeMap::new();
        // Until a build with Flux Kustomizations is done, it is open what else needs one.
        let mut earlier_builds = None;
        for (turn, entry) in self.in_turn(entries) {
            if turn == Turn::Last && earlier_builds.is_none() {
                earlier_builds = Some(self.builds.clone());
            }
            self.part.entry = self.portable(&self.location_of(&entry));
            if turn != Turn::Bootstrap && self.is_taken(&self.part.entry) {
                continue;
            }
            match entry {
                Entry::Bootstrap(kustomization, folder) => self.bootstrap(&kustomization, &folder),
                Entry::Folder(folder) => {
                    let (tree, root) = (
                        self.walker.tree(&folder),
                        self.top_root(&folder, RootKind::Kustomized),
                    );
                    self.survey.tops.insert(root.top.clone());
                    let objects = self.objects_of(tree, &Arc::new(root));
                    self.apply(objects);
                }
                Entry::Loose(file) => {
                    let root = self.loose_root(file, &mut loose_roots);
                    let objects = self.take(file, Use::Loose, &root);
                    self.apply(objects);
                }
            }
            self.survey.parts.push(std::mem::take(&mut self.part));
        }
        if let Some(earlier) = earlier_builds.filter(|builds| !builds.is_empty()) {
            self.builds = earlier;
        }
        let parts = std::mem::take(&mut self.survey.parts).into_iter();
        let parts: Vec<Part> = parts
            .filter(|it| !self.survey.is_covered(&it.entry))
            .collect();
        self.survey.parts = parts;
    }

    /// Whether a Flux Kustomization has led here already.
    fn is_taken(&self, entry: &Location) -> bool {
        let mut includers = self.survey.includers.get(entry).into_iter().flatten();
        includers.any(|includer| includer.flux_part.is_some())
    }

    /// The files that the user has named are one root, wherever they lie.
    pub(super) fn loose_root(
        &self,
        file: usize,
        known: &mut BTreeMap<(bool, Location), Arc<Root>>,
    ) -> Arc<Root> {
        let (is_named, folder) = (
            self.repository.is_named(file),
            self.repository.files[file].location.folder(),
        );
        let root = known
            .entry((is_named, folder))
            .or_insert_with_key(|(_, folder)| {
                let mut root = self.top_root(folder, RootKind::Loose);
                if is_named {
                    root.kind = RootKind::Named;
                    root.name = Location::default().to_string();
                    root.top.clone_from(&root.name);
                }
                Arc::new(root)
            });
        root.clone()
    }

    fn location_of(&self, entry: &Entry) -> Location {
        match entry {
            Entry::Bootstrap(_, folder) | Entry::Folder(folder) => folder.clone(),
            Entry::Loose(file) => self.repository.files[*file].location.clone(),
        }
    }

    /// The kustomizations and manifests that no kustomization includes or skips.
    fn unincluded(&mut self) -> Vec<Entry> {
        let repository = self.repository;
        let given = (0..repository.files.len()).filter(|file| repository.is_given(*file));
        let (kustomizations, others): (Vec<usize>, Vec<usize>) =
            given.partition(|file| repository.files[*file].is_kustomization);
        let folders: BTreeMap<Location, usize> = (kustomizations.into_iter())
            .map(|file| (repository.files[file].location.folder(), file))
            .collect();
        self.note_what_is_listed(folders.keys());

        let is_included =
            |location: &Location| self.survey.includers.contains_key(&self.portable(location));
        let mut entries = Vec::new();
        for (folder, file) in &folders {
            let kustomization = repository.files[*file].kustomization.as_ref();
            let is_free =
                !is_included(folder) && !kustomization.is_some_and(|it| it.is_component());
            let is_root = match repository.given_folder_of(folder) {
                _ if repository.folders.contains(folder) => true,
                Some(given) if folders.contains_key(given) => false,
                _ => is_free,
            };
            entries.extend(is_root.then(|| Entry::Folder(folder.clone())));
        }
        for number in others
            .into_iter()
            .filter(|file| repository.files[*file].has_content())
        {
            let location = &repository.files[number].location;
            // A file that the user has named is read unless its kustomization was named as well.
            let decides = |file: &usize| !repository.is_named(number) || repository.is_named(*file);
            let is_skipped = location
                .ancestors()
                .any(|it| folders.get(&it).is_some_and(decides));
            entries.extend((!is_skipped && !is_included(location)).then_some(Entry::Loose(number)));
        }
        entries
    }

    fn note_what_is_listed<'a>(&mut self, folders: impl Iterator<Item = &'a Location>) {
        let trees: Vec<_> = folders.map(|folder| self.walker.tree(folder)).collect();
        for tree in Contents::of(trees).trees {
            let name = format!("kustomization {}", self.portable(&tree.folder));
            for location in self.listed_by(&tree) {
                let includer = Includer {
                    name: name.clone(),
                    flux_part: None,
                    // Flux finds what lies below a folder without a kustomization too.
                    is_the_only_way: !location.is_within(&tree.folder),
                    switches_on: false,
                };
                self.add_includer(&location, includer);
            }
            self.survey.includer_names.insert(name);
            self.mark_used(tree.inputs.iter().copied());
        }
    }

    fn in_turn(&mut self, entries: Vec<Entry>) -> Vec<(Turn, Entry)> {
        let (mut ordered, mut targets) = (Vec::new(), BTreeSet::new());
        for entry in entries {
            let files = match &entry {
                Entry::Loose(file) => vec![*file],
                _ => Contents::of([self.walker.tree(&self.location_of(&entry))])
                    .resources()
                    .collect(),
            };
            let manifests = files
                .iter()
                .flat_map(|file| &self.repository.files[*file].manifests);
            let mut turn = Turn::Last;
            for kustomization in flux_kustomizations(manifests) {
                turn = Turn::Outermost;
                let Some(folder) = self.paths.resolve(&kustomization, &mut self.walker) else {
                    continue;
                };
                let tree = self.walker.tree(&folder);
                targets.extend(self.listed_by(&tree).into_iter().chain([folder.clone()]));
                let own_file = kustomization.node.span.file as usize;
                if Contents::of([tree])
                    .resources()
                    .any(|file| file == own_file)
                {
                    let root = Arc::new(self.top_root(&folder, RootKind::Kustomized));
                    let kustomization =
                        FluxKustomizationView::of(Manifest::within(&kustomization, &root));
                    ordered.push((Turn::Bootstrap, Entry::Bootstrap(kustomization, folder)));
                }
            }
            ordered.push((turn, entry));
        }
        for (turn, entry) in &mut ordered {
            if *turn == Turn::Outermost && targets.contains(&self.location_of(entry)) {
                *turn = Turn::WithFlux;
            }
        }
        ordered.sort_by_key(|(turn, _)| *turn);
        ordered
    }
}
