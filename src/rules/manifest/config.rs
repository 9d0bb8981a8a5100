//! ConfigMaps and Secrets.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::Manifest;
use super::object::view;
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Entry, JsonPaths, Node, Origin, Path, Span};

const DATA: &str = "data";

view! {
    /// A ConfigMap.
    pub(crate) struct ConfigMapView: Kind::ConfigMap;
}

view! {
    /// A Secret, with its content in `data`, `stringData` or both.
    pub(crate) struct SecretView: Kind::Secret;
}

/// The text under one key, and where it stands.
pub(crate) struct Content {
    pub text: String,
    pub span: Span,
}

impl Content {
    fn of(node: &Node, origin: Origin) -> Self {
        Self {
            text: node.text().unwrap_or_default().to_owned(),
            span: Span {
                origin,
                ..node.span
            },
        }
    }
}

impl Manifest {
    /// The keys of a ConfigMap or Secret, with their content as it is written.
    pub fn held_entries(&self) -> impl Iterator<Item = &Entry> {
        let maps = [DATA, SecretView::PLAIN].into_iter();
        maps.filter_map(|map| self.node.get(map))
            .flat_map(Node::entries)
    }
}

impl ConfigMapView {
    pub fn data(&self) -> &[Entry] {
        self.node.at(DATA).map_or(&[], Node::entries)
    }

    pub fn content(&self, key: &str) -> Option<Content> {
        Some(Content::of(
            self.node.get(DATA)?.get(key)?,
            Origin::ConfigMap,
        ))
    }

    /// The whole object, with another text under `key`.
    pub fn with_content(&self, key: &str, text: String) -> Value {
        let mut object = self.node.to_value();
        object.put(&Path::from(DATA).key(key), text.into());
        object
    }
}

impl SecretView {
    pub(super) const ENCODED: &str = DATA;
    pub(super) const PLAIN: &str = "stringData";

    /// The decoded text under a key. As on the API server, `stringData` beats `data`.
    ///
    /// What is not base64, such as a `${VAR}`, stays as it was written.
    pub fn content(&self, key: &str) -> Option<Content> {
        if let Some(plain) = self.node.get(Self::PLAIN).and_then(|map| map.get(key)) {
            return Some(Content::of(plain, Origin::Secret));
        }
        let Content { text, span } =
            Content::of(self.node.get(Self::ENCODED)?.get(key)?, Origin::Secret);
        Some(Content {
            text: from_base64(&text).unwrap_or(text),
            span: Span {
                is_block: false,
                ..span
            },
        })
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.held_entries().map(|entry| &*entry.key)
    }
}

pub(crate) fn from_base64(encoded: &str) -> Option<String> {
    let bytes = STANDARD.decode(encoded.replace(['\n', '\r'], "")).ok()?;
    String::from_utf8(bytes).ok()
}

pub(super) fn to_base64(text: &str) -> String {
    STANDARD.encode(text)
}
