//! Follows the Flux Kustomizations among some objects, and those that these lead to.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use super::made::{DEEPEST_MAKER, UNKNOWN_INPUT, made_by};
use super::objects::OUTPUT_HELP;
use super::supply::Target;
use super::surveyor::{Surveyor, TargetKind};
use super::trail::{DeadEnd, FailureKind, Includer, Overlay, Unseen};
use crate::base::findings::quoted;
use crate::base::yaml::Span;
use crate::gitops::repository::artifact::{Contents, GapCause, Tree};
use crate::gitops::repository::build::{Job, Variables, variables_in};
use crate::gitops::repository::ground::Step;
use crate::gitops::repository::{BlindSpot, Build, Notice};
use crate::rules::manifest::{
    Applier, Fingerprint, FluxKustomizationView, Manifest, Root, RootKind, flux_kustomizations,
};

/// How many Flux Kustomizations may lead one to the other.
const DEEPEST_ROUTE: usize = 32;

impl<'a> Surveyor<'a, '_> {
    /// Adds objects to the part, and whatever the Flux Kustomizations among them apply.
    pub(super) fn apply(&mut self, objects: Vec<Manifest>) {
        for flux in flux_kustomizations(&objects) {
            if let Some((target, objects)) = self.follow(&flux) {
                self.open.push((target.artifact.id, target.folder));
                self.apply(objects);
                self.open.pop();
            }
        }
        self.part.objects.extend(objects);
    }

    /// The objects of one root, and then those that they make on the cluster.
    pub(super) fn completed(&mut self, mut objects: Vec<Manifest>) -> Vec<Manifest> {
        self.note_duplicates(&objects);
        let mut fresh = 0..objects.len();
        for _ in 0..DEEPEST_MAKER {
            let made: Vec<Manifest> = objects[fresh.clone()]
                .iter()
                .flat_map(|it| self.made_by(it))
                .collect();
            objects.extend(made);
            fresh = fresh.end..objects.len();
        }
        objects
    }

    fn made_by(&mut self, object: &Manifest) -> Vec<Manifest> {
        let (mut objects, mut hidden_root) = (Vec::new(), None);
        for made in made_by(object) {
            let mut root = object.root().clone();
            if !made.is_certain {
                let cause = format!(
                    "{} makes its objects on the cluster",
                    object.kind_and_name()
                );
                let spot = BlindSpot::new(
                    object.to_string(),
                    &Arc::new(root),
                    object.node.span,
                    Fingerprint::default(),
                );
                let spot = spot
                    .because(cause, "plan and check the objects that it gives")
                    .noticed(Notice::Never);
                root = Root::clone(hidden_root.get_or_insert_with(|| {
                    self.hide(Unseen {
                        spot,
                        overlay: None,
                        wrapper: Some(object.clone()),
                    })
                }));
            }
            root.maker = Some(self.trail.catalog.makers.len());
            self.trail.catalog.makers.push(made.maker);
            let root = Arc::new(root);
            objects.extend(
                made.objects
                    .into_iter()
                    .map(|it| Manifest::new(it).within(&root)),
            );
        }
        objects
    }

    fn note_duplicates(&mut self, objects: &[Manifest]) {
        let mut ids = BTreeSet::new();
        for object in objects
            .iter()
            .filter(|it| it.root().kind == RootKind::Kustomized)
        {
            let is_seen = object.root().blind_spot.is_none() && !object.is_wholly_encrypted();
            if is_seen
                && !ids.insert((
                    object.name(),
                    object.namespace(),
                    object.kind_name(),
                    object.api_version(),
                ))
            {
                let message = format!(
                    "{} is there twice, which kustomize refuses",
                    object.kind_and_name()
                );
                let help = "keep one, or give the folder a kustomization that lists only one";
                self.fail(
                    FailureKind::Build,
                    &Arc::new(object.root().clone()),
                    object.node.span,
                    (message, help),
                );
            }
        }
    }

    /// What it applies, unless that is out of sight or was followed before.
    pub(super) fn follow(
        &mut self,
        flux: &FluxKustomizationView,
    ) -> Option<(Target<'a>, Vec<Manifest>)> {
        let outer = flux.root();
        self.trail.includer_names.insert(flux.full_name());
        self.trail.catalog.routed_tops.insert(outer.top.clone());
        let Some(target) = self.supplier.target_of(flux) else {
            self.note_dead_end(flux);
            return None;
        };
        self.trail.has_flux = true;
        // Terraform's values, for one, say again what the cluster's own folder says.
        let repeats_bootstrap = outer.appliers.is_empty()
            && self.targets.get(&target.folder) == Some(&TargetKind::Bootstrapped)
            && outer.top != self.portable(&target.folder).to_string();
        if repeats_bootstrap
            || self
                .open
                .contains(&(target.artifact.id, target.folder.clone()))
        {
            return None;
        } else if self.open.len() >= DEEPEST_ROUTE {
            let message =
                format!("Flux Kustomizations are nested more than {DEEPEST_ROUTE} deep here");
            self.fail(
                FailureKind::Limit,
                &Arc::new(outer.clone()),
                flux.node.span,
                (message, "apply the inner ones from further up"),
            );
            return None;
        }
        let root = self.root_of(flux, &target)?;
        let objects = self.objects_of_flux(flux, &target, root);
        Some((target, self.completed(objects)))
    }

    fn note_dead_end(&mut self, flux: &FluxKustomizationView) {
        let cause = format!(
            "the path {} of Flux Kustomization {} is of another source, or not among the files",
            quoted(&flux.path().to_string()),
            quoted(&flux.full_name()),
        );
        let (root, span) = (
            Arc::new(flux.root().clone()),
            flux.node.locate(FluxKustomizationView::PATH),
        );
        let spot = BlindSpot::new(flux.to_string(), &root, span, Fingerprint::default());
        self.part.dead_ends.push(DeadEnd {
            object: Manifest::clone(flux),
            spot: spot.because(cause, "review what its own repository applies"),
            is_patched_for_gpus: false,
        });
    }

    fn root_of(&mut self, flux: &FluxKustomizationView, target: &Target<'_>) -> Option<Root> {
        let outer = flux.root();
        let mut name = format!("{}, by {}", outer.top, flux.full_name());
        let namesakes = self.followed.entry(name.clone()).or_default();
        if !namesakes.insert(flux.fingerprint()) {
            return None;
        } else if namesakes.len() > 1 {
            // Namesakes that differ can only be meant for different clusters.
            name = format!("{name} ({})", namesakes.len());
        }
        // What a ResourceSet spells out in full is as good as written.
        let is_spelt_out = || !flux.node.to_value().to_string().contains(UNKNOWN_INPUT);
        let maker = self.trail.catalog.maker_of(flux).filter(|_| is_spelt_out());
        let applier = Applier {
            name: flux.full_name(),
            number: self.trail.catalog.steps.len(),
        };
        self.trail.tops.insert(outer.top.clone());
        Some(Root {
            name,
            folder: target.folder.clone(),
            kind: RootKind::Kustomized,
            appliers: outer.appliers.iter().cloned().chain([applier]).collect(),
            blind_spot: outer
                .blind_spot
                .and(maker.map_or(outer, Manifest::root).blind_spot),
            maker: None,
            ..outer.clone()
        })
    }

    fn objects_of_flux(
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
