//! Resolves one chart, or all charts of a request file.

use std::sync::Arc;

use super::schema::check_against_schemas;
use super::{ChartArchive, ChartPackage, Downloads, Registry};
use crate::base::findings::{Code, Findings, Report};
use crate::base::yaml::Source;
use crate::compose::pin::{ChartQuery, PinOptions, Pinned, Pinning, ResolvedChart};
use crate::rules::check::{Known, ValuesToValidate};

type PulledArchive = (ResolvedChart, Arc<ChartArchive>);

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
        let (resolved, archive) = self
            .pull_as_tagged(query, &mut Downloads::default())
            .await?;
        Ok((resolved, archive.package.clone()))
    }

    /// Answers each query, in order, and keeps the charts among the downloads.
    ///
    /// # Errors
    ///
    /// Returns the finding of the first chart that cannot be resolved.
    ///
    /// # Examples
    ///
    /// [`Downloads::check`] has one.
    pub async fn resolve_all(
        &self,
        queries: &[ChartQuery],
        downloads: &mut Downloads,
    ) -> Result<Vec<ResolvedChart>, Findings> {
        let mut answers = Vec::new();
        for query in queries {
            answers.push(self.pull_as_tagged(query, downloads).await?.0);
        }
        Ok(answers)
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
        let pinning = Pinning::new(source, options)?;
        self.finish(source, &pinning, &mut Downloads::default())
            .await
    }

    /// Pins several files. A name in [`PinOptions::only`] need be in only one of them.
    ///
    /// # Errors
    ///
    /// Returns what [`pin`](Self::pin) refuses in any of them.
    ///
    /// # Examples
    ///
    /// ```no_run
    /// use gpu_pool_composer::Source;
    /// use gpu_pool_composer::registry::Registry;
    ///
    /// # async fn run(files: Vec<Source>) -> Result<(), Box<dyn std::error::Error>> {
    /// let pinned = Registry::default().pin_all(&files, &Default::default()).await?;
    /// assert_eq!(pinned.len(), files.len());
    /// # Ok(())
    /// # }
    /// ```
    pub async fn pin_all(
        &self,
        sources: &[Source],
        options: &PinOptions,
    ) -> Result<Vec<Pinned>, Findings> {
        let (mut all, mut refusals) = (Vec::new(), Findings::default());
        let mut downloads = Downloads::default();
        for (source, pinning) in sources.iter().zip(Pinning::of_each(sources, options)?) {
            match self.finish(source, &pinning, &mut downloads).await {
                Ok(pinned) => all.push(pinned),
                Err(findings) => refusals.extend(findings),
            }
            // Each further file would wait for the same timeout.
            if refusals
                .iter()
                .any(|refusal| refusal.code == Code::RegistryUnavailable)
            {
                break;
            }
        }
        refusals.into_result().map(|_| all)
    }

    async fn finish(
        &self,
        source: &Source,
        pinning: &Pinning,
        downloads: &mut Downloads,
    ) -> Result<Pinned, Findings> {
        let sources = std::slice::from_ref(source);
        let pulled = self.pull_all(pinning, downloads).await;
        let pulled = pulled.map_err(|report| report.finish(sources))?;
        let (answers, archives): (Vec<_>, Vec<_>) = pulled.into_iter().unzip();
        let known = Known {
            validated_digests: downloads.validated(),
            ..Known::default()
        };
        let (mut pinned, report) = pinning.write(&answers, &known)?;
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
            .map(|block| &archives[block.query].package.schema);
        let verdicts = check_against_schemas(releases.into_iter().zip(schemas), sources);
        let findings = report.finish(sources).followed_by(verdicts);
        pinned.warnings = findings.into_result()?;
        Ok(pinned)
    }

    /// One chart for each query, or a failure at the first block that asks it.
    async fn pull_all(
        &self,
        pinning: &Pinning,
        downloads: &mut Downloads,
    ) -> Result<Vec<PulledArchive>, Report> {
        let mut pulled = Vec::new();
        let mut failures = Report::default();
        for (position, query) in pinning.queries().iter().enumerate() {
            match self.pull(query, downloads).await {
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
