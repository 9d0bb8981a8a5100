use crate::contract::POOL_CHART;
use crate::names::{ChartUrl, ChartVersion};

/// What a release is for. The order is the order of installation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Pool,
    Operator,
    Serving,
}

impl Role {
    pub const COMPANIONS: [Self; 2] = [Self::Operator, Self::Serving];

    pub fn of_chart(name: &str) -> Option<Self> {
        [Self::Pool, Self::Operator, Self::Serving].into_iter().find(|role| role.chart() == name)
    }

    pub fn chart(self) -> &'static str {
        match self {
            Self::Pool => POOL_CHART,
            Self::Operator => "gpu-operator",
            Self::Serving => "agent-platform",
        }
    }

    /// Its key in a request.
    pub fn key(self) -> &'static str {
        match self {
            Self::Pool => "pools",
            Self::Operator => "operator",
            Self::Serving => "serving",
        }
    }

    pub fn default_url(self) -> ChartUrl {
        ChartUrl(["oci://gsoci.azurecr.io/charts/giantswarm/", self.chart()].concat().into())
    }

    /// The newest version of its chart that this library knows.
    pub fn newest_known(self) -> ChartVersion {
        match self {
            Self::Pool => ChartVersion::newest_known(),
            Self::Operator => ChartVersion("1.3.0".into()),
            Self::Serving => ChartVersion(super::Serving::FIRST_CHART.to_string().into()),
        }
    }

    /// The name of a companion's objects.
    pub fn companion_of(self, cluster: &str) -> String {
        [cluster, self.chart()].join("-")
    }
}
