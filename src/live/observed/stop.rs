//! The ways in which a decision can end without a result.

use crate::base::findings::{Code, Findings, Remedy, Report};
use crate::base::yaml::Path;
use crate::compose::pin::ChartQuery;

/// Why a decision is not made.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    /// It needs reads first. The observations have noted which.
    NeedsReads,
    NeedsCharts(Vec<ChartQuery>),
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
