//! `gpu-pool create`.

use clap::Args;
use gpu_pool_composer::contract::{Accelerator, Size};
use gpu_pool_composer::live::NewPool;
use gpu_pool_composer::names::{
    ChartVersion, FluxVersion, FreeText, IssuerUrl, ObjectName, PoolName, Zone,
};
use gpu_pool_composer::request::{MaxGpus, OperatorShape};

use super::live::{Connection, Which};
use super::shared::{OwnPrices, TextOrJson, accelerators, priced};
use crate::report::Outcome;

/// Add a pool to a live cluster, with the GPU operator and serving if it lacks them
#[derive(Args)]
#[command(after_help = "\
Run again for the same name, it changes what is mentioned and keeps the rest.

Examples:
  gpu-pool create --cluster wc1 --name gpu-l4 --accelerator nvidia-l4 --dry-run
  gpu-pool create --cluster wc1 --name gpu-l4 --max-gpus 8 --sizes xlarge,12xlarge")]
pub struct Create {
    #[command(flatten)]
    which: Which,
    /// The pool's name
    #[arg(long)]
    name: PoolName,
    #[arg(long, help = format!("One of {} [default: {}]", accelerators(), Accelerator::default()))]
    accelerator: Option<Accelerator>,
    /// The instance sizes [default: xlarge,2xlarge,4xlarge]
    #[arg(long, value_delimiter = ',')]
    sizes: Option<Vec<Size>>,
    #[arg(long, help = format!("The most GPUs across all nodes [default: {}]", MaxGpus::default()))]
    max_gpus: Option<MaxGpus>,
    /// The availability zones [default: all of the cluster's]
    #[arg(long, value_delimiter = ',')]
    zones: Option<Vec<Zone>>,
    /// Launch a first node at install; only on the management cluster itself
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    prewarm: Option<bool>,
    /// The pool chart's version [default: the other pools', else the newest known]
    #[arg(long, value_name = "VERSION")]
    chart_version: Option<ChartVersion>,
    /// The management cluster's Flux version [default: as in the other pools, else 2.6]
    #[arg(long, value_name = "VERSION")]
    flux_version: Option<FluxVersion>,
    /// Allow a change that replaces every node of the pool
    #[arg(long)]
    allow_node_replacement: bool,
    /// Turn the management cluster's model cache off although it is in use
    #[arg(long)]
    force: bool,
    /// The form of the result
    #[arg(short, long, default_value = "text")]
    output: TextOrJson,
    #[command(flatten)]
    prices: OwnPrices,
    #[command(flatten)]
    companions: Companions,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Args)]
#[command(next_help_heading = "Companions")]
struct Companions {
    /// Add no GPU operator
    #[arg(long, conflicts_with_all = ["operator_version", "operator_shape"])]
    no_operator: bool,
    /// The operator chart's version [default: the newest known]
    #[arg(long, value_name = "VERSION")]
    operator_version: Option<ChartVersion>,
    /// flatcar or preinstalled [default: flatcar]
    #[arg(long, value_name = "SHAPE")]
    operator_shape: Option<OperatorShape>,
    /// Add no serving slice and no backend
    #[arg(long, conflicts_with_all = [
        "serving_version", "cache", "issuer_url", "client_id", "identity_secret"
    ])]
    no_serving: bool,
    /// The slice's chart version [default: the platform's, else the oldest that can serve models]
    #[arg(long, value_name = "VERSION")]
    serving_version: Option<ChartVersion>,
    /// Keep downloaded models on a volume, which is billed
    #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    cache: Option<bool>,
    /// The OpenID Connect issuer [default: the platform's]
    #[arg(long, value_name = "URL")]
    issuer_url: Option<IssuerUrl>,
    /// The OpenID Connect client [default: the platform's]
    #[arg(long, value_name = "ID")]
    client_id: Option<FreeText>,
    /// The Secret of that client [default: the platform's]
    #[arg(long, value_name = "NAME")]
    identity_secret: Option<ObjectName>,
}

impl Create {
    pub fn run(self) -> Outcome {
        let prices = self.prices.read()?;
        let (mut pool, companions) = (NewPool::new(self.name), self.companions);
        pool.accelerator = self.accelerator;
        pool.sizes = self.sizes;
        pool.max_gpus = self.max_gpus;
        pool.zones = self.zones;
        pool.prewarm = self.prewarm;
        pool.chart_version = self.chart_version;
        pool.flux_version = self.flux_version;
        pool.operator = Some(!companions.no_operator);
        pool.operator_version = companions.operator_version;
        pool.operator_shape = companions.operator_shape;
        pool.serving = Some(!companions.no_serving);
        pool.serving_version = companions.serving_version;
        pool.cache = companions.cache;
        pool.issuer_url = companions.issuer_url;
        pool.client_id = companions.client_id;
        pool.identity_secret = companions.identity_secret;
        let plan = self.connection.run(
            |options| {
                options.allow_node_replacement = self.allow_node_replacement;
                options.force = self.force;
            },
            async |cluster| cluster.create(&self.which.target(), &pool).await,
        )?;
        self.connection.show(&priced(plan, prices), self.output)
    }
}
