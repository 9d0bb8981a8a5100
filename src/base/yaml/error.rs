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
    /// Valid YAML that no manifest or request can be, such as a value with a tag of its own.
    Unsupported,
    Limit,
    /// The key, and the line of its first use.
    DuplicateKey(Arc<str>, u32),
}

impl ParseError {
    pub(super) fn new(kind: ParseErrorKind, message: impl Into<String>, span: Span) -> Self {
        let message = message.into();
        Self {
            kind,
            message,
            span,
        }
    }

    pub(super) fn syntax(message: impl Into<String>, span: Span) -> Self {
        Self::new(ParseErrorKind::Syntax, message, span)
    }

    pub(super) fn unsupported(message: &str, span: Span) -> Self {
        Self::new(ParseErrorKind::Unsupported, message, span)
    }

    pub(super) fn limit(message: &str, span: Span) -> Self {
        Self::new(ParseErrorKind::Limit, message, span)
    }

    /// Names a common mistake that the scanner notices only further down, or describes in its own
    /// terms.
    pub(super) fn with_likely_cause(mut self, text: &str) -> Self {
        if !matches!(
            self.kind,
            ParseErrorKind::Syntax | ParseErrorKind::Unsupported
        ) {
            return self;
        }
        for (number, line) in (1..=self.span.line).zip(text.lines()) {
            if let Some(mistake) = common_mistake(line) {
                self.message = format!("{}; line {number} {mistake}", self.message);
                break;
            }
        }
        self
    }

    pub(super) fn encoding(what: &str, before: &[u8]) -> Self {
        Self {
            kind: ParseErrorKind::Encoding,
            message: format!("the file holds {what}"),
            span: Span::after(before),
        }
    }
}

fn common_mistake(line: &str) -> Option<&'static str> {
    let content = line.trim_start_matches([' ', '\t']);
    if content.starts_with("//") {
        Some("starts with `//`, and comments start with `#`")
    } else if content.starts_with("```") {
        Some("is a Markdown fence")
    } else if content.starts_with('\u{A0}') || content.contains(":\u{A0}") {
        Some("has a no-break space")
    } else {
        None
    }
}
