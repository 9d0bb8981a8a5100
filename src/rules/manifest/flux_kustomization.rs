//! Flux's Kustomization, and the marks by which an object tells it to keep off.

use super::object::view;
use super::{Fingerprint, Listed, Location, Manifest, Purpose, SourceReference, View};
use crate::base::kubernetes::{Kind, group_of};
use crate::base::yaml::{Entry, Node};

/// The keys of `spec` that change the objects, beside `postBuild`.
const TRANSFORMING_KEYS: [&str; 10] = [
    "commonMetadata",
    "components",
    "ignoreMissingComponents",
    "images",
    "namePrefix",
    "nameSuffix",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "targetNamespace",
];

view! {
    /// Has Flux apply one path of a source.
    pub(crate) struct FluxKustomizationView: Kind::FluxKustomization;
}

pub(crate) fn flux_kustomizations<'a>(
    manifests: impl IntoIterator<Item = &'a Manifest>,
) -> impl Iterator<Item = FluxKustomizationView> {
    let manifests = manifests
        .into_iter()
        .filter(|manifest| manifest.is(Kind::FluxKustomization));
    manifests.cloned().map(FluxKustomizationView::of)
}

impl FluxKustomizationView {
    pub const PATH: &str = "spec.path";

    /// Its path, which is empty for the top of its source.
    pub fn path(&self) -> Location {
        Location::default().join(self.node.text_at(Self::PATH).unwrap_or_default())
    }

    pub fn source(&self) -> Option<SourceReference<'_>> {
        self.source_reference("spec.sourceRef")
    }

    /// The part of `spec` that changes the objects, without `postBuild`.
    pub fn transformations(&self) -> Node {
        let spec = self.node.at("spec").cloned().unwrap_or_default();
        let is_set = |key: &str| spec.get(key).is_some_and(|value| !value.is_blank());
        let kept = spec
            .entries()
            .iter()
            .filter(|entry| TRANSFORMING_KEYS.contains(&&*entry.key) && is_set(&entry.key));
        Node::map(kept.cloned().collect(), spec.span)
    }

    pub fn components(&self) -> impl Iterator<Item = Listed> {
        let entries = self.node.items_at("spec.components").iter();
        entries.filter_map(|entry| Listed::new(entry, Purpose::Component))
    }

    pub fn ignores_missing_components(&self) -> bool {
        self.node.property("spec.ignoreMissingComponents").is_on()
    }

    pub fn post_build(&self) -> Option<&Node> {
        self.node.at("spec.postBuild")
    }

    /// Whether it fills in defaults even if it has no variable at all.
    pub fn always_substitutes(&self) -> bool {
        self.node.text_at("spec.postBuild.substituteStrategy") == Some("Always")
    }

    /// The variables that it sets itself. They beat all others.
    pub fn variables(&self) -> &[Entry] {
        let variables = self.node.at("spec.postBuild.substitute");
        variables.map_or(&[], Node::entries)
    }

    /// The kind and name of each object that holds more variables. A later one wins.
    pub fn variable_holders(&self) -> impl Iterator<Item = (&str, &str)> {
        let entries = self.node.items_at("spec.postBuild.substituteFrom").iter();
        entries.filter_map(|entry| entry.text_at("kind").zip(entry.text_at("name")))
    }

    /// `<namespace>/<name>`.
    pub fn full_name(&self) -> String {
        format!("{}/{}", self.shown_namespace(), self.shown_name())
    }

    /// The object that says which cluster it applies to, if that is another than its own.
    pub fn kubeconfig(&self) -> Option<(Kind, &str)> {
        let secret = self.node.text_at("spec.kubeConfig.secretRef.name");
        let config_map = self.node.text_at("spec.kubeConfig.configMapRef.name");
        let secret = secret.map(|name| (Kind::Secret, name));
        secret.or(config_map.map(|name| (Kind::ConfigMap, name)))
    }

    /// Whether it deletes an object that its path no longer gives.
    pub fn prunes(&self) -> bool {
        self.node.property("spec.prune").is_on()
    }

    /// Whether it is on record that it no longer applies this object. Without an inventory, nothing
    /// is.
    pub fn has_dropped(&self, object: &Manifest) -> bool {
        let group = object.api_version().and_then(group_of).unwrap_or_default();
        let (namespace, name) = (object.shown_namespace(), object.shown_name());
        let id = format!(
            "{namespace}_{name}_{group}_{}",
            object.kind_name().unwrap_or_default()
        );
        self.node.at("status.inventory").is_some_and(|inventory| {
            let mut entries = inventory.items_at("entries").iter();
            entries.all(|entry| entry.text_at("id") != Some(&id))
        })
    }

    /// Whether its objects are deleted with it.
    pub fn deletes_on_removal(&self) -> bool {
        match self.node.text_at("spec.deletionPolicy") {
            _ if self.is_suspended() => false,
            Some("Delete" | "WaitForTermination") => true,
            Some("Orphan") => false,
            _ => self.prunes(),
        }
    }

    /// All that decides which objects it applies, and where.
    pub fn fingerprint(&self) -> Fingerprint {
        let source = self.source().map(|it| (it.kind, it.namespace, it.name));
        let part = |path: &'static str| self.node.at(path).cloned().unwrap_or_default();
        Fingerprint::of(format!("{} {source:?} {}", self.full_name(), self.path()))
            .and_node(&part("spec.kubeConfig"))
            .and_node(&part("spec.postBuild"))
            .and_node(&self.transformations())
    }
}

const PRUNE: &str = "kustomize.toolkit.fluxcd.io/prune";
const RECONCILE: &str = "kustomize.toolkit.fluxcd.io/reconcile";
const SSA: &str = "kustomize.toolkit.fluxcd.io/ssa";
const OPERATOR_PRUNE: &str = "fluxcd.controlplane.io/prune";
const OPERATOR_RECONCILE: &str = "fluxcd.controlplane.io/reconcile";

impl Manifest {
    /// Whether Flux leaves it on the cluster when it is no longer applied.
    pub fn is_never_pruned(&self) -> bool {
        let is_made = self.root().maker.is_some();
        let marks = [
            (PRUNE, "disabled"),
            (RECONCILE, "disabled"),
            (SSA, "ignore"),
        ];
        match is_made {
            true => self.has_mark(OPERATOR_PRUNE, "disabled"),
            false => marks.iter().any(|(key, value)| self.has_mark(key, value)),
        }
    }

    /// Whether a label or annotation keeps changes in git from taking effect.
    pub fn is_held(&self) -> bool {
        let marks = [
            (RECONCILE, "disabled"),
            (SSA, "ignore"),
            (SSA, "ifnotpresent"),
            (OPERATOR_RECONCILE, "disabled"),
        ];
        marks.iter().any(|(key, value)| self.has_mark(key, value))
    }

    fn has_mark(&self, key: &str, value: &str) -> bool {
        let mut marks = [self.label(key), self.annotation(key)]
            .into_iter()
            .flatten();
        marks.any(|mark| mark.eq_ignore_ascii_case(value))
    }
}
