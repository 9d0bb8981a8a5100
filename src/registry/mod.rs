//! Resolves charts in an OCI registry, and checks values against a chart's own schema. Needs the `registry` feature.
//!
//! The asynchronous functions need a Tokio runtime with I/O and time enabled.

mod login;
mod package;
mod repository;
mod schema;
mod transport;

use std::path::PathBuf;
use std::time::Duration;

pub use package::ChartPackage;
use repository::Repository;

use crate::findings::{Code, Findings};
use crate::names::Credential;
use crate::pin::{ChartQuery, PinOptions, Pinned, Pinning, ResolvedChart};
use crate::yaml::Source;

/// How to talk to registries. Proxies come from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`.
#[derive(Clone, Debug)]
pub struct Registry {
    timeout: Duration,
    retries: u32,
    ca_bundle: Option<Vec<u8>>,
    login: Option<(Credential, Credential)>,
    docker_config: Option<PathBuf>,
}

impl Default for Registry {
    /// Trusts the system's CAs, logs in as Docker would, allows each request 20 seconds and retries three times.
    fn default() -> Self {
        Self { timeout: Duration::from_secs(20), retries: 3, ca_bundle: None, login: None, docker_config: None }
    }
}

impl Registry {
    /// Limits each request, from connecting to its last byte.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how often a request is repeated after a 429, a 5xx or a cut-off answer.
    #[must_use]
    pub fn with_retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Also trusts these PEM certificates.
    #[must_use]
    pub fn with_ca_bundle(self, pem: Vec<u8>) -> Self {
        Self { ca_bundle: Some(pem), ..self }
    }

    /// Answers every registry that asks for a login with this one, instead of Docker's.
    #[must_use]
    pub fn with_login(self, username: Credential, password: Credential) -> Self {
        Self { login: Some((username, password)), ..self }
    }

    /// Reads logins from this `config.json` instead of the one in `$DOCKER_CONFIG` or `~/.docker`.
    #[must_use]
    pub fn with_docker_config(self, file: PathBuf) -> Self {
        Self { docker_config: Some(file), ..self }
    }

    /// Resolves a version or a range to one version and digest, and pulls that chart.
    ///
    /// # Errors
    ///
    /// One finding, whose code tells the failures apart.
    pub async fn resolve(&self, query: &ChartQuery) -> Result<(ResolvedChart, ChartPackage), Findings> {
        let (resolved, package) = self.resolve_among(query, &[]).await?;
        let mut findings = Findings::default();
        crate::pin::check_declared(&resolved.version, &resolved.declared_version, "", &mut findings);
        findings.into_result().map(|_| (resolved, package))
    }

    async fn resolve_among(
        &self,
        query: &ChartQuery,
        pulled: &[(ResolvedChart, ChartPackage)],
    ) -> Result<(ResolvedChart, ChartPackage), Findings> {
        let mut repository = Repository::open(self, query)?;
        let (version, manifest) = repository.find(query).await?;
        let package = match pulled.iter().find(|(known, _)| known.digest == manifest.digest) {
            Some((_, package)) => package.clone(),
            None => package::unpack(&repository.chart_layer(&manifest).await?[..])?,
        };
        Ok((ResolvedChart::new(version, manifest.digest, package.version().into()), package))
    }

    /// Pins every chart of a request file, and checks the values against each chart's own schema.
    ///
    /// # Errors
    ///
    /// Every chart that cannot be resolved, what [`Pinning::finish`] refuses, and what a chart's schema refuses.
    pub async fn pin(&self, source: &Source, options: &PinOptions) -> Result<Pinned, Findings> {
        let pinning = Pinning::new(source, options)?;
        let sources = std::slice::from_ref(source);
        let (mut pulled, mut failures) = (Vec::new(), Findings::default());
        for (index, query) in pinning.queries().iter().enumerate() {
            match self.resolve_among(query, &pulled).await {
                Ok(chart) => pulled.push(chart),
                Err(failure) => {
                    let Some(target) = pinning.targets.iter().find(|target| target.query == index) else { continue };
                    let key =
                        if failure.iter().any(|finding| finding.code == Code::NoSuchVersion) { ".version" } else { "" };
                    failures.append(
                        failure
                            .rebased(|_| format!("{}{key}", target.path))
                            .located(&pinning.documents[target.document]),
                    );
                }
            }
        }
        failures.finished(sources).into_result()?;

        let (answers, packages): (Vec<_>, Vec<_>) = pulled.into_iter().unzip();
        let mut pinned = pinning.finish(&answers)?;
        let releases = pinned.requests().iter().zip(&pinning.documents);
        let releases = releases.flat_map(|(request, document)| crate::inspect::Subject::of_request(request, document));
        let releases = releases.zip(&pinning.targets).map(|(release, target)| (release, &packages[target.query]));
        pinned.warnings = schema::check_all(releases, pinned.warnings.clone(), sources).into_result()?;
        Ok(pinned)
    }
}
