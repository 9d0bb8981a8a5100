//! The Flux Operator's FluxInstance, which syncs a cluster without any file that says how.

use serde_json::json;

use crate::base::kubernetes::Kind;
use crate::base::yaml::{Node, parse_last};
use crate::rules::manifest::{GIT_REPOSITORY, HelmReleaseView, Manifest};

pub(crate) const FLUX_INSTANCE: &str = "FluxInstance";
/// Flux's namespace, and the name that it gives the source of the repository itself.
pub(super) const BOOTSTRAPPED: &str = "flux-system";

/// The source and the Flux Kustomization by which the Flux Operator syncs a cluster.
pub(super) fn sync_of(instance: &Manifest) -> Option<Vec<Node>> {
    let sync = instance.node.at("spec.sync")?;
    let namespace = instance.namespace().unwrap_or(BOOTSTRAPPED);
    let name = sync.text_at("name").unwrap_or(namespace);
    let metadata = json!({"name": name, "namespace": namespace});
    let kind = sync.text_at("kind").unwrap_or(GIT_REPOSITORY);
    let key = if kind == Kind::OciRepository.name() {
        "tag"
    } else {
        "name"
    };
    let source = json!({
        "apiVersion": Kind::OciRepository.api_version(), "kind": kind, "metadata": metadata,
        "spec": {"url": sync.text_at("url"), "ref": {key: sync.text_at("ref")}},
    });
    let flux = json!({
        "apiVersion": Kind::FluxKustomization.api_version(), "kind": Kind::FluxKustomization.name(), "metadata": metadata,
        "spec": {"path": sync.text_at("path"), "prune": true, "sourceRef": {"kind": kind, "name": name}},
    });
    Some(
        [source, flux]
            .map(|it| Node::from_value(&it, instance.node.span))
            .into(),
    )
}

/// The FluxInstance of its chart's values, in a release or in a ConfigMap.
pub(crate) fn instance_in_values(object: &Manifest) -> Option<Manifest> {
    if object.has_kind(Kind::HelmRelease) {
        return instance_of_values(object.node.at(HelmReleaseView::VALUES)?);
    }
    let mut entries = object
        .held_entries()
        .filter(|_| object.has_kind(Kind::ConfigMap));
    entries.find_map(|entry| {
        let values = parse_last(entry.value.text().filter(|it| it.contains("sync:"))?)?;
        instance_of_values(&values.embedded_at(object.node.span))
    })
}

/// The FluxInstance that these values of its chart give, if they have it sync a source.
pub(super) fn instance_of_values(values: &Node) -> Option<Manifest> {
    let spec = values
        .get("instance")
        .filter(|it| it.text_at("sync.url").is_some())?;
    let instance = json!({
        "apiVersion": Kind::ResourceSet.api_version(),
        "kind": FLUX_INSTANCE,
        "metadata": {"name": "flux", "namespace": BOOTSTRAPPED},
        "spec": spec.to_value(),
    });
    Some(Manifest::new(Node::from_value(&instance, spec.span)))
}
