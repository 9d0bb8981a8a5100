//! The two ways in which a decision can end without a result.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::findings::{Code, Findings, Remedy, Report};
use crate::base::yaml::Path;

/// One GET: of an object, or of a list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Read {
    /// The group and version.
    pub api_version: String,
    /// The kind's plural, as in the URL.
    pub resource: String,
    /// The namespace. It is empty for a cluster-scoped kind, and for a list across all namespaces.
    pub namespace: String,
    /// The object's name. It is empty for a list.
    pub name: String,
    /// Whether it is for the cluster that the pools' nodes join, and not for the management
    /// cluster as such. Only a caller that has offered this access is asked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub workload: bool,
    /// They narrow a list on the workload cluster. To ignore them only costs time.
    // The box keeps a `Stop` small enough to be an error.
    #[serde(default, skip_serializing_if = "Selectors::are_empty")]
    pub selectors: Box<Selectors>,
}

/// The selectors of a list, as the API server takes them. One that is empty selects everything.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Selectors {
    /// The label selector.
    pub label: String,
    /// The field selector.
    pub field: String,
}

impl Selectors {
    fn are_empty(&self) -> bool {
        self.label.is_empty() && self.field.is_empty()
    }
}

impl fmt::Display for Read {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&*self.namespace, &*self.name) {
            ("", "") if self.workload => f.write_str(&self.resource),
            ("", "") => write!(f, "{} across namespaces", self.resource),
            (namespace, "") => write!(f, "{} in {namespace}", self.resource),
            ("", name) => write!(f, "{} {name}", self.resource),
            (namespace, name) => write!(f, "{} {namespace}/{name}", self.resource),
        }
    }
}

/// Why a decision is not made.
#[derive(Clone, Debug)]
pub enum Stop {
    /// It needs the answer to this read first.
    Needs(Read),
    /// It is refused.
    Refused(Findings),
}

impl Stop {
    /// Takes a refusal to mean that the result is not known. A missing read still stops.
    pub(crate) fn if_known<T>(result: Result<T, Self>) -> Result<Option<T>, Self> {
        match result {
            Ok(known) => Ok(Some(known)),
            Err(Self::Refused(_)) => Ok(None),
            Err(needs) => Err(needs),
        }
    }

    pub(crate) fn refusal(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Refused(Report::refusal(code, message, help).finish(&[]))
    }

    pub(crate) fn refusal_with_remedy(
        code: Code,
        message: impl Into<String>,
        help: &str,
        remedy: Remedy,
    ) -> Self {
        let mut report = Report::default();
        report
            .error(code, Path::ROOT, message)
            .help(help)
            .remedy(remedy);
        Self::Refused(report.finish(&[]))
    }
}

impl From<Findings> for Stop {
    fn from(findings: Findings) -> Self {
        Self::Refused(findings)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Needs(read) => write!(f, "the decision needs to read {read}"),
            Self::Refused(findings) => findings.fmt(f),
        }
    }
}

impl std::error::Error for Stop {}
