//! What the rest of the library asks of a companion, whichever it is.

use serde_json::Value;

use super::{operator, serving};
use crate::base::decode::Many;
use crate::base::findings::{Remedy, Report};
use crate::base::kubernetes::labels;
use crate::base::yaml::At;
use crate::model::names::{ChartVersion, VersionRange};
use crate::model::request::{
    Chart, Companion, ExtraValues, Operator, Request, Role, Serving, ValuesReference,
};
use crate::rules::manifest::FoundRelease;

/// No pool can have this name, so no value of the user's can equal one that lists it.
const ANY_POOL: &str = "<any pool>";

/// Where Flux installs a companion's chart.
pub(crate) enum Destination {
    /// Beside the HelmRelease, as the release's service account.
    ManagementCluster,
    /// Into this namespace of the cluster itself, through its kubeconfig.
    Cluster { namespace: &'static str },
}

impl Role {
    /// The version to take when none is named or installed, and why it is this one.
    pub(crate) fn fallback_version(self) -> (ChartVersion, &'static str) {
        const NEWEST: &str = "the newest that this release knows";
        match self {
            Self::Pool => (ChartVersion::newest_known(), NEWEST),
            Self::Companion(Companion::Operator) => {
                (ChartVersion::from_triple(operator::NEWEST_CHART), NEWEST)
            }
            Self::Companion(Companion::Serving) => (
                ChartVersion::from_triple(serving::FIRST_CHART),
                "the oldest that can serve models",
            ),
        }
    }

    /// The range that cluster-manager lets a new release float in. A slice is no older than
    /// `lowest`, which is the platform's own version.
    pub(crate) fn usual_range(self, lowest: &ChartVersion) -> VersionRange {
        match self {
            Self::Pool => VersionRange::constant(">=0.8.0 <1.0.0"),
            Self::Companion(Companion::Operator) => VersionRange::constant("1.x"),
            Self::Companion(Companion::Serving) => {
                let lowest = lowest.max(&self.fallback_version().0).clone();
                let range = format!(">={lowest} <{}.0.0", lowest.triple().0.saturating_add(1));
                range.parse().unwrap_or_else(|_| lowest.into())
            }
        }
    }

    /// Whether Flux installs it as the release's service account.
    pub(crate) fn uses_service_account(self) -> bool {
        match self {
            Self::Pool => true,
            Self::Companion(companion) => {
                matches!(companion.destination(), Destination::ManagementCluster)
            }
        }
    }
}

impl Companion {
    pub(crate) fn destination(self) -> Destination {
        match self {
            Self::Operator => Destination::Cluster {
                namespace: operator::NAMESPACE,
            },
            Self::Serving => Destination::ManagementCluster,
        }
    }

    /// What to do when a version is needed for it.
    pub(crate) fn version_remedy(self) -> Remedy {
        match self {
            Self::Operator => Remedy::GiveOperatorVersion,
            Self::Serving => Remedy::GiveServingVersion,
        }
    }

    /// A chart whose installation shows that a cluster has this companion's function already.
    pub(crate) fn identifying_chart(self) -> &'static str {
        match self {
            Self::Operator => self.chart(),
            Self::Serving => serving::CONTROLLER,
        }
    }

    /// All of its values, if the request has it. `pools` are the `<cluster>-<pool>` names of the
    /// cluster's pools.
    pub(crate) fn values(self, request: &Request, pools: &[String]) -> Option<Value> {
        let mut values = self.typed_values(request)?;
        if let Some(extra) = self.extra_values(request) {
            extra.add_to(&mut values);
        }
        self.cover_pools(&mut values, pools);
        Some(values)
    }

    fn typed_values(self, request: &Request) -> Option<Value> {
        match self {
            Self::Operator => Some(operator::typed_values(request.operator()?)),
            Self::Serving => Some(serving::typed_values(request.serving()?, request.cluster())),
        }
    }

    fn extra_values(self, request: &Request) -> Option<&ExtraValues> {
        match self {
            Self::Operator => request.operator()?.extra_values(),
            Self::Serving => request.serving()?.extra_values(),
        }
    }

    pub(crate) fn values_from(self, request: &Request) -> &[ValuesReference] {
        match self {
            Self::Operator => request.operator().map(Operator::values_from),
            Self::Serving => request.serving().map(Serving::values_from),
        }
        .unwrap_or_default()
    }

    /// Brings values in line with the cluster's pools, and touches nothing else. Anyone may have
    /// written the values.
    pub(crate) fn cover_pools(self, values: &mut Value, pools: &[String]) {
        let mut pools: Vec<&str> = pools.iter().map(String::as_str).collect();
        pools.sort_unstable();
        pools.dedup();
        match self {
            Self::Operator => operator::cover_pools(values, &pools),
            Self::Serving => serving::cover_pools(values, &pools),
        }
    }

    /// Checks its block of a request, if there is one.
    pub(crate) fn check(self, request: &Request, is_validated: bool, report: &mut Report) {
        let Some(chart) = request.chart_of(self) else {
            return;
        };
        let at = At::Start(self.key());
        chart.check(&at.key("chart"), report);
        match self {
            Self::Operator => operator::check(request, report),
            Self::Serving => serving::check(request, report),
        }
        // Pools may come from other requests, or be added later. So the extra values must survive
        // whichever there are.
        let finished = || self.values(request, &[ANY_POOL.into()]).unwrap_or_default();
        if let Some(extra) = self.extra_values(request)
            && let Some(typed) = self.typed_values(request)
        {
            extra.check_for_companion(
                &typed,
                &finished(),
                &at.key("extraValues"),
                is_validated,
                report,
            );
        }
        for (position, reference) in self.values_from(request).iter().enumerate() {
            reference.check_target(&finished(), &at.key("valuesFrom").index(position), report);
        }
    }

    pub(crate) fn check_version(self, version: &ChartVersion, at: &At<'_>, report: &mut Report) {
        match self {
            Self::Operator => {}
            Self::Serving => serving::check_version(version, at, report),
        }
    }

    /// Checks the values of a release that exists. The paths in the report start at those values.
    pub(crate) fn check_installed(self, found: &FoundRelease, pools: &[String]) -> Report {
        match self {
            Self::Operator => operator::check_installed(found, pools),
            Self::Serving => serving::check_installed(found, pools),
        }
    }

    /// Whether a release of it was enabled by itself, or also runs something else.
    pub(crate) fn outlives_pools(self, found: &FoundRelease) -> bool {
        match self {
            Self::Operator => false,
            Self::Serving => {
                found.release.annotation(labels::STANDALONE).is_some()
                    || serving::runs_more_than_serving(found)
            }
        }
    }

    /// Sets the request's block to the one that gives this release. `references` are the entries
    /// of its `valuesFrom` that are not inlined.
    pub(crate) fn read_back(
        self,
        found: &FoundRelease,
        chart: Chart,
        references: Many<ValuesReference>,
        request: &mut Request,
        report: &mut Report,
    ) {
        let mut values = found.open_values().to_value();
        self.cover_pools(&mut values, &[]);
        match self {
            Self::Operator => {
                let mut operator = operator::read_back(&values, chart);
                operator.values_from = references;
                request.operator = operator.into();
            }
            Self::Serving => {
                let mut in_values = Report::default();
                let serving = serving::read_back(&values, chart, request.cluster(), &mut in_values);
                let with_references = |serving| Serving {
                    values_from: references,
                    ..serving
                };
                request.serving = serving.map(with_references).into();
                report.append(found.locate_in_values(in_values));
            }
        }
    }
}
