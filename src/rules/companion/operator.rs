//! NVIDIA's GPU operator, as Giant Swarm's `gpu-operator` chart installs it.

use serde::Serialize;
use serde_json::Value;

use super::sharing::{self, DevicePlugin};
use crate::base::findings::{Code, Report, list, quoted};
use crate::base::yaml::{JsonPaths, Node, Path, Span, to_value};
use crate::model::contract::{GPU, POOL_NODE_LABEL, Switch};
use crate::model::names::Triple;
use crate::model::request::{Chart, ExtraValues, Operator, OperatorShape, Request, Toleration};
use crate::rules::manifest::FoundRelease;

pub(super) const NAMESPACE: &str = "kube-system";
pub(super) const NEWEST_CHART: Triple = Triple(1, 3, 0);

const WORKER_AFFINITY: &str = "gpu-operator.node-feature-discovery.worker.affinity";
const SELECTOR_TERMS: &str =
    "nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";

// Rules

pub(super) fn check(request: &Request, report: &mut Report) {
    if let Some(operator) = request.operator() {
        sharing::check(operator, report);
    }
}

pub(super) fn check_installed(found: &FoundRelease, pools: &[String]) -> Report {
    let mut report = sharing::check_installed(&found.values);
    let Some(covered) = covered_pools(&found.values.to_value()) else {
        return report;
    };
    let missed: Vec<String> = pools
        .iter()
        .filter(|pool| !covered.contains(pool))
        .map(|pool| quoted(pool))
        .collect();
    let has_variable = covered.iter().any(|name| name.contains('$'));
    if !missed.is_empty() && !has_variable {
        let message = format!(
            "feature discovery leaves out {}, whose GPUs never become allocatable",
            list(missed)
        );
        report
            .error(Code::MissesPools, WORKER_AFFINITY, message)
            .help("compose the operator with all pools")
            .warn_only_if(!selects_only_by_pool(&found.values));
    }
    report
}

// Covering the pools

/// Confines feature discovery to the pools. Other GPU nodes have no driver, and would make the
/// operator hang.
pub(super) fn cover_pools(values: &mut Value, pools: &[&str]) {
    let terms = Path::from(WORKER_AFFINITY).join(SELECTOR_TERMS);
    if pools.is_empty() {
        values.take_at(&terms);
    } else {
        let requirement = NodeRequirement {
            key: POOL_NODE_LABEL,
            operator: "In",
            values: pools,
        };
        values.put(
            &terms,
            to_value(&[SelectorTerm {
                match_expressions: [requirement],
            }]),
        );
    }
}

/// Any other term, or another key, may select a pool that the list leaves out.
fn selects_only_by_pool(values: &Node) -> bool {
    let terms = values.at(WORKER_AFFINITY);
    let [only] = terms.map_or(&[][..], |it| it.items_at(SELECTOR_TERMS)) else {
        return false;
    };
    only.text_at("matchExpressions[0].key") == Some(POOL_NODE_LABEL)
        && only.text_at("matchExpressions[0].operator") == Some("In")
}

/// The pools that feature discovery is confined to, if it is confined.
fn covered_pools(values: &Value) -> Option<Vec<String>> {
    let terms = values.at(WORKER_AFFINITY)?.at(SELECTOR_TERMS)?;
    let names = terms.at("[0].matchExpressions[0].values")?.as_array()?;
    Some(
        names
            .iter()
            .filter_map(Value::as_str)
            .map(String::from)
            .collect(),
    )
}

// Reading back

/// `values` are a release's, without what follows from the pools.
pub(super) fn read_back(values: &Value, chart: Chart) -> Operator {
    let tree = Node::from_value(values, Span::default());
    let has_toolkit = tree.property("gpu-operator.toolkit.enabled").is_on();
    let mut operator = Operator::new(chart).with_shape(if has_toolkit {
        OperatorShape::Preinstalled
    } else {
        OperatorShape::Flatcar
    });
    if tree.property("gpu-operator.dcgmExporter.enabled").is_on() {
        operator = operator.with_dcgm_exporter(Switch::new(true));
    }
    sharing::read_back(&tree, &mut operator);
    operator.extra_values = ExtraValues::left_over(values, &typed_values(&operator)).into();
    operator
}

// Values

/// The values that follow from the operator's own keys.
pub(super) fn typed_values(operator: &Operator) -> Value {
    let without_workload = Validation {
        env: &[EnvironmentVariable {
            name: "WITH_WORKLOAD",
            value: "false",
        }],
    };
    let exports_metrics = operator
        .dcgm_exporter()
        .is_some_and(|exporter| exporter.enabled.is_on());
    to_value(&OperatorChartValues {
        operator: OperatorValues {
            driver: Switch::new(false),
            toolkit: Switch::new(operator.shape() == Some(&OperatorShape::Preinstalled)),
            mig_manager: Switch::new(false),
            dcgm_exporter: Switch::new(exports_metrics),
            validator: Validator {
                cuda: without_workload,
                plugin: without_workload,
            },
            daemonsets: Daemonsets {
                tolerations: tolerations(),
            },
            device_plugin: sharing::device_plugin(operator),
            feature_discovery: FeatureDiscovery { worker: worker() },
        },
    })
}

fn tolerations() -> Vec<Toleration> {
    vec![
        Toleration::of(GPU, None, Some("NoSchedule")),
        // These two let the operator start while a new node is still being set up.
        Toleration::of("node.cluster.x-k8s.io/uninitialized", None, None),
        Toleration::of("ebs.csi.aws.com/agent-not-ready", None, None),
    ]
}

fn worker() -> Worker {
    let control_plane = Toleration::of(
        "node-role.kubernetes.io/control-plane",
        Some(""),
        Some("NoSchedule"),
    );
    Worker {
        tolerations: [vec![control_plane], tolerations()].concat(),
        config: WorkerConfig {
            core: WorkerCore {
                sleep_interval: "10s",
            },
        },
    }
}

#[derive(Serialize)]
struct OperatorChartValues {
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
    env: &'static [EnvironmentVariable],
}

#[derive(Serialize)]
struct EnvironmentVariable {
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
#[serde(rename_all = "camelCase")]
struct SelectorTerm<'a> {
    match_expressions: [NodeRequirement<'a>; 1],
}

#[derive(Serialize)]
struct NodeRequirement<'a> {
    key: &'static str,
    operator: &'static str,
    values: &'a [&'a str],
}
