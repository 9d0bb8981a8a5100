//! Decides which lines of a user's file may be shown beside a finding.

use std::collections::{BTreeMap, BTreeSet};

use super::redact::is_suspect;
use super::{Findings, nearest};
use crate::yaml::{Entry, Node, Source};

impl Findings {
    /// For each finding, its line in `sources`, unless that line might hold a credential.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::{Source, check};
    ///
    /// let sources = [Source::new("wc1.yaml", "cluster: {}\ncluster: {}\n")];
    /// assert_eq!(check(&sources).excerpts(&sources), [Some("cluster: {}")]);
    /// ```
    pub fn excerpts<'a>(&self, sources: &'a [Source]) -> Vec<Option<&'a str>> {
        let by_name: BTreeMap<&str, &Source> = sources
            .iter()
            .map(|source| (source.name(), source))
            .collect();
        let mut files = BTreeMap::new();
        let excerpts = self.iter().map(|finding| {
            let source = *by_name.get(finding.file.as_deref()?)?;
            let file = files
                .entry(source.name())
                .or_insert_with(|| SafeLines::of(source));
            file.line(finding.line?)
        });
        excerpts.collect()
    }
}

/// The lines of one file, and which of them must stay hidden.
#[derive(Default)]
struct SafeLines<'a> {
    lines: Vec<&'a str>,
    hidden: BTreeSet<u32>,
    /// The credentials themselves. An alias has its text on another line, where the anchor is.
    secrets: Vec<String>,
}

impl<'a> SafeLines<'a> {
    fn of(source: &'a Source) -> Self {
        let mut file = Self::default();
        match source.documents(0) {
            Ok(documents) => {
                for document in &documents {
                    file.scan(document, false);
                }
            }
            // Without a tree, any line could be the one with the credential.
            Err(_) if is_suspect(source.text()) => return file,
            Err(_) => {}
        }
        file.lines = source.text().lines().collect();
        file
    }

    fn scan(&mut self, node: &Node, is_secret: bool) {
        if let Some(text) = node.text() {
            if is_secret || is_suspect(text) {
                let last = node.span.line + text.matches('\n').count() as u32;
                self.hidden.extend(node.span.line..=last);
            }
            if is_secret && !text.is_empty() {
                self.secrets.push(text.to_owned());
            }
        }
        for item in node.items() {
            self.scan(item, is_secret);
        }
        for entry in node.entries() {
            if is_secret {
                self.hidden.insert(entry.key_span.line);
            }
            self.scan(&entry.value, is_secret || holds_secrets(node, entry));
        }
    }

    fn line(&self, number: u32) -> Option<&'a str> {
        let line = *self.lines.get((number as usize).checked_sub(1)?)?;
        let anchors_a_secret =
            line.contains('&') && self.secrets.iter().any(|secret| line.contains(secret));
        let is_hidden = self.hidden.contains(&number) || is_suspect(line) || anchors_a_secret;
        (!is_hidden).then_some(line)
    }
}

fn holds_secrets(map: &Node, entry: &Entry) -> bool {
    is_suspect(&entry.key)
        || nearest(&entry.key, ["registryCredentials", "password"]).is_some()
        || (&*entry.key == "data" && map.text_at("kind") == Some("Secret"))
}
