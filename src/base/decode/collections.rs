//! Lists and maps that keep their sound items when others are refused.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};

use super::{Decode, Decoder, InvalidValue, Outline};
use crate::base::findings::{Code, Report, quoted};
use crate::base::yaml::{At, Data, Node};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct List<T> {
    pub items: Vec<T>,
    /// The positions of the refused items, ascending.
    refused: Vec<usize>,
}

impl<T> List<T> {
    /// The sound items, with their positions in what was written.
    pub fn indexed(&self) -> impl Iterator<Item = (usize, &T)> {
        (0..)
            .filter(|index| self.refused.binary_search(index).is_err())
            .zip(&self.items)
    }

    /// Whether no item was refused.
    pub fn is_whole(&self) -> bool {
        self.refused.is_empty()
    }

    /// Whether the list was written as `[]`.
    pub fn was_empty(&self) -> bool {
        self.items.is_empty() && self.is_whole()
    }

    /// Reports each item whose `name` an earlier one has.
    pub fn refuse_repeats<'a>(
        &'a self,
        name: impl Fn(&'a T) -> &'a str,
        at: &At<'_>,
        report: &mut Report,
    ) {
        if self.items.len() < 2 {
            return;
        }
        let mut seen = BTreeSet::new();
        for (index, item) in self.indexed() {
            if !seen.insert(name(item)) {
                let message = format!("{} is listed more than once", quoted(name(item)));
                report
                    .error(Code::DuplicateItem, at.index(index), message)
                    .help("list it once");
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
        Self {
            items: items.into_iter().collect(),
            refused: Vec::new(),
        }
    }
}

impl<T: Decode> Decode for List<T> {
    const OUTLINE: Outline = T::OUTLINE;

    fn decode(node: &Node, at: &At<'_>, decoder: &mut Decoder) -> Option<Self> {
        let Data::List(nodes) = &node.data else {
            return decoder.wrong_type(
                node,
                at,
                "a list",
                "give a list, such as `[first, second]`",
            );
        };
        let mut list = Self::default();
        for (index, node) in nodes.iter().enumerate() {
            match decoder.decode(node, &At::Index(at, index)) {
                Some(item) => list.items.push(item),
                None => list.refused.push(index),
            }
        }
        Some(list)
    }

    fn placeholder(_: &str) -> Self {
        Self::default()
    }
}

impl<T: Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.items.serialize(serializer)
    }
}

impl<T: JsonSchema> JsonSchema for List<T> {
    fn inline_schema() -> bool {
        true
    }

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
        self.iter()
            .find(|(known, _)| known.as_ref() == key)
            .map(|(_, value)| value)
    }

    /// Whether `key` was written, with a sound value or not.
    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some() || self.refused.iter().any(|refused| refused.as_ref() == key)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The table, unless it has no entry.
    pub fn if_any(self) -> Option<Self> {
        (!self.is_empty()).then_some(self)
    }

    /// Sets `key`. Without a value, the key counts as refused.
    pub fn set(&mut self, key: K, value: Option<V>) {
        match (
            self.entries
                .binary_search_by(|(known, _)| known.as_ref().cmp(key.as_ref())),
            value,
        ) {
            (Ok(index), Some(value)) => self.entries[index].1 = value,
            (Err(index), Some(value)) => self.entries.insert(index, (key, value)),
            (Ok(index), None) => self.refused.push(self.entries.remove(index).0),
            (Err(_), None) => self.refused.push(key),
        }
    }
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            refused: Vec::new(),
        }
    }
}

impl<K: AsRef<str>, V> FromIterator<(K, V)> for Table<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut table = Self::default();
        for (key, value) in entries {
            table.set(key, Some(value));
        }
        table
    }
}

impl<K: FromStr<Err = InvalidValue> + AsRef<str>, V: Decode> Decode for Table<K, V> {
    const OUTLINE: Outline = Outline::Table(&V::OUTLINE);

    fn decode(node: &Node, at: &At<'_>, decoder: &mut Decoder) -> Option<Self> {
        let mut table = Self::default();
        for entry in decoder.entries(node, at)? {
            let is_removed = decoder.dialect.is_for_helm() && entry.value.is_null();
            let is_variable = decoder.dialect.has_variables && entry.key.contains("${");
            if is_removed || is_variable {
                continue;
            }
            match entry.key.parse() {
                Ok(key) => table.set(key, decoder.decode(&entry.value, &At::Key(at, &entry.key))),
                Err(invalid) => {
                    decoder.refuse_key(invalid, entry, at);
                }
            }
        }
        Some(table)
    }

    fn placeholder(_: &str) -> Self {
        Self::default()
    }
}

impl<K: Serialize, V: Serialize> Serialize for Table<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.entries.iter().map(|(key, value)| (key, value)))
    }
}

impl<K: JsonSchema, V: JsonSchema> JsonSchema for Table<K, V> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{}_by_{}", V::schema_name(), K::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let (keys, values) = (
            generator.subschema_for::<K>(),
            generator.subschema_for::<V>(),
        );
        json_schema!({"type": "object", "propertyNames": keys, "additionalProperties": values})
    }
}
