//! Shows a whole object.

use serde_json::Value;

use super::{Document, Masker};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{JsonPaths, Path, to_yaml};
use crate::rules::manifest::{Manifest, MetadataMap, comparable};

/// An object that was just composed from typed facts is shown as it is, unless it is a Secret.
/// Anyone may have written into one that `exists`, so that is masked, and loses the server's bookkeeping.
pub(crate) fn shown_object(object: &Manifest, exists: bool) -> Value {
    let is_secret = object.has_kind(Kind::Secret);
    let value = match exists {
        true => without_bookkeeping(object),
        false if is_secret => object.node.to_value(),
        false => return object.node.to_value(),
    };
    let (document, masker) = (Document::of(object), Masker::of_objects([object]));
    let mut shown = masker.value(document, &Path::ROOT, &value);
    for entry in object.held_entries().filter(|_| !is_secret) {
        let path = Path::from("data").key(&entry.key);
        let text = entry.value.text().unwrap_or_default();
        if let Some(inner) = document.embedded_in(&path.keys(), text) {
            let masked = masker.value(document, &path, &inner.to_value());
            shown.put(&path, to_yaml(&masked).into());
        }
    }
    shown
}

fn without_bookkeeping(object: &Manifest) -> Value {
    let mut value = comparable(object);
    if value.at(MetadataMap::Annotations.path()) == Some(&Value::Object(Default::default())) {
        value.take_at(MetadataMap::Annotations.path());
    }
    value.put(Manifest::NAME, object.shown_name().into());
    value.put(
        object.checked_namespace().path(),
        object.shown_namespace().into(),
    );
    value
}
