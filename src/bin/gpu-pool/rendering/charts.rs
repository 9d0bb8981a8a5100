//! The chart of each job: one that the user has given, or else the one in its registry.

use std::path::PathBuf;
use std::sync::Arc;

use gpu_pool_composer::names::ChartVersion;
use gpu_pool_composer::plan::{ChartPin, RenderJob};
use gpu_pool_composer::registry::{ChartArchive, ChartPackage, Downloads, Registry};
use gpu_pool_composer::{Code, Finding};

use crate::report::{self, Failure, Outcome, REGISTRY_TROUBLE};

/// A chart that the user has given.
pub struct GivenChart {
    pub path: PathBuf,
    package: ChartPackage,
}

#[derive(Clone)]
pub enum Chart {
    Given(Arc<GivenChart>),
    Pulled(Arc<ChartArchive>),
}

pub struct Charts {
    given: Vec<Arc<GivenChart>>,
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

impl Charts {
    pub fn new(paths: &[PathBuf], registry: Registry) -> Outcome<Self> {
        let mut given = Vec::new();
        for path in paths {
            let package = ChartPackage::open(path)
                .map_err(|it| report::refusal_or_trouble(&it, &[], &[Code::NotAChart]))?;
            let path = path.clone();
            given.push(Arc::new(GivenChart { path, package }));
        }
        Ok(Self {
            given,
            registry,
            asked: Vec::new(),
        })
    }

    /// A chart that fits no job is a slip, and the registry's would silently take its place.
    pub fn require_use_of_given(&self, jobs: &[RenderJob]) -> Outcome {
        let taken = jobs.iter().map(|job| self.given_for(job));
        let taken: Vec<Option<&Arc<GivenChart>>> = taken.collect::<Outcome<_>>()?;
        for chart in &self.given {
            let version = chart.package.version();
            let is_taken = taken.iter().flatten().any(|it| it.path == chart.path);
            let has_namesake = (self.given.iter())
                .any(|it| it.path != chart.path && it.package.version() == version);
            if !is_taken && (has_namesake || taken.iter().any(Option::is_none)) {
                let cause = match has_namesake {
                    true => {
                        "another given chart has that too, and no pool moves from one to the other"
                    }
                    false => "no pool that changes has that chart",
                };
                return Err(Failure::about(
                    format_args!("--chart {} is version {version}", chart.path.display()),
                    cause,
                ));
            }
        }
        Ok(())
    }

    /// The chart, or why the registry does not have it. `None` if there is no registry to ask.
    pub async fn find(
        &mut self,
        job: &RenderJob,
        downloads: &mut Downloads,
    ) -> Outcome<Option<Result<Chart, Finding>>> {
        if let Some(given) = self.given_for(job)? {
            return Ok(Some(Ok(Chart::Given(given.clone()))));
        } else if job.chart.url.is_none() {
            return Ok(None);
        } else if let Some((_, known)) = self.asked.iter().find(|(pin, _)| *pin == job.chart) {
            return Ok(Some(known.clone()));
        }
        let answer = match self.registry.download(&job.chart, downloads).await {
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
        self.asked.push((job.chart.clone(), answer.clone()));
        Ok(Some(answer))
    }

    /// Within a range, the highest counts. Of two with one version, the first is the old one.
    fn given_for(&self, job: &RenderJob) -> Outcome<Option<&Arc<GivenChart>>> {
        let version = |it: &GivenChart| {
            let declared = it.package.version().trim_start_matches('v');
            declared.split('+').next()?.parse::<ChartVersion>().ok()
        };
        let admitted = || (self.given.iter()).filter(|it| job.chart.admits(it.package.version()));
        let highest = admitted().filter_map(|it| version(it)).max();
        let fitting: Vec<_> = admitted().filter(|it| version(it) == highest).collect();
        match (job.replaces_same_version, &fitting[..]) {
            (true, [only]) => Err(Failure::Trouble(format!(
                "{} moves between two charts of version {}: give --chart for both, the old one \
                 first, or for neither",
                job.release_name,
                only.package.version()
            ))),
            (true, _) => Ok(fitting.last().copied()),
            (false, _) => Ok(fitting.first().copied()),
        }
    }
}
