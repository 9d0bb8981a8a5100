//! Why a file cannot be read at all.

use std::sync::Arc;

use super::Span;

#[derive(Clone, Debug)]
pub(crate) struct ParseError {
    pub kind: ParseErrorKind,
    pub message: String,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ParseErrorKind {
    Encoding,
    Syntax,
    Limit,
    /// The key, and the line of its first use.
    DuplicateKey(Arc<str>, u32),
}

impl ParseError {
    pub(super) fn syntax(message: impl Into<String>, span: Span) -> Self {
        Self { kind: ParseErrorKind::Syntax, message: message.into(), span }
    }

    pub(super) fn limit(message: &str, span: Span) -> Self {
        Self { kind: ParseErrorKind::Limit, message: message.into(), span }
    }

    /// Names a slip that the scanner only trips over later, or describes in its own terms.
    pub(super) fn with_likely_cause(mut self, text: &str) -> Self {
        let slip = |(number, line): (u32, &str)| match line.trim_start_matches([' ', '\t']) {
            rest if rest.starts_with("//") => {
                Some(format!("; line {number} starts with `//`, and comments start with `#`"))
            }
            rest if rest.starts_with("```") => Some(format!("; line {number} is a Markdown fence")),
            rest if rest.starts_with('\u{A0}') || rest.contains(":\u{A0}") => {
                Some(format!("; line {number} has a no-break space"))
            }
            _ => None,
        };
        if self.kind == ParseErrorKind::Syntax {
            self.message.extend((1..=self.span.line).zip(text.lines()).find_map(slip));
        }
        self
    }

    pub(super) fn encoding(what: &str, before: &[u8]) -> Self {
        let line = u32::try_from(before.split(|&b| b == b'\n').count()).unwrap_or(0);
        let last_line = before.rsplit(|&b| b == b'\n').next().unwrap_or_default();
        let column = u32::try_from(String::from_utf8_lossy(last_line).chars().count() + 1).unwrap_or(0);
        let span = Span { line, column, ..Span::default() };
        Self { kind: ParseErrorKind::Encoding, message: format!("the file holds {what}"), span }
    }
}
