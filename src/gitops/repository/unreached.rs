//! A pool that no route reaches.

use std::collections::BTreeSet;

use super::Repository;
use crate::base::findings::{Code, Report, list, quoted};
use crate::base::yaml::{Path, Span};
use crate::rules::manifest::{Fingerprint, Location, Manifest};

/// It may be applied by a route that is out of sight, or not at all.
#[derive(Clone)]
pub(crate) struct Unreached {
    /// Empty if its name could not be read.
    pub names: BTreeSet<String>,
    pub span: Span,
    pub why: &'static str,
    pub help: &'static str,
    /// The file that has it, as that is called in any copy of the repository.
    pub file: Location,
    /// Whether no ignore file leaves that out.
    pub is_packed: bool,
    /// All of its files, each with its content.
    pub files: Vec<(Location, Fingerprint)>,
    /// The Namespaces and clusters with which it would be deleted, on any cluster.
    pub owners: Vec<Manifest>,
}

impl Unreached {
    pub fn count(&self) -> usize {
        self.names.len().max(1)
    }

    /// Such as `pool "wc1-gpu-l4"`.
    pub fn subject(&self) -> String {
        match self.names.is_empty() {
            true => "the pool in this file".into(),
            false => format!("pool {}", list(self.names.iter().map(|name| quoted(name)))),
        }
    }

    pub fn report(&self, report: &mut Report) {
        let message = format!("{} was skipped: {}", self.subject(), self.why);
        report
            .warning(Code::NotApplied, Path::ROOT, message)
            .help(self.help)
            .at(self.span);
    }

    /// For each of its files, whether the other state has the same. It is `None` if that has no such file.
    pub fn compared_with<'a>(
        &'a self,
        other: &'a Repository,
        anchor: &'a Location,
    ) -> impl Iterator<Item = Option<bool>> {
        self.files.iter().map(move |(location, content)| {
            let file = other.file_at(&anchor.join(location.as_str()))?;
            Some(other.content_of(file) == *content)
        })
    }
}
