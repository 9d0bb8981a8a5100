//! The serving slice: the part of the `agent-platform` chart that runs models.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::base::decode::{Decoder, Dialect, Field, Optional, UnknownKeys};
use crate::base::findings::{Code, Report, list};
use crate::base::yaml::{At, Entry, JsonPaths, Node, Path, Span, to_value};
use crate::model::contract::{GPU, POOL_NODE_LABEL, Switch};
use crate::model::names::{ChartVersion, ClusterName, Domain, Namespace, ObjectName, Triple};
use crate::model::request::{
    Chart, Cluster, ExtraValues, GpuPool, Identity, Jwks, LocalReference, Port, Request, Serving,
};
use crate::rules::manifest::{FoundRelease, Property};

pub(super) const FIRST_CHART: Triple = Triple(4, 85, 0);

/// The component that holds KServe's controller.
pub(crate) const CONTROLLER: &str = "kserve-llmisvc-resources";
/// The component that holds KServe's well-known configs.
pub(crate) const RUNTIME_CONFIGS: &str = "kserve-runtime-configs";
/// The component that makes the serving namespace, and has the presets.
pub(crate) const CONNECTIVITY: &str = "agent-platform-connectivity";
const MODEL_SERVING: &str = "modelServing";
const GATEWAY: &str = "agentgateway";
const GATEWAY_CRDS: &str = "gateway-api-crds";
const SERVING_COMPONENTS: [&str; 4] = [
    "kserve-llmisvc-crd",
    CONTROLLER,
    RUNTIME_CONFIGS,
    MODEL_SERVING,
];
const OTHER_COMPONENTS: [&str; 14] = [
    "agent-manager",
    "agent-platform-mcps",
    "backstage",
    "dicebear",
    "flux",
    "kagent",
    "kagent-crds",
    "klaus-gateway",
    "mcp-kubernetes",
    "model-manager",
    "muster",
    "substrate",
    "substrate-crds",
    "valkey",
];
const SUBSTRATE_NAMESPACE: &str = "ate-system";

/// The domains of the labels that Kubernetes, Karpenter or the GPU operator put on a pool's nodes.
const NODE_LABEL_DOMAINS: [&str; 5] = [
    "kubernetes.io",
    "karpenter.sh",
    "k8s.aws",
    "nvidia.com",
    "giantswarm.io",
];

/// The component came with this release candidate.
pub(crate) fn first_chart_with_gateway_api() -> ChartVersion {
    ChartVersion::constant("4.117.0-rc.2")
}

/// The HelmRelease that the slice's chart renders for one of its components.
pub(crate) fn component_release(cluster: &ClusterName, component: &str) -> String {
    format!("{cluster}-{component}")
}

// Rules

pub(super) fn check(request: &Request, report: &mut Report) {
    let Some(serving) = request.serving() else {
        return;
    };
    if let Some(version) = serving.chart().version.get() {
        check_version(version, &At::Start("serving.chart.version"), report);
        let first = first_chart_with_gateway_api().triple();
        if serving.gateway_api_crds.is_on() && version.triple() < first {
            let message = format!("the chart has the Gateway API's CRDs from {first} on");
            report
                .error(Code::KeyNotInChart, "serving.gatewayApiCrds", message)
                .help("pin a newer chart");
        }
    }
    if serving.identity().client_id.text() == Some("") {
        report
            .error(
                Code::InvalidValue,
                "serving.identity.clientId",
                "the client id is empty",
            )
            .help("name the client");
    }
    if serving.tls_secret_name.is_given() && serving.certificate_issuer.is_given() {
        let message = "the gateway takes an existing certificate or an issuer, not both";
        report
            .error(Code::Conflict, "serving.certificateIssuer", message)
            .help("keep one");
    }
    if serving.cache_claim.is_given() && (serving.cache.is_off() || !serving.cache.is_given()) {
        report
            .warning(
                Code::DoubtfulValue,
                "serving.cacheClaim",
                "the cache is off",
            )
            .help("set `cache: true`");
    }
    if let Some(placement) = serving.gpu_pool() {
        check_placement(
            placement,
            &request.pool_names(),
            &At::Start("serving.gpuPool"),
            report,
        );
    }
}

pub(super) fn check_version(version: &ChartVersion, at: &At<'_>, report: &mut Report) {
    if version.triple() < FIRST_CHART {
        let message = format!("the serving slice needs chart {FIRST_CHART} or later");
        report
            .error(Code::ChartTooOld, at, message)
            .help("pin a newer chart");
    }
}

pub(super) fn check_installed(found: &FoundRelease, pools: &[String]) -> Report {
    let mut decoder = Decoder::new(Dialect {
        unknown_keys: UnknownKeys::AllowedUnlessMisspelt,
        ..found.release.dialect()
    });
    let written = PlatformValues(&found.values).gpu_pool();
    if let Some(placement) = written.check(&mut decoder) {
        check_placement(&placement, pools, &written.at(), &mut decoder.report);
    }
    decoder.report
}

/// Warns where a model would miss the pools with these `<cluster>-<pool>` names.
fn check_placement(placement: &GpuPool, pools: &[String], at: &At<'_>, report: &mut Report) {
    if let Some(field) = mismatched_taint_field(placement) {
        let message =
            format!("models would not tolerate the pools' taint, {GPU}:NoSchedule without a value");
        report
            .warning(Code::MissesPools, at.key("taint").key(field), message)
            .help("leave `taint` out");
    }
    let selector = at.key("nodeSelector");
    for (key, value) in placement.node_selector() {
        let (key, at) = (key.as_str(), selector.key(key.as_str()));
        if key == POOL_NODE_LABEL
            && !pools.is_empty()
            && !pools.iter().any(|pool| pool == value.as_str())
        {
            let help = format!("the pools are {}", list(pools.iter().take(10)));
            report
                .warning(Code::MissesPools, at, "no pool here has this name")
                .help(help);
        } else if !may_be_node_label(key) {
            let help = format!("select a pool by `{POOL_NODE_LABEL}`");
            report
                .warning(
                    Code::MissesPools,
                    at,
                    "the chart puts no such label on the pools' nodes",
                )
                .help(help);
        }
    }
}

fn mismatched_taint_field(placement: &GpuPool) -> Option<&'static str> {
    let Some(taint) = placement.discovery().taint else {
        return Some("key");
    };
    if taint.key != GPU {
        Some("key")
    } else if !taint.value.is_empty() {
        Some("value")
    } else if !matches!(taint.effect.as_str(), "" | "NoSchedule") {
        Some("effect")
    } else {
        None
    }
}

fn may_be_node_label(key: &str) -> bool {
    key.split_once('/').is_some_and(|(domain, _)| {
        NODE_LABEL_DOMAINS
            .iter()
            .any(|known| domain.ends_with(known))
    })
}

// Covering the pools

/// Selects a cluster's only pool by its label. With several pools, a model may run on any of them.
pub(super) fn cover_pools(values: &mut Value, pools: &[&str]) {
    let selectors = [
        "modelServing.gpuPool.nodeSelector",
        "modelServing.serving.nodeSelector",
    ];
    let [of_pool, of_serving] = selectors.map(|selector| Path::from(selector).key(POOL_NODE_LABEL));
    // A selection that was made here stands in both places. Any other is the user's, and stays.
    if values.at(&of_pool) != values.at(&of_serving) {
        return;
    }
    for path in [of_pool, of_serving] {
        if let [only] = pools {
            values.put(&path, (*only).into());
        } else {
            values.take_at(&path);
        }
    }
}

// Reading back

/// The values of a release of the chart, which may be a slice or the platform itself.
#[derive(Clone, Copy)]
pub(crate) struct PlatformValues<'a>(pub &'a Node);

impl<'a> PlatformValues<'a> {
    const IDENTITY: &'static str = "global.identity";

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

    fn gpu_pool(self) -> Property<'a, GpuPool> {
        self.0.property("modelServing.gpuPool")
    }

    /// The chart keeps a cache unless it is told not to.
    pub fn has_cache(self) -> bool {
        self.0.property("modelServing.cache.enabled").value() != Some(false)
    }

    pub fn cache_claim(self) -> Property<'a, ObjectName> {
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

pub(super) fn runs_more_than_serving(found: &FoundRelease) -> bool {
    let belongs_to_slice =
        |name: &str| SERVING_COMPONENTS.contains(&name) || name == GATEWAY || name == GATEWAY_CRDS;
    !PlatformValues(&found.values)
        .enabled_components()
        .all(belongs_to_slice)
}

/// `values` are a release's, without what follows from the pools.
pub(super) fn read_back(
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

// Values

/// The values that follow from the slice's own keys.
pub(super) fn typed_values(serving: &Serving, cluster: &Cluster) -> Value {
    let jwks = match serving.jwks() {
        None if cluster.is_management_cluster() => Some(dex()),
        given => given.cloned(),
    };
    let domain = serving
        .domain()
        .map_or_else(|| cluster.domain(), Domain::to_string);
    to_value(&ChartValues {
        components: components(serving, cluster),
        gitops: gitops(cluster),
        global: Global {
            domain,
            identity: serving.identity(),
        },
        model_serving: model_serving(serving, cluster, jwks.as_ref()),
        gateway: jwks.as_ref().and_then(egress_to),
        gateway_api: serving.tls_secret_name().map(|secret_name| GatewayApi {
            gateway: Listener {
                tls: ListenerTls { secret_name },
            },
        }),
    })
}

/// The keys of the management cluster's own Dex.
fn dex() -> Jwks {
    Jwks::new(
        Domain::constant("dex.giantswarm.svc.cluster.local"),
        Port::constant::<5556>(),
    )
}

fn components(serving: &Serving, cluster: &Cluster) -> BTreeMap<&'static str, Switch> {
    let mut components = BTreeMap::new();
    components.extend(SERVING_COMPONENTS.map(|name| (name, Switch::new(true))));
    components.extend(OTHER_COMPONENTS.map(|name| (name, Switch::new(false))));
    // The management cluster has the platform's own gateway controller.
    components.insert(GATEWAY, Switch::new(!cluster.is_management_cluster()));
    if serving.gateway_api_crds.is_on() {
        components.insert(GATEWAY_CRDS, Switch::new(true));
    }
    components
}

/// The namespace that the slice's components are installed into.
pub(crate) fn target_namespace(cluster: &Cluster) -> Namespace {
    if cluster.is_management_cluster() {
        cluster.effective_namespace()
    } else {
        Namespace::constant(Serving::NAMESPACE)
    }
}

fn gitops(cluster: &Cluster) -> Gitops<'_> {
    let secret_ref = LocalReference::new(cluster.name().kubeconfig_secret());
    Gitops {
        target: GitopsTarget {
            name: cluster.name().as_str(),
            kube_config: KubeConfig { secret_ref },
        },
        target_namespace: target_namespace(cluster),
    }
}

fn model_serving<'a>(
    serving: &'a Serving,
    cluster: &Cluster,
    jwks: Option<&'a Jwks>,
) -> ModelServing<'a> {
    let issuer = serving.certificate_issuer.text().unwrap_or(Serving::ISSUER);
    let platform = serving
        .platform_namespace
        .text()
        .unwrap_or(Serving::NAMESPACE);
    let callers = NetworkPolicy {
        additional_ingress_namespaces: [platform, SUBSTRATE_NAMESPACE],
    };
    ModelServing {
        serving: Runtime {
            runtime_class_name: "nvidia",
        },
        models_gateway: ModelsGateway {
            enabled: true,
            tls: serving.tls_secret_name().is_none().then_some(IssuedTls {
                issuer_ref: Named { name: issuer },
            }),
            jwt_authentication: jwks.map(|jwks| JwtAuthentication { jwks }),
        },
        cache: cache(serving),
        gpu_pool: serving.gpu_pool(),
        network_policy: cluster.is_management_cluster().then_some(callers),
    }
}

/// The chart's default, a cache under its usual claim, needs no value.
fn cache(serving: &Serving) -> Option<Cache<'_>> {
    match serving.cache_claim.text() {
        _ if !serving.cache.is_on() => Some(Cache::Enabled(false)),
        None | Some(Serving::CACHE_CLAIM) => None,
        Some(name) => Some(Cache::Pvc(Named { name })),
    }
}

/// The gateway may reach keys that are served inside the cluster only if a network policy names
/// their namespace.
fn egress_to(jwks: &Jwks) -> Option<Gateway<'_>> {
    let labels: Vec<&str> = jwks.host().as_str().split('.').collect();
    let [_, namespace, "svc", ..] = labels[..] else {
        return None;
    };
    Some(Gateway {
        jwks_egress: JwksEgress {
            enabled: true,
            namespace,
            port: *jwks.port(),
        },
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ChartValues<'a> {
    components: BTreeMap<&'static str, Switch>,
    gitops: Gitops<'a>,
    global: Global<'a>,
    model_serving: ModelServing<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gateway: Option<Gateway<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gateway_api: Option<GatewayApi<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Gitops<'a> {
    target: GitopsTarget<'a>,
    target_namespace: Namespace,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GitopsTarget<'a> {
    name: &'a str,
    kube_config: KubeConfig,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct KubeConfig {
    secret_ref: LocalReference,
}

#[derive(Serialize)]
struct Global<'a> {
    domain: String,
    identity: &'a Identity,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ModelServing<'a> {
    serving: Runtime,
    models_gateway: ModelsGateway<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache: Option<Cache<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu_pool: Option<&'a GpuPool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    network_policy: Option<NetworkPolicy<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Runtime {
    runtime_class_name: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ModelsGateway<'a> {
    enabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    tls: Option<IssuedTls<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    jwt_authentication: Option<JwtAuthentication<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct IssuedTls<'a> {
    issuer_ref: Named<'a>,
}

#[derive(Serialize)]
struct JwtAuthentication<'a> {
    jwks: &'a Jwks,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Cache<'a> {
    Enabled(bool),
    Pvc(Named<'a>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NetworkPolicy<'a> {
    additional_ingress_namespaces: [&'a str; 2],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Gateway<'a> {
    jwks_egress: JwksEgress<'a>,
}

#[derive(Serialize)]
struct JwksEgress<'a> {
    enabled: bool,
    namespace: &'a str,
    port: Port,
}

#[derive(Serialize)]
struct GatewayApi<'a> {
    gateway: Listener<'a>,
}

#[derive(Serialize)]
struct Listener<'a> {
    tls: ListenerTls<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListenerTls<'a> {
    secret_name: &'a ObjectName,
}

#[derive(Serialize)]
struct Named<'a> {
    name: &'a str,
}
