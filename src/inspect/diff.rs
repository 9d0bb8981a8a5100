//! Compares objects by what their author decides.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::Manifest;
use super::values_from::decode;
use crate::findings::{REDACTED, is_credential};
use crate::names::Interval;
use crate::yaml::{Lookup, Span, child_path, parse};

/// The domains of labels and annotations that delivery tools put on whatever they apply.
const TOOL_DOMAINS: [&str; 8] = [
    "kubectl.kubernetes.io/",
    "kustomize.toolkit.fluxcd.io/name",
    "helm.toolkit.fluxcd.io/name",
    "reconcile.fluxcd.io/requestedAt",
    "reconcile.fluxcd.io/forceAt",
    "reconcile.fluxcd.io/resetAt",
    "argocd.argoproj.io/tracking-id",
    "meta.helm.sh/",
];
/// What the API server fills in.
const DEFAULTS: [(&str, &str, &str); 5] = [
    ("OCIRepository", "spec.provider", "generic"),
    ("OCIRepository", "spec.timeout", "60s"),
    ("OCIRepository", "spec.verify.provider", "cosign"),
    ("HelmRelease", "spec.uninstall.deletionPropagation", "background"),
    ("Secret", "type", "Opaque"),
];

/// One value that differs. A list counts as one value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Its path in the object.
    pub path: String,
    /// What it was, unless it is added. A credential reads `<redacted>`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old: Option<Value>,
    /// What it becomes, unless it is removed. A credential reads `<redacted>`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new: Option<Value>,
}

/// Whether a label or annotation is a delivery tool's.
pub(crate) fn is_theirs(key: &str) -> bool {
    TOOL_DOMAINS.iter().any(|domain| key.starts_with(domain))
}

/// The object less its status, the server's bookkeeping and defaults, and with a Secret's content decoded.
pub(crate) fn comparable(manifest: &Manifest) -> Value {
    let mut object = manifest.node.to_value();
    let mut metadata = object.take_at("metadata").unwrap_or_default();
    for key in ["labels", "annotations"] {
        let entries =
            metadata.take_at(key).and_then(|entries| if let Value::Object(map) = entries { Some(map) } else { None });
        object.put(
            &format!("metadata.{key}"),
            entries.into_iter().flatten().filter(|(key, _)| !is_theirs(key)).collect(),
        );
    }
    let owners = metadata.items_at("ownerReferences").iter().filter(|owner| owner.text_at("kind") == Some("Cluster"));
    let owners: Vec<_> = owners.cloned().collect();
    if !owners.is_empty() {
        object.put("metadata.ownerReferences", owners.into());
    }
    object.take_at("status");
    for (_, path, default) in DEFAULTS.iter().filter(|(kind, ..)| *kind == manifest.kind()) {
        if object.at(path).is_some_and(|value| is_same(path, value, &Value::from(*default))) {
            object.take_at(path);
        }
    }
    if manifest.kind() == crate::vultr::KIND {
        crate::vultr::fill_defaults(&mut object);
    }
    if manifest.kind() == "Secret" {
        let entries = |key| manifest.node.get(key).into_iter().flat_map(|map| map.entries());
        let decoded = entries("data")
            .map(|entry| (entry, entry.value.text().map(|text| decode(text).unwrap_or_else(|| text.into()))));
        let texts = decoded.chain(entries("stringData").map(|entry| (entry, entry.value.text().map(String::from))));
        // Values that are laid out differently are the same values.
        let content = |text: String| match parse(&text, Span::default()).as_deref() {
            Ok([document]) if document.is_map() => Value::from([document.to_value()]),
            _ => text.into(),
        };
        object.take_at("data");
        object.put("stringData", texts.map(|(entry, text)| (&*entry.key, content(text.unwrap_or_default()))).collect());
    }
    object
}

fn is_same(path: &str, old: &Value, new: &Value) -> bool {
    // A controller that updates an object writes `10m` back as `10m0s`.
    let duration = |value: &Value| Some(value.as_str()?.parse::<Interval>().ok()?.to_duration());
    old == new
        || (matches!(path, "spec.interval" | "spec.timeout")
            && duration(old).is_some()
            && duration(old) == duration(new))
}

/// The values that differ, sorted by path.
pub(crate) fn changes(old: &Value, new: &Value) -> Vec<Change> {
    let mut found = Vec::new();
    let is_secret = [old, new].iter().any(|object| object.text_at("kind") == Some("Secret"));
    let is_config_map = [old, new].iter().any(|object| object.text_at("kind") == Some("ConfigMap"));
    walk(String::new(), "", Some(old), Some(new), &mut found);
    for change in &mut found {
        // A ConfigMap's values are one text, and plain values may hold a credential.
        let has_credential = |value: &Value| {
            value.as_str().is_some_and(|text| {
                text.lines()
                    .any(|line| line.split_once(':').is_some_and(|(key, rest)| is_credential(key.trim(), Some(rest))))
            })
        };
        let is_hidden = (is_secret && !change.path.starts_with("metadata"))
            || (is_config_map && change.old.iter().chain(&change.new).any(has_credential));
        change.old.iter_mut().chain(&mut change.new).filter(|_| is_hidden).for_each(|value| *value = REDACTED.into());
    }
    found
}

fn walk(path: String, key: &str, old: Option<&Value>, new: Option<&Value>, found: &mut Vec<Change>) {
    if old.zip(new).is_some_and(|(old, new)| is_same(&path, old, new)) {
        return;
    }
    let sides = [old, new].into_iter().flatten();
    let keys: BTreeSet<&String> = sides.clone().filter_map(Value::as_object).flat_map(|map| map.keys()).collect();
    if !keys.is_empty() && sides.clone().all(Value::is_object) && !is_credential(key, None) {
        for key in keys {
            walk(
                child_path(&path, key),
                key,
                old.and_then(|old| old.get(key)),
                new.and_then(|new| new.get(key)),
                found,
            );
        }
    } else {
        found.push(Change { path, old: old.map(|old| shown(key, old)), new: new.map(|new| shown(key, new)) });
    }
}

/// The value of `key` with its credentials hidden.
pub(crate) fn shown(key: &str, value: &Value) -> Value {
    match value {
        _ if is_credential(key, value.as_str().or(value.as_number().map(|_| ""))) => REDACTED.into(),
        Value::Array(items) => items.iter().map(|item| shown(key, item)).collect(),
        Value::Object(map) => {
            // As in a container's `env`, whose `name` says what the `value` is.
            let key_of = |key: &'_ String| {
                map.get("name").and_then(Value::as_str).filter(|_| key == "value").unwrap_or(key).to_owned()
            };
            map.iter().map(|(key, value)| (key, shown(&key_of(key), value))).collect()
        }
        _ => value.clone(),
    }
}
