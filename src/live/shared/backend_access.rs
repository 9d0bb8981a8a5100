//! How model-manager reaches a workload cluster.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::findings::{Code, Report};
use crate::live::views::KubeconfigView;
use crate::model::request::{Cluster, Companion};
use crate::rules::manifest::SecretView;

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
