//! The values that a slice is composed with.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::base::decode::Field;
use crate::base::yaml::{JsonPaths, Path, to_value};
use crate::model::contract::{POOL_NODE_LABEL, Switch};
use crate::model::names::{Domain, Namespace};
use crate::model::request::{Cluster, Jwks, LocalReference, Port, Serving};

use super::components::{
    GATEWAY, GATEWAY_CRDS, OTHER_COMPONENTS, SERVING_COMPONENTS, SUBSTRATE_NAMESPACE,
};
use super::value_types::{
    CacheValues, Gateway, GatewayApi, Gitops, GitopsTarget, Global, IssuedTls, JwksEgress,
    JwtAuthentication, Listener, ListenerTls, ModelServing, ModelsGateway, Named, NetworkPolicy,
    Runtime, SliceValues, TargetKubeConfig,
};

/// The values that follow from the slice's own keys.
pub(crate) fn typed_values(serving: &Serving, cluster: &Cluster) -> Value {
    let jwks = match serving.jwks() {
        None if cluster.is_management_cluster() => Some(dex()),
        given => given.cloned(),
    };
    let domain = serving
        .domain()
        .map_or_else(|| cluster.domain(), Domain::to_string);
    to_value(&SliceValues {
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
pub(crate) fn dex() -> Jwks {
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
            kube_config: TargetKubeConfig { secret_ref },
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
fn cache(serving: &Serving) -> Option<CacheValues<'_>> {
    match serving.cache_claim.text() {
        _ if !serving.cache.is_on() => Some(CacheValues::Enabled(false)),
        None | Some(Serving::CACHE_CLAIM) => None,
        Some(name) => Some(CacheValues::Pvc(Named { name })),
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

/// Selects a cluster's only pool by its label. With several pools, a model may run on any of them.
pub(crate) fn cover_pools(values: &mut Value, pools: &[&str]) {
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
