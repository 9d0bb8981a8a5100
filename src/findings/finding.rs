use std::fmt;

use serde::Serialize;

use super::text::without_quoted;
use super::{Code, quoted, without_userinfo};
use crate::yaml::{Origin, ParseError, ParseErrorKind, Source, Span};

/// Whether a finding stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// It would not work.
    Error,
    /// It may not work, or not as meant.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Error { "error" } else { "warning" })
    }
}

/// One fault or doubt. It never holds a credential.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The stable name of its kind.
    pub code: Code,
    /// Whether it stops the work.
    pub severity: Severity,
    /// The place in what the user wrote, such as `pools[0].sizes[1]`; empty for a whole file.
    pub path: String,
    /// What is wrong. The wording may change between releases.
    pub message: String,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The name of the [`Source`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The column in characters, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    #[serde(skip)]
    pub(crate) span: Option<Span>,
}

impl Finding {
    pub(crate) fn new(code: Code, severity: Severity, path: &dyn fmt::Display, message: String) -> Self {
        let path = path.to_string();
        Self { code, severity, path, message, help: None, file: None, line: None, column: None, span: None }
    }

    /// Whether the severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn at(&mut self, span: Span) -> &mut Self {
        self.span = Some(span);
        self
    }

    /// Lowers an error to a warning if there is `doubt`.
    pub(crate) fn soften_if(&mut self, doubt: bool) -> &mut Self {
        if doubt {
            self.severity = Severity::Warning;
        }
        self
    }

    pub(super) fn finish(&mut self, sources: &[Source]) {
        if self.path.contains('@') {
            self.path = self.path.split('"').map(without_userinfo).collect::<Vec<_>>().join("\"");
        }
        let Some(span) = self.span.take() else { return };
        if span.origin == Origin::Secret {
            self.message = without_quoted(&self.message);
            self.help = self.help.as_deref().map(without_quoted);
        }
        if let Some(source) = sources.get(span.file as usize).filter(|source| !source.name().is_empty()) {
            self.file = Some(source.name().to_owned());
            (self.line, self.column) = Some((span.line, span.column)).filter(|_| span.line > 0).unzip();
        }
    }
}

impl From<ParseError> for Finding {
    fn from(ParseError { kind, message, span }: ParseError) -> Self {
        let (code, message, help) = match kind {
            ParseErrorKind::Encoding => (Code::Encoding, message, Some("save the file as UTF-8".to_owned())),
            ParseErrorKind::Syntax => (Code::Syntax, message, None),
            ParseErrorKind::Limit => (Code::InputLimit, message, None),
            ParseErrorKind::DuplicateKey(key, first_line) => {
                // `{password:x, password:x}` has a credential for a key.
                let message =
                    if key.contains(':') { message } else { format!("the key {} is given twice", quoted(&key)) };
                (Code::DuplicateKey, message, Some(format!("keep this one or the one on line {first_line}")))
            }
        };
        Self { help, span: Some(span), ..Self::new(code, Severity::Error, &"", message) }
    }
}

/// `file:line:column: severity[code]: path: message (help)`, less what is unknown.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line.zip(self.column)) {
            (Some(file), Some((line, column))) => write!(f, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        write!(f, "{}[{}]: ", self.severity, self.code)?;
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, " ({help})"))
    }
}
