//! Runs the decisions of `live` against an API server.

use std::path::Path;
use std::time::Duration;

use super::api::Api;
use super::connect;
use super::connections::{Connections, Decide};
use super::writing::{Progress, after_deletion};
use crate::base::findings::{Finding, Findings};
use crate::gitops::import::Imported;
use crate::gitops::plan::Plan;
use crate::live::{
    self, Changes, ClusterStatus, LiveOptions, NewPool, Observations, PoolStatus, Removal, Target,
    ToolInputs,
};
use crate::model::names::PoolName;
use crate::model::request::Request;

/// A connection to a management cluster.
///
/// Each change is first tried as a server-side dry run. So a missing right or a refusing webhook
/// stops it before the first write. The error of each method is a refusal, or a failure to read or
/// write.
///
/// [`create_node_pool`](Self::create_node_pool), [`delete_node_pool`](Self::delete_node_pool),
/// [`apply`](Self::apply) and [`cluster_status`](Self::cluster_status) also look at the cluster that the pool's nodes join: at
/// the management cluster itself for its own pools, and at any other through
/// [`with_workload`](Self::with_workload).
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
    pub(super) connections: Connections,
    pub(super) options: LiveOptions,
    pub(super) inputs: ToolInputs,
    pub(super) is_dry_run: bool,
    pub(super) patience: Duration,
}

impl ManagementCluster {
    pub(super) const PATIENCE: Duration = Duration::from_secs(15);

    /// Uses a client that you have.
    pub fn new(client: kube::Client) -> Self {
        Self {
            connections: Connections {
                management: Api(client),
                workload: None,
            },
            options: LiveOptions::default(),
            inputs: ToolInputs::default(),
            is_dry_run: false,
            patience: Self::PATIENCE,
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

    /// Adds a client of the workload cluster that the next calls are about.
    #[must_use]
    pub fn with_workload(mut self, client: kube::Client) -> Self {
        self.connections.workload = Some(Api(client));
        self
    }

    /// The same from a kubeconfig, as in [`connect`](Self::connect).
    ///
    /// # Errors
    ///
    /// It fails if the kubeconfig cannot be read or used.
    pub async fn connect_workload(
        self,
        kubeconfig: Option<&Path>,
        context: Option<&str>,
    ) -> Result<Self, Findings> {
        Ok(self.with_workload(connect::client(kubeconfig, context).await?))
    }

    /// Gives the two tools their charts, GitOps folder and prices.
    #[must_use]
    pub fn with_inputs(self, inputs: ToolInputs) -> Self {
        Self { inputs, ..self }
    }

    /// Limits how long [`delete_node_pool`](Self::delete_node_pool) waits for Flux between its
    /// steps, all told. The default is 15 seconds.
    #[must_use]
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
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
        let decision = |seen: &_| live::cluster_status(target, pool, seen);
        let mut seen = self.connections.observations();
        self.connections.decide(&mut seen, &decision).await
    }

    /// Runs [`live::create()`], makes its writes, and returns their plan.
    pub async fn create(&self, target: &Target, pool: &NewPool) -> Result<Plan, Findings> {
        self.change(&|seen| live::create(target, pool, &self.options, seen))
            .await
    }

    /// Runs [`live::apply()`], makes its writes, and returns their plan.
    pub async fn apply(&self, requests: &[Request]) -> Result<Plan, Findings> {
        let decision = |seen: &_| live::apply(requests, &self.options, seen);
        self.change_from(self.connections.observations(), &decision)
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

    pub(super) async fn decide<T>(&self, decision: &Decide<'_, T>) -> Result<T, Findings> {
        let mut seen = Observations::default();
        self.connections.decide(&mut seen, decision).await
    }

    pub(super) async fn change(&self, decision: &Decide<'_, Changes>) -> Result<Plan, Findings> {
        self.change_from(Observations::default(), decision).await
    }

    /// Each attempt starts from `unread`, which says what access it has to the workload cluster.
    async fn change_from(
        &self,
        unread: Observations,
        decision: &Decide<'_, Changes>,
    ) -> Result<Plan, Findings> {
        let mut progress = Progress::default();
        loop {
            let seen = &mut unread.clone();
            let Changes { mut plan, writes } = self.connections.decide(seen, decision).await?;
            if self.is_dry_run
                || progress
                    .attempt(&self.connections, &mut plan, &writes)
                    .await?
            {
                return Ok(plan);
            }
        }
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
