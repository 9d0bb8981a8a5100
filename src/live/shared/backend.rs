//! model-manager's backend document, which tells it where models can run.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::backend_access::{ClusterAccess, missing_access};
use super::backend_pools::listing;
use crate::base::findings::Findings;
use crate::base::kubernetes::{Kind, labels};
use crate::base::yaml::{Node, Span, parse_last, to_value};
use crate::live::LiveOptions;
use crate::model::contract::PoolSummary;
use crate::model::names::{ClusterName, Namespace};
use crate::model::request::Cluster;
use crate::rules::companion::serving::target_namespace;
use crate::rules::manifest::ConfigMapView;

/// The key of the ConfigMap that holds the document.
const KEY: &str = "backend.yaml";
const SOURCE: &str = "cluster-manager";
const ORGANIZATION: &str = "spec.kserve.target.organization";
const SERVING_NAMESPACE: &str = "spec.kserve.target.servingNamespace";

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
    compose_backend(cluster, pools, access, options, None, None)
        .ok_or_else(|| missing_access(cluster).finish(&[]))
}

/// `None` for a workload cluster without `access`. What only an `existing` document says is kept.
/// `discovery` is where someone else's serving describes itself.
pub(super) fn compose_backend(
    cluster: &Cluster,
    pools: &[PoolSummary],
    access: Option<&ClusterAccess>,
    options: &LiveOptions,
    existing: Option<&Backend>,
    discovery: Option<Namespace>,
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
    let kserve = BackendKServe {
        target,
        discovery: BackendDiscovery {
            namespace: discovery.unwrap_or_else(|| target_namespace(cluster)),
        },
    };
    let document = BackendDocument {
        api_version: "agent-platform.giantswarm.io/v1alpha1",
        kind: "ModelBackend",
        metadata: DocumentMetadata {
            name: document_name(remote),
        },
        spec: BackendSpec {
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
        metadata: ConfigMapMetadata {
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
    metadata: ConfigMapMetadata<'a>,
    data: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
struct ConfigMapMetadata<'a> {
    name: String,
    namespace: &'a str,
    labels: BTreeMap<&'static str, &'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BackendDocument<'a> {
    api_version: &'static str,
    kind: &'static str,
    metadata: DocumentMetadata,
    spec: BackendSpec<'a>,
}

#[derive(Serialize)]
struct DocumentMetadata {
    name: String,
}

#[derive(Serialize)]
struct BackendSpec<'a> {
    kind: &'static str,
    source: &'static str,
    kserve: BackendKServe<'a>,
}

#[derive(Serialize)]
struct BackendKServe<'a> {
    target: BackendTarget<'a>,
    discovery: BackendDiscovery,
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
struct BackendDiscovery {
    namespace: Namespace,
}
