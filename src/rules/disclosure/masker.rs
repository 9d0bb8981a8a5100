//! Puts the paths and values of a document into this library's own messages.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::Document;
use super::pieces::{Visibility, pieces_of, shows};
use super::text_set::TextSet;
use crate::base::findings::Report;
use crate::base::findings::redact::{self, REDACTED};
use crate::base::yaml::{Node, Origin, Path, PathStep, Span};
use crate::rules::manifest::{FoundRelease, Manifest};

/// What must be hidden of some documents, beyond what a place alone tells.
#[derive(Default)]
pub(crate) struct Masker {
    suspect_keys: BTreeSet<Arc<str>>,
    /// See [`Visibility::FromSecret`].
    from_secrets: TextSet,
    from_secrets_at: BTreeSet<Span>,
}

impl Masker {
    pub fn of<'a>(trees: impl IntoIterator<Item = (Document, &'a Node)>) -> Self {
        let mut masker = Self::default();
        for piece in pieces_of(trees) {
            match piece.visibility {
                Visibility::SuspectKey => _ = masker.suspect_keys.insert(piece.text),
                Visibility::FromSecret => {
                    masker.from_secrets.0.insert(piece.text.to_string());
                    masker.from_secrets_at.insert(piece.span);
                }
                Visibility::Shown | Visibility::Masked | Visibility::Credential => {}
            }
        }
        masker
    }

    pub fn of_objects<'a>(objects: impl IntoIterator<Item = &'a Manifest>) -> Self {
        Self::of(
            objects
                .into_iter()
                .map(|object| (Document::of(object), &object.node)),
        )
    }

    /// For these releases, with their sources and their merged values.
    pub fn of_releases(releases: &[&FoundRelease]) -> Self {
        let objects = releases
            .iter()
            .flat_map(|release| release.sources().chain([&*release.release]));
        let values = releases
            .iter()
            .map(|release| (Document::Values, &release.values));
        Self::of(
            objects
                .map(|object| (Document::of(object), &object.node))
                .chain(values),
        )
    }

    /// The findings without the typed values that must not be quoted. `masker` is made only if
    /// there are any findings.
    pub fn apply(mut report: Report, masker: impl FnOnce() -> Self) -> Report {
        if report.is_empty() {
            return report;
        }
        let masker = masker();
        for draft in report.drafts_mut() {
            draft.reword(|text| masker.from_secrets.removed_from(text));
            let Some(span) = &mut draft.span else {
                continue;
            };
            if span.origin == Origin::Secret {
                let shown = masker.before_suspect_key(&draft.path);
                span.may_be_credential &= shown == draft.path;
                draft.path = shown;
            } else if masker.from_secrets_at.contains(span) {
                span.origin = Origin::Secret;
            }
        }
        report
    }

    pub fn path(&self, path: &Path) -> String {
        let steps = path.iter().map(|step| match step {
            PathStep::Key(key) => PathStep::Key(self.key(key)),
            index => index,
        });
        redact::path(&steps.collect()).to_string()
    }

    /// The value at `path` of a document, with `<redacted>` for whatever may not be shown.
    pub fn value(&self, document: Document, path: &Path, value: &Value) -> Value {
        self.masked(document, &path.keys(), value)
    }

    fn before_suspect_key(&self, path: &Path) -> Path {
        let steps = path.iter().take_while(|step| match step {
            PathStep::Key(key) => !self.suspect_keys.contains(*key),
            PathStep::Index(_) => true,
        });
        steps.collect()
    }

    fn key<'a>(&self, key: &'a str) -> &'a str {
        if self.suspect_keys.contains(key) {
            REDACTED
        } else {
            key
        }
    }

    fn masked(&self, document: Document, keys: &[&str], value: &Value) -> Value {
        let outline = document.outline(keys);
        match value {
            _ if outline.is_all_credentials() => REDACTED.into(),
            Value::Array(items) => items
                .iter()
                .map(|item| self.masked(document, keys, item))
                .collect(),
            Value::Object(map) => {
                let entries = map.iter().map(|(key, value)| {
                    let keys = [keys, &[key]].concat();
                    (self.key(key), self.masked(document, &keys, value))
                });
                entries.collect()
            }
            _ => {
                let scalar = Node::from_value(value, Span::NOWHERE);
                let is_from_secret = scalar
                    .text()
                    .is_some_and(|it| self.from_secrets.0.contains(it));
                if shows(outline, &scalar) && !is_from_secret {
                    value.clone()
                } else {
                    REDACTED.into()
                }
            }
        }
    }
}
