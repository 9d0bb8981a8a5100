use std::fmt;

use crate::findings::{Code, Finding, Findings, quoted};

/// Why a single value cannot be constructed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidValue {
    code: Code,
    message: String,
    help: String,
}

impl InvalidValue {
    pub(crate) fn new(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { code, message: message.into(), help: help.into() }
    }

    /// `"text" is not <what>`.
    pub(crate) fn not_a(text: &str, what: &str, help: impl Into<String>) -> Self {
        Self::new(Code::InvalidValue, format!("{} is not {what}", quoted(text)), help)
    }

    pub(crate) fn with_code(self, code: Code) -> Self {
        Self { code, ..self }
    }

    /// The code that the same fault has in a document.
    pub fn code(&self) -> Code {
        self.code
    }

    pub(crate) fn report(self, path: impl fmt::Display, findings: &mut Findings) -> &mut Finding {
        findings.error(self.code, path, self.message).help(self.help)
    }
}

impl fmt::Display for InvalidValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.message, self.help)
    }
}

impl std::error::Error for InvalidValue {}
