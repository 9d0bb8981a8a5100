//! Finds the files that a Flux Kustomization is given, if they are this repository's.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::own_source::OwnSource;
use crate::base::kubernetes::Kind;
use crate::gitops::repository::Repository;
use crate::gitops::repository::artifact::{Artifact, Packer, Walker};
use crate::gitops::repository::file::IGNORE_FILE;
use crate::gitops::repository::ground::Catalog;
use crate::gitops::repository::instance::BOOTSTRAPPED;
use crate::rules::manifest::{
    ArtifactGeneratorView, CopyOperation, FluxKustomizationView, FluxSourceView, Location,
    Manifest, Root, SourceReference, View,
};

/// How many sources may be made one of the other. Beyond that, a source is out of sight.
const DEEPEST_SOURCE: usize = 4;

/// The folder that a Flux Kustomization applies.
pub(super) struct Target<'a> {
    pub artifact: Rc<Artifact<'a>>,
    pub folder: Location,
}

pub(super) struct Supplier<'a> {
    repository: &'a Repository,
    pub walker: Walker<'a>,
    pub packer: Packer<'a>,
    /// What the pass before has found.
    pub known: Catalog,
    own: OwnSource,
    /// The artifacts that are made of copies, by the root and the name of their source.
    copies: BTreeMap<(String, String), Rc<Artifact<'a>>>,
}

impl<'a> Supplier<'a> {
    pub fn new(repository: &'a Repository) -> Self {
        Self {
            repository,
            walker: Walker::new(repository),
            packer: Packer::new(repository),
            known: Catalog::default(),
            own: OwnSource::default(),
            copies: BTreeMap::new(),
        }
    }

    pub fn learn(&mut self, known: Catalog) {
        self.own = OwnSource::of(self.repository, &known);
        self.known = known;
        self.copies.clear();
    }

    /// `None` if its route leads out of sight.
    pub fn target_of(&mut self, flux: &FluxKustomizationView) -> Option<Target<'a>> {
        let path = flux.path();
        // One that nothing applies, and that has no path, is a base for an overlay to complete.
        let is_base = flux.root().appliers.is_empty()
            && flux.node.at(FluxKustomizationView::PATH).is_none()
            && flux.shown_name() != BOOTSTRAPPED;
        let artifact = match flux.source() {
            _ if is_base || path.steps().next() == Some("..") => return None,
            Some(source) => self.artifact_of(source, flux.root(), &path, 0)?,
            None => self.packer.packed_by(None).into(),
        };
        let folder = artifact.top.join(path.as_str());
        let exists = match artifact.is_checkout() {
            true => self.has_path(&artifact, &folder) && self.repository.has_folder(&folder),
            false => !artifact.files_below(&folder).is_empty(),
        };
        exists.then_some(Target { artifact, folder })
    }

    /// Asks for it if it is not at hand, and otherwise for the ignore files on the way to it.
    fn has_path(&mut self, artifact: &Artifact<'_>, path: &Location) -> bool {
        let exists = self.repository.has_folder(path) || self.repository.file_at(path).is_some();
        if exists {
            for folder in path
                .ancestors()
                .skip(1)
                .filter(|it| it.is_within(&artifact.top))
            {
                self.walker.want(artifact, &folder.join(IGNORE_FILE));
            }
        } else {
            self.walker.want(artifact, path);
        }
        exists
    }

    /// `path` is one that the source must have.
    fn artifact_of(
        &mut self,
        to: SourceReference<'_>,
        from: &Root,
        path: &Location,
        depth: usize,
    ) -> Option<Rc<Artifact<'a>>> {
        let defined = self
            .known
            .find(to, from)
            .first()
            .map(|it| Manifest::clone(it));
        let Some(source) = defined.as_ref().filter(|it| is_made_of_others(it)) else {
            return self.packed(to.name, defined.as_ref(), path).map(Rc::new);
        };
        let key = (source.root().name.clone(), format!("{source} {}", to.name));
        if depth < DEEPEST_SOURCE && !self.copies.contains_key(&key) {
            let artifact = match source.is(Kind::ArtifactGenerator) {
                true => self.copied(
                    ArtifactGeneratorView::of(source.clone()).copies(),
                    source,
                    depth,
                ),
                false => self.with_includes(source, path, depth),
            };
            self.copies.insert(key.clone(), artifact.into());
        }
        self.copies.get(&key).cloned()
    }

    fn packed(
        &mut self,
        name: &str,
        defined: Option<&Manifest>,
        path: &Location,
    ) -> Option<Artifact<'a>> {
        let artifact = self.packer.packed_by(defined.map(FluxSourceView));
        let is_ours = self.own.has(name, defined).unwrap_or_else(|| {
            *path != Location::default()
                && self.has_path(&artifact, &artifact.top.join(path.as_str()))
        });
        is_ours.then_some(artifact)
    }

    fn with_includes(&mut self, source: &Manifest, path: &Location, depth: usize) -> Artifact<'a> {
        let includes: Vec<_> = FluxSourceView(source).includes().collect();
        let globs: Vec<_> = includes.iter().map(|it| it.from.join("**")).collect();
        let copies = includes
            .iter()
            .zip(&globs)
            .map(|(include, glob)| CopyOperation {
                source: Some(include.source),
                from: glob.as_str(),
                to: include.to.as_str(),
                exclude: Vec::new(),
                is_plain: true,
            });
        let included = self.copied(copies, source, depth);
        let Some(mut own) = self.packed(source.shown_name(), Some(source), path) else {
            return included;
        };
        let more = included.files_below(&included.top);
        if !more.is_empty() {
            self.walker.want(&own, &own.top);
            let files = own.files_below(&own.top).into_iter();
            let files = files.map(|(at, file)| (at.relative_to(&own.top), file));
            own = self.packer.of_copies(files.chain(more).collect());
        }
        for folder in included.out_of_sight {
            own.add_out_of_sight(own.top.join(folder.as_str()));
        }
        own
    }

    /// A later copy overwrites an earlier one.
    fn copied<'c>(
        &mut self,
        copies: impl Iterator<Item = CopyOperation<'c>>,
        by: &Manifest,
        depth: usize,
    ) -> Artifact<'a> {
        let (mut files, mut out_of_sight, mut reworked) = (BTreeMap::new(), Vec::new(), Vec::new());
        for copy in copies {
            let start = copy.start();
            let source = copy
                .source
                .and_then(|to| self.artifact_of(to, by.root(), &start, depth + 1));
            let Some(source) = source else {
                out_of_sight.push(Location::default().join(copy.to));
                continue;
            };
            let start = source.top.join(start.as_str());
            self.has_path(&source, &start);
            self.walker.want(&source, &start);
            for (place, file) in source.copied_by(&copy) {
                match copy.is_plain {
                    true => _ = files.insert(place, file),
                    false => reworked.extend([*files.entry(place).or_insert(file), file]),
                }
            }
        }
        let mut artifact = self.packer.of_copies(files);
        out_of_sight
            .into_iter()
            .for_each(|folder| artifact.add_out_of_sight(folder));
        artifact.reworked = reworked;
        artifact
    }
}

fn is_made_of_others(source: &Manifest) -> bool {
    source.is(Kind::ArtifactGenerator) || FluxSourceView(source).includes().next().is_some()
}
