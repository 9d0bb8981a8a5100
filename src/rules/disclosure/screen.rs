//! Puts the paths and values of a document into this library's own messages.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::Document;
use super::pieces::{Verdict, pieces_of, shows};
use super::text_set::TextSet;
use crate::base::findings::Report;
use crate::base::findings::redact::{self, REDACTED};
use crate::base::yaml::{Node, Origin, Path, Span, Step};
use crate::rules::manifest::{FoundRelease, Manifest};

/// What must be hidden of some documents, beyond what a place alone tells.
#[derive(Default)]
pub(crate) struct Screen {
    stray_keys: BTreeSet<Arc<str>>,
    /// See [`Verdict::Borrowed`].
    borrowed: TextSet,
    borrowed_at: BTreeSet<Span>,
}

impl Screen {
    pub fn of<'a>(trees: impl IntoIterator<Item = (Document, &'a Node)>) -> Self {
        let mut screen = Self::default();
        for piece in pieces_of(trees) {
            match piece.verdict {
                Verdict::StrayKey => _ = screen.stray_keys.insert(piece.text),
                Verdict::Borrowed => {
                    screen.borrowed.0.insert(piece.text.to_string());
                    screen.borrowed_at.insert(piece.span);
                }
                Verdict::Shown | Verdict::Masked | Verdict::Credential => {}
            }
        }
        screen
    }

    pub fn of_objects<'a>(objects: impl IntoIterator<Item = &'a Manifest>) -> Self {
        Self::of(objects.into_iter().map(|it| (Document::of(it), &it.node)))
    }

    /// For these releases, with their sources and their merged values.
    pub fn of_releases(releases: &[&FoundRelease]) -> Self {
        let objects = releases
            .iter()
            .flat_map(|it| it.sources().chain([&*it.release]));
        let values = releases.iter().map(|it| (Document::Values, &it.values));
        Self::of(objects.map(|it| (Document::of(it), &it.node)).chain(values))
    }

    /// The findings without the typed values that must not be quoted. `screen` is made only if
    /// there are any findings.
    pub fn apply(mut report: Report, screen: impl FnOnce() -> Self) -> Report {
        if report.is_empty() {
            return report;
        }
        let screen = screen();
        for draft in report.drafts_mut() {
            draft.reword(|text| screen.borrowed.removed_from(text));
            let Some(span) = &mut draft.span else {
                continue;
            };
            if span.origin == Origin::Secret {
                let shown = screen.before_stray_key(&draft.path);
                span.is_stray &= shown == draft.path;
                draft.path = shown;
            } else if screen.borrowed_at.contains(span) {
                span.origin = Origin::Secret;
            }
        }
        report
    }

    pub fn path(&self, path: &Path) -> String {
        let steps = path.iter().map(|step| match step {
            Step::Key(key) => Step::Key(self.key(key)),
            index => index,
        });
        redact::path(&steps.collect()).to_string()
    }

    /// The value at `path` of a document, with `<redacted>` for whatever may not be shown.
    pub fn value(&self, document: Document, path: &Path, value: &Value) -> Value {
        self.masked(document, &path.keys(), value)
    }

    fn before_stray_key(&self, path: &Path) -> Path {
        let steps = path.iter().take_while(|step| match step {
            Step::Key(key) => !self.stray_keys.contains(*key),
            Step::Index(_) => true,
        });
        steps.collect()
    }

    fn key<'a>(&self, key: &'a str) -> &'a str {
        if self.stray_keys.contains(key) {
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
                let is_borrowed = scalar.text().is_some_and(|it| self.borrowed.0.contains(it));
                if shows(outline, &scalar) && !is_borrowed {
                    value.clone()
                } else {
                    REDACTED.into()
                }
            }
        }
    }
}
