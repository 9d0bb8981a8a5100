//! Every object of a repository, by kind and name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use serde_json::json;

use super::namers::Namers;
use crate::base::kubernetes::Kind;
use crate::base::yaml::Node;
use crate::gitops::repository::telltales::may_be_same;
use crate::rules::manifest::{
    Applier, ArtifactGeneratorView, EXTERNAL_ARTIFACT, FluxKustomizationView, Manifest, Reach,
    Root, SourceReference, View,
};

/// A Flux Kustomization that was followed.
#[derive(Clone)]
pub struct Step {
    pub flux: FluxKustomizationView,
    /// The files of its path whose objects may depend on its variables.
    pub files_with_variables: BTreeSet<usize>,
}

type ByTop = BTreeMap<String, Namesakes>;

/// The objects of one kind and name below one top.
#[derive(Default)]
struct Namesakes {
    by_namespace: BTreeMap<String, Vec<Manifest>>,
    /// Those whose namespace is not known, or that have none.
    anywhere: Vec<Manifest>,
}

impl Namesakes {
    fn add(&mut self, object: Manifest) {
        match known_namespace(object.namespace(), object.root()) {
            Some(namespace) => self
                .by_namespace
                .entry(namespace.into())
                .or_default()
                .push(object),
            None => self.anywhere.push(object),
        }
    }

    fn within(&self, namespace: Option<&str>) -> Vec<&Manifest> {
        let placed: Vec<&Vec<Manifest>> = match namespace {
            Some(namespace) => Vec::from_iter(self.by_namespace.get(namespace)),
            None => self.by_namespace.values().collect(),
        };
        placed.into_iter().flatten().chain(&self.anywhere).collect()
    }
}

/// A build may give an object any other namespace than the written one.
fn known_namespace<'a>(written: Option<&'a str>, root: &Root) -> Option<&'a str> {
    let is_unbuilt = root.blind_spot.is_some() && root.maker.is_none();
    written.filter(|namespace| !is_unbuilt && !namespace.contains("${"))
}

#[derive(Default)]
pub struct Catalog {
    /// With those that are hidden, or that no route reaches.
    pub objects: Vec<Manifest>,
    /// By [`Applier::number`].
    pub steps: Vec<Step>,
    /// By [`Root::maker`].
    pub makers: Vec<Manifest>,
    /// The tops that have routes.
    pub routed_tops: BTreeSet<String>,
    by_kind: BTreeMap<String, BTreeMap<String, ByTop>>,
    namers: OnceLock<Namers>,
}

impl Catalog {
    pub fn add(&mut self, object: Manifest) {
        if object.is(Kind::ArtifactGenerator) {
            for artifact in ArtifactGeneratorView::of(object.clone()).artifacts() {
                // What it makes of its other artifacts does not concern this one.
                let spec = json!({"spec": {"artifacts": [artifact.to_value()]}});
                let mut narrowed = object.clone();
                narrowed.node = object
                    .node
                    .merged(&Node::from_value(&spec, object.node.span));
                self.list(
                    EXTERNAL_ARTIFACT,
                    artifact.text_at("name").unwrap_or_default(),
                    narrowed,
                );
            }
        }
        if let (Some(kind), Some(name)) = (object.kind_name(), object.name()) {
            self.list(kind, name, object.clone());
        }
        self.objects.push(object);
    }

    fn list(&mut self, kind: &str, name: &str, object: Manifest) {
        if object.root().reach != Reach::LeftOut {
            let by_name = self.by_kind.entry(kind.into()).or_default();
            let by_top = by_name.entry(name.into()).or_default();
            by_top
                .entry(object.root().top.clone())
                .or_default()
                .add(object);
        }
    }

    pub fn step(&self, applier: &Applier) -> Option<&Step> {
        self.steps.get(applier.number)
    }

    /// The Flux Kustomization that applies the object.
    pub fn applier_of(&self, object: &Manifest) -> Option<&FluxKustomizationView> {
        Some(&self.step(object.root().appliers.last()?)?.flux)
    }

    pub fn maker_of(&self, object: &Manifest) -> Option<&Manifest> {
        self.makers.get(object.root().maker?)
    }

    /// The objects that a reference may name and that lie nearest, each content once. For an
    /// ExternalArtifact that is its generator.
    pub fn find(&self, to: SourceReference<'_>, from: &Root) -> Vec<&Manifest> {
        self.nearest(to, from, |other| from.may_share_cluster(other))
    }

    /// A wrong value is worse than none, so variables never come from another top's routes.
    pub fn holders_of_variables(&self, kind: &str, name: &str, flux: &Manifest) -> Vec<&Manifest> {
        let to = SourceReference {
            kind,
            name,
            namespace: flux.namespace(),
        };
        self.nearest(to, flux.root(), |other| {
            !self.routed_tops.contains(&other.top)
        })
    }

    /// `may_serve` is asked about the roots of other tops than the reference's own.
    fn nearest(
        &self,
        to: SourceReference<'_>,
        from: &Root,
        may_serve: impl Fn(&Root) -> bool,
    ) -> Vec<&Manifest> {
        let Some(by_name) = self.by_kind.get(to.kind) else {
            return Vec::new();
        };
        let named: Vec<&ByTop> = match by_name.get(to.name) {
            None if to.name.contains("${") => {
                let fitting = by_name
                    .iter()
                    .filter(|(name, _)| may_be_same(name, to.name));
                fitting.map(|(_, by_top)| by_top).collect()
            }
            exact => Vec::from_iter(exact),
        };
        let namespace = known_namespace(to.namespace, from);
        let own = named.iter().filter_map(|by_top| by_top.get(&from.top));
        let mut found: Vec<&Manifest> = own.flat_map(|it| it.within(namespace)).collect();
        if found.is_empty() {
            let others = named.iter().flat_map(|by_top| by_top.values());
            found.extend(
                others
                    .flat_map(|it| it.within(namespace))
                    .filter(|it| may_serve(it.root())),
            );
        }
        let rank = |object: &Manifest| {
            let root = object.root();
            (
                root.is_reached(),
                object.namespace() == to.namespace,
                from.nearness_to(root),
            )
        };
        let best = found.iter().map(|object| rank(object)).max();
        found.retain(|object| Some(rank(object)) == best);
        found.dedup_by(|one, other| one.node == other.node);
        found
    }

    /// Every object that a reference may name, on whichever cluster.
    pub fn find_anywhere(&self, to: SourceReference<'_>) -> impl Iterator<Item = &Manifest> {
        let by_top = self
            .by_kind
            .get(to.kind)
            .and_then(|by_name| by_name.get(to.name));
        let namesakes = by_top.into_iter().flat_map(BTreeMap::values);
        namesakes.flat_map(move |it| it.within(to.namespace))
    }

    /// Whether it has an object of this kind and name in this very root.
    pub fn has(&self, object: &Manifest) -> bool {
        let to = SourceReference {
            kind: object.kind_name().unwrap_or_default(),
            name: object.shown_name(),
            namespace: object.namespace(),
        };
        let found = self.nearest(to, object.root(), |_| false);
        found.iter().any(|it| it.root().name == object.root().name)
    }

    /// The objects that name a ConfigMap or Secret, and may therefore make it.
    pub fn namers_of(&self, to: SourceReference<'_>, from: &Root) -> Vec<&Manifest> {
        let namers = self.namers.get_or_init(|| Namers::among(&self.objects));
        let mut found = namers.of(to, &self.objects);
        found.retain(|it| it.root().reach != Reach::LeftOut && from.may_share_cluster(it.root()));
        if found.iter().any(|it| it.root().top == from.top) {
            found.retain(|it| it.root().top == from.top);
        }
        found
    }
}
