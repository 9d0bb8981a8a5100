//! What to ask a registry, and what it answers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::findings::{Code, Report, quoted};
use crate::base::yaml::Path;
use crate::model::names::{ChartUrl, ChartVersion, Digest, VersionRange};

/// One thing to ask a registry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ChartQuery {
    /// The repository.
    pub url: ChartUrl,
    /// Whether to use plain HTTP.
    pub insecure: bool,
    /// The version to try first. Its tag has `_` for `+`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<ChartVersion>,
    /// The range to select from the repository's tags by, if that version does not exist.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<VersionRange>,
}

impl ChartQuery {
    /// Asks for the highest version in a range, which may be one exact version.
    pub fn new(url: ChartUrl, range: VersionRange) -> Self {
        Self {
            url,
            insecure: false,
            version: range.as_str().parse().ok(),
            range: Some(range),
        }
    }

    pub(crate) fn is_answered_by(&self, answer: &ResolvedChart) -> bool {
        self.version.as_ref() == Some(&answer.version)
            || self
                .range
                .as_ref()
                .is_some_and(|range| range.matches(&answer.version))
    }
}

/// A registry's answer to a query.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ResolvedChart {
    /// The version that the tag stands for.
    pub version: ChartVersion,
    /// The digest of the tag's manifest.
    pub digest: Digest,
    /// The version in the chart's Chart.yaml.
    pub declared_version: String,
}

impl ResolvedChart {
    /// What a tag gave.
    pub fn new(version: ChartVersion, digest: Digest, declared_version: String) -> Self {
        Self {
            version,
            digest,
            declared_version,
        }
    }

    /// The error of a chart that disagrees with its tag, if it does.
    pub(crate) fn mismatch(&self) -> Report {
        let mut report = Report::default();
        check_declared(
            &self.version,
            &self.declared_version,
            &Path::ROOT,
            &mut report,
        );
        report
    }
}

/// Flux refuses a chart whose own version differs from its tag.
pub(crate) fn check_declared(
    version: &ChartVersion,
    declared: &str,
    path: &Path,
    report: &mut Report,
) {
    if !version.is_declared_as(declared) {
        let message = format!(
            "the chart for version {version} calls itself {} in its Chart.yaml",
            quoted(declared)
        );
        report
            .error(Code::ChartMismatch, path, message)
            .help("use a chart that was packaged as this version");
    }
}
