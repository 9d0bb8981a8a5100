//! One method for each call of `live`.

use super::ManagementCluster;
use super::workload::WorkloadConnection;
use crate::base::findings::Findings;
use crate::base::yaml::Source;
use crate::gitops::import::Imported;
use crate::gitops::plan::{RenderJob, RenderOutputs};
use crate::gitops::upgrade::{CurrentImage, UpgradeOptions};
use crate::live::{
    self, ApplyResult, Arguments, ClusterStatus, CreateArguments, CreateResult, DeleteResult,
    DisableResult, EnableResult, FleetStatus, ListResult, PoolProgress, PoolUpgrade, Removal,
    Target, UpgradeInputs, Upgrading,
};
use crate::model::names::{Namespace, PoolName};
use crate::model::request::{Cluster, Request};

impl ManagementCluster {
    /// Runs [`live::create_node_pool()`].
    ///
    /// # Examples
    ///
    /// ```no_run
    /// use gpu_pool_composer::cluster::ManagementCluster;
    /// use serde_json::json;
    ///
    /// # async fn run(management: ManagementCluster) {
    /// let arguments = json!({"cluster": "wc1", "name": "gpu-l4", "dryRun": true});
    /// match management.create_node_pool(&(&arguments).into()).await {
    ///     Ok(result) => println!("{}", json!(result)),
    ///     Err(findings) => println!("{}", json!({"findings": findings})),
    /// }
    /// # }
    /// ```
    pub async fn create_node_pool(&self, arguments: &Arguments) -> Result<CreateResult, Findings> {
        self.drive(live::create_node_pool(
            arguments,
            &self.options,
            &self.inputs,
        ))
        .await
    }

    /// Like [`create_node_pool`](Self::create_node_pool), and pulls the charts. A new release gets
    /// the newest version in its range, pinned by digest, and its values are checked against the
    /// chart's own schema. This needs the feature `registry` too.
    ///
    /// # Examples
    ///
    /// Like every call, it can run in a task of its own.
    ///
    /// ```no_run
    /// use gpu_pool_composer::cluster::ManagementCluster;
    /// use gpu_pool_composer::live::Arguments;
    /// use gpu_pool_composer::registry::Registry;
    ///
    /// # fn run(management: ManagementCluster, arguments: Arguments) {
    /// let task = tokio::spawn(async move {
    ///     management.resolve_and_create_node_pool(&Registry::default(), &arguments).await
    /// });
    /// # }
    /// ```
    #[cfg(feature = "registry")]
    pub async fn resolve_and_create_node_pool(
        &self,
        registry: &crate::io::registry::Registry,
        arguments: &Arguments,
    ) -> Result<CreateResult, Findings> {
        let mut inputs = self.inputs.clone();
        inputs.charts.get_or_insert_default();
        let run = live::create_node_pool(arguments, &self.options, &inputs);
        self.drive_pulling(run, |query| registry.pull_for_tool(query))
            .await
    }

    /// Runs [`live::delete_node_pool()`].
    pub async fn delete_node_pool(&self, arguments: &Arguments) -> Result<DeleteResult, Findings> {
        self.drive(live::delete_node_pool(
            arguments,
            &self.options,
            &self.inputs,
        ))
        .await
    }

    /// Runs [`live::list_node_pools()`].
    pub async fn list_node_pools(&self, arguments: &Arguments) -> Result<ListResult, Findings> {
        self.drive(live::list_node_pools(
            arguments,
            &self.options,
            &self.inputs,
        ))
        .await
    }

    /// Runs [`live::enable_model_serving()`].
    pub async fn enable_model_serving(
        &self,
        arguments: &Arguments,
    ) -> Result<EnableResult, Findings> {
        self.drive(live::enable_model_serving(
            arguments,
            &self.options,
            &self.inputs,
        ))
        .await
    }

    /// Like [`enable_model_serving`](Self::enable_model_serving), and pulls the charts as
    /// [for a pool](Self::resolve_and_create_node_pool).
    #[cfg(feature = "registry")]
    pub async fn resolve_and_enable_model_serving(
        &self,
        registry: &crate::io::registry::Registry,
        arguments: &Arguments,
    ) -> Result<EnableResult, Findings> {
        let mut inputs = self.inputs.clone();
        inputs.charts.get_or_insert_default();
        let run = live::enable_model_serving(arguments, &self.options, &inputs);
        self.drive_pulling(run, |query| registry.pull_for_tool(query))
            .await
    }

    /// Runs [`live::disable_model_serving()`].
    pub async fn disable_model_serving(
        &self,
        arguments: &Arguments,
    ) -> Result<DisableResult, Findings> {
        self.drive(live::disable_model_serving(arguments, &self.options))
            .await
    }

    /// Runs [`live::clear_gone_cluster()`].
    pub async fn clear_gone_cluster(&self, target: &Target) -> Result<ApplyResult, Findings> {
        self.drive(live::clear_gone_cluster(target, &self.options))
            .await
    }

    /// Runs [`live::apply()`].
    pub async fn apply(&self, requests: &[Request]) -> Result<ApplyResult, Findings> {
        self.drive(live::apply(requests, &self.options)).await
    }

    /// Runs [`live::render_jobs()`].
    pub async fn render_jobs(&self, requests: &[Request]) -> Result<Vec<RenderJob>, Findings> {
        self.drive(live::render_jobs(requests, &self.options)).await
    }

    /// Runs [`live::apply_rendered()`].
    pub async fn apply_rendered(
        &self,
        requests: &[Request],
        outputs: &RenderOutputs,
    ) -> Result<ApplyResult, Findings> {
        self.drive(live::apply_rendered(requests, &self.options, outputs))
            .await
    }

    /// Runs [`live::read_requests()`].
    pub async fn read_requests(&self, source: &Source) -> Result<Vec<Request>, Findings> {
        self.drive(live::read_requests(source)).await
    }

    /// Runs [`live::first_request()`].
    pub async fn first_request(&self, arguments: &CreateArguments) -> Result<Imported, Findings> {
        self.drive(live::first_request(arguments, &self.options))
            .await
    }

    /// Runs [`live::snapshot()`].
    pub async fn snapshot(&self, target: &Target) -> Result<Imported, Findings> {
        self.drive(live::snapshot(target, &self.options)).await
    }

    /// Runs [`live::cluster_status()`].
    pub async fn cluster_status(
        &self,
        target: &Target,
        pool: Option<&PoolName>,
    ) -> Result<ClusterStatus, Findings> {
        self.drive(live::cluster_status(target, pool)).await
    }

    /// Runs [`live::removal()`].
    pub async fn removal(&self, target: &Target, pool: &PoolName) -> Result<Removal, Findings> {
        self.drive(live::removal(target, pool)).await
    }

    /// Runs [`live::fleet_status()`].
    pub async fn fleet_status(
        &self,
        namespace: Option<&Namespace>,
    ) -> Result<FleetStatus, Findings> {
        self.for_fleet().drive(live::fleet_status(namespace)).await
    }

    /// Runs [`live::current_images()`].
    pub async fn current_images(
        &self,
        clusters: &[Cluster],
    ) -> Result<(Vec<CurrentImage>, Findings), Findings> {
        self.drive(live::current_images(clusters)).await
    }

    /// Runs [`live::plan_upgrade()`].
    pub async fn plan_upgrade(
        &self,
        options: &UpgradeOptions,
        inputs: &UpgradeInputs,
    ) -> Result<Upgrading, Findings> {
        self.for_fleet()
            .drive(live::plan_upgrade(options, inputs, &self.options))
            .await
    }

    /// Runs [`live::upgrade_pool()`].
    ///
    /// # Examples
    ///
    /// ```no_run
    /// use gpu_pool_composer::cluster::ManagementCluster;
    /// use gpu_pool_composer::live::{Succession, UpgradeInputs, Upgrading};
    /// use gpu_pool_composer::upgrade::UpgradeOptions;
    ///
    /// # async fn run(management: ManagementCluster) -> Result<(), Box<dyn std::error::Error>> {
    /// let (mut options, inputs) = (UpgradeOptions::default(), UpgradeInputs::default());
    /// (options.image, options.allow_node_replacement) = (true, true);
    ///
    /// if let Upgrading::Planned(upgrade) = management.plan_upgrade(&options, &inputs).await? {
    ///     print!("{}", upgrade.plan);
    ///     for pool in &upgrade.pools {
    ///         if management.upgrade_pool(pool, &options, &inputs).await?.partial {
    ///             break;
    ///         }
    ///         // A real program asks again for a while, before it gives up.
    ///         let progress = management.pool_progress(pool).await?;
    ///         if !progress.status.ready || progress.nodes != Succession::Done {
    ///             break;
    ///         }
    ///         management.finish_pool_upgrade(pool).await?;
    ///     }
    /// }
    /// # Ok(())
    /// # }
    /// ```
    pub async fn upgrade_pool(
        &self,
        pool: &PoolUpgrade,
        options: &UpgradeOptions,
        inputs: &UpgradeInputs,
    ) -> Result<ApplyResult, Findings> {
        self.for_any_cluster()
            .drive(live::upgrade_pool(pool, options, inputs, &self.options))
            .await
    }

    /// Runs [`live::pool_progress()`]. Like [`upgrade_pool`](Self::upgrade_pool), it sees a workload
    /// cluster only through [`with_workload_from`](Self::with_workload_from) or
    /// [`with_workload_contexts`](Self::with_workload_contexts).
    pub async fn pool_progress(&self, pool: &PoolUpgrade) -> Result<PoolProgress, Findings> {
        self.for_any_cluster()
            .drive(live::pool_progress(pool, &self.options))
            .await
    }

    /// Runs [`live::finish_pool_upgrade()`].
    pub async fn finish_pool_upgrade(&self, pool: &PoolUpgrade) -> Result<ApplyResult, Findings> {
        self.drive(live::finish_pool_upgrade(pool)).await
    }

    /// A pool of an upgrade may be of any cluster, so only a connection on demand is sure to fit.
    fn for_any_cluster(&self) -> Self {
        match self.workload {
            Some(WorkloadConnection::OnDemand(_)) => self.clone(),
            _ => self.for_fleet(),
        }
    }

    /// The workload connection is that of one cluster, so a call about many must not use it.
    fn for_fleet(&self) -> Self {
        Self {
            workload: None,
            ..self.clone()
        }
    }
}
