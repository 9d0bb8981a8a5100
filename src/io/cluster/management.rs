//! The connections to an installation, and the settings of the calls on them.

use std::path::Path;
use std::time::{Duration, Instant};

use super::api::Api;
use super::connect;
use super::workload::WorkloadConnection;
use crate::base::findings::Findings;
use crate::live::{FoundCluster, LiveOptions, ToolInputs};

/// A connection to a management cluster.
///
/// Each method carries out the call of the same name in [`live`](crate::live). Its error is a
/// refusal or a failure of the cluster, and means that nothing was written. A call that stops after
/// a write has a [partial](crate::live::Run) result instead.
///
/// A call about one cluster also looks at the cluster that its pools' nodes join: at the management
/// cluster itself for its own pools, and at any other through
/// [`with_workload`](Self::with_workload).
///
/// # Examples
///
/// ```no_run
/// use gpu_pool_composer::cluster::ManagementCluster;
/// use gpu_pool_composer::live::{Arguments, CreateArguments, Target};
///
/// # async fn run() -> Result<(), Box<dyn std::error::Error>> {
/// let management = ManagementCluster::connect(Some("gazelle.kubeconfig".as_ref()), None).await?;
///
/// let arguments = CreateArguments::new("wc1".parse()?, "gpu-l4".parse()?);
/// let created = management.create_node_pool(&Arguments::of(&arguments)).await?;
/// print!("{}", created.plan);
///
/// let status = management.cluster_status(&Target::new("wc1".parse()?), None).await?;
/// for pool in status.pools {
///     println!("{}: {}", pool.name, pool.message);
/// }
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct ManagementCluster {
    pub(super) management: Api,
    pub(super) workload: Option<WorkloadConnection>,
    pub(super) options: LiveOptions,
    pub(super) inputs: ToolInputs,
    pub(super) is_dry_run: bool,
    pub(super) timeout: Option<Duration>,
    pub(super) deadline: Option<Instant>,
}

impl ManagementCluster {
    /// Uses a client that you have, with its own policy for retries.
    pub fn new(client: kube::Client) -> Self {
        Self {
            management: Api(client),
            workload: None,
            options: LiveOptions::default(),
            inputs: ToolInputs::default(),
            is_dry_run: false,
            timeout: None,
            deadline: None,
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
        self.workload = Some(WorkloadConnection::Made(Api(client)));
        self
    }

    /// Has each call connect to its workload cluster by this function, once it has found that.
    ///
    /// It is called at most once in a call, and not for the management cluster's own pools. After
    /// an error, the call goes on as if the cluster gave no answer.
    ///
    /// # Examples
    ///
    /// ```no_run
    /// use gpu_pool_composer::cluster::{ManagementCluster, kube};
    ///
    /// # fn run(management: ManagementCluster) {
    /// let management = management.with_workload_from(|cluster| async move {
    ///     let context = Some(format!("{}-admin", cluster.name));
    ///     let options = kube::config::KubeConfigOptions { context, ..Default::default() };
    ///     let config = kube::Config::from_kubeconfig(&options).await;
    ///     let config = config.map_err(|it| it.to_string())?;
    ///     kube::Client::try_from(config).map_err(|it| it.to_string())
    /// });
    /// # }
    /// ```
    #[must_use]
    pub fn with_workload_from<F, E>(
        mut self,
        connect: impl Fn(FoundCluster) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<kube::Client, E>> + Send + 'static,
        E: std::fmt::Display,
    {
        self.workload = Some(WorkloadConnection::on_demand(connect));
        self
    }

    /// Adds a client of the workload cluster from a kubeconfig, as in [`connect`](Self::connect).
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

    /// Like [`with_workload_from`](Self::with_workload_from), from a kubeconfig. In the file's path
    /// and in the context's name, `{cluster}` and `{namespace}` stand for those of the Cluster.
    #[must_use]
    pub fn with_workload_contexts(self, kubeconfig: Option<&Path>, context: Option<&str>) -> Self {
        let workload = Some(WorkloadConnection::by_pattern(kubeconfig, context));
        Self { workload, ..self }
    }

    /// Gives the tools their charts, GitOps folder and prices.
    #[must_use]
    pub fn with_inputs(self, inputs: ToolInputs) -> Self {
        Self { inputs, ..self }
    }

    /// Limits how long a deletion waits for Flux between its rounds, in total. The default is 15
    /// seconds.
    #[must_use]
    pub fn with_patience(self, timeout: Duration) -> Self {
        Self {
            timeout: Some(timeout),
            ..self
        }
    }

    /// Has the next calls stop at this time. Unlike dropping a call's future, this still tells you
    /// what was written.
    #[must_use]
    pub fn with_deadline(self, deadline: Instant) -> Self {
        Self {
            deadline: Some(deadline),
            ..self
        }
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
}

impl std::fmt::Debug for ManagementCluster {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ManagementCluster")
            .field("options", &self.options)
            .field("is_dry_run", &self.is_dry_run)
            .finish_non_exhaustive()
    }
}
