//! The values of Giant Swarm's `gpu-operator` chart, less what depends on the list of pools.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::{Operator, OperatorShape, Replicas, Sharing, Toleration};
use crate::contract::{GPU, Switch};
use crate::yaml::to_yaml;

const SHARING_ENTRY: &str = "any";

#[derive(Serialize)]
struct Wrapper {
    #[serde(rename = "gpu-operator")]
    operator: OperatorValues,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OperatorValues {
    driver: Switch,
    toolkit: Switch,
    mig_manager: Switch,
    dcgm_exporter: Switch,
    validator: Validator,
    daemonsets: Daemonsets,
    #[serde(skip_serializing_if = "Option::is_none")]
    device_plugin: Option<DevicePlugin>,
    #[serde(rename = "node-feature-discovery")]
    feature_discovery: FeatureDiscovery,
}

#[derive(Serialize)]
struct Validator {
    cuda: Validation,
    plugin: Validation,
}

#[derive(Clone, Copy, Serialize)]
struct Validation {
    env: &'static [Variable],
}

#[derive(Serialize)]
struct Variable {
    name: &'static str,
    value: &'static str,
}

#[derive(Serialize)]
struct Daemonsets {
    tolerations: Vec<Toleration>,
}

#[derive(Serialize)]
struct FeatureDiscovery {
    worker: Worker,
}

#[derive(Serialize)]
struct Worker {
    tolerations: Vec<Toleration>,
    config: WorkerConfig,
}

#[derive(Serialize)]
struct WorkerConfig {
    core: WorkerCore,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WorkerCore {
    sleep_interval: &'static str,
}

#[derive(Serialize)]
struct DevicePlugin {
    config: PluginConfigMap,
}

#[derive(Serialize)]
struct PluginConfigMap {
    create: bool,
    name: &'static str,
    default: &'static str,
    data: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
struct PluginConfig {
    version: &'static str,
    sharing: BTreeMap<&'static str, SharedResources>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SharedResources {
    #[serde(skip_serializing_if = "Option::is_none")]
    rename_by_default: Option<bool>,
    resources: Vec<SharedResource>,
}

#[derive(Serialize)]
struct SharedResource {
    name: &'static str,
    replicas: Replicas,
}

fn device_plugin(mode: &'static str, sharing: &Sharing) -> DevicePlugin {
    let resources = vec![SharedResource { name: GPU, replicas: *sharing.replicas() }];
    let shared = SharedResources { rename_by_default: sharing.rename_by_default().copied(), resources };
    let data = [(SHARING_ENTRY, to_yaml(&PluginConfig { version: "v1", sharing: [(mode, shared)].into() }))].into();
    DevicePlugin { config: PluginConfigMap { create: true, name: "gpu-sharing", default: SHARING_ENTRY, data } }
}

impl Operator {
    pub(crate) fn values(&self) -> Value {
        // The last two let the operator start while a new node is still being set up.
        let tolerations = vec![
            Toleration::of(GPU, None, Some("NoSchedule")),
            Toleration::of("node.cluster.x-k8s.io/uninitialized", None, None),
            Toleration::of("ebs.csi.aws.com/agent-not-ready", None, None),
        ];
        let control_plane = Toleration::of("node-role.kubernetes.io/control-plane", Some(""), Some("NoSchedule"));
        let worker = Worker {
            tolerations: [control_plane].into_iter().chain(tolerations.clone()).collect(),
            config: WorkerConfig { core: WorkerCore { sleep_interval: "10s" } },
        };
        let without_workload = Validation { env: &[Variable { name: "WITH_WORKLOAD", value: "false" }] };
        let time_slicing = self.time_slicing().map(|sharing| device_plugin("timeSlicing", sharing));
        let operator = OperatorValues {
            driver: Switch::new(false),
            toolkit: Switch::new(self.shape() == Some(&OperatorShape::Preinstalled)),
            mig_manager: Switch::new(false),
            dcgm_exporter: Switch::new(self.dcgm_exporter().and_then(Switch::enabled) == Some(&true)),
            validator: Validator { cuda: without_workload, plugin: without_workload },
            daemonsets: Daemonsets { tolerations },
            device_plugin: time_slicing.or_else(|| self.mps().map(|sharing| device_plugin("mps", sharing))),
            feature_discovery: FeatureDiscovery { worker },
        };
        serde_json::to_value(Wrapper { operator }).unwrap_or_default()
    }
}
