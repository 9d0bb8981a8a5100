//! Finds the values in which two objects differ.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Manifest;
use crate::findings::redact::{self, REDACTED};
use crate::kubernetes::Kind;
use crate::names::Interval;
use crate::yaml::{Path, Step};

/// A controller that updates an object writes `10m` back as `10m0s` in these.
const DURATIONS: [&str; 2] = ["spec.interval", "spec.timeout"];

/// One value that differs, with its credentials hidden. A list counts as one value.
pub(crate) struct Difference {
    pub path: Path,
    /// `None` if the value is added.
    pub old: Option<Value>,
    /// `None` if the value is removed.
    pub new: Option<Value>,
}

impl Difference {
    fn hide(&mut self) {
        for value in self.old.iter_mut().chain(&mut self.new) {
            *value = REDACTED.into();
        }
    }

    fn has_credential_line(&self) -> bool {
        let mut texts = self.old.iter().chain(&self.new).filter_map(Value::as_str);
        texts.any(redact::has_credential_line)
    }
}

/// The values that differ, sorted by path.
pub(crate) fn differences(old: &Value, new: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    compare(Path::ROOT, Some(old), Some(new), &mut found);
    let either_is = |kind: Kind| {
        [old, new]
            .iter()
            .any(|object| object["kind"] == kind.name())
    };
    let (is_secret, is_config_map) = (either_is(Kind::Secret), either_is(Kind::ConfigMap));
    for difference in &mut found {
        let is_secret_content = is_secret && !difference.path.starts_with(Manifest::METADATA);
        // A ConfigMap's values are one text, in which any line may hold a credential.
        if is_secret_content || (is_config_map && difference.has_credential_line()) {
            difference.hide();
        }
    }
    found
}

pub(super) fn is_same(path: &Path, old: &Value, new: &Value) -> bool {
    if old == new {
        return true;
    }
    let duration = |value: &Value| Some(value.as_str()?.parse::<Interval>().ok()?.to_duration());
    DURATIONS.iter().any(|field| path.is(*field))
        && duration(old).is_some()
        && duration(old) == duration(new)
}

fn compare(path: Path, old: Option<&Value>, new: Option<&Value>, found: &mut Vec<Difference>) {
    if let (Some(old), Some(new)) = (old, new)
        && is_same(&path, old, new)
    {
        return;
    }
    let key = match path.iter().next_back() {
        Some(Step::Key(key)) => key,
        _ => "",
    };
    let sides = || old.into_iter().chain(new);
    let child_keys: BTreeSet<&String> = sides()
        .filter_map(Value::as_object)
        .flat_map(|map| map.keys())
        .collect();
    if child_keys.is_empty() || !sides().all(Value::is_object) || redact::is_credential(key, None) {
        let old = old.map(|old| redact::value(key, old));
        let new = new.map(|new| redact::value(key, new));
        found.push(Difference { path, old, new });
        return;
    }
    for child in child_keys {
        let old = old.and_then(|old| old.get(child));
        let new = new.and_then(|new| new.get(child));
        compare(path.key(child), old, new, found);
    }
}
