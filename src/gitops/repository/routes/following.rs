//! Follows the Flux Kustomizations among some objects, and those that these lead to.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::made::{DEEPEST_MAKER, UNKNOWN_INPUT, made_by};
use super::supply::Target;
use super::surveyor::{Surveyor, TargetKind};
use super::trail::{DeadEnd, FailureKind, Unseen};
use crate::base::findings::quoted;
use crate::gitops::repository::{BlindSpot, Notice};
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
}
