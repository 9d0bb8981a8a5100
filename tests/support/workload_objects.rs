//! The objects of a workload cluster, for the real API server and the one in memory.
#![allow(dead_code)]

use serde_json::{Value, json};

use crate::fresh_cluster::{helm_release, object};
use crate::support::edited;

pub const MODEL_FINALIZER: &str = "serving.kserve.io/llmisvc-finalizer";
pub const CONFIG_FINALIZER: &str = "serving.kserve.io/llmisvcconfig-finalizer";
pub const GATEWAYS: &str = "gateways.gateway.networking.k8s.io";

/// Cluster values under which the API server takes the platform's tokens.
pub const TRUSTING_VALUES: &str = "global: {connectivity: {baseDomain: acme.example.io}, \
    controlPlane: {oidc: {issuerUrl: 'https://dex.example.io/', clientId: dex-k8s-authenticator}}}";

/// A CRD without a schema, whose last version is the stored one.
pub fn definition(kind: &str, group: &str, scope: &str, versions: &[&str]) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let version = |name: &&str| json!({"name": name, "served": true, "storage": versions.last() == Some(name), "schema": schema});
    let spec = json!({"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": versions.iter().map(version).collect::<Vec<_>>()});
    let rest = json!({"spec": spec, "metadata.annotations": {"api-approved.kubernetes.io": "unapproved, a stand-in"}});
    object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "",
        &format!("{plural}.{group}"),
        rest,
    )
}

/// The CRDs of Karpenter, cert-manager and KServe.
pub fn definitions() -> Vec<Value> {
    let of_kserve = |kind| {
        definition(
            kind,
            "serving.kserve.io",
            "Namespaced",
            &["v1alpha1", "v1alpha2"],
        )
    };
    vec![
        definition("NodeClaim", "karpenter.sh", "Cluster", &["v1"]),
        definition("NodePool", "karpenter.sh", "Cluster", &["v1"]),
        definition("ClusterIssuer", "cert-manager.io", "Cluster", &["v1"]),
        of_kserve("LLMInferenceService"),
        of_kserve("LLMInferenceServiceConfig"),
    ]
}

pub fn gateway_api() -> Vec<Value> {
    let of_kind = |kind| definition(kind, "gateway.networking.k8s.io", "Namespaced", &["v1"]);
    vec![of_kind("Gateway"), of_kind("HTTPRoute")]
}

pub fn issuer(solvers: Value) -> Value {
    let rest = json!({"spec.acme.solvers": solvers});
    object(
        "cert-manager.io/v1",
        "ClusterIssuer",
        "",
        "letsencrypt-giantswarm",
        rest,
    )
}

/// Conditions as `(type, status, reason)`, all from a while ago.
pub fn conditions(rows: &[(&str, &str, &str)]) -> Value {
    let condition = |(kind, status, reason): &(&str, &str, &str)| json!({"type": kind, "status": status, "reason": reason, "lastTransitionTime": "2026-01-01T00:00:00Z"});
    rows.iter().map(condition).collect()
}

/// The NodePool of the pool with this full name, which Karpenter can use.
pub fn node_pool(pool: &str) -> Value {
    let ready = [
        ("NodeClassReady", "True", "NodeClassReady"),
        ("Ready", "True", "Ready"),
    ];
    object(
        "karpenter.sh/v1",
        "NodePool",
        "",
        pool,
        json!({"status.conditions": conditions(&ready)}),
    )
}

fn claim_with(pool: &str, suffix: &str, rows: &[(&str, &str, &str)]) -> Value {
    let rest = json!({"metadata.labels": {"karpenter.sh/nodepool": pool}, "status.conditions": conditions(rows)});
    object(
        "karpenter.sh/v1",
        "NodeClaim",
        "",
        &format!("{pool}-{suffix}"),
        rest,
    )
}

/// A claim of the pool with this full name, which Karpenter has only just made.
pub fn node_claim(pool: &str, suffix: &str) -> Value {
    let rows = ["Launched", "Registered", "Initialized", "Ready"]
        .map(|it| (it, "Unknown", "AwaitingReconciliation"));
    claim_with(pool, suffix, &rows)
}

/// One whose instance has been running for a while, and has not joined.
pub fn unjoined_claim(pool: &str, suffix: &str) -> Value {
    let rows = [
        ("Launched", "True", "Launched"),
        ("Registered", "Unknown", "NodeNotFound"),
        ("Initialized", "Unknown", "AwaitingReconciliation"),
        ("Ready", "Unknown", "ReconcilingDependents"),
    ];
    claim_with(pool, suffix, &rows)
}

/// A claim, and its ready node `node-<suffix>`.
pub fn node(pool: &str, suffix: &str) -> [Value; 2] {
    let name = format!("node-{suffix}");
    let rows = ["Launched", "Registered", "Initialized", "Ready"].map(|it| (it, "True", it));
    let rest = json!({"metadata.labels": {"giantswarm.io/machine-pool": pool}, "status.conditions": conditions(&[("Ready", "True", "KubeletReady")])});
    [
        edited(
            claim_with(pool, suffix, &rows),
            json!({"status.nodeName": name}),
        ),
        object("v1", "Node", "", &name, rest),
    ]
}

/// The claim of such a node, once Karpenter has seen the pool's new image.
pub fn drifted_claim(pool: &str, suffix: &str) -> Value {
    let [claim, _] = node(pool, suffix);
    edited(
        claim,
        json!({"status.conditions.4": conditions(&[("Drifted", "True", "AMIDrift")])[0]}),
    )
}

/// What Cluster API's v1beta2 writes on a MachinePool that is set up.
pub fn provisioned(replicas: u32) -> Value {
    let ready = conditions(&[("Ready", "True", ""), ("InfrastructureReady", "True", "")]);
    json!({"spec.replicas": replicas, "status": {
        "replicas": replicas, "phase": "Running", "initialization": {"infrastructureProvisioned": true},
        "deprecated": {"v1beta1": {"conditions": ready}},
    }})
}

/// What the chart renders for Karpenter from a default pool.
pub fn karpenter_pool(namespace: &str, pool: &str, image: &str) -> Value {
    let one_of =
        |key: &str, values: &[&str]| json!({"key": key, "operator": "In", "values": values});
    let disk = |device: &str, size: &str| json!({"deviceName": device, "ebs": {"volumeSize": size, "volumeType": "gp3"}});
    let node_class = json!({
        "amiSelectorTerms": [{"name": image, "owner": "706635527432"}],
        "blockDeviceMappings": [disk("/dev/xvda", "15Gi"), disk("/dev/xvde", "30Gi")],
        "instanceStorePolicy": "RAID0", "metadataOptions": {"httpPutResponseHopLimit": 3},
        "subnetSelectorTerms": [{"tags": {"giantswarm.io/role": "nodes"}}], "tags": {"Name": pool},
    });
    let template = json!({
        "requirements": [
            one_of("karpenter.k8s.aws/instance-family", &["g6"]),
            one_of("karpenter.k8s.aws/instance-size", &["xlarge", "2xlarge", "4xlarge"]),
            one_of("karpenter.sh/capacity-type", &["on-demand"]),
            one_of("kubernetes.io/os", &["linux"]),
        ],
        "startupTaints": [{"key": "a.io/first", "effect": "NoSchedule"}, {"key": "a.io/second", "effect": "NoExecute"}],
        "taints": [{"key": "nvidia.com/gpu", "effect": "NoSchedule"}], "terminationGracePeriod": "30m",
    });
    let node_pool = json!({
        "disruption": {"consolidationPolicy": "WhenEmpty", "consolidateAfter": "10m"}, "limits": {"nvidia.com/gpu": "4"},
        "template": {"metadata": {"labels": {"giantswarm.io/machine-pool": pool}}, "spec": template},
    });
    let rest = json!({"spec": {"ec2NodeClass": node_class, "nodePool": node_pool}});
    object(
        "infrastructure.cluster.x-k8s.io/v1alpha1",
        "KarpenterMachinePool",
        namespace,
        pool,
        rest,
    )
}

/// A pod that asks for one GPU.
pub fn gpu_pod(namespace: &str, name: &str, rest: Value) -> Value {
    let container = json!({"name": "main", "image": "example.io/a:1", "resources": {"limits": {"nvidia.com/gpu": "1"}}});
    edited(
        object(
            "v1",
            "Pod",
            namespace,
            name,
            json!({"spec.containers": [container]}),
        ),
        rest,
    )
}

pub fn predictor(namespace: &str, model: &str, rest: Value) -> Value {
    let labels = json!({"app.kubernetes.io/part-of": "llminferenceservice", "app.kubernetes.io/name": model});
    let pod = gpu_pod(
        namespace,
        &format!("{model}-pod"),
        json!({"metadata.labels": labels}),
    );
    edited(pod, rest)
}

pub fn model(namespace: &str, name: &str) -> Value {
    let rest = json!({"metadata.labels": {"app.kubernetes.io/managed-by": "model-manager"}, "metadata.finalizers": [MODEL_FINALIZER]});
    object(
        "serving.kserve.io/v1alpha2",
        "LLMInferenceService",
        namespace,
        name,
        rest,
    )
}

pub fn config(name: &str) -> Value {
    let rest = json!({"metadata.finalizers": [CONFIG_FINALIZER]});
    object(
        "serving.kserve.io/v1alpha2",
        "LLMInferenceServiceConfig",
        "agent-platform",
        name,
        rest,
    )
}

pub fn controller() -> Value {
    let labels = json!({"control-plane": "llmisvc-controller-manager"});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "main", "image": "example.io/a:1"}]}});
    let rest = json!({"metadata.labels": labels, "spec": {"selector": {"matchLabels": labels}, "template": template}, "status": {"replicas": 1, "readyReplicas": 1}});
    object(
        "apps/v1",
        "Deployment",
        "agent-platform",
        "llmisvc-controller-manager",
        rest,
    )
}

/// The labels that Flux gives what this release installs.
pub fn installed_by(namespace: &str, release: &str) -> Value {
    json!({"helm.toolkit.fluxcd.io/name": release, "helm.toolkit.fluxcd.io/namespace": namespace})
}

/// The HelmReleases that the slice's chart renders on the management cluster.
pub fn slice_children(cluster: &str, namespace: &str) -> [Value; 3] {
    let labels = installed_by(namespace, &format!("{cluster}-agent-platform"));
    let rest = json!({"metadata.labels": labels, "metadata.finalizers": ["finalizers.fluxcd.io"]});
    [
        "kserve-llmisvc-resources",
        "kserve-runtime-configs",
        "agent-platform-connectivity",
    ]
    .map(|component| helm_release(namespace, &format!("{cluster}-{component}"), rest.clone()))
}

pub fn serving_namespace(name: &str, cluster: &str, namespace: &str) -> Value {
    let labels = installed_by(namespace, &format!("{cluster}-agent-platform-connectivity"));
    object(
        "v1",
        "Namespace",
        "",
        name,
        json!({"metadata.labels": labels}),
    )
}

/// What is left of a claim that Karpenter has given up for lack of capacity.
pub fn capacity_event(claim: &str, time: &str) -> Value {
    let rest = json!({
        "involvedObject": {"kind": "NodeClaim", "name": claim}, "type": "Warning", "lastTimestamp": time,
        "reason": "InsufficientCapacityError", "message": "creating instance, insufficient capacity",
    });
    object("v1", "Event", "default", &format!("{claim}.1"), rest)
}

/// A claim of 100 GiB at 500 MiB/s, and with a zone, its volume.
pub fn cache(namespace: &str, name: &str, zone: Option<&str>) -> Vec<Value> {
    let tier = json!({"agent-platform.giantswarm.io/volume-type": "gp3", "agent-platform.giantswarm.io/volume-throughput": "500"});
    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "100Gi"}}});
    let claim = object(
        "v1",
        "PersistentVolumeClaim",
        namespace,
        name,
        json!({"metadata.annotations": tier, "spec": spec}),
    );
    let Some(zone) = zone else {
        return vec![claim];
    };
    let volume = format!("{namespace}-{name}");
    let in_zone = json!({"key": "topology.kubernetes.io/zone", "operator": "In", "values": [zone]});
    let spec = json!({
        "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "100Gi"}, "csi": {"driver": "ebs.csi.aws.com", "volumeHandle": "a"},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [in_zone]}]}},
    });
    vec![
        edited(
            claim,
            json!({"spec.volumeName": volume, "status.phase": "Bound"}),
        ),
        object("v1", "PersistentVolume", "", &volume, json!({"spec": spec})),
    ]
}

/// A preset of one GPU with 9 GiB of overhead.
pub fn preset(name: &str, weights_gib: u32, cpu: u32) -> String {
    let spec = json!({"requirements": {"weightsGiB": weights_gib, "overheadGiB": 9}, "resources": {"requests": {"cpu": cpu}}});
    json!({"kind": "ServingPreset", "metadata": {"name": name}, "spec": spec}).to_string()
}

/// What the slice's chart says about its runtime, and about where its connectivity chart is.
pub fn slice_chart_values(registry: &str) -> Value {
    let fast = "gsoci.azurecr.io/giantswarm/llm-d-fast/";
    let runtime = format!("{fast}llm-d-cuda:v0.8.0");
    json!({
        "components": {"agent-platform-connectivity": {"repository": registry, "chart": "agent-platform-connectivity", "releasedWithChart": true}},
        "kserve-runtime-configs": {"kserve": {"llmisvcConfigs": {"imageRegistry": fast, "images": {"decode": {"main": runtime}}}}},
        "modelServing": {"prepull": {"images": ["example.io/initializer:v1", runtime]}},
    })
}

pub fn connectivity_chart_values() -> Value {
    json!({"modelServing": {
        "prepull": {"enabled": true, "images": ["example.io/initializer:v1", "example.io/full-runtime:v1"]},
        "cache": {"pvc": {"size": "200Gi"}, "storageClass": {"parameters": {"type": "gp3", "iops": "4000"}}},
    }})
}
