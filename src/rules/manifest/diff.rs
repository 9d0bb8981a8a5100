//! Finds the values in which two objects differ.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::base::yaml::Path;
use crate::model::names::Interval;

/// A controller that updates an object writes `10m` back as `10m0s` in these.
const DURATIONS: [&str; 2] = ["spec.interval", "spec.timeout"];

/// One value that differs. A list counts as one value. Only `disclosure` may put it into words.
pub(crate) struct Difference {
    pub path: Path,
    /// `None` if the value is added.
    pub old: Option<Value>,
    /// `None` if the value is removed.
    pub new: Option<Value>,
}

/// The values that differ, sorted by path.
pub(crate) fn differences(old: &Value, new: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    compare(Path::ROOT, Some(old), Some(new), &mut found);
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
    let sides = || old.into_iter().chain(new);
    let child_keys: BTreeSet<&String> = sides()
        .filter_map(Value::as_object)
        .flat_map(|map| map.keys())
        .collect();
    if child_keys.is_empty() || !sides().all(Value::is_object) {
        let (old, new) = (old.cloned(), new.cloned());
        found.push(Difference { path, old, new });
        return;
    }
    for child in child_keys {
        let old = old.and_then(|old| old.get(child));
        let new = new.and_then(|new| new.get(child));
        compare(path.key(child), old, new, found);
    }
}
