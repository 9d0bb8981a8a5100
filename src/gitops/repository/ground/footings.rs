//! The objects on which one object directly depends.

use std::collections::BTreeSet;

use super::catalog::Catalog;
use crate::base::kubernetes::Kind;
use crate::gitops::repository::instance::instance_in_values;
use crate::model::request::Role;
use crate::rules::manifest::{
    AppView, ArtifactGeneratorView, FluxKustomizationView, FluxSourceView, FoundRelease,
    HelmReleaseView, Manifest, MetadataMap, SourceReference, View,
};

const ORGANIZATION: &str = "Organization";

/// What a footing is to the object that stands on it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// The Flux Kustomization that applies it.
    Applier,
    /// The ResourceSet, FluxInstance or other object that makes it on the cluster.
    Maker,
    /// Where a Flux Kustomization's files come from.
    Source,
    Variables,
    Chart,
    Values,
    /// It names values or variables, and so may make them.
    Namer,
    /// Its Namespace, Organization or cluster, with which it is deleted.
    Owner,
}

/// An object, with how it is looked at.
#[derive(Clone)]
pub struct Standing {
    pub object: Manifest,
    /// Whether what it gives was seen, so that a change in its path, patches or content shows there.
    pub is_rated: bool,
    /// For a pool, the name of its cluster.
    pub cluster: Option<String>,
}

#[derive(Clone)]
pub struct Footing {
    pub tie: Tie,
    /// Tells it from the other footings of this tie. It is empty if there can be only one.
    pub label: String,
    pub kind: String,
    pub name: String,
    /// `None` if the repository has no such object.
    pub found: Option<Standing>,
}

impl Standing {
    pub fn new(object: &Manifest, is_rated: bool) -> Self {
        Self {
            object: object.clone(),
            is_rated: is_rated && object.root().blind_spot.is_none(),
            cluster: None,
        }
    }

    pub fn of_release(found: &FoundRelease) -> Self {
        let cluster = found.cluster().filter(|_| found.role == Role::Pool);
        Self {
            cluster: cluster.map(String::from),
            ..Self::new(&found.release, true)
        }
    }

    /// The objects that it is deleted with, if they exist.
    pub fn owners(&self) -> Vec<SourceReference<'_>> {
        let namespace = self.object.namespace();
        let mut owners = Vec::from_iter(namespace.into_iter().flat_map(owners_of_namespace));
        if let Some(name) = &self.cluster {
            let kinds = [Kind::Cluster, Kind::HelmRelease, Kind::App];
            owners.extend(kinds.map(|kind| SourceReference {
                kind: kind.name(),
                name,
                namespace,
            }));
        }
        owners
    }

    /// Tells it from every other object of its state.
    pub fn identity(&self) -> (String, String, bool) {
        (
            self.object.root().name.clone(),
            self.object.to_string(),
            self.is_rated,
        )
    }
}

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

/// The Namespace of this name, and the Organization that would make it.
pub fn owners_of_namespace(namespace: &str) -> impl Iterator<Item = SourceReference<'_>> {
    let organization = namespace
        .strip_prefix("org-")
        .map(|name| (ORGANIZATION, name));
    let owners = [(Kind::Namespace.name(), namespace)]
        .into_iter()
        .chain(organization);
    owners.map(|(kind, name)| SourceReference {
        kind,
        name,
        namespace: None,
    })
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
