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

    /// For a cluster whose own objects do not tell its facts. A request can state those.
    pub(crate) fn beyond_arguments(code: Code, message: impl Into<String>) -> Self {
        let help = "fix that on the management cluster";
        Self::refusal_with_remedy(code, message, help, Remedy::ApplyRequest)
    }

    /// The same with a refusal's findings rewritten.
    pub(crate) fn reworded(self, rewrite: impl FnOnce(Findings) -> Findings) -> Self {
        match self {
            Self::Refused(why) => Self::Refused(rewrite(why)),
            needs => needs,
        }
    }

    /// Adds a refusal to the report, so that the decision can go on to find its other faults.
    pub(crate) fn noted_in<T>(
        result: Result<T, Self>,
        report: &mut Report,
    ) -> Result<Option<T>, Self> {
        if let Err(Self::Refused(why)) = &result {
            for finding in why {
                report.push(finding.clone().into());
            }
        }
        Self::if_known(result)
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
