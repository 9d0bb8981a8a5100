//! Deciding which lines of a user's file may be shown.

use std::collections::{BTreeMap, BTreeSet};

use super::{Findings, has_userinfo, nearest};
use crate::yaml::{Node, Source};

const TELLTALES: [&str; 6] = ["passw", "credential", "auth", "token", "stringdata", "kind: secret"];

impl Findings {
    /// For each finding, its line in `sources`, unless that line might hold a credential.
    pub fn excerpts<'a>(&self, sources: &'a [Source]) -> Vec<Option<&'a str>> {
        let by_name: BTreeMap<&str, &Source> = sources.iter().map(|source| (source.name(), source)).collect();
        let mut files = BTreeMap::new();
        let excerpts = self.iter().map(|finding| {
            let source = *by_name.get(finding.file.as_deref()?)?;
            files.entry(source.name()).or_insert_with(|| Showable::new(source)).line(finding.line?)
        });
        excerpts.collect()
    }
}

#[derive(Default)]
struct Showable<'a> {
    lines: Vec<&'a str>,
    hidden: BTreeSet<u32>,
    secrets: Vec<String>,
}

impl<'a> Showable<'a> {
    fn new(source: &'a Source) -> Self {
        let mut file = Self::default();
        match source.documents(0) {
            Ok(documents) => documents.iter().for_each(|document| file.scan(document, false)),
            // Without a tree there is no telling which line holds it.
            Err(_) if is_telltale(source.text()) => return file,
            Err(_) => {}
        }
        file.lines = source.text().lines().collect();
        file
    }

    fn scan(&mut self, node: &Node, is_secret: bool) {
        if let Some(text) = node.text().filter(|text| is_secret || is_telltale(text)) {
            let last = node.span.line + text.matches('\n').count() as u32;
            self.hidden.extend(node.span.line..=last);
            // An alias stands elsewhere than its text.
            self.secrets.extend(is_secret.then(|| text.to_owned()).filter(|text| !text.is_empty()));
        }
        node.items().iter().for_each(|item| self.scan(item, is_secret));
        for entry in node.entries() {
            if is_secret {
                self.hidden.insert(entry.key_span.line);
            }
            let holds_secrets = is_telltale(&entry.key)
                || nearest(&entry.key, ["registryCredentials", "password"]).is_some()
                || (&*entry.key == "data" && node.text_at("kind") == Some("Secret"));
            self.scan(&entry.value, is_secret || holds_secrets);
        }
    }

    fn line(&self, number: u32) -> Option<&'a str> {
        let line = *self.lines.get((number as usize).checked_sub(1)?)?;
        let is_anchored_secret = line.contains('&') && self.secrets.iter().any(|secret| line.contains(secret));
        (!self.hidden.contains(&number) && !is_telltale(line) && !is_anchored_secret).then_some(line)
    }
}

fn is_telltale(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    has_userinfo(&text) || TELLTALES.iter().any(|word| text.contains(word))
}
