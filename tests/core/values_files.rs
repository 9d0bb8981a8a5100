//! Bare values files, typed as Helm types them.

use gpu_pool_composer::contract::check_values;
use gpu_pool_composer::request::values_schema;

use crate::support::*;

fn check(cluster: &str, pool: &str, top: &str, version: &str) -> Vec<String> {
    let text = format!(
        "cluster: {{name: wc1, organization: acme, baseDomain: a.io, managementCluster: mc, \
         {cluster}}}\npool: {{name: gpu-l4, kubernetesVersion: 1.34.10, machineImage: {IMAGE}, \
         {pool}}}\n{top}"
    );
    brief(&check_values(&source(text)[0], &version.parse().unwrap()))
}

#[test]
fn the_pool_block_is_checked_as_helm_reads_it() {
    let gpus = "pool.maxSize[\"nvidia.com/gpu\"]";
    let cases = [
        (
            "nvidiaDriver: {branch: 570}",
            "error wrong-type pool.nvidiaDriver.branch".to_owned(),
        ),
        (
            "maxSize: {nvidia.com/gpu: 4}",
            format!("error wrong-type {gpus}"),
        ),
        (
            "maxSize: {nvidia.com/gpu: '0.5'}",
            format!("error out-of-range {gpus}"),
        ),
        (
            "maxSize: {nvidia.com/gpu: '-1'}",
            format!("error invalid-value {gpus}"),
        ),
        (
            "maxSize: {nvidia.com/gpu: null}",
            format!("error explicit-null {gpus}"),
        ),
        ("maxSize: null", "error explicit-null pool.maxSize".into()),
        (
            "maxSize: {cpu: 64}",
            "warning doubtful-value pool.maxSize".into(),
        ),
        ("sizes: null", "error explicit-null pool.sizes".into()),
        ("minSize: 1", "error out-of-range pool.minSize".into()),
        ("spot: true", "error unknown-key pool.spot".into()),
    ];
    for (pool, expected) in cases {
        assert_eq!(check("", pool, "", "0.8.0"), [expected]);
    }
    assert!(
        check(
            "",
            "nvidiaDriver: {branch: '570'}, prewarm: {enabled: no}",
            "global: {a: 1}\nclusterID: x",
            "0.8.0"
        )
        .is_empty()
    );
}

#[test]
fn an_unknown_key_is_only_a_doubt_where_the_chart_may_take_it() {
    assert_eq!(
        check("registryMirror: {}", "", "", "0.8.0"),
        ["error unknown-key cluster.registryMirror"]
    );
    assert_eq!(
        check("region: eu", "", "", "0.8.0"),
        ["warning unknown-key cluster.region"]
    );
    assert_eq!(
        check("", "spot: true", "", "0.9.0"),
        ["warning chart-unknown", "warning unknown-key pool.spot"]
    );
}

#[test]
fn even_an_empty_teleport_block_is_refused_once_the_chart_dropped_it() {
    assert_eq!(
        check("", "", "teleport: {}", "0.7.2"),
        ["warning chart-too-old", "error key-not-in-chart teleport"]
    );
    assert_eq!(
        check("", "", "teleport: {}", "0.7.1"),
        ["warning chart-too-old"]
    );
}

#[test]
fn the_values_schema_has_the_keys_and_defaults_of_its_version() {
    let [old, new] = ["0.3.1", "0.8.0"].map(|version| values_schema(&version.parse().unwrap()));
    let [old_pool, new_pool] =
        [&old, &new].map(|schema| &schema["properties"]["pool"]["properties"]);
    assert!(old_pool.get("prewarm").is_none() && new_pool.get("prewarm").is_some());
    assert!(
        old["properties"].get("teleport").is_some() && new["properties"].get("teleport").is_none()
    );
    assert_eq!(
        [
            &old_pool["consolidateAfter"]["default"],
            &new_pool["consolidateAfter"]["default"]
        ],
        [&"10m".into(), &serde_json::Value::Null]
    );
}
