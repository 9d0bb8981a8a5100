//! A folder that transforms its objects, and whether that reaches a pool.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::surveyor::Surveyor;
use super::telltales::{may_drop_objects, mentions_group_of};
use super::tree::{Contents, GapCause, Tree};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Span;
use crate::rules::manifest::{FluxKustomizationView, Location};

/// What one build would take in.
pub(super) struct Job {
    pub tree: Rc<Tree>,
    pub contents: Contents,
    /// What a Flux Kustomization adds to the folder's own kustomization, as text.
    pub additions: String,
    /// The kustomization or Flux Kustomization that asks for it.
    pub span: Span,
    /// What the Flux Kustomizations among its objects lead to, as they are written.
    pub beyond: Vec<Beyond>,
}

pub(super) struct Beyond {
    pub kustomization: FluxKustomizationView,
    pub folder: Location,
    pub contents: Contents,
}

impl Surveyor<'_> {
    /// The job of a folder by itself, or as this Flux Kustomization applies it.
    pub(super) fn job(&mut self, tree: &Rc<Tree>, flux: Option<&FluxKustomizationView>) -> Job {
        let (contents, span) = match flux {
            Some(flux) => (self.contents_of(flux, tree), flux.node.locate("spec")),
            None => (
                Contents::of([tree.clone()]),
                tree.kustomization.map_or(Span::NOWHERE, Span::of_file),
            ),
        };
        let mut seen = BTreeSet::from_iter(self.open.iter().cloned());
        let (mut open, mut beyond) = (contents.flux_kustomizations(self.repository), Vec::new());
        while let Some(kustomization) = open.pop() {
            if let Some(folder) = self.paths.resolve(&kustomization, &mut self.walker)
                && seen.insert(folder.clone())
            {
                let tree = self.walker.tree(&folder);
                let contents = self.contents_of(&kustomization, &tree);
                open.extend(contents.flux_kustomizations(self.repository));
                beyond.push(Beyond {
                    kustomization,
                    folder,
                    contents,
                });
            }
        }
        Job {
            tree: tree.clone(),
            contents,
            additions: flux.map(additions_of).unwrap_or_default(),
            span,
            beyond,
        }
    }

    /// The folder's contents, and the components that a Flux Kustomization adds.
    fn contents_of(&mut self, flux: &FluxKustomizationView, tree: &Rc<Tree>) -> Contents {
        let mut components = Tree {
            folder: tree.folder.clone(),
            ..Tree::default()
        };
        for component in flux.components() {
            self.walker.follow(component, &mut components);
        }
        if flux.ignores_missing_components() {
            components.gaps.retain(|gap| gap.cause != GapCause::Absent);
        }
        Contents::of([Rc::new(components), tree.clone()])
    }

    pub(super) fn reaches_pool(&self, job: &Job) -> bool {
        self.relevance().reaches_pool(&job.contents, &job.additions)
            || job.beyond.iter().any(|it| self.leads_to_pool(it))
            || self.may_redirect_flux(job)
    }

    pub(super) fn leads_to_pool(&self, beyond: &Beyond) -> bool {
        self.relevance()
            .reaches_pool(&beyond.contents, &additions_of(&beyond.kustomization))
    }

    /// Whether the build may send one of its Flux Kustomizations to a pool, or change what the one
    /// that applies it does.
    pub(super) fn may_redirect_flux(&self, job: &Job) -> bool {
        let redirects = |text: &str| {
            let words = ["spec/path", "spec.path", "postBuild", "targetNamespace"];
            words.iter().any(|word| text.contains(word))
                || (mentions_group_of(Kind::FluxKustomization, text) && text.contains("path"))
        };
        let sources = self.repository.sources();
        let inputs = job.contents.inputs().map(|file| sources[file].text());
        let kustomizations = job.contents.flux_kustomizations(self.repository);
        let has_variable = kustomizations
            .iter()
            .any(|it| it.path().as_str().contains("${"));
        !kustomizations.is_empty()
            && (has_variable || inputs.chain([job.additions.as_str()]).any(redirects))
            && self.relevance().has_any()
    }

    /// Whether a build that works may give no object. Otherwise its output was lost on the way.
    pub(super) fn may_be_empty(&self, job: &Job) -> bool {
        let (files, sources) = (&self.repository.files, self.repository.sources());
        let mut resources = job.contents.resources();
        let texts = job.contents.files().map(|file| sources[file].text());
        resources.all(|file| files[file].manifests.is_empty())
            || texts.chain([job.additions.as_str()]).any(may_drop_objects)
    }

    /// All but the resources that have nothing to do with pools.
    pub(super) fn bearing_files(&self, contents: &Contents) -> Vec<usize> {
        let bears = |file: &usize| {
            let mut manifests = self.repository.files[*file].manifests.iter();
            self.relevance().is_relevant(*file, true)
                || manifests.any(|it| it.is(Kind::FluxKustomization))
        };
        contents
            .resources()
            .filter(bears)
            .chain(contents.inputs())
            .collect()
    }
}

fn additions_of(flux: &FluxKustomizationView) -> String {
    flux.transformations().to_value().to_string()
}
