//! Lists and maps that keep their sound items when others are refused.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};

use super::{InvalidValue, Read, Reader};
use crate::findings::{Code, Findings, quoted};
use crate::yaml::{At, Data, Node};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct List<T> {
    pub items: Vec<T>,
    /// The positions of the refused items, ascending.
    refused: Vec<usize>,
}

impl<T> List<T> {
    /// The sound items, with their positions in what was written.
    pub fn indexed(&self) -> impl Iterator<Item = (usize, &T)> {
        (0..).filter(|index| self.refused.binary_search(index).is_err()).zip(&self.items)
    }

    pub fn is_whole(&self) -> bool {
        self.refused.is_empty()
    }

    /// Reports each item whose `name` an earlier one has.
    pub fn refuse_repeats<'a>(&'a self, name: impl Fn(&'a T) -> &'a str, at: &At<'_>, findings: &mut Findings) {
        let mut seen = BTreeMap::new();
        for (index, item) in self.indexed().filter(|_| self.items.len() > 1) {
            if let Some(earlier) = seen.insert(name(item), index) {
                let message = format!("{} is item {earlier} already", quoted(name(item)));
                findings.error(Code::DuplicateItem, At::Index(at, index), message).help("list it once");
            }
        }
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::from_iter([])
    }
}

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self { items: items.into_iter().collect(), refused: Vec::new() }
    }
}

impl<T: Read> Read for List<T> {
    fn read(node: &Node, at: &At<'_>, reader: &mut Reader) -> Option<Self> {
        let Data::List(nodes) = &node.data else {
            return reader.wrong_type(node, at, "a list", "write `[first, second]`, or one `- item` a line");
        };
        let mut list = Self::default();
        for (index, node) in nodes.iter().enumerate() {
            match reader.read(node, &At::Index(at, index)) {
                Some(item) => list.items.push(item),
                None => list.refused.push(index),
            }
        }
        Some(list)
    }

    fn stand_in(_: &str) -> Self {
        Self::default()
    }
}

impl<T: Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.items.serialize(serializer)
    }
}

impl<T: JsonSchema> JsonSchema for List<T> {
    fn schema_name() -> Cow<'static, str> {
        Vec::<T>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Vec::<T>::json_schema(generator)
    }
}

/// A map, sorted by key.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Table<K, V> {
    entries: Vec<(K, V)>,
    /// The keys whose values were refused.
    refused: Vec<K>,
}

impl<K: AsRef<str>, V> Table<K, V> {
    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.entries.iter().map(|(key, value)| (key, value))
    }

    pub fn get(&self, key: &str) -> Option<&V> {
        self.iter().find(|(known, _)| known.as_ref() == key).map(|(_, value)| value)
    }

    /// Whether `key` was written, with a sound value or not.
    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some() || self.refused.iter().any(|refused| refused.as_ref() == key)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Sets `key`; without a value it counts as refused.
    pub fn set(&mut self, key: K, value: Option<V>) {
        match (self.entries.binary_search_by(|(known, _)| known.as_ref().cmp(key.as_ref())), value) {
            (Ok(index), Some(value)) => self.entries[index].1 = value,
            (Err(index), Some(value)) => self.entries.insert(index, (key, value)),
            (Ok(index), None) => self.refused.push(self.entries.remove(index).0),
            (Err(_), None) => self.refused.push(key),
        }
    }
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), refused: Vec::new() }
    }
}

impl<K: AsRef<str>, V> FromIterator<(K, V)> for Table<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut table = Self::default();
        entries.into_iter().for_each(|(key, value)| table.set(key, Some(value)));
        table
    }
}

impl<K: FromStr<Err = InvalidValue> + AsRef<str>, V: Read> Read for Table<K, V> {
    fn read(node: &Node, at: &At<'_>, reader: &mut Reader) -> Option<Self> {
        let mut table = Self::default();
        for entry in reader.entries(node, at)? {
            let is_removed = reader.dialect.typed_as_helm && entry.value.is_null();
            if is_removed || (reader.dialect.placeholders && entry.key.contains("${")) {
                continue;
            }
            match entry.key.parse() {
                Ok(key) => table.set(key, reader.read(&entry.value, &At::Key(at, &entry.key))),
                Err(invalid) => _ = reader.refuse_key(invalid, entry, at),
            }
        }
        Some(table)
    }

    fn stand_in(_: &str) -> Self {
        Self::default()
    }
}

impl<K: Serialize, V: Serialize> Serialize for Table<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.entries.iter().map(|(key, value)| (key, value)))
    }
}

impl<K: JsonSchema, V: JsonSchema> JsonSchema for Table<K, V> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}_by_{}", V::schema_name(), K::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let (keys, values) = (generator.subschema_for::<K>(), generator.subschema_for::<V>());
        json_schema!({"type": "object", "propertyNames": keys, "additionalProperties": values})
    }
}
