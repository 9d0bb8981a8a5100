//! The `serving` block of a request. `companion/serving.rs` has what is done with it.

use super::{Chart, ExtraValues, GpuPool, ValuesReference};
use crate::base::decode::{bounded, record};
use crate::model::names::{Domain, FreeText, IssuerUrl, Namespace, ObjectName};

record!(
    /// The serving slice of the agent platform: KServe and a gateway for models.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::request::{Chart, Identity, Serving};
    ///
    /// let identity = Identity::new("https://dex.example.io".parse()?, "models".parse()?);
    /// let serving = Serving::new(Chart::new("4.85.0".parse()?), identity).with_cache(true);
    /// assert_eq!(serving.cache(), Some(&true));
    /// # Ok::<(), gpu_pool_composer::InvalidValue>(())
    /// ```
    pub struct Serving {
        /// The `agent-platform` chart, 4.85.0 or later.
        #[field(key = "chart", setter = with_chart)]
        chart: Required<Chart>,
        /// Who may call the models.
        #[field(key = "identity", setter = with_identity)]
        identity: Required<Identity>,
        /// Keeps downloaded models on a volume, which is billed.
        #[field(key = "cache", setter = with_cache, default = false)]
        cache: Optional<bool>,
        /// The cache's claim.
        #[field(
            key = "cacheClaim",
            setter = with_cache_claim,
            default = "hf-cache",
            constant = CACHE_CLAIM
        )]
        cache_claim: Optional<ObjectName>,
        /// How models are placed on the pools.
        #[field(key = "gpuPool", setter = with_gpu_pool)]
        gpu_pool: Optional<GpuPool>,
        /// The domain below which models answer, if it is not `<cluster>.<baseDomain>`.
        #[field(key = "domain", setter = with_domain)]
        domain: Optional<Domain>,
        /// The ClusterIssuer of the gateway's certificate.
        #[field(
            key = "certificateIssuer",
            setter = with_certificate_issuer,
            default = "letsencrypt-giantswarm",
            constant = ISSUER
        )]
        certificate_issuer: Optional<ObjectName>,
        /// An existing certificate's Secret, instead of the issuer.
        #[field(key = "tlsSecretName", setter = with_tls_secret_name)]
        tls_secret_name: Optional<ObjectName>,
        /// Where the gateway gets the issuer's keys. On the management cluster it defaults to Dex's
        /// Service.
        #[field(key = "jwks", setter = with_jwks)]
        jwks: Optional<Jwks>,
        /// On the management cluster, the namespace of the platform's own release, which may reach
        /// the models.
        #[field(
            key = "platformNamespace",
            setter = with_platform_namespace,
            default = "agent-platform",
            constant = NAMESPACE
        )]
        platform_namespace: Optional<Namespace>,
        /// Installs the Gateway API's CRDs, for a cluster without them. It needs chart 4.117.0.
        #[field(key = "gatewayApiCrds", setter = with_gateway_api_crds, default = false)]
        gateway_api_crds: Optional<bool>,
        /// Secrets and ConfigMaps that exist already and hold more values, such as credentials.
        #[field(key = "valuesFrom", setter = with_values_from)]
        values_from: Many<ValuesReference>,
        /// Values that have no key here.
        #[field(key = "extraValues", setter = with_extra_values)]
        extra_values: Optional<ExtraValues>,
    }
);

record!(
    /// The platform's OpenID Connect client.
    pub struct Identity {
        /// The issuer.
        #[field(key = "issuerUrl", setter = with_issuer_url)]
        issuer_url: Required<IssuerUrl>,
        /// The client's id.
        #[field(key = "clientId", setter = with_client_id)]
        client_id: Required<FreeText>,
        /// The Secret that holds the client's secret.
        #[field(key = "existingSecret", setter = with_existing_secret)]
        existing_secret: Optional<ObjectName>,
    }
);

impl Identity {
    /// A client of an issuer.
    pub fn new(issuer_url: IssuerUrl, client_id: FreeText) -> Self {
        Self {
            issuer_url: issuer_url.into(),
            client_id: client_id.into(),
            ..Self::unset()
        }
    }
}

record!(
    /// Where an issuer's keys are served.
    pub struct Jwks {
        /// The host.
        #[field(key = "host")]
        host: Required<Domain>,
        /// The port.
        #[field(key = "port")]
        port: Required<Port>,
    }
);

impl Jwks {
    /// The keys at this host and port.
    pub fn new(host: Domain, port: Port) -> Self {
        Self {
            host: host.into(),
            port: port.into(),
        }
    }
}

bounded! {
    /// A TCP port.
    pub Port, 1..=65535
}

impl Serving {
    /// Serving without a model cache.
    pub fn new(chart: Chart, identity: Identity) -> Self {
        Self {
            chart: chart.into(),
            identity: identity.into(),
            ..Self::unset()
        }
    }
}
