//! The object to send when a live one is to change.

use serde_json::{Map, Value};

use super::config::to_base64;
use super::{Manifest, MetadataMap, SecretView};
use crate::base::kubernetes::labels;
use crate::base::yaml::{JsonPaths, Node};

/// `wanted`, with the live object's version and finalizers, and with the labels, annotations and
/// owners of others.
///
/// Everything else is replaced whole. A server-side apply would leave another manager's
/// `ref.semver` in place, and that would beat our tag.
pub(crate) fn updated(live: &Manifest, wanted: &Manifest) -> Value {
    let mut object = wanted.node.to_value();
    let metadata = live.node.at(Manifest::METADATA).map(Node::to_value);
    object.put(Manifest::METADATA, metadata.unwrap_or_default());
    object.take_at(Manifest::MANAGED_FIELDS);
    for map in MetadataMap::BOTH {
        object.put(map.path(), merged_entries(live, wanted, map).into());
    }
    let other_owners = live.owners().filter(|owner| !owner.is_cluster());
    object.put(
        Manifest::OWNERS,
        other_owners
            .chain(wanted.owners().filter(|owner| owner.is_cluster()))
            .map(|owner| owner.0.to_value())
            .collect(),
    );
    // The server would merge `stringData` into `data`, and so keep keys that are no longer wanted.
    if let Some(Value::Object(texts)) = object.take_at(SecretView::PLAIN) {
        let encoded = texts
            .into_iter()
            .map(|(key, text)| (key, to_base64(text.as_str().unwrap_or_default())));
        object.put(SecretView::ENCODED, encoded.collect());
    }
    object
}

fn merged_entries(live: &Manifest, wanted: &Manifest, map: MetadataMap) -> Map<String, Value> {
    let ours = live.keys_written_here(map);
    let theirs = live
        .entries(map)
        .iter()
        .filter(|entry| !ours.contains(&&*entry.key) || labels::is_set_by_tool(&entry.key));
    theirs
        .chain(wanted.entries(map))
        .map(|entry| (entry.key.to_string(), entry.value.to_value()))
        .collect()
}
