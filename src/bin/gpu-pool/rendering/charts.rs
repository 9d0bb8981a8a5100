//! The chart of each job: one that the user has given, or else the one in its registry.

use std::sync::Arc;

use gpu_pool_composer::Finding;
use gpu_pool_composer::plan::{ChartPin, RenderJob};
use gpu_pool_composer::registry::{ChartArchive, ChartPackage, Downloads, Registry};

use super::given::GivenChart;
use crate::report::{self, Outcome, REGISTRY_TROUBLE};

#[derive(Clone)]
pub enum Chart {
    Given(Arc<GivenChart>),
    Pulled(Arc<ChartArchive>),
}

/// Asks the registries, and for each pin only once.
pub struct Puller {
    registry: Registry,
    /// What the registry has answered for each pin.
    asked: Vec<(ChartPin, Result<Chart, Finding>)>,
}

impl Chart {
    pub fn package(&self) -> &ChartPackage {
        match self {
            Self::Given(chart) => &chart.package,
            Self::Pulled(chart) => &chart.package,
        }
    }

    /// The version that Flux gives it for this job.
    pub fn version_for(&self, job: &RenderJob) -> String {
        let pulled = match self {
            Self::Given(_) => None,
            Self::Pulled(chart) => Some(&chart.digest),
        };
        job.chart.version_in_flux(self.package().version(), pulled)
    }

    /// What tells it from the other charts.
    pub fn identity(&self) -> String {
        match self {
            Self::Given(chart) => chart.path.display().to_string(),
            Self::Pulled(chart) => chart.digest.to_string(),
        }
    }
}

impl Puller {
    pub fn new(registry: Registry) -> Self {
        Self {
            registry,
            asked: Vec::new(),
        }
    }

    /// The inner error is why the registry does not have the chart.
    pub async fn pull(
        &mut self,
        pin: &ChartPin,
        downloads: &mut Downloads,
    ) -> Outcome<Result<Chart, Finding>> {
        if let Some((_, known)) = self.asked.iter().find(|(asked, _)| asked == pin) {
            return Ok(known.clone());
        }
        let answer = match self.registry.download(pin, downloads).await {
            Ok(archive) => Ok(Chart::Pulled(archive)),
            Err(findings) => match findings.first() {
                Some(why) if !REGISTRY_TROUBLE.contains(&why.code) => Err(why.clone()),
                _ => {
                    return Err(report::refusal_or_trouble(
                        &findings,
                        &[],
                        &REGISTRY_TROUBLE,
                    ));
                }
            },
        };
        self.asked.push((pin.clone(), answer.clone()));
        Ok(answer)
    }
}
