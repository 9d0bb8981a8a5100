//! Shows how two objects differ.

use serde_json::Value;

use super::{Document, Masker};
use crate::base::findings::redact::REDACTED;
use crate::base::yaml::Path;
use crate::rules::manifest::{Difference, Manifest, differences};

/// One difference, fit to be shown.
pub(crate) struct ShownChange {
    pub path: String,
    pub old: Option<Value>,
    pub new: Option<Value>,
}

/// The differences between two objects, masked. A text that holds a document is compared key by
/// key, and a set of credentials counts as one value.
pub(crate) fn shown_changes(
    old: &Manifest,
    new: &Manifest,
    found: Vec<Difference>,
) -> Vec<ShownChange> {
    let (document, masker) = (Document::of(new), Masker::of_objects([old, new]));
    let mut changes: Vec<ShownChange> = Vec::new();
    for difference in found
        .into_iter()
        .flat_map(|part| key_by_key(document, part))
    {
        let Difference { path, old, new } = difference;
        let credentials = credentials_around(document, &path);
        let show = |value: Value| match credentials {
            Some(_) => REDACTED.into(),
            None => masker.value(document, &path, &value),
        };
        let change = ShownChange {
            path: masker.path(credentials.as_ref().unwrap_or(&path)),
            old: old.map(show),
            new: new.map(show),
        };
        match changes.last_mut() {
            Some(last) if credentials.is_some() && last.path == change.path => {
                last.old = last.old.take().or(change.old);
                last.new = last.new.take().or(change.new);
            }
            _ => changes.push(change),
        }
    }
    changes
}

/// The outermost place on the path that holds nothing but credentials.
fn credentials_around(document: Document, path: &Path) -> Option<Path> {
    let mut starts = (1..=path.iter().count()).map(|length| path.iter().take(length).collect());
    starts.find(|start: &Path| document.outline(&start.keys()).is_all_credentials())
}

/// Two texts that differ only in layout stay one difference, since a text may be used as it is.
fn key_by_key(document: Document, whole: Difference) -> Vec<Difference> {
    let keys = whole.path.keys();
    let parsed = |side: &Option<Value>| match side {
        Some(text) => {
            Some(document.embedded_in(&keys, text.as_str()?)?.to_value()).filter(Value::is_object)
        }
        None => Some(Value::Object(Default::default())),
    };
    let inner = match parsed(&whole.old).zip(parsed(&whole.new)) {
        Some((old, new)) => differences(&old, &new),
        None => Vec::new(),
    };
    if inner.is_empty() {
        return vec![whole];
    }
    let moved = inner.into_iter().map(|part| Difference {
        path: whole.path.join(&part.path),
        ..part
    });
    moved.flat_map(|part| key_by_key(document, part)).collect()
}
