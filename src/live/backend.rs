//! model-manager's backend document, which tells it where models can run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::LiveOptions;
use crate::contract::{Instance, PoolSummary};
use crate::findings::{Code, Findings};
use crate::inspect::{Manifest, decode};
use crate::request::{CLUSTER_LABEL, Cluster, MANAGED_BY_LABEL, Serving};
use crate::yaml::{Lookup, Span, parse, to_yaml};

const KEY: &str = "backend.yaml";
const SOURCE: &str = "cluster-manager";

/// How model-manager reaches a workload cluster.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ClusterAccess {
    /// The API server's URL.
    pub api_server: String,
    /// Its CA, in PEM.
    pub ca_bundle: String,
}

impl ClusterAccess {
    /// The API server at this URL, with this CA.
    pub fn new(api_server: String, ca_bundle: String) -> Self {
        Self { api_server, ca_bundle }
    }

    /// Takes the cluster's section of its kubeconfig Secret, and nothing of the user's.
    pub(super) fn of(secret: &Manifest) -> Option<Self> {
        let config = parse(&decode(secret.text("data.value"))?, Span::default()).ok()?.pop()?;
        let named = |list: &str, name: Option<&str>| {
            config.items_at(list).iter().find(|entry| name.is_some() && entry.text_at("name") == name)
        };
        let current =
            named("contexts", config.text_at("current-context")).and_then(|context| context.text_at("context.cluster"));
        let cluster = named("clusters", current).or(config.at("clusters[0]"))?;
        Some(Self::new(
            cluster.text_at("cluster.server")?.into(),
            decode(cluster.text_at("cluster.certificate-authority-data")?)?,
        ))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ConfigMap<'a> {
    api_version: &'static str,
    kind: &'static str,
    metadata: Metadata<'a>,
    data: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
struct Metadata<'a> {
    name: String,
    #[serde(skip_serializing_if = "str::is_empty")]
    namespace: &'a str,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    labels: BTreeMap<&'static str, &'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    api_version: &'static str,
    kind: &'static str,
    metadata: Metadata<'a>,
    spec: Spec<'a>,
}

#[derive(Serialize)]
struct Spec<'a> {
    kind: &'static str,
    source: &'static str,
    kserve: KServe<'a>,
}

#[derive(Serialize)]
struct KServe<'a> {
    target: Place<'a>,
    discovery: BTreeMap<&'static str, &'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Place<'a> {
    cluster: &'a str,
    organization: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    api_server: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ca_bundle: Option<&'a str>,
    serving_namespace: &'a str,
}

#[derive(Serialize)]
struct Instances<'a> {
    instances: &'a [Instance],
}

/// The ConfigMap's name for a workload cluster, or with `None`, for the management cluster.
pub(super) fn name_for(cluster: Option<&str>) -> String {
    format!("model-backend-{}", document_name(cluster))
}

fn document_name(cluster: Option<&str>) -> String {
    cluster.map_or("kserve".into(), |cluster| format!("kserve-{cluster}"))
}

/// The ConfigMap that registers a cluster and all of its pools with model-manager. It has no owner.
///
/// # Errors
///
/// The cluster is a workload cluster, and there is no `access`.
pub fn backend(
    cluster: &Cluster,
    pools: &[PoolSummary],
    access: Option<&ClusterAccess>,
    options: &LiveOptions,
) -> Result<Value, Findings> {
    let remote = (!cluster.is_own()).then(|| cluster.name().as_str());
    if remote.is_some() && access.is_none() {
        let mut findings = Findings::default();
        let help = format!("they come from the key `value` of Secret {}", cluster.name().kubeconfig_secret());
        findings
            .error(Code::NotFound, "serving", "model-manager's backend needs the cluster's address and CA")
            .help(help);
        return Err(findings);
    }
    let (access, namespace) = (access.filter(|_| remote.is_some()), cluster.effective_namespace());
    let target = Place {
        cluster: remote.unwrap_or("local"),
        organization: cluster.organization().as_str(),
        api_server: access.map(|access| &*access.api_server),
        ca_bundle: access.map(|access| &*access.ca_bundle),
        serving_namespace: options.serving_namespace.as_ref().map_or("model-serving", |namespace| namespace.as_str()),
    };
    let discovery = [("namespace", if remote.is_some() { Serving::NAMESPACE } else { namespace.as_str() })].into();
    let document = Document {
        api_version: "agent-platform.giantswarm.io/v1alpha1",
        kind: "ModelBackend",
        metadata: Metadata { name: document_name(remote), namespace: "", labels: BTreeMap::new() },
        spec: Spec { kind: "kserve", source: SOURCE, kserve: KServe { target, discovery } },
    };
    let labels = [
        ("agent-platform.giantswarm.io/model-backend", "true"),
        ("agent-platform.giantswarm.io/model-backend-source", SOURCE),
        (MANAGED_BY_LABEL, options.manager()),
        (CLUSTER_LABEL, cluster.name().as_str()),
    ];
    let metadata = Metadata { name: name_for(remote), namespace: options.backend_namespace(), labels: labels.into() };
    let data = [(KEY, with_pools(serde_json::to_value(document).unwrap_or_default(), pools))].into();
    Ok(serde_json::to_value(ConfigMap { api_version: "v1", kind: "ConfigMap", metadata, data }).unwrap_or_default())
}

fn with_pools(mut document: Value, pools: &[PoolSummary]) -> String {
    let [one, several] = ["spec.kserve.gpuPool", "spec.kserve.gpuPools"];
    let instances =
        |pool: &PoolSummary| serde_json::to_value(Instances { instances: &pool.instances }).unwrap_or_default();
    document.take_at(&format!("{one}.instances"));
    document.take_at(several);
    match pools {
        [] => {}
        [only] => document.put(&format!("{one}.instances"), instances(only).take_at("instances").unwrap_or_default()),
        _ => document.put(several, pools.iter().map(|pool| (&pool.name, instances(pool))).collect()),
    }
    to_yaml(&document)
}

pub(super) fn document_in(config_map: &Manifest) -> Option<Value> {
    Some(parse(config_map.node.at("data")?.get(KEY)?.text()?, Span::default()).ok()?.pop()?.to_value())
}

/// A live backend with these pools, and all else as it is.
pub(super) fn relisted(config_map: &Manifest, pools: &[PoolSummary]) -> Option<Value> {
    let mut object = config_map.node.to_value();
    object.put(&crate::yaml::child_path("data", KEY), with_pools(document_in(config_map)?, pools).into());
    Some(object)
}
