//! Checks requests against the schemas of the charts that they have been moved to.

use super::Downloads;
use super::schema::check_against_schemas;
use crate::base::findings::{Code, Finding, Findings};
use crate::base::yaml::Source;
use crate::rules::check::{ValuesToValidate, read_requests};

impl Downloads {
    /// Checks each release in these request files against its chart's own schema, if its digest is
    /// that of a download.
    ///
    /// Returns `findings` with what the schemas refuse, and without the warnings that they settle.
    ///
    /// # Examples
    ///
    /// ```no_run
    /// use gpu_pool_composer::registry::{Downloads, Registry};
    /// use gpu_pool_composer::upgrade::{FileUpgrade, UpgradeOptions};
    /// use gpu_pool_composer::{Source, check};
    ///
    /// # async fn run(files: Vec<Source>) -> Result<(), Box<dyn std::error::Error>> {
    /// let mut options = UpgradeOptions::default();
    /// options.to = Some("0.9.x".parse()?);
    /// let upgrade = FileUpgrade::new(&files, &options)?;
    ///
    /// let mut downloads = Downloads::default();
    /// let charts = Registry::default().resolve_all(upgrade.queries(), &mut downloads).await?;
    /// let upgraded = [Source::new("wc1.yaml", &upgrade.finish(&[], &charts)?.contents[0])];
    /// println!("{}", downloads.check(&upgraded, check(&upgraded)));
    /// # Ok(())
    /// # }
    /// ```
    pub fn check(&self, sources: &[Source], findings: Findings) -> Findings {
        let (requests, report) = read_requests(sources);
        let mut with_schemas = Vec::new();
        for (request, document) in &requests {
            let values = ValuesToValidate::of_request(request, document);
            for (release, values) in request.releases().iter().zip(values) {
                let chart = self
                    .0
                    .iter()
                    .find(|it| release.chart.digest() == Some(&it.digest));
                with_schemas.extend(chart.map(|chart| (values, &chart.package.schema)));
            }
        }
        let checked = check_against_schemas(with_schemas, report, sources);
        // A finding about a live pool has no place, so any unsettled one of its kind keeps it.
        let is_open = |finding: &Finding| {
            let mut of_kind = checked.iter().filter(|it| it.code == finding.code);
            of_kind.any(|it| finding.line.is_none() || it == finding)
        };
        let kept = findings.into_iter();
        let kept = kept.filter(|it| !it.code.is_settled_by_schema() || is_open(it));
        let verdicts = checked.iter().filter(|it| it.code == Code::ChartSchema);
        kept.chain(verdicts.cloned()).collect()
    }
}
