//! Reads the values of a slice that exists.

use serde_json::Value;

use crate::base::decode::Optional;
use crate::base::findings::{Code, Report};
use crate::base::yaml::{Entry, Node, Span};
use crate::model::names::{Domain, Namespace, ObjectName};
use crate::model::request::{Chart, Cluster, ExtraValues, GpuPool, Identity, Jwks, Serving};
use crate::rules::manifest::{FoundRelease, Property};

use super::components::{CONTROLLER, GATEWAY, GATEWAY_CRDS, MODEL_SERVING, SERVING_COMPONENTS};
use super::values::{dex, typed_values};

/// The values of a release of the chart, which may be a slice or the platform itself.
#[derive(Clone, Copy)]
pub(crate) struct PlatformValues<'a>(pub &'a Node);

impl<'a> PlatformValues<'a> {
    pub const IDENTITY: &'static str = "global.identity";

    /// Whether it installs into a cluster through a kubeconfig, as a slice does.
    pub fn is_slice(self) -> bool {
        self.0.at("gitops.target.kubeConfig").is_some()
    }

    /// The cluster that it installs into, unless that is the management cluster.
    pub fn target_cluster(self) -> Option<&'a str> {
        self.0.text_at("gitops.target.name")
    }

    pub fn serves_models(self) -> bool {
        self.enabled_components().any(|name| name == MODEL_SERVING)
    }

    pub fn has_controller(self) -> bool {
        self.enabled_components().any(|name| name == CONTROLLER)
    }

    pub fn brings_gateway_api(self) -> bool {
        self.enabled_components().any(|name| name == GATEWAY_CRDS)
    }

    /// Where its components are installed.
    pub fn target_namespace(self) -> Option<&'a str> {
        self.0.text_at("gitops.targetNamespace")
    }

    pub fn identity(self) -> Option<Identity> {
        let written = self.0.at(Self::IDENTITY)?;
        let mut identity = Identity::new(
            written.property("issuerUrl").value()?,
            written.property("clientId").value()?,
        );
        identity.existing_secret = written
            .property::<ObjectName>("existingSecret")
            .value()
            .into();
        Some(identity)
    }

    /// The keys of its identity that a request has no key for, such as `ca`.
    pub fn rest_of_identity(self) -> Option<Value> {
        let is_other = |key: &str| !["issuerUrl", "clientId", "existingSecret"].contains(&key);
        let rest = self.0.at(Self::IDENTITY)?.with_keys(is_other);
        (!rest.entries().is_empty()).then(|| rest.to_value())
    }

    /// Where the management cluster's Dex serves its keys, if the values say anything of that.
    pub fn dex(self) -> Option<Jwks> {
        let egress = self.0.at("gateway.jwksEgress")?;
        let (namespace, usual) = (egress.property::<Namespace>("namespace").value(), dex());
        let host = namespace.and_then(|it| format!("dex.{it}.svc.cluster.local").parse().ok());
        Some(Jwks::new(
            host.unwrap_or_else(|| usual.host().clone()),
            egress.property("port").value().unwrap_or(*usual.port()),
        ))
    }

    pub fn domain(self) -> Property<'a, Domain> {
        self.0.property("global.domain")
    }

    pub fn tls_secret_name(self) -> Property<'a, ObjectName> {
        self.0.property("gatewayApi.gateway.tls.secretName")
    }

    fn enabled_components(self) -> impl Iterator<Item = &'a str> {
        let components: &[Entry] = self.0.at("components").map_or(&[], Node::entries);
        components
            .iter()
            .filter(|entry| entry.value.property("enabled").is_on())
            .map(|entry| &*entry.key)
    }

    pub(super) fn gpu_pool(self) -> Property<'a, GpuPool> {
        self.0.property("modelServing.gpuPool")
    }

    /// The chart keeps a cache unless it is told not to.
    pub fn has_cache(self) -> bool {
        self.0.property("modelServing.cache.enabled").value() != Some(false)
    }

    /// The claim that models mount, if the cache is on.
    pub fn mounted_claim(self) -> Option<&'a str> {
        let name = self.cache_claim().text().unwrap_or(Serving::CACHE_CLAIM);
        self.has_cache().then_some(name)
    }

    fn cache_claim(self) -> Property<'a, ObjectName> {
        self.0.property("modelServing.cache.pvc.name")
    }

    fn certificate_issuer(self) -> Property<'a, ObjectName> {
        self.0
            .property("modelServing.modelsGateway.tls.issuerRef.name")
    }

    fn jwks(self) -> Property<'a, Jwks> {
        self.0
            .property("modelServing.modelsGateway.jwtAuthentication.jwks")
    }

    fn platform_namespace(self) -> Property<'a, Namespace> {
        self.0
            .property("modelServing.networkPolicy.additionalIngressNamespaces[0]")
    }
}

pub(crate) fn runs_more_than_serving(found: &FoundRelease) -> bool {
    let belongs_to_slice =
        |name: &str| SERVING_COMPONENTS.contains(&name) || name == GATEWAY || name == GATEWAY_CRDS;
    !PlatformValues(&found.values)
        .enabled_components()
        .all(belongs_to_slice)
}

/// `values` are a release's, without what follows from the pools.
pub(crate) fn read_back(
    values: &Value,
    chart: Chart,
    cluster: &Cluster,
    report: &mut Report,
) -> Option<Serving> {
    let tree = Node::from_value(values, Span::default());
    let written = PlatformValues(&tree);
    let Some(identity) = written.identity() else {
        let message = "the slice has no usable `issuerUrl` and `clientId`";
        report
            .error(Code::MissingKey, PlatformValues::IDENTITY, message)
            .help("give its ConfigMaps as well");
        return None;
    };
    let mut serving = Serving::new(chart, identity).with_cache(written.has_cache());
    serving.gpu_pool = written.gpu_pool().value().into();
    serving.domain = written.domain().unless_default(&cluster.domain());
    serving.tls_secret_name = written.tls_secret_name().value().into();
    serving.jwks = written.jwks().value().into();
    if written.has_cache() {
        serving.cache_claim = written.cache_claim().unless_default(Serving::CACHE_CLAIM);
    }
    if serving.tls_secret_name().is_none() {
        serving.certificate_issuer = written.certificate_issuer().unless_default(Serving::ISSUER);
    }
    if written.brings_gateway_api() {
        serving.gateway_api_crds = true.into();
    }
    if cluster.is_management_cluster() {
        serving.platform_namespace = written
            .platform_namespace()
            .unless_default(Serving::NAMESPACE);
        if serving.jwks() == Some(&dex()) {
            serving.jwks = Optional::Unset;
        }
    }
    serving.extra_values = ExtraValues::left_over(values, &typed_values(&serving, cluster)).into();
    Some(serving)
}
