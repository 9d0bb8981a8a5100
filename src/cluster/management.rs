//! Runs the decisions of `live` against an API server.

use std::path::Path;

use super::api::Api;
use super::connect;
use super::writing::Progress;
use crate::findings::{Code, Finding, Findings, Report};
use crate::import::Imported;
use crate::live::{
    self, Changes, ClusterStatus, LiveOptions, NewPool, Observations, PoolStatus, Removal, Step,
    Stop, Target,
};
use crate::names::PoolName;
use crate::plan::Plan;
use crate::request::Request;

/// How often a decision is made again because someone else wrote first.
const MOST_ATTEMPTS: usize = 8;

type Decide<'a, T> = dyn Fn(&Observations) -> Result<T, Stop> + Sync + 'a;

/// A connection to a management cluster.
///
/// Each change is first tried as a server-side dry run. So a missing right or a refusing webhook
/// stops it before the first write. The error of each method is a refusal, or a failure to read or
/// write.
///
/// # Examples
///
/// ```no_run
/// use gpu_pool_composer::cluster::ManagementCluster;
/// use gpu_pool_composer::live::{NewPool, Target};
///
/// # async fn run() -> Result<(), Box<dyn std::error::Error>> {
/// let management = ManagementCluster::connect(Some("gazelle.kubeconfig".as_ref()), None).await?;
/// let target = Target::new("wc1".parse()?);
///
/// let plan = management.create(&target, &NewPool::new("gpu-l4".parse()?)).await?;
/// print!("{plan}");
/// for pool in management.status(&target).await? {
///     println!("{}: {}", pool.name, pool.message);
/// }
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct ManagementCluster {
    api: Api,
    options: LiveOptions,
    is_dry_run: bool,
}

impl ManagementCluster {
    /// Uses a client that you have.
    pub fn new(client: kube::Client) -> Self {
        Self {
            api: Api(client),
            options: LiveOptions::default(),
            is_dry_run: false,
        }
    }

    /// Connects as kubectl would. Without a file, it uses `$KUBECONFIG`, `~/.kube/config`, or the
    /// pod's service account if neither is there.
    ///
    /// # Errors
    ///
    /// It fails if the kubeconfig cannot be read or used.
    pub async fn connect(
        kubeconfig: Option<&Path>,
        context: Option<&str>,
    ) -> Result<Self, Findings> {
        connect::client(kubeconfig, context).await.map(Self::new)
    }

    /// Sets the installation's settings, and which guards are lifted. By default none is.
    #[must_use]
    pub fn with_options(self, options: LiveOptions) -> Self {
        Self { options, ..self }
    }

    /// In a dry run, changes are planned and nothing is written. It is off by default.
    #[must_use]
    pub fn with_dry_run(self, is_dry_run: bool) -> Self {
        Self { is_dry_run, ..self }
    }

    /// Runs [`live::snapshot()`].
    pub async fn snapshot(&self, target: &Target) -> Result<Imported, Findings> {
        self.decide(&|seen| live::snapshot(target, &self.options, seen))
            .await
    }

    /// Runs [`live::status()`].
    pub async fn status(&self, target: &Target) -> Result<Vec<PoolStatus>, Findings> {
        self.decide(&|seen| live::status(target, seen)).await
    }

    /// Runs [`live::cluster_status()`].
    pub async fn cluster_status(
        &self,
        target: &Target,
        pool: Option<&PoolName>,
    ) -> Result<ClusterStatus, Findings> {
        self.decide(&|seen| live::cluster_status(target, pool, seen))
            .await
    }

    /// Runs [`live::create()`], makes its writes, and returns their plan.
    pub async fn create(&self, target: &Target, pool: &NewPool) -> Result<Plan, Findings> {
        self.change(&|seen| live::create(target, pool, &self.options, seen))
            .await
    }

    /// Runs [`live::apply()`], makes its writes, and returns their plan.
    pub async fn apply(&self, requests: &[Request]) -> Result<Plan, Findings> {
        self.change(&|seen| live::apply(requests, &self.options, seen))
            .await
    }

    /// Runs [`live::delete()`], makes its writes, and returns their plan. Then it clears whatever
    /// this run and a concurrent one have left to each other.
    pub async fn delete(&self, target: &Target, pool: Option<&PoolName>) -> Result<Plan, Findings> {
        let mut plan = self
            .change(&|seen| live::delete(target, pool, &self.options, seen))
            .await?;
        if self.is_dry_run || plan.pools.is_empty() {
            return Ok(plan);
        }
        let cleared = self
            .change(&|seen| live::clear_leftovers(target, &self.options, seen))
            .await
            .map_err(after_deletion)?;
        plan.objects.extend(cleared.objects);
        let is_new = |finding: &Finding| !plan.findings.contains(finding);
        let later: Findings = cleared.findings.into_iter().filter(is_new).collect();
        plan.findings = plan.findings.followed_by(later);
        Ok(plan)
    }

    /// Runs [`live::removal()`].
    pub async fn removal(&self, target: &Target, pool: &PoolName) -> Result<Removal, Findings> {
        self.decide(&|seen| live::removal(target, pool, seen)).await
    }

    async fn decide<T>(&self, decision: &Decide<'_, T>) -> Result<T, Findings> {
        let mut seen = Observations::default();
        loop {
            let reads = match seen.step(decision)? {
                Step::Done(result) => return Ok(result),
                Step::Needs(reads) => reads,
            };
            for read in reads {
                let answer = self.api.read(&read).await?;
                seen.insert(read, answer);
            }
        }
    }

    async fn change(&self, decision: &Decide<'_, Changes>) -> Result<Plan, Findings> {
        let mut progress = Progress::default();
        for _ in 0..MOST_ATTEMPTS {
            let changes = self.decide(decision).await?;
            if self.is_dry_run {
                return Ok(changes.plan);
            }
            if let Some(plan) = progress.attempt(&self.api, changes).await? {
                return Ok(plan);
            }
        }
        let message = "someone else keeps changing these objects";
        Err(
            Report::refusal(Code::ClusterUnavailable, message, "run it again to finish")
                .finish(&[]),
        )
    }
}

/// A refusal usually means that nothing was written, so this one must say otherwise.
fn after_deletion(refusal: Findings) -> Findings {
    let mut report = Report::default();
    let message = "the pool is deleted, but its companions or its backend may be left";
    report
        .warning(Code::BeingDeleted, crate::yaml::Path::ROOT, message)
        .help("run it again to finish");
    refusal.followed_by(report.finish(&[]))
}

impl std::fmt::Debug for ManagementCluster {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ManagementCluster")
            .field("options", &self.options)
            .field("is_dry_run", &self.is_dry_run)
            .finish_non_exhaustive()
    }
}
