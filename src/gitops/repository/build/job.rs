//! A folder that transforms its objects.

use std::rc::Rc;

use crate::base::findings::quoted;
use crate::base::yaml::{Source, Span};
use crate::gitops::repository::Repository;
use crate::gitops::repository::artifact::{Contents, Tree};
use crate::gitops::repository::telltales::may_drop_objects;
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::{CIPHERTEXT, KustomizationView};

const LONGEST_FAILURE: usize = 400;

/// What one build takes in.
pub struct Job<'a> {
    pub repository: &'a Repository,
    pub tree: Rc<Tree>,
    pub contents: Contents,
    /// What a Flux Kustomization adds to the folder's own kustomization, as text.
    pub additions: String,
    /// The kustomization or Flux Kustomization that asks for it.
    pub span: Span,
}

impl<'a> Job<'a> {
    /// The job of a folder by itself.
    pub fn new(repository: &'a Repository, tree: &Rc<Tree>) -> Self {
        Self {
            repository,
            tree: tree.clone(),
            contents: Contents::of([tree.clone()]),
            additions: String::new(),
            span: tree.kustomization.map_or(Span::NOWHERE, Span::of_file),
        }
    }

    /// Whether it does more than to fill in variables.
    pub fn transforms(&self) -> bool {
        !self.additions.is_empty() || self.contents.trees.iter().any(|tree| tree.transforms)
    }

    fn sources(&self) -> impl Iterator<Item = &'a Source> {
        self.contents
            .files()
            .map(|file| &self.repository.sources()[file])
    }

    /// All that tells kustomize what to do with the resources.
    pub fn instructions(&self) -> impl Iterator<Item = &str> {
        let inputs = self.contents.inputs();
        inputs
            .map(|file| self.repository.sources()[file].text())
            .chain([self.additions.as_str()])
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.sources()
            .map(Source::text)
            .chain([self.additions.as_str()])
    }

    pub fn kustomizations(&self) -> impl Iterator<Item = &'a KustomizationView> {
        let inputs = self.contents.inputs();
        inputs.filter_map(|file| self.repository.files[file].kustomization.as_ref())
    }

    /// Whether a build that works may give no object. Otherwise its output was lost on the way.
    pub fn may_be_empty(&self) -> bool {
        let mut resources = self.contents.resources();
        resources.all(|file| self.repository.files[file].manifests.is_empty())
            || self.texts().any(may_drop_objects)
    }

    /// Whether Flux builds just what the tool here does, and so fails where that does.
    pub fn is_as_in_flux(&self) -> bool {
        self.contents.gaps().next().is_none()
            && !self
                .kustomizations()
                .any(KustomizationView::may_run_programs)
            && !self.instructions().any(|text| text.contains(CIPHERTEXT))
            && !self.contents.resources().any(|file| {
                let file = &self.repository.files[file];
                file.manifests.iter().any(|it| it.is_wholly_encrypted())
            })
    }

    /// The tools quote whatever they stumble over. `flux` is the Flux Kustomization that they got.
    pub fn shown_failure(&self, message: &str, flux: &str) -> String {
        // They write such bytes as numbers or escapes, in which no value can be recognised.
        if let Some(file) = self
            .sources()
            .find(|it| str::from_utf8(&it.bytes()).is_err())
        {
            return format!(
                "the build fails, and its message is withheld because it may quote {}, which is \
                 not UTF-8",
                quoted(file.name())
            );
        }
        let flux = Source::new("", flux);
        let files: Vec<&Source> = self.sources().collect();
        let shown = MaskedValues::of_files(files.into_iter().chain([&flux])).removed_from(message);
        shown.chars().take(LONGEST_FAILURE).collect()
    }
}
