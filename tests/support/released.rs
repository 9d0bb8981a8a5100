//! Holds a JSON result to a sample that a released `gpu-pool` printed.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::read;

/// Each place in `value` with its JSON type, such as `.findings[].line: number`.
fn shape(value: &Value, path: &str, places: &mut BTreeSet<String>) {
    let json_type = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    places.insert(format!("{path}: {json_type}"));
    for item in value.as_array().into_iter().flatten() {
        shape(item, &format!("{path}[]"), places);
    }
    for (key, child) in value.as_object().into_iter().flatten() {
        shape(child, &format!("{path}.{key}"), places);
    }
}

/// Requires every key of `fixtures/released/<sample>.json` in `result`, with the same type.
#[track_caller]
pub fn assert_has_released_keys(sample: &str, result: &Value) {
    let released = serde_json::from_str(&read(format!("fixtures/released/{sample}.json"))).unwrap();
    let (mut before, mut now) = (BTreeSet::new(), BTreeSet::new());
    shape(&released, "", &mut before);
    shape(result, "", &mut now);
    let lost: Vec<_> = before.difference(&now).collect();
    assert!(lost.is_empty(), "the result of {sample} has lost {lost:?}");
}
