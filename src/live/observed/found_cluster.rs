//! The cluster that a call is about, for a caller that connects to it on demand.

use schemars::JsonSchema;
use serde::Serialize;

use crate::live::views::KubeconfigView;
use crate::model::names::ClusterName;
use crate::rules::manifest::SecretView;

/// A workload cluster that has been found, and where it is. It holds no credential: log in as the
/// tool's caller.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FoundCluster {
    /// The Cluster's name.
    pub name: ClusterName,
    /// Its namespace.
    pub namespace: String,
    /// Its API server's URL, if the Secret with its kubeconfig can be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_server: Option<String>,
    /// That server's CA, in PEM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ca_bundle: Option<String>,
}

impl FoundCluster {
    pub(crate) fn new(name: &ClusterName, namespace: &str, secret: Option<&SecretView>) -> Self {
        let kubeconfig = secret.and_then(KubeconfigView::in_secret);
        Self {
            name: name.clone(),
            namespace: namespace.into(),
            api_server: kubeconfig.as_ref().and_then(|it| Some(it.server()?.into())),
            ca_bundle: kubeconfig.and_then(|it| it.certificate_authority()),
        }
    }
}
