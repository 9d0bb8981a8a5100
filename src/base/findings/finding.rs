//! One finding, as a caller sees it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{About, Code, Remedy, printable};
use crate::base::yaml::Path;

/// Whether a finding stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The input would not work, and is refused.
    Error,
    /// The input may not work, or not as it was meant to.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// One error or warning. It never holds a credential.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The stable name of its kind, such as `size-not-in-family`.
    pub code: Code,
    /// Whether it stops the work.
    pub severity: Severity,
    /// The place in what the user wrote, such as `pools[0].sizes[1]`. It is empty for a whole file.
    pub path: String,
    /// What is wrong. The wording may change between releases.
    pub message: String,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The nodes, models, zones or claims that it names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<Box<About>>,
    /// The name of the file, if the input had one. It may hold any character.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The column in characters, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    #[serde(skip)]
    pub(super) remedy: Option<Remedy>,
    /// `path` as steps.
    #[serde(skip)]
    pub(super) place: Path,
    #[serde(skip)]
    pub(super) request: Option<usize>,
}

/// Two findings are equal if they say the same, so one equals its copy through JSON.
impl PartialEq for Finding {
    fn eq(&self, other: &Self) -> bool {
        (self.code, self.severity, self.line, self.column)
            == (other.code, other.severity, other.line, other.column)
            && (&self.path, &self.message) == (&other.path, &other.message)
            && (&self.help, &self.file, &self.about) == (&other.help, &other.file, &other.about)
    }
}

impl Finding {
    /// An error of your own, to report beside the library's. The text is taken as it is, so keep
    /// credentials out of it.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::{Code, Finding, Findings};
    ///
    /// let over_quota = Finding::error(Code::OutOfRange, "maxGpus", "the team's quota is 8");
    /// let findings = Findings::from(over_quota.with_help("ask for fewer"));
    /// assert_eq!(
    ///     findings.to_string(),
    ///     "error[out-of-range]: maxGpus: the team's quota is 8 (ask for fewer)",
    /// );
    /// ```
    pub fn error(code: Code, path: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: Severity::Error,
            path: path.into(),
            message: message.into(),
            help: None,
            about: None,
            file: None,
            line: None,
            column: None,
            remedy: None,
            place: Path::ROOT,
            request: None,
        }
    }

    /// A warning of your own.
    pub fn warning(code: Code, path: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(code, path, message)
        }
    }

    /// Says what to do about it.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Whether the severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// What the help asks for, so that a program can add its own flag or button for that.
    pub fn remedy(&self) -> Option<Remedy> {
        self.remedy
    }

    /// If several typed requests were given, the position of the one that it is about.
    pub fn request_index(&self) -> Option<usize> {
        self.request
    }
}

/// `file:line:column: severity[code]: path: message (help)`, without the parts that are not known.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.as_deref().map(printable);
        // A line that starts with `::` is a command to GitHub's runner.
        if file
            .as_ref()
            .is_some_and(|file| file.trim_start().starts_with("::"))
        {
            f.write_str("./")?;
        }
        match (file, self.line.zip(self.column)) {
            (Some(file), Some((line, column))) => write!(f, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        write!(f, "{}[{}]: ", self.severity, self.code)?;
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)?;
        if let Some(help) = &self.help {
            write!(f, " ({help})")?;
        }
        Ok(())
    }
}
