//! What is wrong with an input, where, and what to write instead.

mod code;
mod excerpt;
mod finding;
mod text;

use std::fmt;

use serde::Serialize;

pub use code::Code;
pub use finding::{Finding, Severity};
pub(crate) use text::{REDACTED, has_userinfo, is_credential, list, nearest, quoted, suggestion, without_userinfo};

use crate::yaml::{Node, Source, Span};

/// Everything found in one run, in the order of the input. As an error, it holds at least one [`Severity::Error`].
///
/// It serializes as a list.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Findings(Vec<Finding>);

impl Findings {
    /// Whether the input is refused.
    pub fn has_errors(&self) -> bool {
        self.iter().any(Finding::is_error)
    }

    pub(crate) fn push(&mut self, finding: Finding) -> &mut Finding {
        self.0.push_mut(finding)
    }

    pub(crate) fn error(&mut self, code: Code, path: impl fmt::Display, message: impl Into<String>) -> &mut Finding {
        self.push(Finding::new(code, Severity::Error, &path, message.into()))
    }

    pub(crate) fn warning(&mut self, code: Code, path: impl fmt::Display, message: impl Into<String>) -> &mut Finding {
        self.push(Finding::new(code, Severity::Warning, &path, message.into()))
    }

    /// One error that has no place in a file.
    pub(crate) fn refusal(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        let mut findings = Self::default();
        findings.error(code, "", message).help(help);
        findings
    }

    pub(crate) fn append(&mut self, mut other: Findings) {
        self.0.append(&mut other.0);
    }

    pub(crate) fn iter_mut(&mut self) -> std::slice::IterMut<'_, Finding> {
        self.0.iter_mut()
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&mut Finding) -> bool) {
        self.0.retain_mut(keep);
    }

    /// Translates paths from the document that a rule saw into the one that the user wrote.
    pub(crate) fn rebased(mut self, rebase: impl Fn(&str) -> String) -> Self {
        self.0.iter_mut().for_each(|finding| finding.path = rebase(&finding.path));
        self
    }

    /// Gives a position in `document` to each finding that has none yet.
    pub(crate) fn located(mut self, document: &Node) -> Self {
        for finding in self.0.iter_mut().filter(|finding| finding.span.is_none()) {
            finding.span = Some(document.locate(&finding.path));
        }
        self
    }

    /// Readies the findings for a user: file names, positions, order, and no repeats.
    pub(crate) fn finished(mut self, sources: &[Source]) -> Self {
        self.0.sort_by(|a, b| (a.span, &a.path, &a.message).cmp(&(b.span, &b.path, &b.message)));
        self.0.dedup();
        self.0.iter_mut().for_each(|finding| finding.finish(sources));
        self
    }

    /// The warnings, or everything as an error.
    pub(crate) fn into_result(self) -> Result<Self, Self> {
        if self.has_errors() { Err(self) } else { Ok(self) }
    }

    /// The documents of source number `file`, or none and a finding that says why.
    pub(crate) fn parse(&mut self, source: &Source, file: usize) -> Vec<Node> {
        self.parse_with(source, file, |document, _| document)
    }

    /// Gives each document to `read` as soon as it is parsed. Of a file that breaks later on, only that is reported.
    pub(crate) fn parse_with<T>(
        &mut self,
        source: &Source,
        file: usize,
        mut read: impl FnMut(Node, &mut Self) -> T,
    ) -> Vec<T> {
        let (mut results, mut found) = (Vec::new(), Self::default());
        match source.each_document(file, &mut |document| results.push(read(document, &mut found))) {
            Ok(()) if results.is_empty() => {
                let start = Span { file: file as u32, line: 1, column: 1, ..Span::default() };
                self.error(Code::EmptyInput, "", "the file holds no document").at(start);
            }
            Ok(()) => {
                self.append(found);
                return results;
            }
            Err(error) => _ = self.push(error.into()),
        }
        Vec::new()
    }
}

impl std::ops::Deref for Findings {
    type Target = [Finding];

    fn deref(&self) -> &[Finding] {
        &self.0
    }
}

impl IntoIterator for Findings {
    type Item = Finding;
    type IntoIter = std::vec::IntoIter<Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Findings {
    type Item = &'a Finding;
    type IntoIter = std::slice::Iter<'a, Finding>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl FromIterator<Finding> for Findings {
    fn from_iter<I: IntoIterator<Item = Finding>>(findings: I) -> Self {
        Self(findings.into_iter().collect())
    }
}

/// One finding a line.
impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().enumerate().try_for_each(|(i, finding)| write!(f, "{}{finding}", if i > 0 { "\n" } else { "" }))
    }
}

impl std::error::Error for Findings {}
