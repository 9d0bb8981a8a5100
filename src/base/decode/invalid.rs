//! The error of a single value.

use std::fmt;

use crate::base::findings::{Code, Draft, Finding, IMAGE_ORIGIN, Remedy, Report, quoted};
use crate::base::yaml::Path;

/// Why a single value cannot be constructed.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Code;
/// use gpu_pool_composer::contract::Size;
///
/// let invalid = "xlage".parse::<Size>().unwrap_err();
///
/// assert_eq!(invalid.code(), Code::InvalidValue);
/// assert_eq!(invalid.to_string(), "\"xlage\" is not an instance size; did you mean `xlarge`?");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidValue {
    code: Code,
    message: String,
    help: String,
    remedy: Option<Remedy>,
}

impl InvalidValue {
    pub(crate) fn new(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            help: help.into(),
            remedy: None,
        }
    }

    /// `"text" is not <what>`.
    pub(crate) fn not_a(text: &str, what: &str, help: impl Into<String>) -> Self {
        Self::new(
            Code::InvalidValue,
            format!("{} is not {what}", quoted(text)),
            help,
        )
    }

    pub(crate) fn out_of_range(value: i64, least: u32, most: u32) -> Self {
        let help = if least == most {
            format!("write {least}")
        } else {
            format!("write {least} to {most}")
        };
        Self::new(Code::OutOfRange, format!("{value} is out of range"), help)
    }

    pub(crate) fn inexact_integer() -> Self {
        let message = "this whole number is too large to be kept exactly";
        Self::new(Code::OutOfRange, message, "put it in double quotes")
    }

    pub(crate) fn with_code(self, code: Code) -> Self {
        Self { code, ..self }
    }

    pub(crate) fn with_remedy(self, remedy: Remedy) -> Self {
        Self {
            remedy: Some(remedy),
            ..self
        }
    }

    /// Says how to get the right machine image.
    pub(crate) fn with_image_origin(self) -> Self {
        self.with_remedy(Remedy::LookUpImage)
    }

    fn whole_help(&self) -> String {
        match self.remedy {
            Some(Remedy::LookUpImage) => format!("{}; {IMAGE_ORIGIN}", self.help),
            _ => self.help.clone(),
        }
    }

    /// The code that the same fault has in a document.
    pub fn code(&self) -> Code {
        self.code
    }

    /// The same fault as an error at `path`, such as the name of your own argument.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::contract::Size;
    ///
    /// let finding = "xlage".parse::<Size>().unwrap_err().at("sizes[0]");
    /// assert_eq!(finding.path, "sizes[0]");
    /// assert_eq!(finding.help.as_deref(), Some("did you mean `xlarge`?"));
    /// ```
    pub fn at(self, path: impl Into<String>) -> Finding {
        Finding::error(self.code, path, &self.message).with_help(self.whole_help())
    }

    pub(crate) fn report(self, path: impl Into<Path>, report: &mut Report) -> &mut Draft {
        let draft = report.error(self.code, path, self.message);
        draft.remedy = self.remedy;
        match self.remedy {
            Some(Remedy::LookUpImage) => draft.help_with_image(self.help),
            _ => draft.help(self.help),
        }
    }
}

impl fmt::Display for InvalidValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.message, self.whole_help())
    }
}

impl std::error::Error for InvalidValue {}
