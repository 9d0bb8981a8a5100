//! The rule itself: which keys and values of a document may be shown.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Document;
use super::places::is_top_key_of_values;
use crate::base::decode::Outline;
use crate::base::findings::{nearest, redact};
use crate::base::yaml::{Data, Entry, Node, Origin, Source, Span, Typed, type_as_helm};
use crate::rules::manifest::Manifest;

/// A key or a scalar.
pub(super) struct Piece {
    pub text: Arc<str>,
    pub span: Span,
    pub visibility: Visibility,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Visibility {
    /// A key or a harmless value.
    Shown,
    /// A value at an untyped place, or one that does not fit its key.
    Masked,
    Credential,
    /// A value under a typed key, which comes from a Secret or is also written at a masked place.
    /// Rules quote typed values, so this one must be taken out of their messages.
    FromSecret,
    /// A key that may really be a piece of a value.
    SuspectKey,
}

/// Whether a scalar may be shown at a place with this outline.
pub(super) fn shows(outline: Outline, scalar: &Node) -> bool {
    let text = scalar.text().unwrap_or_default();
    match outline {
        _ if outline.is_all_credentials() => false,
        _ if is_trivial(scalar) => true,
        Outline::Plain | Outline::FreeText => redact::is_plain(text),
        Outline::PlainIf(is_plain) => is_plain(text),
        _ => false,
    }
}

/// A switch, or nothing at all, gives no credential away.
fn is_trivial(scalar: &Node) -> bool {
    match &scalar.data {
        Data::Bare(text) => matches!(type_as_helm(text), Typed::Null | Typed::Bool(_)),
        _ => scalar.is_blank(),
    }
}

/// Whether a key may be shown in a map with this outline.
fn shows_key(map: Outline, is_top: bool, entry: &Entry) -> bool {
    let key = &*entry.key;
    // A Secret may hold a bare password that happens to read as a map.
    if is_top && entry.key_span.origin == Origin::Secret {
        return is_top_key_of_values(key);
    }
    // Composed and live objects no longer tell `{a: null}` from `{a}`.
    let may_be_credential =
        entry.key_span.may_be_credential || (entry.key_span.line == 0 && entry.value.is_null());
    match map {
        Outline::Record(fields) if fields.iter().any(|(name, _)| *name == key) => true,
        _ if may_be_credential || !redact::is_plain(key) => false,
        Outline::Table(_) => true,
        Outline::Record(fields) if map.is_all_credentials() => {
            nearest(key, fields.iter().map(|(name, _)| *name)).is_some()
        }
        _ => !map.is_all_credentials() && !key.contains([':', ' ']),
    }
}

/// Every key and scalar of the documents, and of the documents in their texts.
pub(super) fn pieces_of<'a>(trees: impl IntoIterator<Item = (Document, &'a Node)>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (document, tree) in trees {
        collect(document, &[], tree, &mut pieces);
    }
    follow_aliases(&mut pieces);
    pieces
}

/// `None` if the file does not parse.
pub(super) fn pieces_in(source: &Source) -> Option<Vec<Piece>> {
    let documents = source.documents(0).ok()?.into_iter().map(Manifest::new);
    let objects: Vec<Manifest> = documents.flat_map(Manifest::flattened).collect();
    Some(pieces_of(
        objects
            .iter()
            .map(|object| (Document::of(object), &object.node)),
    ))
}

fn collect(document: Document, keys: &[&str], node: &Node, pieces: &mut Vec<Piece>) {
    let outline = document.outline(keys);
    match &node.data {
        Data::Null => pieces.push(scalar(&"null".into(), node, outline)),
        Data::Bare(text) | Data::Text(text) => match document.embedded_in(keys, text) {
            Some(inner) => collect(document, keys, &inner.embedded_at(node.span), pieces),
            None => pieces.push(scalar(text, node, outline)),
        },
        Data::List(items) => {
            for item in items.iter() {
                collect(document, keys, item, pieces);
            }
        }
        Data::Map(entries) => {
            for entry in entries.iter() {
                pieces.push(Piece {
                    text: entry.key.clone(),
                    span: entry.key_span,
                    visibility: if shows_key(outline, keys.is_empty(), entry) {
                        Visibility::Shown
                    } else {
                        Visibility::SuspectKey
                    },
                });
                let keys = [keys, &[&entry.key]].concat();
                collect(document, &keys, &entry.value, pieces);
            }
        }
    }
}

fn scalar(text: &Arc<str>, node: &Node, outline: Outline) -> Piece {
    let visibility = match (shows(outline, node), node.span.origin) {
        (true, Origin::Secret) if !is_trivial(node) => Visibility::FromSecret,
        (true, _) => Visibility::Shown,
        (false, _) if outline.is_all_credentials() => Visibility::Credential,
        (false, _) => Visibility::Masked,
    };
    Piece {
        text: text.clone(),
        span: node.span,
        visibility,
    }
}

/// Hides a value that is used as a credential too, or whose anchor stands at a masked place.
///
/// An alias shares its anchor's text, so the two have one address.
fn follow_aliases(pieces: &mut [Piece]) {
    let address = |piece: &Piece| piece.text.as_ptr();
    let mut hidden_from = BTreeMap::new();
    for piece in pieces.iter() {
        let start = match piece.visibility {
            Visibility::Credential => Span::default(),
            Visibility::Masked => piece.span,
            _ => continue,
        };
        let earliest = hidden_from.entry(address(piece)).or_insert(start);
        *earliest = start.min(*earliest);
    }
    // What is shown before the first masked use is the anchor, and stands under a typed key.
    for piece in pieces
        .iter()
        .filter(|piece| piece.visibility == Visibility::Shown)
    {
        if hidden_from.get(&address(piece)) > Some(&piece.span) {
            hidden_from.remove(&address(piece));
        }
    }
    for piece in pieces {
        if piece.visibility == Visibility::Shown && hidden_from.contains_key(&address(piece)) {
            piece.visibility = Visibility::FromSecret;
        }
    }
}
