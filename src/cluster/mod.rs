//! Reads and writes a live management cluster. Needs the `kube` feature, and a Tokio runtime with I/O and time enabled.
//!
//! Every decision is made in [`live`]; this module only answers its reads and makes its writes.

mod api;

use std::path::Path;

use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};

use crate::findings::{Code, Findings};
use crate::import::Imported;
use crate::live::{self, Changes, LiveOptions, NewPool, Observations, PoolStatus, Stop, Target};
use crate::names::PoolName;
use crate::plan::Plan;
use crate::request::Request;
use api::{Api, Failure};

/// How often a decision is made afresh because someone else wrote first.
const MOST_ATTEMPTS: usize = 8;

/// A connection to a management cluster.
///
/// Each change is first tried as a server-side dry run, so that a missing right or a refusing webhook stops it before
/// the first write.
#[derive(Clone)]
pub struct ManagementCluster {
    api: Api,
    options: LiveOptions,
    is_dry_run: bool,
}

impl ManagementCluster {
    /// Uses a client that you have.
    pub fn new(client: kube::Client) -> Self {
        Self { api: Api(client), options: LiveOptions::default(), is_dry_run: false }
    }

    /// Connects as kubectl would. Without a file: by `$KUBECONFIG`, `~/.kube/config`, or the pod's service account.
    ///
    /// # Errors
    ///
    /// The kubeconfig cannot be read or used.
    pub async fn connect(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Self, Findings> {
        let unusable = |why: &dyn std::fmt::Display| {
            Findings::refusal(
                Code::ClusterUnavailable,
                format!("cannot use the kubeconfig: {why}"),
                "check it with kubectl",
            )
        };
        let selection = KubeConfigOptions { context: context.map(String::from), ..KubeConfigOptions::default() };
        let config = match kubeconfig.map_or_else(Kubeconfig::read, Kubeconfig::read_from) {
            Ok(file) => kube::Config::from_custom_kubeconfig(file, &selection).await,
            Err(error) if kubeconfig.is_none() && context.is_none() => kube::Config::incluster().map_err(|_| error),
            Err(error) => Err(error),
        };
        let config = config.map_err(|error| match error {
            // The parser's message quotes the file, tokens included.
            KubeconfigError::Parse(_) => unusable(&"it is not a valid kubeconfig"),
            error => unusable(&error),
        })?;
        kube::Client::try_from(config).map(Self::new).map_err(|error| unusable(&api::describe(&error)))
    }

    /// Sets the installation's settings, and which guards are lifted.
    #[must_use]
    pub fn with_options(self, options: LiveOptions) -> Self {
        Self { options, ..self }
    }

    /// In a dry run, changes are planned and nothing is written.
    #[must_use]
    pub fn with_dry_run(self, is_dry_run: bool) -> Self {
        Self { is_dry_run, ..self }
    }

    /// Runs [`live::snapshot`]. Here as below, the error is a refusal, or a failure to read or write.
    pub async fn snapshot(&self, target: &Target) -> Result<Imported, Findings> {
        self.decide(&|seen| live::snapshot(target, &self.options, seen)).await
    }

    /// Runs [`live::status`].
    pub async fn status(&self, target: &Target) -> Result<Vec<PoolStatus>, Findings> {
        self.decide(&|seen| live::status(target, seen)).await
    }

    /// Runs [`live::create`], makes its writes, and returns their plan.
    pub async fn create(&self, target: &Target, pool: &NewPool) -> Result<Plan, Findings> {
        self.change(&|seen| live::create(target, pool, &self.options, seen)).await
    }

    /// Runs [`live::apply`], makes its writes, and returns their plan.
    pub async fn apply(&self, requests: &[Request]) -> Result<Plan, Findings> {
        self.change(&|seen| live::apply(requests, &self.options, seen)).await
    }

    /// Runs [`live::delete`], makes its writes, and returns their plan.
    pub async fn delete(&self, target: &Target, pool: Option<&PoolName>) -> Result<Plan, Findings> {
        self.change(&|seen| live::delete(target, pool, &self.options, seen)).await
    }

    async fn decide<T>(&self, decision: &(dyn Fn(&Observations) -> Result<T, Stop> + Sync)) -> Result<T, Findings> {
        let mut seen = Observations::default();
        loop {
            let read = match decision(&seen) {
                Ok(result) => return Ok(result),
                Err(Stop::Refused(findings)) => return Err(findings),
                Err(Stop::Needs(read)) => read,
            };
            let answer = self.api.read(&read).await?;
            seen.insert(read, answer);
        }
    }

    async fn change(
        &self,
        decision: &(dyn Fn(&Observations) -> Result<Changes, Stop> + Sync),
    ) -> Result<Plan, Findings> {
        let (mut written, mut first_pools) = (Vec::new(), None);
        'attempts: for _ in 0..MOST_ATTEMPTS {
            let Changes { plan, writes } = self.decide(decision).await?;
            if self.is_dry_run {
                return Ok(plan);
            }
            for is_trial in [true, false] {
                for (write, object) in writes.iter().zip(&plan.objects) {
                    match self.api.write(write, is_trial).await {
                        Ok(()) if is_trial => {}
                        Ok(()) => {
                            first_pools.get_or_insert_with(|| plan.pools.clone());
                            written.push(object.clone());
                        }
                        Err(Failure::Conflict) => continue 'attempts,
                        Err(Failure::Other(code, why)) => {
                            let state = match (written.len(), is_trial) {
                                (0, true) => "nothing was written".into(),
                                (count, _) => format!("{count} writes were made before it; run it again to finish"),
                            };
                            return Err(Findings::refusal(code, format!("cannot {write}: {why}"), state));
                        }
                    }
                }
            }
            return Ok(Plan { objects: written, pools: first_pools.unwrap_or(plan.pools), ..plan });
        }
        Err(Findings::refusal(
            Code::ClusterUnavailable,
            "someone else keeps changing these objects",
            "run it again to finish",
        ))
    }
}

impl std::fmt::Debug for ManagementCluster {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ManagementCluster")
            .field("options", &self.options)
            .field("is_dry_run", &self.is_dry_run)
            .finish_non_exhaustive()
    }
}
