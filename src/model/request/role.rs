//! What a release is for.

use crate::base::yaml::Path;
use crate::model::contract::POOL_CHART;
use crate::model::names::{ChartUrl, ClusterName, ObjectName};

/// The variants are in the order of installation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Pool,
    Companion(Companion),
}

/// A release that all pools of a cluster share. The variants are in the order of installation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Companion {
    Operator,
    Serving,
}

impl Companion {
    pub const ALL: &[Self] = &[Self::Operator, Self::Serving];

    pub fn chart(self) -> &'static str {
        match self {
            Self::Operator => "gpu-operator",
            Self::Serving => "agent-platform",
        }
    }

    /// Its key in a request.
    pub fn key(self) -> &'static str {
        match self {
            Self::Operator => "operator",
            Self::Serving => "serving",
        }
    }

    /// The name of its HelmRelease and OCIRepository.
    pub fn release_name(self, cluster: &ClusterName) -> ObjectName {
        cluster.with_suffix(self.chart())
    }
}

impl Role {
    pub fn all() -> impl Iterator<Item = Self> {
        let companions = Companion::ALL.iter().copied().map(Self::Companion);
        std::iter::once(Self::Pool).chain(companions)
    }

    pub fn of_chart(name: &str) -> Option<Self> {
        Self::all().find(|role| role.chart() == name)
    }

    pub fn chart(self) -> &'static str {
        match self {
            Self::Pool => POOL_CHART,
            Self::Companion(companion) => companion.chart(),
        }
    }

    /// Where its chart's version stands in a request for one release.
    pub fn version_path(self) -> Path {
        let block = match self {
            Self::Pool => "pools[0]",
            Self::Companion(companion) => companion.key(),
        };
        Path::from(block).join("chart.version")
    }

    pub fn default_url(self) -> ChartUrl {
        ChartUrl::in_default_registry(self.chart())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::names::PoolName;
    use crate::model::request::Request;

    #[test]
    fn no_pool_can_take_a_companions_name() {
        for companion in Companion::ALL {
            assert!(
                companion.chart().parse::<PoolName>().is_err(),
                "{companion:?}"
            );
        }
    }

    #[test]
    fn every_block_of_a_request_that_has_a_chart_is_a_listed_companion() {
        let schema = schemars::schema_for!(Request).to_value();
        let mut with_chart = Vec::new();
        for (key, block) in schema["properties"].as_object().unwrap() {
            let definition = block["$ref"]
                .as_str()
                .and_then(|pointer| schema.pointer(&pointer[1..]));
            if definition.is_some_and(|definition| definition["properties"]["chart"] != json!(null))
            {
                with_chart.push(key.as_str());
            }
        }
        let mut listed: Vec<_> = Companion::ALL
            .iter()
            .map(|companion| companion.key())
            .collect();
        listed.sort_unstable();
        assert_eq!(with_chart, listed);
    }
}
