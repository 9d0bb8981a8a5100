//! The values of the `agent-platform` chart for the serving slice, less what depends on the list of pools.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::{Cluster, GpuPool, Identity, Jwks, Port, Serving};
use crate::contract::Switch;
use crate::names::{Domain, ObjectName};
use crate::record::Slot;

const SERVING_COMPONENTS: [&str; 4] =
    ["kserve-llmisvc-crd", "kserve-llmisvc-resources", "kserve-runtime-configs", "modelServing"];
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
const GATEWAY: &str = "agentgateway";
const GATEWAY_CRDS: &str = "gateway-api-crds";
const SUBSTRATE_NAMESPACE: &str = "ate-system";

/// A map with one key, as most levels of these values are.
type One<T> = BTreeMap<&'static str, T>;

fn one<T>(key: &'static str, value: T) -> One<T> {
    [(key, value)].into()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Slice<'a> {
    components: BTreeMap<&'static str, Switch>,
    gitops: Gitops<'a>,
    global: Global<'a>,
    model_serving: ModelServing<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gateway: Option<One<JwksEgress<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gateway_api: Option<One<One<One<&'a ObjectName>>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Gitops<'a> {
    target: Target<'a>,
    target_namespace: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Target<'a> {
    name: &'a str,
    kube_config: One<One<String>>,
}

#[derive(Serialize)]
struct Global<'a> {
    domain: String,
    identity: &'a Identity,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ModelServing<'a> {
    serving: One<&'static str>,
    models_gateway: ModelsGateway<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache: Option<Cache<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu_pool: Option<&'a GpuPool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    network_policy: Option<One<Vec<&'a str>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ModelsGateway<'a> {
    enabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    tls: Option<One<One<&'a str>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    jwt_authentication: Option<One<&'a Jwks>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Cache<'a> {
    Enabled(bool),
    Pvc { name: &'a str },
}

#[derive(Serialize)]
struct JwksEgress<'a> {
    enabled: bool,
    namespace: &'a str,
    port: Port,
}

impl Serving {
    /// Whether this component belongs to the slice, rather than to something that shares its release.
    pub(crate) fn has_component(name: &str) -> bool {
        SERVING_COMPONENTS.contains(&name) || name == GATEWAY || name == GATEWAY_CRDS
    }

    pub(crate) fn dex() -> Jwks {
        Jwks::new(Domain("dex.giantswarm.svc.cluster.local".into()), Port(5556))
    }

    pub(crate) fn values(&self, cluster: &Cluster) -> Value {
        let is_own = cluster.is_own();
        let components = (SERVING_COMPONENTS.map(|name| (name, true)).into_iter())
            .chain(OTHER_COMPONENTS.map(|name| (name, false)))
            // The management cluster has the platform's own gateway controller.
            .chain([(GATEWAY, !is_own)])
            .chain((self.gateway_api_crds() == Some(&true)).then_some((GATEWAY_CRDS, true)));
        let jwks = self.jwks().cloned().or_else(|| is_own.then(Self::dex));
        let egress = jwks.as_ref().and_then(|jwks| match jwks.host().as_str().split('.').collect::<Vec<_>>()[..] {
            [_, namespace, "svc", ..] => Some(JwksEgress { enabled: true, namespace, port: *jwks.port() }),
            _ => None,
        });
        let issuer = self.certificate_issuer.text().unwrap_or(Self::ISSUER);
        let claim = self.cache_claim.text().filter(|claim| *claim != Self::CACHE_CLAIM);
        let callers = vec![self.platform_namespace.text().unwrap_or(Self::NAMESPACE), SUBSTRATE_NAMESPACE];
        let slice = Slice {
            components: components.map(|(name, is_on)| (name, Switch::new(is_on))).collect(),
            gitops: Gitops {
                target: Target {
                    name: cluster.name().as_str(),
                    kube_config: one("secretRef", one("name", cluster.name().kubeconfig_secret())),
                },
                target_namespace: if is_own {
                    cluster.effective_namespace().to_string()
                } else {
                    Self::NAMESPACE.into()
                },
            },
            global: Global {
                domain: self.domain().map_or_else(|| cluster.domain(), Domain::to_string),
                identity: self.identity(),
            },
            model_serving: ModelServing {
                serving: one("runtimeClassName", "nvidia"),
                models_gateway: ModelsGateway {
                    enabled: true,
                    tls: self.tls_secret_name().is_none().then(|| one("issuerRef", one("name", issuer))),
                    jwt_authentication: jwks.as_ref().map(|jwks| one("jwks", jwks)),
                },
                cache: if self.cache() == Some(&true) {
                    claim.map(|name| Cache::Pvc { name })
                } else {
                    Some(Cache::Enabled(false))
                },
                gpu_pool: self.gpu_pool(),
                network_policy: is_own.then(|| one("additionalIngressNamespaces", callers)),
            },
            gateway: egress.map(|egress| one("jwksEgress", egress)),
            gateway_api: self.tls_secret_name().map(|name| one("gateway", one("tls", one("secretName", name)))),
        };
        serde_json::to_value(slice).unwrap_or_default()
    }
}
