//! The work that spans an installation's clusters, and the first request for one of them.

use super::ManagementCluster;
use crate::base::findings::Findings;
use crate::base::yaml::Source;
use crate::gitops::import::Imported;
use crate::gitops::plan::Plan;
use crate::gitops::upgrade::{CurrentImage, UpgradeOptions};
use crate::live::{self, FleetStatus, NewPool, PoolUpgrade, Target, UpgradeInputs, Upgrading};
use crate::model::names::Namespace;
use crate::model::request::{Cluster, Request};

impl ManagementCluster {
    /// Runs [`live::first_request()`].
    pub async fn first_request(
        &self,
        target: &Target,
        pool: &NewPool,
    ) -> Result<Imported, Findings> {
        self.decide(&|seen| live::first_request(target, pool, &self.options, seen))
            .await
    }

    /// Runs [`live::read_requests()`].
    #[doc(hidden)]
    pub async fn read_requests(&self, source: &Source) -> Result<Vec<Request>, Findings> {
        self.decide(&|seen| live::read_requests(source, seen)).await
    }

    /// Runs [`live::fleet_status()`].
    pub async fn fleet_status(
        &self,
        namespace: Option<&Namespace>,
    ) -> Result<FleetStatus, Findings> {
        self.decide(&|seen| live::fleet_status(namespace, seen))
            .await
    }

    /// Runs [`live::current_images()`].
    pub async fn current_images(
        &self,
        clusters: &[Cluster],
    ) -> Result<(Vec<CurrentImage>, Findings), Findings> {
        self.decide(&|seen| live::current_images(clusters, seen))
            .await
    }

    /// Runs [`live::plan_upgrade()`].
    pub async fn plan_upgrade(
        &self,
        options: &UpgradeOptions,
        inputs: &UpgradeInputs,
    ) -> Result<Upgrading, Findings> {
        self.decide(&|seen| live::plan_upgrade(options, inputs, &self.options, seen))
            .await
    }

    /// Runs [`live::upgrade_pool()`], makes its writes, and returns their plan. It does not wait for
    /// Flux.
    ///
    /// # Examples
    ///
    /// ```no_run
    /// use gpu_pool_composer::cluster::ManagementCluster;
    /// use gpu_pool_composer::live::{UpgradeInputs, Upgrading};
    /// use gpu_pool_composer::upgrade::UpgradeOptions;
    ///
    /// # async fn run(management: ManagementCluster) -> Result<(), Box<dyn std::error::Error>> {
    /// let (mut options, inputs) = (UpgradeOptions::default(), UpgradeInputs::default());
    /// (options.image, options.allow_node_replacement) = (true, true);
    ///
    /// if let Upgrading::Planned(upgrade) = management.plan_upgrade(&options, &inputs).await? {
    ///     print!("{}", upgrade.plan);
    ///     for pool in &upgrade.pools {
    ///         management.upgrade_pool(pool, &options, &inputs).await?;
    ///         // Here a program asks for the cluster's status until this pool is ready.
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
    ) -> Result<Plan, Findings> {
        self.change(&|seen| live::upgrade_pool(pool, options, inputs, &self.options, seen))
            .await
    }
}
