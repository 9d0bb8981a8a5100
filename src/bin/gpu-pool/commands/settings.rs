//! The installation's settings for what `create` and `serving enable` compose, and their charts.

use std::path::PathBuf;

use clap::Args;
use gpu_pool_composer::live::LiveOptions;
use gpu_pool_composer::names::{ChartUrl, FreeText, IssuerUrl, ObjectName, OptionalName};

#[derive(Args)]
#[command(next_help_heading = "Installation")]
pub struct Settings {
    /// The account that Flux installs a pool and the slice as; empty for none [default: as in the
    /// other pools, else automation]
    #[arg(long, value_name = "NAME")]
    tenant_service_account: Option<OptionalName>,
    /// The ClusterIssuer of the models' certificate [default: letsencrypt-giantswarm]
    #[arg(long, value_name = "NAME")]
    models_certificate_issuer: Option<ObjectName>,
    /// How the names of the model cache's claims start [default: hf-cache]
    #[arg(long, value_name = "NAME")]
    serving_cache_claim: Option<ObjectName>,
    #[command(flatten)]
    audience: Audience,
    /// The OpenID Connect issuer whose users may call the models [default: the platform's]
    #[arg(long, value_name = "URL")]
    issuer_url: Option<IssuerUrl>,
    /// The slice's client at that issuer [default: the platform's]
    #[arg(long, value_name = "ID")]
    client_id: Option<FreeText>,
    /// The Secret of that client [default: the platform's]
    #[arg(long, value_name = "SECRET")]
    identity_secret: Option<ObjectName>,
}

impl Settings {
    pub fn add_to(&self, options: &mut LiveOptions) {
        options.tenant_service_account = self.tenant_service_account.clone();
        options.models_certificate_issuer = self.models_certificate_issuer.clone();
        options.serving_cache_claim = self.serving_cache_claim.clone();
        options.issuer_url = self.issuer_url.clone();
        options.client_id = self.client_id.clone();
        options.identity_secret = self.identity_secret.clone();
        self.audience.add_to(options);
    }
}

#[derive(Args)]
pub struct Audience {
    /// The audience of users' tokens, which a cluster must trust for serving [default:
    /// dex-k8s-authenticator]
    #[arg(long, value_name = "ID", help_heading = "Installation")]
    cluster_oidc_client_id: Option<FreeText>,
}

impl Audience {
    pub fn add_to(&self, options: &mut LiveOptions) {
        options.cluster_oidc_client_id = self.cluster_oidc_client_id.clone();
    }
}

#[derive(Args)]
#[command(next_help_heading = "Charts")]
pub struct Charts {
    /// Pull the charts: take the newest in range, pin it by digest, check the values against it,
    /// and read the presets, the images to prefetch and the slim runtime
    #[arg(long)]
    pub resolve: bool,
    #[command(flatten)]
    registry: ChartRegistry,
    /// Also trust the certificates in this PEM file
    #[arg(long, value_name = "FILE", requires = "resolve")]
    pub ca_file: Option<PathBuf>,
}

impl Charts {
    pub fn add_to(&self, options: &mut LiveOptions) {
        self.registry.add_to(options);
    }
}

#[derive(Args)]
pub struct ChartRegistry {
    /// Where the charts of new releases lie, such as oci://registry.example.io/charts [default: as
    /// in the other pools, else Giant Swarm's]
    #[arg(long, value_name = "URL")]
    chart_registry: Option<ChartUrl>,
    /// That registry speaks plain HTTP
    #[arg(long, requires = "chart_registry")]
    plain_http: bool,
}

impl ChartRegistry {
    pub fn add_to(&self, options: &mut LiveOptions) {
        options.chart_registry = self.chart_registry.clone();
        options.plain_http = self.plain_http;
    }
}
