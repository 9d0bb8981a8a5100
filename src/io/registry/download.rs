//! Downloads whole charts, each of them once.

use std::sync::Arc;

use super::package::unpack;
use super::remote::{OciManifest, Remote};
use super::{ChartPackage, Registry};
use crate::base::findings::{Code, Findings, Report};
use crate::compose::pin::{ChartQuery, ResolvedChart};
use crate::gitops::plan::ChartPin;
use crate::model::names::Digest;

/// A chart as its registry holds it.
#[derive(Debug)]
#[non_exhaustive]
pub struct ChartArchive {
    /// The digest of its manifest.
    pub digest: Digest,
    /// Its name, version and schema.
    pub package: ChartPackage,
    /// The `.tgz`.
    pub content: Vec<u8>,
}

/// The charts that have been downloaded, so that none is downloaded again.
#[derive(Debug, Default)]
pub struct Downloads(pub(super) Vec<Arc<ChartArchive>>);

impl Registry {
    /// Gets the chart that Flux would.
    ///
    /// # Errors
    ///
    /// Returns one finding, whose code tells the failures apart.
    ///
    /// # Examples
    ///
    /// ```no_run
    /// use gpu_pool_composer::plan::RenderJob;
    /// use gpu_pool_composer::registry::{Downloads, Registry};
    ///
    /// # async fn run(job: RenderJob) -> Result<(), Box<dyn std::error::Error>> {
    /// let chart = Registry::default().download(&job.chart, &mut Downloads::default()).await?;
    /// std::fs::write("chart.tgz", &chart.content)?;
    /// # Ok(())
    /// # }
    /// ```
    pub async fn download(
        &self,
        chart: &ChartPin,
        downloads: &mut Downloads,
    ) -> Result<Arc<ChartArchive>, Findings> {
        let Some(url) = chart.url.clone() else {
            let (message, help) = (
                "the chart comes from no OCIRepository",
                "download the chart yourself, and give its file",
            );
            return Err(Report::refusal(Code::NoSuchRepository, message, help).finish(&[]));
        };
        let query = ChartQuery {
            url,
            insecure: chart.insecure,
            version: chart.version.clone(),
            range: chart.range.clone(),
        };
        let Some(digest) = &chart.digest else {
            return Ok(self.pull_as_tagged(&query, downloads).await?.1);
        };
        // Under a digest, Flux does not hold the chart to its tag.
        let by_digest = async {
            let mut repository = Remote::open(self, &query)?;
            let manifest = repository.find_digest(digest).await?;
            downloads.get(&mut repository, manifest).await
        };
        by_digest.await.map_err(|report| report.finish(&[]))
    }

    /// Like [`pull`](Self::pull), and refuses a chart that disagrees with its tag.
    pub(super) async fn pull_as_tagged(
        &self,
        query: &ChartQuery,
        downloads: &mut Downloads,
    ) -> Result<(ResolvedChart, Arc<ChartArchive>), Findings> {
        let pulled = self.pull(query, downloads).await;
        let (resolved, archive) = pulled.map_err(|report| report.finish(&[]))?;
        resolved.mismatch().conclude(&[])?;
        Ok((resolved, archive))
    }

    pub(super) async fn pull(
        &self,
        query: &ChartQuery,
        downloads: &mut Downloads,
    ) -> Result<(ResolvedChart, Arc<ChartArchive>), Report> {
        let mut repository = Remote::open(self, query)?;
        let (version, manifest) = repository.find(query).await?;
        let archive = downloads.get(&mut repository, manifest).await?;
        let declared = archive.package.version().into();
        let resolved = ResolvedChart::new(version, archive.digest.clone(), declared);
        Ok((resolved, archive))
    }
}

impl Downloads {
    async fn get(
        &mut self,
        repository: &mut Remote<'_>,
        manifest: OciManifest,
    ) -> Result<Arc<ChartArchive>, Report> {
        if let Some(known) = self.0.iter().find(|chart| chart.digest == manifest.digest) {
            return Ok(known.clone());
        }
        let content = repository.chart_layer(&manifest).await?;
        let archive = ChartArchive {
            digest: manifest.digest,
            package: unpack(&content[..])?,
            content,
        };
        Ok(self.0.push_mut(Arc::new(archive)).clone())
    }
}
