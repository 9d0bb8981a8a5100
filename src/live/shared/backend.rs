//! model-manager's backend document, which tells it where models can run.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::findings::{Code, Findings, Report};
use crate::base::kubernetes::{Kind, labels};
use crate::base::yaml::{JsonPaths, Node, Span, parse_last, to_value, to_yaml};
use crate::live::LiveOptions;
use crate::live::views::KubeconfigView;
use crate::model::contract::{Instance, PoolSummary};
use crate::model::names::{ClusterName, ComputeCapability, Namespace};
use crate::model::request::{Cluster, Companion};
use crate::rules::companion::serving::target_namespace;
use crate::rules::manifest::{ConfigMapView, SecretView};

/// The key of the ConfigMap that holds the document.
const KEY: &str = "backend.yaml";
const SOURCE: &str = "cluster-manager";
const ORGANIZATION: &str = "spec.kserve.target.organization";
const SERVING_NAMESPACE: &str = "spec.kserve.target.servingNamespace";
const INSTANCES_OF_ONLY_POOL: &str = "spec.kserve.gpuPool.instances";
const SEVERAL_POOLS: &str = "spec.kserve.gpuPools";

/// The address and CA by which model-manager reaches a workload cluster.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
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
        Self {
            api_server,
            ca_bundle,
        }
    }

    pub(super) fn in_secret(secret: &SecretView) -> Option<Self> {
        let kubeconfig = KubeconfigView::in_secret(secret)?;
        Some(Self::new(
            kubeconfig.server()?.into(),
            kubeconfig.certificate_authority()?,
        ))
    }
}

/// The ConfigMap that registers a cluster and all of its pools with model-manager. It has no owner.
///
/// # Errors
///
/// It is refused for a workload cluster without `access`. The management cluster itself needs none.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Source;
/// use gpu_pool_composer::live::{ClusterAccess, LiveOptions, backend};
/// use gpu_pool_composer::request::Request;
///
/// let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
/// let request = Request::read(&source)?.remove(0);
/// let composition = request.compose()?;
/// let access = ClusterAccess::new("https://api.wc1.example.io".into(), "<the CA>".into());
///
/// let options = LiveOptions::default();
/// let config_map = backend(request.cluster(), composition.pools(), Some(&access), &options)?;
/// assert_eq!(config_map["metadata"]["name"], "model-backend-kserve-wc1");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn backend(
    cluster: &Cluster,
    pools: &[PoolSummary],
    access: Option<&ClusterAccess>,
    options: &LiveOptions,
) -> Result<Value, Findings> {
    compose_backend(cluster, pools, access, options, None)
        .ok_or_else(|| missing_access(cluster).finish(&[]))
}

pub(super) fn missing_access(cluster: &Cluster) -> Report {
    let message = "model-manager's backend needs the cluster's address and CA";
    let help = format!(
        "they come from the key `{}` of Secret {}",
        KubeconfigView::KEY,
        cluster.name().kubeconfig_secret()
    );
    let mut report = Report::default();
    report
        .error(Code::NotFound, Companion::Serving.key(), message)
        .help(help);
    report
}

/// `None` for a workload cluster without `access`. What only an `existing` document says is kept.
pub(super) fn compose_backend(
    cluster: &Cluster,
    pools: &[PoolSummary],
    access: Option<&ClusterAccess>,
    options: &LiveOptions,
    existing: Option<&Backend>,
) -> Option<Value> {
    let (remote, access) = if cluster.is_management_cluster() {
        (None, None)
    } else {
        (Some(cluster.name()), Some(access?))
    };
    let existing = existing.and_then(Backend::parsed).unwrap_or_default();
    let target = BackendTarget {
        cluster: remote.map_or("local", ClusterName::as_str),
        organization: cluster.organization().as_str(),
        api_server: access.map(|access| &*access.api_server),
        ca_bundle: access.map(|access| &*access.ca_bundle),
        serving_namespace: serving_namespace_in(&existing, options),
    };
    let kserve = KServe {
        target,
        discovery: Discovery {
            namespace: target_namespace(cluster),
        },
    };
    let document = Document {
        api_version: "agent-platform.giantswarm.io/v1alpha1",
        kind: "ModelBackend",
        metadata: DocumentMetadata {
            name: document_name(remote),
        },
        spec: Spec {
            kind: "kserve",
            source: SOURCE,
            kserve,
        },
    };
    let document = existing.merged(&Node::from_value(&to_value(&document), Span::NOWHERE));
    let labels = [
        ("agent-platform.giantswarm.io/model-backend", "true"),
        ("agent-platform.giantswarm.io/model-backend-source", SOURCE),
        (labels::MANAGED_BY, options.manager()),
        (labels::CLUSTER, cluster.name().as_str()),
    ];
    Some(to_value(&ConfigMap {
        api_version: Kind::ConfigMap.api_version(),
        kind: Kind::ConfigMap.name(),
        metadata: Metadata {
            name: config_map_name(remote),
            namespace: options.backend_namespace(),
            labels: labels.into(),
        },
        data: [(KEY, listing(document.to_value(), pools))].into(),
    }))
}

/// A backend that exists keeps its serving namespace, unless the options name one.
pub(super) fn serving_namespace_in<'a>(existing: &'a Node, options: &'a LiveOptions) -> &'a str {
    match (
        &options.serving_namespace,
        existing.text_at(SERVING_NAMESPACE),
    ) {
        (None, Some(theirs)) => theirs,
        _ => options.serving_namespace(),
    }
}

/// The ConfigMap's name for a workload cluster, or with `None`, for the management cluster.
pub(super) fn config_map_name(remote: Option<&ClusterName>) -> String {
    format!("model-backend-{}", document_name(remote))
}

fn document_name(remote: Option<&ClusterName>) -> String {
    match remote {
        Some(cluster) => format!("kserve-{cluster}"),
        None => "kserve".into(),
    }
}

/// The document as text, with these pools in the place of any that it listed.
fn listing(mut document: Value, pools: &[PoolSummary]) -> String {
    let has_capability = has_capability(&document);
    document.take_at(INSTANCES_OF_ONLY_POOL);
    document.take_at(SEVERAL_POOLS);
    let listed = |pool| ListedPool::of(pool, has_capability);
    match pools {
        [] => {}
        [only] => document.put(INSTANCES_OF_ONLY_POOL, to_value(&listed(only).instances)),
        several => {
            let entries = several.iter();
            let entries = entries.map(|pool| (&pool.name, to_value(&listed(pool))));
            document.put(SEVERAL_POOLS, entries.collect());
        }
    }
    to_yaml(&document)
}

/// Whether the instances have `computeCapability`. A model-manager before 1.12.0 rejects that key,
/// and cluster-manager would put it back, so it is written only where it is already.
fn has_capability(document: &Value) -> bool {
    let several = document.at(SEVERAL_POOLS).and_then(Value::as_object);
    let of_several = several.into_iter().flat_map(|pools| pools.values());
    let lists = of_several.filter_map(|pool| pool.get("instances"));
    let lists = lists.chain(document.at(INSTANCES_OF_ONLY_POOL));
    let mut instances = lists.filter_map(Value::as_array).flatten();
    instances.any(|instance| instance.get("computeCapability").is_some())
}

/// A backend that exists.
pub(crate) struct Backend(pub ConfigMapView);

impl Backend {
    /// `None` if the ConfigMap has no document that parses.
    pub(super) fn document(&self) -> Option<Value> {
        Some(self.parsed()?.to_value())
    }

    pub(super) fn parsed(&self) -> Option<Node> {
        parse_last(&self.0.content(KEY)?.text)
    }

    pub fn organization(&self) -> Option<String> {
        Some(self.parsed()?.text_at(ORGANIZATION)?.into())
    }

    /// False only if the document names another organization.
    pub fn may_be_for(&self, organization: &str) -> bool {
        self.organization()
            .is_none_or(|theirs| theirs == organization)
    }

    /// The ConfigMap with these pools, and with all else as it is.
    pub(super) fn with_pools(&self, pools: &[PoolSummary]) -> Option<Value> {
        Some(self.0.with_content(KEY, listing(self.document()?, pools)))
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
    namespace: &'a str,
    labels: BTreeMap<&'static str, &'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    api_version: &'static str,
    kind: &'static str,
    metadata: DocumentMetadata,
    spec: Spec<'a>,
}

#[derive(Serialize)]
struct DocumentMetadata {
    name: String,
}

#[derive(Serialize)]
struct Spec<'a> {
    kind: &'static str,
    source: &'static str,
    kserve: KServe<'a>,
}

#[derive(Serialize)]
struct KServe<'a> {
    target: BackendTarget<'a>,
    discovery: Discovery,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BackendTarget<'a> {
    cluster: &'a str,
    organization: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    api_server: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ca_bundle: Option<&'a str>,
    serving_namespace: &'a str,
}

#[derive(Serialize)]
struct Discovery {
    namespace: Namespace,
}

#[derive(Serialize)]
struct ListedPool<'a> {
    instances: Vec<ListedInstance<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListedInstance<'a> {
    #[serde(flatten)]
    instance: &'a Instance,
    #[serde(skip_serializing_if = "Option::is_none")]
    compute_capability: Option<ComputeCapability>,
}

impl<'a> ListedPool<'a> {
    fn of(pool: &'a PoolSummary, has_capability: bool) -> Self {
        let listed = |instance| ListedInstance {
            instance,
            compute_capability: has_capability.then(|| pool.accelerator.compute_capability()),
        };
        Self {
            instances: pool.instances.iter().map(listed).collect(),
        }
    }
}
