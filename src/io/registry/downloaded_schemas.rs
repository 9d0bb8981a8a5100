//! Checks requests against the schemas of the charts that they have been moved to.

use super::Downloads;
use super::schema::check_against_schemas;
use crate::base::findings::Findings;
use crate::base::yaml::Source;
use crate::model::names::Digest;
use crate::rules::check::{Known, ValuesToValidate, read_requests};

impl Downloads {
    /// Checks each release in these request files against its chart's own schema, if its digest is
    /// that of a download.
    ///
    /// # Examples
    ///
    /// ```no_run
    /// use gpu_pool_composer::registry::{Downloads, Registry};
    /// use gpu_pool_composer::upgrade::{FileUpgrade, UpgradeOptions};
    /// use gpu_pool_composer::Source;
    ///
    /// # async fn run(files: Vec<Source>) -> Result<(), Box<dyn std::error::Error>> {
    /// let mut options = UpgradeOptions::default();
    /// options.to = Some("0.9.x".parse()?);
    /// let upgrade = FileUpgrade::new(&files, &options)?;
    ///
    /// let mut downloads = Downloads::default();
    /// let charts = Registry::default().resolve_all(upgrade.queries(), &mut downloads).await?;
    /// let upgraded = [Source::new("wc1.yaml", &upgrade.finish(&[], &charts)?.contents[0])];
    /// println!("{}", downloads.check(&upgraded));
    /// # Ok(())
    /// # }
    /// ```
    pub fn check(&self, sources: &[Source]) -> Findings {
        let (requests, _) = read_requests(sources, &Known::default());
        let mut with_schemas = Vec::new();
        for (request, document) in &requests {
            let values = ValuesToValidate::of_request(request, document);
            for (release, values) in request.releases().iter().zip(values) {
                let chart = self
                    .0
                    .iter()
                    .find(|chart| release.chart.digest() == Some(&chart.digest));
                with_schemas.extend(chart.map(|chart| (values, &chart.package.schema)));
            }
        }
        check_against_schemas(with_schemas, sources)
    }

    /// The digests of the charts that have a schema for [`check`](Self::check). Give them to
    /// [`Repository::set_validated`](crate::repository::Repository::set_validated), so that no
    /// warning calls their values unchecked.
    pub fn validated(&self) -> Vec<Digest> {
        let with_schema = self
            .0
            .iter()
            .filter(|chart| chart.package.schema.is_usable());
        with_schema.map(|chart| chart.digest.clone()).collect()
    }
}
