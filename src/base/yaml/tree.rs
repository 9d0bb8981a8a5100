//! Assembles trees within limits, whichever syntax they come from.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Data, Entry, Node, ParseError, ParseErrorKind, Span};

const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 2_000_000;
/// Aliases may add this many nodes, plus [`ALIAS_GROWTH`] for each node that is written out.
const ALIAS_ALLOWANCE: usize = 100_000;
const ALIAS_GROWTH: usize = 20;
/// Long text counts as one node for each so many bytes.
const BYTES_PER_NODE: usize = 32;

pub(super) fn too_deep(span: Span) -> ParseError {
    ParseError::limit("values are nested more than 64 levels deep", span)
}

/// A node with the depth and size that it has once its aliases are expanded.
#[derive(Clone)]
struct Measured {
    node: Node,
    depth: usize,
    size: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Collection {
    List,
    Map,
    /// A map in YAML's braces, where a word alone counts as a key.
    FlowMap,
}

struct Open {
    collection: Collection,
    anchor: usize,
    span: Span,
    /// Where its children start in [`Builder::children`]; in a map, keys and values alternate.
    first_child: usize,
    depth: usize,
    size: usize,
}

/// Assembles documents without recursion. Anchor 0 means none.
#[derive(Default)]
pub(super) struct Builder {
    pub documents: Vec<Node>,
    open: Vec<Open>,
    children: Vec<Node>,
    anchors: BTreeMap<usize, Measured>,
    written: usize,
    aliased: usize,
}

impl Builder {
    pub fn scalar(
        &mut self,
        text: &str,
        is_text: bool,
        anchor: usize,
        span: Span,
    ) -> Result<(), ParseError> {
        let data = if is_text {
            Data::Text(text.into())
        } else {
            Data::Bare(text.into())
        };
        self.add(
            Measured {
                node: Node { data, span },
                depth: 0,
                size: 1 + text.len() / BYTES_PER_NODE,
            },
            anchor,
        )
    }

    /// Hands over the finished document, unless it is empty.
    pub fn end_document(&mut self) -> impl Iterator<Item = Node> {
        self.anchors.clear();
        self.documents.drain(..)
    }

    pub fn null(&mut self, span: Span) -> Result<(), ParseError> {
        self.add(
            Measured {
                node: Node {
                    data: Data::Null,
                    span,
                },
                depth: 0,
                size: 1,
            },
            0,
        )
    }

    pub fn open(
        &mut self,
        collection: Collection,
        anchor: usize,
        span: Span,
    ) -> Result<(), ParseError> {
        if self.open.len() >= MAX_DEPTH {
            return Err(too_deep(span));
        }
        self.open.push(Open {
            collection,
            anchor,
            span,
            first_child: self.children.len(),
            depth: 1,
            size: 1,
        });
        Ok(())
    }

    pub fn close(&mut self) -> Result<(), ParseError> {
        let Some(Open {
            collection,
            anchor,
            span,
            first_child,
            depth,
            size,
        }) = self.open.pop()
        else {
            return Ok(());
        };
        let children = self.children.drain(first_child..);
        let node = match collection {
            Collection::List => Node {
                data: Data::List(children.collect()),
                span,
            },
            Collection::Map | Collection::FlowMap => map(children, collection, span)?,
        };
        self.add(Measured { node, depth, size }, anchor)
    }

    pub fn alias(&mut self, anchor: usize, span: Span) -> Result<(), ParseError> {
        let unknown =
            || ParseError::syntax("an alias refers to itself or to another document", span);
        let mut target = self.anchors.get(&anchor).ok_or_else(unknown)?.clone();
        self.aliased += target.size;
        if self.aliased > MAX_NODES.min(ALIAS_ALLOWANCE + ALIAS_GROWTH * self.written) {
            return Err(ParseError::limit(
                "aliases expand to far more than the file holds",
                span,
            ));
        }
        if self.open.len() + target.depth > MAX_DEPTH {
            return Err(too_deep(span));
        }
        target.node.span = span;
        self.add(target, 0)
    }

    fn add(&mut self, item: Measured, anchor: usize) -> Result<(), ParseError> {
        self.written += 1;
        if self.written > MAX_NODES {
            return Err(ParseError::limit(
                "the file holds more than two million values",
                item.node.span,
            ));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, item.clone());
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.depth = parent.depth.max(item.depth + 1);
                parent.size += item.size;
                self.children.push(item.node);
            }
            None if item.node.is_null() => {}
            None => self.documents.push(item.node),
        }
        Ok(())
    }
}

fn map(
    mut children: impl ExactSizeIterator<Item = Node>,
    collection: Collection,
    span: Span,
) -> Result<Node, ParseError> {
    let mut entries = Vec::with_capacity(children.len() / 2);
    let mut merges = Vec::new();
    while let (Some(mut key), Some(mut value)) = (children.next(), children.next()) {
        let has_no_value = matches!(&value.data, Data::Bare(text) if text.is_empty());
        if collection == Collection::FlowMap && has_no_value {
            (key.span.may_be_credential, value.span.may_be_credential) = (true, true);
        }
        match key.data {
            Data::Bare(text) if &*text == "<<" => merges.push((key.span, value)),
            Data::Bare(text) | Data::Text(text) => entries.push(Entry {
                key: text,
                key_span: key.span,
                value,
            }),
            _ => {
                return Err(ParseError::unsupported(
                    "a key must be text, not a list or a map",
                    key.span,
                ));
            }
        }
    }
    entries.sort_by(|a, b| a.key.cmp(&b.key));
    if let Some([first, second]) = entries.array_windows().find(|[a, b]| a.key == b.key) {
        let kind = ParseErrorKind::DuplicateKey(second.key.clone(), first.key_span.line);
        return Err(ParseError {
            kind,
            message: "a key is given twice".into(),
            span: second.key_span,
        });
    }
    if merges.is_empty() {
        return Ok(Node {
            data: Data::Map(entries.into()),
            span,
        });
    }
    let mut merged = BTreeMap::<Arc<str>, (Span, Entry)>::new();
    merged.extend(
        entries
            .into_iter()
            .map(|entry| (entry.key.clone(), (entry.key_span, entry))),
    );
    for (place, merge) in &merges {
        let maps = if let Data::List(maps) = &merge.data {
            maps
        } else {
            std::slice::from_ref(merge)
        };
        if !maps.iter().all(Node::is_map) {
            return Err(ParseError::syntax(
                "the merge key `<<` takes a map or a list of maps",
                merge.span,
            ));
        }
        for entry in maps.iter().flat_map(Node::entries) {
            let (set_at, first) = merged
                .entry(entry.key.clone())
                .or_insert_with(|| (*place, entry.clone()));
            first.key_span.is_merged_over |= *set_at < *place && first.value != entry.value;
        }
    }
    let entries = merged.into_values().map(|(_, entry)| entry);
    Ok(Node::map(entries.collect(), span))
}
