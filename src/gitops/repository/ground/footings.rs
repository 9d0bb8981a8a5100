//! The objects on which one object directly depends.

use std::collections::BTreeSet;

use super::catalog::Catalog;
use super::standing::{Footing, Standing, Tie};
use crate::base::kubernetes::Kind;
use crate::gitops::repository::instance::instance_in_values;
use crate::rules::manifest::{
    AppView, ArtifactGeneratorView, FluxKustomizationView, FluxSourceView, HelmReleaseView,
    Manifest, MetadataMap, SourceReference, View,
};

impl Catalog {
    pub fn footings_of(&self, standing: &Standing) -> Vec<Footing> {
        let mut found = Footings {
            catalog: self,
            of: standing,
            list: Vec::new(),
        };
        found.add_route();
        for owner in standing.owners() {
            found.add_named(Tie::Owner, owner, false);
        }
        found.add_references();
        found.list
    }

    /// All that it stands on through these ties, at any depth.
    pub fn ground_of(&self, start: &Standing, follows: impl Fn(Tie) -> bool) -> Vec<Footing> {
        let (mut ground, mut open) = (Vec::new(), vec![start.clone()]);
        let mut seen = BTreeSet::from([start.identity()]);
        while let Some(standing) = open.pop() {
            for footing in self
                .footings_of(&standing)
                .into_iter()
                .filter(|it| follows(it.tie))
            {
                open.extend(
                    footing
                        .found
                        .clone()
                        .filter(|it| seen.insert(it.identity())),
                );
                ground.push(footing);
            }
        }
        ground
    }
}

struct Footings<'a> {
    catalog: &'a Catalog,
    of: &'a Standing,
    list: Vec<Footing>,
}

impl Footings<'_> {
    fn add_route(&mut self) {
        let (catalog, object) = (self.catalog, &self.of.object);
        if let Some(maker) = catalog.maker_of(object) {
            return self.push(Tie::Maker, "", Standing::new(maker, false));
        }
        let Some(step) = object
            .root()
            .appliers
            .last()
            .and_then(|it| catalog.step(it))
        else {
            return;
        };
        // An object without a type stands for files that were not seen.
        let is_rated = object.api_version().is_some();
        self.push(Tie::Applier, "", Standing::new(&step.flux, is_rated));
        if step
            .files_with_variables
            .contains(&(object.node.span.file as usize))
        {
            self.add_variables(&step.flux, true);
        }
    }

    fn add_references(&mut self) {
        let Standing {
            object, is_rated, ..
        } = self.of;
        let beside = |kind, name| SourceReference {
            kind,
            name,
            namespace: object.namespace(),
        };
        if object.is(Kind::FluxKustomization) {
            let flux = FluxKustomizationView::of(object.clone());
            self.add_only(Tie::Source, flux.source(), *is_rated);
            if let Some((kind, name)) = flux.kubeconfig() {
                self.add_holder(Tie::Values, beside(kind.name(), name), false);
            }
            if !is_rated {
                self.add_variables(&flux, false);
            }
        } else if object.is(Kind::ArtifactGenerator) {
            let generator = ArtifactGeneratorView::of(object.clone());
            for source in generator.copies().filter_map(|copy| copy.source) {
                self.add_named(Tie::Source, source, *is_rated);
            }
        } else if object.resembles(Kind::HelmRelease) {
            let release = HelmReleaseView::of(object.clone());
            // The chart of a FluxInstance says only which Flux runs.
            let chart = release
                .source()
                .filter(|_| instance_in_values(object).is_none());
            self.add_only(Tie::Chart, chart, *is_rated);
            for entry in object.node.items_at(HelmReleaseView::VALUES_FROM) {
                if let Some((kind, name)) = entry.text_at("kind").zip(entry.text_at("name")) {
                    self.add_holder(Tie::Values, beside(kind, name), *is_rated);
                }
            }
        } else if object.is(Kind::App) {
            for (kind, holder) in AppView::of(object.clone()).holders() {
                let namespace = holder.namespace.or(object.namespace());
                self.add_holder(
                    Tie::Values,
                    SourceReference {
                        kind: kind.name(),
                        name: holder.name,
                        namespace,
                    },
                    false,
                );
            }
        } else if object.is_flux_source() {
            self.add_only(
                Tie::Chart,
                object.source_reference("spec.sourceRef"),
                *is_rated,
            );
            for include in FluxSourceView(object).includes() {
                self.add_named(Tie::Source, include.source, *is_rated);
            }
        } else if object.has_kind(Kind::ResourceSet) {
            self.add_input_providers();
        } else if object.holds_values() {
            self.add_originals();
        }
    }

    fn add_variables(&mut self, flux: &FluxKustomizationView, is_rated: bool) {
        for (kind, name) in flux.variable_holders() {
            let to = SourceReference {
                kind,
                name,
                namespace: flux.namespace(),
            };
            let holders = self.catalog.holders_of_variables(kind, name, flux);
            let holders = if holders.is_empty() {
                self.catalog.find(to, flux.root())
            } else {
                holders
            };
            self.add_found(
                Tie::Variables,
                &format!("{kind} {name}"),
                to,
                holders,
                is_rated,
            );
            self.add_namers(to);
        }
    }

    /// A selector may choose any provider beside the ResourceSet.
    fn add_input_providers(&mut self) {
        let object = &self.of.object;
        for entry in object.node.items_at("spec.inputsFrom") {
            let to = SourceReference {
                kind: Kind::ResourceSetInputProvider.name(),
                name: entry.text_at("name").unwrap_or("${any}"),
                namespace: object.namespace(),
            };
            self.add_named(Tie::Variables, to, false);
        }
    }

    /// Several tools fill a ConfigMap or Secret from the one that an annotation names.
    fn add_originals(&mut self) {
        let object = &self.of.object;
        for entry in object.entries(MetadataMap::Annotations) {
            let original = entry.value.text().and_then(|text| text.split_once('/'));
            if let Some(((namespace, name), kind)) = original.zip(object.kind_name()) {
                self.add_holder(
                    Tie::Variables,
                    SourceReference {
                        kind,
                        name,
                        namespace: Some(namespace),
                    },
                    false,
                );
            }
        }
    }

    fn add_holder(&mut self, tie: Tie, to: SourceReference<'_>, is_rated: bool) {
        self.add_named(tie, to, is_rated);
        self.add_namers(to);
    }

    fn add_namers(&mut self, holder: SourceReference<'_>) {
        for namer in self.catalog.namers_of(holder, self.of.object.root()) {
            if !namer.is_same_object(&self.of.object) {
                self.push(Tie::Namer, &namer.to_string(), Standing::new(namer, false));
            }
        }
    }

    fn add_only(&mut self, tie: Tie, to: Option<SourceReference<'_>>, is_rated: bool) {
        if let Some(to) = to {
            self.add_found(
                tie,
                "",
                to,
                self.catalog.find(to, self.of.object.root()),
                is_rated,
            );
        }
    }

    fn add_named(&mut self, tie: Tie, to: SourceReference<'_>, is_rated: bool) {
        let mut found = self.catalog.find(to, self.of.object.root());
        // Many databases have a kind `Cluster` too.
        found.retain(|it| !it.has_kind(Kind::Cluster) || it.is(Kind::Cluster));
        self.add_found(
            tie,
            &format!("{} {}", to.kind, to.name),
            to,
            found,
            is_rated,
        );
    }

    fn add_found(
        &mut self,
        tie: Tie,
        label: &str,
        to: SourceReference<'_>,
        found: Vec<&Manifest>,
        is_rated: bool,
    ) {
        let mut found = found
            .into_iter()
            .map(|object| Standing::new(object, is_rated));
        let footing = |label: String, found| Footing {
            tie,
            label,
            kind: to.kind.into(),
            name: to.name.into(),
            found,
        };
        self.list.push(footing(label.into(), found.next()));
        for (number, namesake) in found.enumerate() {
            self.list
                .push(footing(format!("{label} {number}"), Some(namesake)));
        }
    }

    fn push(&mut self, tie: Tie, label: &str, found: Standing) {
        self.list.push(Footing {
            tie,
            label: label.into(),
            kind: found.object.kind_name().unwrap_or_default().into(),
            name: found.object.shown_name().into(),
            found: Some(found),
        });
    }
}
