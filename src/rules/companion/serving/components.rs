//! The components of the `agent-platform` chart, and the versions that brought them.

use crate::model::names::{ChartVersion, ClusterName, Triple};

pub(crate) const FIRST_CHART: Triple = Triple(4, 85, 0);

/// The component that holds KServe's controller.
pub(crate) const CONTROLLER: &str = "kserve-llmisvc-resources";
/// The component that holds KServe's well-known configs.
pub(crate) const RUNTIME_CONFIGS: &str = "kserve-runtime-configs";
/// The component that makes the serving namespace, and has the presets.
pub(crate) const CONNECTIVITY: &str = "agent-platform-connectivity";
pub(super) const MODEL_SERVING: &str = "modelServing";
pub(super) const GATEWAY: &str = "agentgateway";
pub(super) const GATEWAY_CRDS: &str = "gateway-api-crds";
pub(super) const SERVING_COMPONENTS: [&str; 4] = [
    "kserve-llmisvc-crd",
    CONTROLLER,
    RUNTIME_CONFIGS,
    MODEL_SERVING,
];
pub(super) const OTHER_COMPONENTS: [&str; 14] = [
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
pub(super) const SUBSTRATE_NAMESPACE: &str = "ate-system";

/// The component came with this release candidate.
pub(crate) fn first_chart_with_gateway_api() -> ChartVersion {
    ChartVersion::constant("4.117.0-rc.2")
}

/// The HelmRelease that the slice's chart renders for one of its components.
pub(crate) fn component_release(cluster: &ClusterName, component: &str) -> String {
    format!("{cluster}-{component}")
}
