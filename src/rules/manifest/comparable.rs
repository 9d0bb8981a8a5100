//! Reduces an object to what its author decides, so that a stored one equals its source.

use serde_json::{Map, Value};

use super::diff::is_same;
use super::{Manifest, MetadataMap, SecretView, View};
use crate::base::kubernetes::{Kind, labels};
use crate::base::yaml::{JsonPaths, Path, Span, parse};
use crate::model::vultr;

/// What the API server fills in, or Flux takes for unset.
const DEFAULTS: [(Kind, &str, &str); 7] = [
    (Kind::OciRepository, "spec.ref.digest", ""),
    (Kind::OciRepository, "spec.ref.semver", ""),
    (Kind::OciRepository, "spec.provider", "generic"),
    (Kind::OciRepository, "spec.timeout", "60s"),
    (Kind::OciRepository, "spec.verify.provider", "cosign"),
    (
        Kind::HelmRelease,
        "spec.uninstall.deletionPropagation",
        "background",
    ),
    (Kind::Secret, "type", "Opaque"),
];

/// The object without its status and the server's bookkeeping and defaults. A Secret's content is
/// decoded.
pub(crate) fn comparable(manifest: &Manifest) -> Value {
    let mut object = manifest.node.to_value();
    object.take_at("status");
    keep_authors_metadata(manifest, &mut object);
    for (kind, path, default) in DEFAULTS {
        let is_default = |value: &Value| is_same(&Path::from(path), value, &default.into());
        if manifest.has_kind(kind) && object.at(path).is_some_and(is_default) {
            object.take_at(path);
        }
    }
    if manifest.has_kind(Kind::VultrCluster) {
        vultr::fill_defaults(&mut object);
    }
    if manifest.has_kind(Kind::Secret) {
        object.take_at(SecretView::ENCODED);
        object.put(
            SecretView::PLAIN,
            decoded_content(&SecretView::of(manifest.clone())),
        );
    }
    object
}

/// The same for only its specification.
pub(crate) fn spec_of(manifest: &Manifest) -> Value {
    comparable(manifest)
        .take_at(Manifest::SPEC)
        .unwrap_or_default()
}

/// Whether two Secrets hold the same, however it is encoded and laid out.
pub(crate) fn have_same_content(old: &Manifest, new: &Manifest) -> bool {
    let content = |secret: &Manifest| decoded_content(&SecretView::of(secret.clone()));
    content(old) == content(new)
}

fn keep_authors_metadata(manifest: &Manifest, object: &mut Value) {
    object.take_at(Manifest::METADATA);
    for map in MetadataMap::BOTH {
        let entries = manifest
            .entries(map)
            .iter()
            .filter(|entry| !labels::is_set_by_tool(&entry.key));
        object.put(
            map.path(),
            entries
                .map(|entry| (&*entry.key, entry.value.to_value()))
                .collect(),
        );
    }
    let owners = manifest.owners().filter(|owner| owner.is_cluster());
    let owners: Vec<Value> = owners.map(|owner| owner.0.to_value()).collect();
    if !owners.is_empty() {
        object.put(Manifest::OWNERS, owners.into());
    }
}

fn decoded_content(secret: &SecretView) -> Value {
    let mut decoded = Map::new();
    for key in secret.keys() {
        let Some(content) = secret.content(key) else {
            continue;
        };
        let value = match parse(&content.text, Span::default()).as_deref() {
            // Parsed values are equal whatever their layout. The list keeps a diff from naming the
            // keys in them.
            Ok([document]) if document.is_map() => Value::from([document.to_value()]),
            _ => content.text.into(),
        };
        decoded.insert(key.into(), value);
    }
    decoded.into()
}
