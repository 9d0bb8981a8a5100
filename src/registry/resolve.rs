//! Resolves one chart, or all charts of a request file.

use super::package::unpack;
use super::repository::Repository;
use super::schema::check_against_schemas;
use super::{ChartPackage, Registry};
use crate::check::ValuesToValidate;
use crate::findings::{Code, Findings, Report};
use crate::pin::{ChartQuery, PinOptions, Pinned, Pinning, ResolvedChart, check_declared};
use crate::yaml::{Path, Source};

type Pulled = (ResolvedChart, ChartPackage);

impl Registry {
    /// Resolves a version or a range to one version and digest, and pulls that chart.
    ///
    /// # Errors
    ///
    /// Returns one finding, whose code tells the failures apart.
    ///
    /// # Examples
    ///
    /// ```no_run
    /// use gpu_pool_composer::pin::ChartQuery;
    /// use gpu_pool_composer::registry::Registry;
    ///
    /// # async fn run() -> Result<(), Box<dyn std::error::Error>> {
    /// let url = "oci://127.0.0.1:5000/charts/gpu-node-pool".parse()?;
    /// let query = ChartQuery::new(url, ">=0.8.0 <1.0.0".parse()?);
    /// let (resolved, _chart) = Registry::default().resolve(&query).await?;
    /// println!("{}@{}", resolved.version, resolved.digest);
    /// # Ok(())
    /// # }
    /// ```
    pub async fn resolve(
        &self,
        query: &ChartQuery,
    ) -> Result<(ResolvedChart, ChartPackage), Findings> {
        let (resolved, package) = self
            .pull(query, &[])
            .await
            .map_err(|report| report.finish(&[]))?;
        let mut report = Report::default();
        check_declared(
            &resolved.version,
            &resolved.declared_version,
            &Path::ROOT,
            &mut report,
        );
        report.conclude(&[])?;
        Ok((resolved, package))
    }

    /// Pins every chart of a request file, and checks the values against each chart's own schema.
    ///
    /// # Errors
    ///
    /// Returns every chart that cannot be resolved, what [`Pinning::finish`] refuses, and what a
    /// chart's schema refuses.
    ///
    /// # Examples
    ///
    /// ```no_run
    /// use gpu_pool_composer::Source;
    /// use gpu_pool_composer::pin::PinOptions;
    /// use gpu_pool_composer::registry::Registry;
    ///
    /// # async fn run() -> Result<(), Box<dyn std::error::Error>> {
    /// let source = Source::new("wc1.yaml", std::fs::read("wc1.yaml")?);
    /// let pinned = Registry::default().pin(&source, &PinOptions::default()).await?;
    /// std::fs::write("wc1.yaml", pinned.content())?;
    /// # Ok(())
    /// # }
    /// ```
    pub async fn pin(&self, source: &Source, options: &PinOptions) -> Result<Pinned, Findings> {
        let sources = std::slice::from_ref(source);
        let pinning = Pinning::new(source, options)?;
        let pulled = self
            .pull_all(&pinning)
            .await
            .map_err(|report| report.finish(sources))?;
        let (answers, packages): (Vec<_>, Vec<_>) = pulled.into_iter().unzip();
        let (mut pinned, report) = pinning.write(&answers)?;
        if report.has_errors() {
            return Err(report.finish(sources));
        }
        let mut releases = Vec::new();
        for (request, document) in pinned.requests().iter().zip(&pinning.documents) {
            releases.extend(ValuesToValidate::of_request(request, document));
        }
        let schemas = pinning
            .blocks
            .iter()
            .map(|block| &packages[block.query].schema);
        let findings = check_against_schemas(releases.into_iter().zip(schemas), report, sources);
        pinned.warnings = findings.into_result()?;
        Ok(pinned)
    }

    /// One chart for each query, or a failure at the first block that asks it.
    async fn pull_all(&self, pinning: &Pinning) -> Result<Vec<Pulled>, Report> {
        let mut pulled = Vec::new();
        let mut failures = Report::default();
        for (position, query) in pinning.queries().iter().enumerate() {
            match self.pull(query, &pulled).await {
                Ok(chart) => pulled.push(chart),
                Err(failure) => failures.append(locate_failure(failure, pinning, position)),
            }
        }
        if failures.is_empty() {
            Ok(pulled)
        } else {
            Err(failures)
        }
    }

    /// A chart that is among those `pulled` already is not downloaded again.
    async fn pull(&self, query: &ChartQuery, pulled: &[Pulled]) -> Result<Pulled, Report> {
        let mut repository = Repository::open(self, query)?;
        let (version, manifest) = repository.find(query).await?;
        let package = match pulled
            .iter()
            .find(|(known, _)| known.digest == manifest.digest)
        {
            Some((_, package)) => package.clone(),
            None => unpack(&repository.chart_layer(&manifest).await?[..])?,
        };
        Ok((
            ResolvedChart::new(version, manifest.digest, package.version().into()),
            package,
        ))
    }
}

fn locate_failure(mut failure: Report, pinning: &Pinning, query: usize) -> Report {
    let Some(block) = pinning.blocks.iter().find(|block| block.query == query) else {
        return failure;
    };
    for draft in failure.drafts_mut() {
        draft.path = if draft.code == Code::NoSuchVersion {
            block.version_path()
        } else {
            block.path.clone()
        };
    }
    failure.located(&pinning.documents[block.document])
}
