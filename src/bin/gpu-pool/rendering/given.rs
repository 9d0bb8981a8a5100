//! The charts of `--chart`, and which job each is for.

use std::path::PathBuf;
use std::sync::Arc;

use gpu_pool_composer::Code;
use gpu_pool_composer::names::ChartVersion;
use gpu_pool_composer::plan::RenderJob;
use gpu_pool_composer::registry::ChartPackage;

use crate::report::{self, Failure, Outcome};

pub struct GivenChart {
    pub path: PathBuf,
    pub package: ChartPackage,
}

pub struct GivenCharts(Vec<Arc<GivenChart>>);

impl GivenChart {
    /// Without a `v` and build metadata, which do not count for Flux.
    fn version(&self) -> Option<ChartVersion> {
        let declared = self.package.version().trim_start_matches('v');
        declared.split('+').next()?.parse().ok()
    }

    fn fits(&self, job: &RenderJob) -> bool {
        job.chart.admits(self.package.version())
    }
}

impl GivenCharts {
    pub fn open(paths: &[PathBuf]) -> Outcome<Self> {
        let mut given = Vec::new();
        for path in paths {
            let package = ChartPackage::open(path)
                .map_err(|it| report::refusal_or_trouble(&it, &[], &[Code::NotAChart]))?;
            let path = path.clone();
            given.push(Arc::new(GivenChart { path, package }));
        }
        Ok(Self(given))
    }

    /// The chart of each job, if one is given for it.
    pub fn assign(&self, jobs: &[RenderJob]) -> Outcome<Vec<Option<Arc<GivenChart>>>> {
        let taken = jobs.iter().map(|job| self.chart_for(job, jobs));
        let taken: Vec<Option<Arc<GivenChart>>> = taken.collect::<Outcome<_>>()?;
        let is_taken =
            |chart: &GivenChart| taken.iter().flatten().any(|entry| entry.path == chart.path);
        for chart in self.0.iter().filter(|it| !is_taken(it)) {
            let mut others = self.0.iter().filter(|entry| entry.path != chart.path);
            // Either is a slip, after which another chart would silently take this one's place.
            let cause = if others.any(|other| other.version() == chart.version()) {
                "another given chart has that too, and no pool moves from one to the other"
            } else if taken.iter().any(Option::is_none) {
                "no pool that changes has that chart"
            } else {
                continue;
            };
            let (path, version) = (chart.path.display(), chart.package.version());
            return Err(Failure::about(
                format_args!("--chart {path} is version {version}"),
                cause,
            ));
        }
        Ok(taken)
    }

    /// Within a range, the highest counts. Of two with one version, the first is the old one.
    fn chart_for(&self, job: &RenderJob, all: &[RenderJob]) -> Outcome<Option<Arc<GivenChart>>> {
        // That a pool's new chart lies in its old range does not make it the one that ran.
        let is_its_pin = |chart: &GivenChart| {
            let mut of_pool = all.iter().filter(|it| it.release_name == job.release_name);
            job.chart.range.is_some()
                && of_pool.any(|it| it.chart.range.is_none() && chart.fits(it))
        };
        let mut fitting: Vec<_> = self
            .0
            .iter()
            .filter(|it| it.fits(job) && !is_its_pin(it))
            .collect();
        let highest = fitting.iter().filter_map(|it| it.version()).max();
        fitting.retain(|it| it.version() == highest);
        match (job.replaces_same_version, &fitting[..]) {
            (true, [only]) => Err(Failure::Trouble(format!(
                "{} moves between two charts of version {}: give --chart for both, the old one \
                 first, or for neither",
                job.release_name,
                only.package.version()
            ))),
            (true, [.., last]) => Ok(Some(Arc::clone(last))),
            (false, [first, ..]) => Ok(Some(Arc::clone(first))),
            (_, []) => Ok(None),
        }
    }
}
