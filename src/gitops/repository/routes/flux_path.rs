//! Gives the objects of one Flux Kustomization's path, with what it adds to them.

use super::objects::OUTPUT_HELP;
use super::supply::Target;
use super::surveyor::{Surveyor, TargetKind};
use super::trail::{FailureKind, Includer, Overlay, Unseen};
use crate::base::findings::quoted;
use crate::base::yaml::Span;
use crate::gitops::repository::artifact::{Contents, GapCause, Tree};
use crate::gitops::repository::build::{Job, Variables, variables_in};
use crate::gitops::repository::ground::Step;
use crate::gitops::repository::{BlindSpot, Build, Notice};
use crate::rules::manifest::{Fingerprint, FluxKustomizationView, Manifest, Root};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

impl<'a> Surveyor<'a, '_> {
    pub(super) fn objects_of_flux(
        &mut self,
        flux: &FluxKustomizationView,
        target: &Target<'_>,
        mut root: Root,
    ) -> Vec<Manifest> {
        let tree = self.supplier.walker.tree(&target.artifact, &target.folder);
        self.note_included(flux, target, &tree);
        let job = self.job_of(flux, target, &tree);
        let files_with_variables = files_with_variables(flux, &job);
        let needs_build = !job.additions.is_empty() || !files_with_variables.is_empty();
        self.trail.catalog.steps.push(Step {
            flux: flux.clone(),
            files_with_variables,
        });

        let variables = Variables::of(flux, &self.supplier.known, &job);
        for (name, hidden) in &variables.unresolved {
            let inherited = root.unresolved.entry(name.clone()).or_default();
            *inherited = inherited.and(hidden);
        }
        let root = self.behind_merges(target, Arc::new(root));
        for (name, span) in &variables.bad_names {
            let message = format!(
                "{} is no name for a variable, so Flux applies nothing from {}",
                quoted(name),
                quoted(&flux.full_name())
            );
            self.fail(
                FailureKind::Build,
                &root,
                *span,
                (message, "use only letters, digits and `_`"),
            );
        }
        self.refuse_linked_path(flux, target, &root);
        if !needs_build {
            return self.objects_of(&tree, &root);
        }
        let obstacle = match variables.bad_names.is_empty() {
            true => flux
                .is_encrypted()
                .then_some("its Flux Kustomization is encrypted"),
            false => Some("a variable has a bad name"),
        };
        self.objects_of_build(
            &job,
            Build::new(&job, Some((flux, &variables))),
            obstacle,
            &root,
        )
    }

    /// The folder's own job, with what the Flux Kustomization adds.
    fn job_of(
        &mut self,
        flux: &FluxKustomizationView,
        target: &Target<'_>,
        tree: &Rc<Tree>,
    ) -> Job<'a> {
        let mut components = Tree {
            folder: tree.folder.clone(),
            ..Tree::default()
        };
        for component in flux.components() {
            self.supplier
                .walker
                .follow(&target.artifact, component, &mut components);
        }
        if flux.ignores_missing_components() {
            components
                .gaps
                .retain(|gap| !matches!(gap.cause, GapCause::Absent | GapCause::LeftOut(_)));
        }
        let additions = Some(flux.transformations()).filter(|it| !it.is_blank());
        Job {
            repository: self.repository,
            tree: tree.clone(),
            contents: Contents::of([Rc::new(components), tree.clone()]),
            additions: additions
                .map(|it| it.to_value().to_string())
                .unwrap_or_default(),
            span: flux.node.locate("spec"),
        }
    }

    fn refuse_linked_path(
        &mut self,
        flux: &FluxKustomizationView,
        target: &Target<'_>,
        root: &Arc<Root>,
    ) {
        let (repository, span) = (
            self.repository,
            flux.node.locate(FluxKustomizationView::PATH),
        );
        let real = repository.real(&target.folder);
        if target.artifact.is_checkout() && real != target.folder {
            let kind = FailureKind::Entry {
                is_certain: true,
                speaks_of_gpus: false,
            };
            let matter = (
                "this path leads through a symbolic link, and Flux packs no links".into(),
                "name the folder where it lies",
            );
            self.fail(kind, root, span, matter).files = repository.files_below(&real).collect();
        }
    }

    fn behind_merges(&mut self, target: &Target<'_>, root: Arc<Root>) -> Arc<Root> {
        let reworked = &target.artifact.reworked;
        let Some(first) = reworked.first() else {
            return root;
        };
        let contents = reworked
            .iter()
            .map(|file| self.repository.content_of(*file));
        let span = Span::of_file(*first);
        let spot = BlindSpot::new(
            "merges",
            &root,
            span,
            contents.fold(Fingerprint::default(), Fingerprint::and),
        );
        let spot = spot.because(
            "an ArtifactGenerator merges or unpacks this file",
            OUTPUT_HELP,
        );
        self.hide(Unseen {
            spot: spot.noticed(Notice::Never),
            overlay: Some(Overlay::default()),
            wrapper: None,
        })
    }

    /// Records that the Flux Kustomization leads to this folder, and to what Flux finds in it.
    fn note_included(&mut self, flux: &FluxKustomizationView, target: &Target<'_>, tree: &Tree) {
        let found = tree
            .subtrees
            .iter()
            .filter_map(|(_, subtree)| subtree.kustomization);
        let (kind, files) = match tree.kustomization {
            Some(file) => (TargetKind::Kustomized, vec![file]),
            None => (
                TargetKind::Searched,
                found.chain(tree.resources.iter().copied()).collect(),
            ),
        };
        let includer = Includer {
            name: flux.full_name(),
            is_route: true,
            is_the_only_way: flux.deletes_on_removal(),
        };
        for file in files {
            self.taken.insert(file, self.trail.parts.len());
            self.add_includer(file, includer.clone());
        }
        if target.artifact.is_checkout() {
            let known = self.targets.entry(target.folder.clone()).or_insert(kind);
            *known = kind.max(*known);
        }
    }
}

/// A variable in a patch or a generator's file may end up in any object.
fn files_with_variables(flux: &FluxKustomizationView, job: &Job<'_>) -> BTreeSet<usize> {
    let has_variable = |text: &str| text.contains("$$") || variables_in(text).next().is_some();
    if flux.post_build().is_none() {
        BTreeSet::new()
    } else if job.instructions().any(has_variable) {
        job.contents
            .files()
            .chain([job.span.file as usize])
            .collect()
    } else {
        let sources = job.repository.sources();
        job.contents
            .resources()
            .filter(|file| has_variable(sources[*file].text()))
            .collect()
    }
}
