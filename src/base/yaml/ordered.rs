//! Writes a value with its keys in the order of a document that it was made from.

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::Node;

/// The keys that `model` lacks come last, unless its own are sorted.
pub(crate) struct InOrderOf<'a> {
    pub value: &'a Value,
    pub model: Option<&'a Node>,
}

impl Serialize for InOrderOf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.value, self.model) {
            (Value::Object(map), Some(model)) => {
                let mut entries: Vec<(&String, &Value)> = map.iter().collect();
                // A node has its entries in the order of their keys, as the value has.
                if !model.entries().is_sorted_by_key(|entry| entry.key_span) {
                    let place = |key: &str| model.entry(key).map(|it| it.key_span);
                    entries.sort_by_key(|(key, _)| (place(key).is_none(), place(key)));
                }
                serializer.collect_map(entries.into_iter().map(|(key, value)| {
                    let model = model.get(key);
                    (key, Self { value, model })
                }))
            }
            (Value::Array(items), Some(model)) => {
                serializer.collect_seq(items.iter().enumerate().map(|(index, value)| Self {
                    value,
                    model: model.items().get(index),
                }))
            }
            (value, _) => value.serialize(serializer),
        }
    }
}
