//! The arguments of `create`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::decode::List;
use crate::model::contract::{Accelerator, Prewarm, Size};
use crate::model::names::{
    ChartVersion, FluxVersion, FreeText, IssuerUrl, MachineImage, ObjectName, PoolName, Zone,
};
use crate::model::request::{Chart, MaxGpus, OperatorShape, Pool};

/// The arguments of `create_node_pool`. Whatever is unset stays as it is, or takes its default in a
/// new pool.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct NewPool {
    /// The pool's name within the cluster.
    pub name: PoolName,
    /// The GPU model.
    pub accelerator: Option<Accelerator>,
    /// The instance sizes.
    pub sizes: Option<Vec<Size>>,
    /// The most GPUs across all nodes.
    pub max_gpus: Option<MaxGpus>,
    /// The availability zones.
    pub zones: Option<Vec<Zone>>,
    /// Launches a first node at install.
    pub prewarm: Option<bool>,
    /// The pool chart's version; by default that of the cluster's other pools, or else the newest
    /// known.
    pub chart_version: Option<ChartVersion>,
    /// The management cluster's Flux version.
    pub flux_version: Option<FluxVersion>,
    /// Whether to add the GPU operator if the cluster has none; by default it is added.
    pub operator: Option<bool>,
    /// The operator chart's version; by default the newest known.
    pub operator_version: Option<ChartVersion>,
    /// What the nodes bring themselves.
    pub operator_shape: Option<OperatorShape>,
    /// Whether to add the serving slice if the cluster has none; by default it is added.
    pub serving: Option<bool>,
    /// The slice's chart version; by default the platform's, or else the oldest that can serve
    /// models.
    pub serving_version: Option<ChartVersion>,
    /// Keeps downloaded models on a volume.
    pub cache: Option<bool>,
    /// The OpenID Connect issuer; by default the platform's.
    pub issuer_url: Option<IssuerUrl>,
    /// The OpenID Connect client; by default the platform's.
    pub client_id: Option<FreeText>,
    /// The Secret of that client; by default the platform's.
    pub identity_secret: Option<ObjectName>,
    /// Whether the slice brings the Gateway API; by default if the cluster is seen to lack it.
    pub gateway_api_crds: Option<bool>,
}

impl NewPool {
    /// A pool of this name, with nothing else mentioned.
    pub fn new(name: PoolName) -> Self {
        Self {
            name,
            accelerator: None,
            sizes: None,
            max_gpus: None,
            zones: None,
            prewarm: None,
            chart_version: None,
            flux_version: None,
            operator: None,
            operator_version: None,
            operator_shape: None,
            serving: None,
            serving_version: None,
            cache: None,
            issuer_url: None,
            client_id: None,
            identity_secret: None,
            gateway_api_crds: None,
        }
    }

    /// The pool that these arguments ask for, on this image and chart. The accelerator and the GPU
    /// limit are spelt out, and the chart's version and the companions are not looked at.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::contract::Accelerator;
    /// use gpu_pool_composer::live::NewPool;
    /// use gpu_pool_composer::request::Chart;
    ///
    /// let image = "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs".parse()?;
    /// let pool = NewPool::new("gpu-l4".parse()?).to_pool(image, Chart::new("0.8.0".parse()?));
    /// assert_eq!(pool.accelerator(), Some(&Accelerator::L4));
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    #[doc(hidden)]
    pub fn to_pool(&self, image: MachineImage, chart: Chart) -> Pool {
        Pool {
            accelerator: self.accelerator.unwrap_or_default().into(),
            max_gpus: self.max_gpus.unwrap_or_default().into(),
            sizes: self.sizes.clone().map(List::from_iter).into(),
            zones: self.zones.clone().map(List::from_iter).into(),
            prewarm: self
                .prewarm
                .map(|it| Prewarm::default().with_enabled(it))
                .into(),
            ..Pool::new(self.name.clone(), image, chart)
        }
    }
}
