//! What cluster-manager has written is kept, or changed as it would change it.

use serde_json::{Value, json};

use crate::memory_cluster::*;
use crate::support::*;

const SLICE: &str = "wc1-agent-platform";
const OLD_BACKEND: &str = "model-backend-kserve";

fn edit_backend(cluster: &mut MemoryCluster, change: impl Fn(&mut Value)) {
    let text = &cluster.get("ConfigMap", BACKEND)["data"]["backend.yaml"];
    let mut document = documents(text.as_str().unwrap()).remove(0);
    change(&mut document["spec"]["kserve"]);
    cluster.edit(
        "ConfigMap",
        BACKEND,
        json!({"data.backend~yaml": document.to_string()}),
    );
}

fn copy_to_old_name(cluster: &mut MemoryCluster) {
    let backend = cluster.get("ConfigMap", BACKEND).clone();
    cluster.store(edited(backend, json!({"metadata.name": OLD_BACKEND})));
}

#[test]
fn the_backend_keeps_cluster_managers_eight_keys_and_its_figure_for_memory() {
    let cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    assert_eq!(
        cluster.backend(BACKEND)["gpuPool"]["instances"][0],
        json!({
            "instanceType": "g6.xlarge", "size": "xlarge", "vcpu": 4, "memoryGiB": 16, "gpus": 1, "gpuMemoryGiB": 24,
            "usableVcpu": 3, "usableMemoryGiB": 11.9,
        })
    );
}

#[test]
fn the_compute_capability_is_written_only_where_the_backend_has_it() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    assert!(
        !cluster
            .backend(BACKEND)
            .to_string()
            .contains("computeCapability")
    );
    edit_backend(&mut cluster, |kserve| {
        for instance in kserve["gpuPool"]["instances"].as_array_mut().unwrap() {
            instance["computeCapability"] = "8.9".into();
        }
    });
    assert!(
        cluster
            .create(json!({"name": "gpu-l4"}))
            .unwrap()
            .is_empty()
    );

    cluster
        .create(json!({"name": "gpu-t4", "accelerator": "nvidia-t4"}))
        .unwrap();
    let capability = |pool: &Value| pool["instances"][0]["computeCapability"].clone();
    let pools = &cluster.backend(BACKEND)["gpuPools"];
    assert_eq!(
        [&pools["wc1-gpu-l4"], &pools["wc1-gpu-t4"]].map(capability),
        ["8.9", "7.5"]
    );
    cluster.delete("gpu-l4").unwrap();
    assert_eq!(capability(&cluster.backend(BACKEND)["gpuPool"]), "7.5");
}

#[test]
fn a_backend_keeps_what_is_not_mentioned() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    edit_backend(&mut cluster, |kserve| {
        kserve["target"]["servingNamespace"] = "models".into();
        kserve["newer"] = true.into();
    });
    cluster.create(json!({"name": "gpu-l4-b"})).unwrap();
    let kept = cluster.backend(BACKEND);
    assert_eq!(
        json!([kept["target"]["servingNamespace"], kept["newer"]]),
        json!(["models", true])
    );

    cluster.options.serving_namespace = Some("other".parse().unwrap());
    cluster.create(json!({"name": "gpu-l4-b"})).unwrap();
    assert_eq!(
        cluster.backend(BACKEND)["target"]["servingNamespace"],
        "other"
    );
}

#[test]
fn a_backend_under_the_old_name_goes_after_the_new_one_is_written() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    copy_to_old_name(&mut cluster);
    let (mut both, mut of_another) = (cluster.clone(), cluster.clone());
    both.allow("not-seen");
    both.delete("gpu-l4").unwrap();
    assert!(both.owned().is_empty());

    of_another.edit(
        "ConfigMap",
        OLD_BACKEND,
        json!({"metadata.labels.giantswarm~io/cluster": "gazelle"}),
    );
    assert!(
        of_another
            .create(json!({"name": "gpu-l4"}))
            .unwrap()
            .is_empty()
    );

    cluster.remove("ConfigMap", BACKEND);
    assert_eq!(
        writes_of(&cluster.create(json!({"name": "gpu-l4"})).unwrap()),
        [
            format!("create ConfigMap {BACKEND}"),
            format!("delete ConfigMap {OLD_BACKEND}")
        ]
    );
}

#[test]
fn a_t4_pool_takes_the_slim_runtime_away() {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    let slim = "m.io/giantswarm/llm-d-slim/";
    let runtimes = json!({
        "imageRegistry": slim,
        "images": {"cuda": {"main": format!("{slim}cuda:1")}, "own": {"main": "m.io/own:1"}},
    });
    let values = json!({
        "spec.values.kserve-runtime-configs.kserve.llmisvcConfigs": runtimes,
        "spec.values.modelServing.prepull.images": [format!("{slim}cuda:1"), "m.io/router:1"],
    });
    cluster.edit("HelmRelease", SLICE, values);
    let runtimes_of = |cluster: &MemoryCluster| {
        cluster.values(SLICE)["kserve-runtime-configs"]["kserve"]["llmisvcConfigs"].clone()
    };
    cluster.create(json!({"name": "gpu-l4-b"})).unwrap();
    assert_eq!(runtimes_of(&cluster), runtimes);

    let t4 = json!({"name": "gpu-t4", "accelerator": "nvidia-t4"});
    let mut from_git = cluster.clone();
    let plan = cluster.create(t4.clone()).unwrap();
    assert_eq!(
        brief(&plan.findings),
        [NO_CHART_READ, "warning runtime-mismatch serving"]
    );
    assert_eq!(
        runtimes_of(&cluster),
        json!({"images": {"own": {"main": "m.io/own:1"}}})
    );
    assert_eq!(
        cluster.values(SLICE)["modelServing"]["prepull"],
        Value::Null
    );

    from_git.edit(
        "HelmRelease",
        SLICE,
        json!({"metadata.labels.kustomize~toolkit~fluxcd~io/name": "git"}),
    );
    assert_warns(
        &from_git.create(t4).unwrap().findings,
        "runtime-mismatch",
        "lacks modules",
    );
    assert_eq!(runtimes_of(&from_git), runtimes);
}

#[test]
fn a_running_cache_goes_off_only_by_force() {
    let (on, off) = (
        json!({"name": "gpu-l4", "cache": true}),
        json!({"name": "gpu-l4", "cache": false}),
    );
    let mut cluster = MemoryCluster::managing_itself();
    cluster.create(off.clone()).unwrap();
    cluster.create(on.clone()).unwrap();
    assert_refused(cluster.create(off.clone()), "cache-in-use", "still billed");
    let silent = request(json!({"cluster.managementCluster": "wc1", "serving": serving()}));
    assert_refused(cluster.apply(&silent), "cache-in-use", "still billed");
    cluster.options.force = true;
    assert_warns(
        &cluster.create(off.clone()).unwrap().findings,
        "cache-in-use",
        SLICE,
    );

    let mut workload = MemoryCluster::new();
    workload.create(on).unwrap();
    assert_refused(workload.create(off), "cache-in-use", SLICE);
}
