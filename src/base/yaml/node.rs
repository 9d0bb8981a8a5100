//! The tree of a parsed document, with the position of each value.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::path::{PathStep, Steps};
use super::{Typed, type_as_helm};

/// Where a node was written. Lines and columns count from 1; line 0 means nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub origin: Origin,
    /// Whether the node is a `|` block. Each line of its text is then a line of the file.
    pub is_block: bool,
    /// Whether the key here may really be a piece of a value, as `b` is in `{password: a,b}`.
    pub may_be_credential: bool,
    /// Whether a merge key further down in the map gives the key here another value.
    pub is_merged_over: bool,
}

impl Span {
    /// The place of an object that stands in no file.
    pub const NOWHERE: Self = Self {
        file: u32::MAX,
        line: 0,
        column: 0,
        origin: Origin::Written,
        is_block: false,
        may_be_credential: false,
        is_merged_over: false,
    };

    /// Source number `file` as a whole.
    pub fn of_file(file: usize) -> Self {
        Self {
            file: u32::try_from(file).unwrap_or(u32::MAX),
            ..Self::default()
        }
    }

    /// The place that follows this start of a file.
    pub(super) fn after(start: &[u8]) -> Self {
        let last_line = start.rsplit(|&b| b == b'\n').next().unwrap_or_default();
        let characters = String::from_utf8_lossy(last_line).chars().count();
        Self {
            line: u32::try_from(start.split(|&b| b == b'\n').count()).unwrap_or(0),
            column: u32::try_from(characters + 1).unwrap_or(0),
            ..Self::default()
        }
    }

    /// Moves a place in the text of the scalar at `outer` to the file that holds that scalar.
    pub fn embedded_at(self, outer: Span) -> Span {
        let outer = Span {
            may_be_credential: self.may_be_credential,
            ..outer
        };
        if !outer.is_block {
            return outer;
        }
        Span {
            line: outer.line + self.line.max(1) - 1,
            column: outer.column + self.column.max(1) - 1,
            ..outer
        }
    }
}

/// The kind of place that a value came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    #[default]
    Written,
    ConfigMap,
    /// A Secret, whose content must never be shown.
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
    /// An unquoted scalar, exactly as it was written. Whoever reads it decides its type.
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
        Self {
            data: Data::Map(entries.into()),
            span,
        }
    }

    /// A map whose only entry is this node under `key`.
    pub fn nested_under(self, key: &str) -> Self {
        let span = self.span;
        Self::map(
            vec![Entry {
                key: key.into(),
                key_span: span,
                value: self,
            }],
            span,
        )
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
        if let Data::List(items) = &self.data {
            items
        } else {
            &[]
        }
    }

    pub fn entries(&self) -> &[Entry] {
        if let Data::Map(entries) = &self.data {
            entries
        } else {
            &[]
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        let entries = self.entries();
        entries
            .binary_search_by(|entry| (*entry.key).cmp(key))
            .ok()
            .and_then(|index| entries.get(index))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The node at `path`, unless it is null.
    pub fn at(&self, path: impl Steps) -> Option<&Node> {
        path.steps()
            .try_fold(self, Node::child)
            .filter(|node| !node.is_null())
    }

    pub fn text_at(&self, path: impl Steps) -> Option<&str> {
        self.at(path)?.text()
    }

    pub fn items_at(&self, path: impl Steps) -> &[Node] {
        self.at(path).map_or(&[], Node::items)
    }

    /// Whether it says no more than if it were absent.
    pub fn is_blank(&self) -> bool {
        match &self.data {
            Data::List(items) => items.is_empty(),
            Data::Map(entries) => entries.is_empty(),
            _ => self.text().is_none_or(str::is_empty),
        }
    }

    /// The node itself, and every value in it at any depth.
    pub fn descendants(&self) -> Vec<&Node> {
        let (mut all, mut done) = (vec![self], 0);
        while let Some(&node) = all.get(done) {
            all.extend(node.items());
            all.extend(node.entries().iter().map(|entry| &entry.value));
            done += 1;
        }
        all
    }

    /// Whether Helm and kubectl read the node as `true`.
    pub fn is_true(&self) -> bool {
        matches!(&self.data, Data::Bare(text) if type_as_helm(text) == Typed::Bool(true))
    }

    /// Whether it is a whole number that [`to_value`](Self::to_value) would round.
    pub fn is_inexact_integer(&self) -> bool {
        matches!(&self.data, Data::Bare(text) if super::scalar::is_inexact_integer(text))
    }

    fn child(&self, step: PathStep<'_>) -> Option<&Node> {
        match step {
            PathStep::Key(key) => self.get(key),
            PathStep::Index(index) => self.items().get(index),
        }
    }

    /// Where a finding about `path` points: at its scalar, or else at the last key on the way that
    /// was written.
    pub fn locate(&self, path: impl Steps) -> Span {
        let mut node = self;
        let mut span = self.span;
        for step in path.steps() {
            let Some(child) = node.child(step) else { break };
            span = match step {
                PathStep::Key(key) if child.text().is_none() => {
                    node.entry(key).map_or(span, |entry| entry.key_span)
                }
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
            Data::Map(entries) => entries
                .iter()
                .map(|entry| (&*entry.key, entry.value.to_value()))
                .collect(),
        }
    }

    /// A tree for data that has no file; every node gets `span`.
    pub fn from_value(value: &Value, span: Span) -> Self {
        let data = match value {
            Value::Null => Data::Null,
            Value::Bool(_) | Value::Number(_) => Data::Bare(value.to_string().into()),
            Value::String(text) => Data::Text(text.as_str().into()),
            Value::Array(items) => Data::List(
                items
                    .iter()
                    .map(|item| Self::from_value(item, span))
                    .collect(),
            ),
            Value::Object(map) => {
                let entries = map.iter().map(|(key, value)| Entry {
                    key: key.as_str().into(),
                    key_span: span,
                    value: Self::from_value(value, span),
                });
                return Self::map(entries.collect(), span);
            }
        };
        Self { data, span }
    }

    /// Moves a tree that was parsed from the text of the scalar at `outer` to its place in the
    /// outer file.
    pub fn embedded_at(&self, outer: Span) -> Node {
        let data = match &self.data {
            Data::List(items) => {
                Data::List(items.iter().map(|item| item.embedded_at(outer)).collect())
            }
            Data::Map(entries) => {
                let moved = entries.iter().map(|entry| Entry {
                    key: entry.key.clone(),
                    key_span: entry.key_span.embedded_at(outer),
                    value: entry.value.embedded_at(outer),
                });
                Data::Map(moved.collect())
            }
            scalar => scalar.clone(),
        };
        Node {
            data,
            span: self.span.embedded_at(outer),
        }
    }

    /// A map with only those of its own keys that pass `keep`. Anything else stays as it is.
    pub fn with_keys(&self, keep: impl Fn(&str) -> bool) -> Node {
        if !self.is_map() {
            return self.clone();
        }
        let kept = self.entries().iter().filter(|entry| keep(&entry.key));
        Node::map(kept.cloned().collect(), self.span)
    }

    /// The tree with only the entries that pass `keep`, at any depth of maps. A map that loses all
    /// of its entries goes too.
    pub fn filtered(&self, keep: &impl Fn(&Entry) -> bool) -> Node {
        if !self.is_map() {
            return self.clone();
        }
        let mut kept = Vec::new();
        for entry in self.entries().iter().filter(|entry| keep(entry)) {
            let value = entry.value.filtered(keep);
            let is_emptied = value.entries().is_empty() && !entry.value.entries().is_empty();
            if !is_emptied {
                kept.push(Entry {
                    value,
                    ..entry.clone()
                });
            }
        }
        Node::map(kept, self.span)
    }

    /// Lays `over` on this node as Helm and Flux do: maps merge, anything else is replaced.
    pub fn merged(&self, over: &Node) -> Node {
        if !(self.is_map() && over.is_map()) {
            return over.clone();
        }
        let upper = over.entries().iter().map(|entry| Entry {
            value: self
                .get(&entry.key)
                .map_or_else(|| entry.value.clone(), |under| under.merged(&entry.value)),
            ..entry.clone()
        });
        Node::map(
            upper.chain(self.entries().iter().cloned()).collect(),
            over.span,
        )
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
        match (&self.data, &other.data) {
            (Data::List(own), Data::List(others)) => own == others,
            (Data::Map(own), Data::Map(others)) => {
                let others = others.iter().map(|other| (&other.key, &other.value));
                own.iter().map(|it| (&it.key, &it.value)).eq(others)
            }
            (Data::Bare(own), Data::Bare(others)) | (Data::Text(own), Data::Text(others))
                if own == others =>
            {
                true
            }
            _ => self.to_value() == other.to_value(),
        }
    }
}
