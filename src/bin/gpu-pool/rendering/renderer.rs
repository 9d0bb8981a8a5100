//! Gives each render job its answer.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gpu_pool_composer::plan::{RenderJob, RenderOutput, RenderOutputs};
use gpu_pool_composer::registry::{Downloads, Registry};

use super::charts::{Chart, Puller};
use super::given::GivenCharts;
use super::helm::{Helm, Packed};
use crate::programs::in_parallel;
use crate::report::Outcome;

pub struct Renderer {
    helm: Helm,
    given: GivenCharts,
    puller: Puller,
    /// By the chart's identity and Flux's version of it.
    packed: BTreeMap<(String, String), Result<Packed, String>>,
}

impl Renderer {
    pub fn new(helm: Helm, given: &[PathBuf], registry: Registry) -> Outcome<Self> {
        Ok(Self {
            helm,
            given: GivenCharts::open(given)?,
            puller: Puller::new(registry),
            packed: BTreeMap::new(),
        })
    }

    pub async fn render(
        &mut self,
        jobs: &[RenderJob],
        downloads: &mut Downloads,
    ) -> Outcome<RenderOutputs> {
        let (mut outputs, mut ready) = (RenderOutputs::default(), Vec::new());
        for (job, given) in jobs.iter().zip(self.given.assign(jobs)?) {
            let chart = match given {
                Some(given) => Ok(Chart::Given(given)),
                None if job.chart.url.is_none() => continue,
                None => self.puller.pull(&job.chart, downloads).await?,
            };
            match chart {
                Ok(chart) => ready.push((job, self.pack(&chart, job)?, chart)),
                Err(why) => outputs.add_missing_chart(&job.id, why),
            }
        }
        let answers = in_parallel(ready, |(job, key, chart)| {
            let packed = match &self.packed[&key] {
                Ok(packed) => packed,
                Err(message) => return (job, Ok(Err(message.clone()))),
            };
            let package = chart.package();
            let output = |printed: Vec<u8>| {
                RenderOutput::new(package.name(), package.has_schema(), &printed)
                    .with_files(&packed.files)
            };
            (job, self.helm.render(job, packed).map(|it| it.map(output)))
        });
        for (job, answer) in answers {
            match answer? {
                Ok(output) => outputs.add(&job.id, Ok(output)),
                Err(message) => outputs.add(&job.id, Err(&message)),
            }
        }
        Ok(outputs)
    }

    /// Returns the key under which the chart is packed.
    fn pack(&mut self, chart: &Chart, job: &RenderJob) -> Outcome<(String, String)> {
        let key = (chart.identity(), chart.version_for(job));
        if !self.packed.contains_key(&key) {
            let packed = self.helm.pack(chart, &key.1)?;
            self.packed.insert(key.clone(), packed);
        }
        Ok(key)
    }
}
