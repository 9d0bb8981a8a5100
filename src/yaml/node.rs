use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::path::{Step, steps};
use super::{Typed, type_as_helm};

/// Where a node was written. Lines and columns count from 1; line 0 means nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub origin: Origin,
    /// It is a `|` block, whose lines are lines of the file.
    pub is_block: bool,
}

/// The kind of place that a value came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    #[default]
    Written,
    ConfigMap,
    /// Must never be shown.
    Secret,
}

/// A parsed value. Clones share their content, which keeps aliases cheap.
#[derive(Clone, Default)]
pub(crate) struct Node {
    pub data: Data,
    pub span: Span,
}

#[derive(Clone, Default)]
pub(crate) enum Data {
    #[default]
    Null,
    /// An unquoted scalar exactly as typed; its type is the reader's decision.
    Bare(Arc<str>),
    Text(Arc<str>),
    List(Arc<[Node]>),
    /// Sorted by key.
    Map(Arc<[Entry]>),
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub key: Arc<str>,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    /// A map of the given entries. Of two with one key, the first stays.
    pub fn map(mut entries: Vec<Entry>, span: Span) -> Self {
        entries.sort_by(|a, b| a.key.cmp(&b.key));
        entries.dedup_by(|a, b| a.key == b.key);
        Self { data: Data::Map(entries.into()), span }
    }

    pub fn is_null(&self) -> bool {
        match &self.data {
            Data::Null => true,
            Data::Bare(text) => matches!(&**text, "" | "~" | "null" | "Null" | "NULL"),
            _ => false,
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.data, Data::Map(_))
    }

    /// A scalar as it was typed, unless it is null.
    pub fn text(&self) -> Option<&str> {
        match &self.data {
            Data::Bare(text) | Data::Text(text) if !self.is_null() => Some(text),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Node] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    pub fn entries(&self) -> &[Entry] {
        if let Data::Map(entries) = &self.data { entries } else { &[] }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        let entries = self.entries();
        entries.binary_search_by(|entry| (*entry.key).cmp(key)).ok().and_then(|index| entries.get(index))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The node at a path such as `spec.valuesFrom[0].name`, unless it is null.
    pub fn at(&self, path: &str) -> Option<&Node> {
        steps(path).try_fold(self, |node, step| node.step(&step)).filter(|node| !node.is_null())
    }

    pub fn text_at(&self, path: &str) -> Option<&str> {
        self.at(path)?.text()
    }

    pub fn items_at(&self, path: &str) -> &[Node] {
        self.at(path).map_or(&[], Node::items)
    }

    pub fn is_on(&self, path: &str) -> bool {
        self.at(path).is_some_and(|node| node.to_value() == true)
    }

    fn step(&self, step: &Step<'_>) -> Option<&Node> {
        match step {
            Step::Key(key) => self.get(key),
            Step::Index(index) => self.items().get(*index),
        }
    }

    /// Where to point for a path: at its scalar, else at the last key on the way that was written.
    pub fn locate(&self, path: &str) -> Span {
        let (mut node, mut span) = (self, self.span);
        for step in steps(path) {
            let Some(child) = node.step(&step) else { break };
            span = match &step {
                Step::Key(key) if child.text().is_none() => node.entry(key).map_or(span, |entry| entry.key_span),
                _ => child.span,
            };
            node = child;
        }
        span
    }

    /// The value as Helm and kubectl type it. `.inf` and `.nan`, which they refuse, stay text.
    pub fn to_value(&self) -> Value {
        match &self.data {
            Data::Null => Value::Null,
            Data::Text(text) => Value::from(&**text),
            Data::Bare(text) => match type_as_helm(text) {
                Typed::Null => Value::Null,
                Typed::Bool(value) => value.into(),
                Typed::Integer(value) => value.into(),
                Typed::Float(value) => value.into(),
                Typed::Text | Typed::NotFinite => Value::from(&**text),
            },
            Data::List(items) => items.iter().map(Node::to_value).collect(),
            Data::Map(entries) => entries.iter().map(|entry| (&*entry.key, entry.value.to_value())).collect(),
        }
    }

    /// A tree for data that has no file; every node gets `span`.
    pub fn from_value(value: &Value, span: Span) -> Self {
        let data = match value {
            Value::Null => Data::Null,
            Value::Bool(_) | Value::Number(_) => Data::Bare(value.to_string().into()),
            Value::String(text) => Data::Text(text.as_str().into()),
            Value::Array(items) => Data::List(items.iter().map(|item| Self::from_value(item, span)).collect()),
            Value::Object(map) => {
                let entry = |(key, value): (&String, &Value)| Entry {
                    key: key.as_str().into(),
                    key_span: span,
                    value: Self::from_value(value, span),
                };
                return Self::map(map.iter().map(entry).collect(), span);
            }
        };
        Self { data, span }
    }

    /// A tree parsed from the text of a scalar at `outer`, with its places in the outer file.
    pub fn embedded_at(&self, outer: Span) -> Node {
        let place = |inner: Span| match outer.is_block {
            true => Span {
                line: outer.line + inner.line.max(1) - 1,
                column: outer.column + inner.column.max(1) - 1,
                ..outer
            },
            false => outer,
        };
        let entry = |entry: &Entry| Entry {
            key: entry.key.clone(),
            key_span: place(entry.key_span),
            value: entry.value.embedded_at(outer),
        };
        let data = match &self.data {
            Data::List(items) => Data::List(items.iter().map(|item| item.embedded_at(outer)).collect()),
            Data::Map(entries) => Data::Map(entries.iter().map(entry).collect()),
            scalar => scalar.clone(),
        };
        Node { data, span: place(self.span) }
    }

    /// A map less its own keys that fail `keep`; anything else as it is.
    pub fn with_keys(&self, keep: impl Fn(&str) -> bool) -> Node {
        let kept = self.entries().iter().filter(|entry| keep(&entry.key)).cloned();
        if self.is_map() { Node::map(kept.collect(), self.span) } else { self.clone() }
    }

    /// The tree less the entries that fail `keep`, at any depth of maps, and less the maps that this empties.
    pub fn filtered(&self, keep: &impl Fn(&Entry) -> bool) -> Node {
        let kept = self.entries().iter().filter(|entry| keep(entry)).filter_map(|entry| {
            let value = entry.value.filtered(keep);
            (value.entries().is_empty() == entry.value.entries().is_empty()).then(|| Entry { value, ..entry.clone() })
        });
        if self.is_map() { Node::map(kept.collect(), self.span) } else { self.clone() }
    }

    /// Lays `over` on this node as Helm and Flux do: maps merge, anything else is replaced.
    pub fn merged(&self, over: &Node) -> Node {
        if !(self.is_map() && over.is_map()) {
            return over.clone();
        }
        let upper = over.entries().iter().map(|entry| Entry {
            value: self.get(&entry.key).map_or_else(|| entry.value.clone(), |under| under.merged(&entry.value)),
            ..entry.clone()
        });
        Node::map(upper.chain(self.entries().iter().cloned()).collect(), over.span)
    }
}

// A node may hold a credential.
impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.to_value() == other.to_value()
    }
}
