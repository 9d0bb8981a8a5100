use super::{Chart, ExtraValues, GpuPool, Request};
use crate::findings::{Code, Findings};
use crate::names::{ChartVersion, Domain, FreeText, IssuerUrl, Namespace, ObjectName, Triple};
use crate::record::{Read, Slot, bounded, record};
use crate::yaml::At;

const FIRST_CHART_WITH_GATEWAY_CRDS: Triple = Triple(4, 117, 0);

record! {
    /// The serving slice of the agent platform: KServe and a gateway for models.
    pub struct Serving {
        /// The `agent-platform` chart, 4.85.0 or later.
        chart / with_chart("chart"): Required<Chart>,
        /// Who may call the models.
        identity / with_identity("identity"): Required<Identity>,
        /// Keeps downloaded models on a volume, which is billed.
        cache / with_cache("cache"): Optional<bool> = false,
        /// The cache's claim.
        cache_claim / with_cache_claim("cacheClaim"): Optional<ObjectName> = Serving::CACHE_CLAIM,
        /// How models are placed on the pools.
        gpu_pool / with_gpu_pool("gpuPool"): Optional<GpuPool>,
        /// The domain below which models answer, if it is not `<cluster>.<baseDomain>`.
        domain / with_domain("domain"): Optional<Domain>,
        /// The ClusterIssuer of the gateway's certificate.
        certificate_issuer / with_certificate_issuer("certificateIssuer"): Optional<ObjectName> = Serving::ISSUER,
        /// An existing certificate's Secret, instead of the issuer.
        tls_secret_name / with_tls_secret_name("tlsSecretName"): Optional<ObjectName>,
        /// Where the gateway gets the issuer's keys. On the management cluster it defaults to Dex's Service.
        jwks / with_jwks("jwks"): Optional<Jwks>,
        /// On the management cluster, the namespace of the platform's own release, which may reach the models.
        platform_namespace / with_platform_namespace("platformNamespace"): Optional<Namespace> = Serving::NAMESPACE,
        /// Installs the Gateway API's CRDs, for a cluster without them. It needs chart 4.117.0.
        gateway_api_crds / with_gateway_api_crds("gatewayApiCrds"): Optional<bool> = false,
        /// Values that have no key here.
        extra_values / with_extra_values("extraValues"): Optional<ExtraValues>,
    }
}

record! {
    /// The platform's OpenID Connect client.
    pub struct Identity {
        /// The issuer.
        issuer_url / with_issuer_url("issuerUrl"): Required<IssuerUrl>,
        /// The client's id.
        client_id / with_client_id("clientId"): Required<FreeText>,
        /// The Secret that holds the client's secret.
        existing_secret / with_existing_secret("existingSecret"): Optional<ObjectName>,
    }
}

impl Identity {
    /// A client of an issuer.
    pub fn new(issuer_url: IssuerUrl, client_id: FreeText) -> Self {
        Self { issuer_url: issuer_url.into(), client_id: client_id.into(), ..Self::stand_in("") }
    }
}

record! {
    /// Where an issuer's keys are served.
    pub struct Jwks {
        /// The host.
        host("host"): Required<Domain>,
        /// The port.
        port("port"): Required<Port>,
    }
}

impl Jwks {
    /// The keys at this host and port.
    pub fn new(host: Domain, port: Port) -> Self {
        Self { host: host.into(), port: port.into() }
    }
}

bounded! {
    /// A TCP port.
    pub Port, 1..=65535
}

impl Serving {
    pub(crate) const FIRST_CHART: Triple = Triple(4, 85, 0);
    pub(crate) const CACHE_CLAIM: &str = "hf-cache";
    pub(crate) const ISSUER: &str = "letsencrypt-giantswarm";
    pub(crate) const NAMESPACE: &str = "agent-platform";

    /// Serving without a model cache.
    pub fn new(chart: Chart, identity: Identity) -> Self {
        Self { chart: chart.into(), identity: identity.into(), ..Self::stand_in("") }
    }

    pub(crate) fn check_version(version: Option<&ChartVersion>, path: &str, findings: &mut Findings) {
        if version.is_some_and(|version| version.triple() < Self::FIRST_CHART) {
            let message = format!("the serving slice needs chart {} or later", Self::FIRST_CHART);
            findings.error(Code::ChartTooOld, path, message).help("pin a newer chart");
        }
    }

    pub(super) fn check(&self, request: &Request, findings: &mut Findings) {
        self.chart().check(&At::Path("serving.chart"), findings);
        let version = self.chart().version.get();
        Self::check_version(version, "serving.chart.version", findings);
        if self.gateway_api_crds() == Some(&true)
            && version.is_some_and(|version| version.triple() < FIRST_CHART_WITH_GATEWAY_CRDS)
        {
            let message = format!("the chart has the Gateway API's CRDs from {FIRST_CHART_WITH_GATEWAY_CRDS} on");
            findings.error(Code::KeyNotInChart, "serving.gatewayApiCrds", message).help("pin a newer chart");
        }
        if self.identity().client_id.text() == Some("") {
            findings
                .error(Code::InvalidValue, "serving.identity.clientId", "the client id is empty")
                .help("name the client");
        }
        if self.tls_secret_name.is_given() && self.certificate_issuer.is_given() {
            let message = "the gateway takes an existing certificate or an issuer, not both";
            findings.error(Code::Conflict, "serving.certificateIssuer", message).help("keep one");
        }
        if self.cache_claim.is_given() && self.cache.effective(|cache| Some(*cache), Some(false)) == Some(false) {
            findings.warning(Code::DoubtfulValue, "serving.cacheClaim", "the cache is off").help("set `cache: true`");
        }
        if let Some(gpu_pool) = self.gpu_pool() {
            gpu_pool.check_against(&request.pool_names().collect::<Vec<_>>(), "serving.gpuPool", findings);
        }
        if let Some(extra) = self.extra_values() {
            extra.check_beside(&self.values(request.cluster()), &At::Path("serving.extraValues"), findings);
        }
    }
}
