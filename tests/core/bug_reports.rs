//! Failures that were reported against Flux, Helm, Karpenter and Cluster API, and what prevents
//! each here.

use gpu_pool_composer::check;
use gpu_pool_composer::names::ChartVersion;
use gpu_pool_composer::pin::{Pinning, ResolvedChart};
use gpu_pool_composer::plan::Impact;
use serde_json::{Value, json};

use crate::plan::planned;
use crate::support::files::{holder, pair, stream};
use crate::support::*;

fn of_request(changes: Value) -> Vec<String> {
    brief(&findings_of(&request(changes)))
}

fn of_pair(changes: Value, others: &[Value]) -> Vec<String> {
    brief(&check(&source(stream(&[&pair(changes), others].concat()))))
}

fn target(path: &str) -> Value {
    json!([{"kind": "Secret", "name": "one", "targetPath": path}])
}

// fluxcd/source-controller#1932
#[test]
fn the_chart_layer_is_always_selected() {
    let selector = json!({"mediaType": "application/vnd.cncf.helm.chart.content.v1.tar+gzip", "operation": "copy"});
    assert_eq!(pair(json!({}))[0]["spec"]["layerSelector"], selector);
}

// fluxcd/helm-controller#1099
#[test]
fn a_version_and_its_tag_convert_both_ways() {
    let version = ChartVersion::from_tag("104.1.1_up57.0.3").unwrap();
    assert_eq!(
        (version.as_str(), version.tag().as_str()),
        ("104.1.1+up57.0.3", "104.1.1_up57.0.3")
    );
}

// kubernetes-sigs/kro#742
#[test]
fn a_chart_that_disagrees_with_its_tag_is_refused() {
    let pinning = Pinning::new(&source(request(json!({})))[0], &Default::default()).unwrap();
    let answer = ResolvedChart::new(
        "0.8.0".parse().unwrap(),
        format!("sha256:{}", "a".repeat(64)).parse().unwrap(),
        "0.8.0-rc.1".into(),
    );
    assert_eq!(
        brief(&pinning.finish(&[answer]).unwrap_err()),
        ["error chart-mismatch pools[0].chart.version"]
    );
}

// fluxcd/helm-controller#870, #864
#[test]
fn a_change_that_uninstalls_is_planned_as_a_deletion() {
    for path in [
        "1.spec.releaseName",
        "1.spec.targetNamespace",
        "1.spec.storageNamespace",
    ] {
        assert_eq!(
            planned(
                stream(&pair(json!({}))),
                stream(&pair(json!({path: "other"})))
            )
            .impact(),
            Impact::DeletesPool,
            "{path}"
        );
    }
}

// fluxcd/helm-controller#515
#[test]
fn the_longest_names_fit_a_release_name_and_a_label() {
    let (cluster, pool) = ("c".repeat(20), "p".repeat(20));
    let composition = composed(&request(
        json!({"cluster.name": cluster, "cluster.managementCluster": cluster, "pools.0.name": pool, "pools.0.prewarm.enabled": true}),
    ));
    assert_eq!(
        objects(&composition)[1]["spec"]["releaseName"]
            .as_str()
            .unwrap()
            .len(),
        41
    );
    assert_eq!(
        composition.pools()[0]
            .rendered_objects
            .iter()
            .map(|object| object.name.len())
            .max(),
        Some(49)
    );
}

// fluxcd/flux2#2641
#[test]
fn an_interval_in_days_or_beyond_gos_range_is_refused() {
    assert_eq!(
        of_pair(
            json!({"0.spec.interval": "1d", "1.spec.interval": "9999999h"}),
            &[]
        ),
        [
            "error invalid-value spec.interval",
            "error out-of-range spec.interval"
        ]
    );
}

// fluxcd/helm-controller#547
#[test]
fn a_sources_timeout_stays_under_an_hour() {
    assert_eq!(
        of_pair(json!({"0.spec.timeout": "60m"}), &[]),
        ["error out-of-range spec.timeout"]
    );
    assert_eq!(
        objects(&composed(&request(json!({"release.timeout": "2h"}))))[0]["spec"].get("timeout"),
        None
    );
}

// fluxcd/flux2#2625
#[test]
fn a_comma_under_a_target_path_is_refused_unless_escaped() {
    let with = |content| {
        of_pair(
            json!({"1.spec.valuesFrom": target("cluster.proxy.noProxy")}),
            &[holder("Secret", "one", content)],
        )
    };
    for content in ["a,b", "'a,b'", "\"a,b\""] {
        assert_eq!(
            with(content),
            ["error invalid-value spec.valuesFrom[0].targetPath"]
        );
    }
    assert!(with("a\\,b").is_empty() && with("'a\\,b'").is_empty());
    let literal = edited(target("cluster.proxy.noProxy"), json!({"0.literal": true}));
    let objects = [holder("Secret", "one", "a,b")];
    assert!(of_pair(json!({"1.spec.valuesFrom": literal}), &objects).is_empty());
}

// fluxcd/flux2#2330
#[test]
fn a_target_path_may_not_overlap_inline_values() {
    let changes = json!({"1.spec.valuesFrom": target("pool.sizes[1]"), "1.spec.values.pool.sizes": ["xlarge"]});
    assert_eq!(
        of_pair(changes, &[holder("Secret", "one", "2xlarge")]),
        ["error conflict spec.valuesFrom[0].targetPath"]
    );
    assert_eq!(
        of_request(json!({"pools.0.valuesFrom": target("pool.accelerator")})),
        ["error conflict pools[0].valuesFrom[0].targetPath"]
    );
}

// fluxcd/flux2#3298
#[test]
fn no_null_is_composed_and_a_written_one_is_a_warning() {
    assert!(
        !composed(&request(json!({"pools.0.volumes": {"root": null}})))
            .to_json()
            .contains("null")
    );
    assert_eq!(
        of_pair(json!({"1.spec.values.pool.volumes": {"root": null}}), &[]),
        ["warning explicit-null spec.values.pool.volumes.root"]
    );
}

// fluxcd/kustomize-controller#554
#[test]
fn substitution_is_switched_off_where_it_would_change_text() {
    let release = &objects(&composed(&request(
        json!({"pools.0.extraValues.clusterID": "${TENANT_ID}"}),
    )))[1];
    assert_eq!(
        release["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/substitute"],
        "disabled"
    );
}

// helm/helm#12195
#[test]
fn a_million_is_text_or_a_warning() {
    assert_eq!(
        objects(&composed(&request(
            json!({"pools.0.limits.cpu": 1_000_000})
        )))[1]["spec"]["values"]["pool"]["maxSize"]["cpu"],
        "1000000"
    );
    assert!(
        of_request(json!({"pools.0.extraValues.global.id": 1_000_000}))
            .contains(&"warning doubtful-value pools[0].extraValues.global.id".to_owned())
    );
}

// fluxcd/helm-controller#554. The live commands check that the account exists.
#[test]
fn a_pool_has_no_kubeconfig() {
    assert_eq!(pair(json!({}))[1]["spec"].get("kubeConfig"), None);
    assert_eq!(
        of_pair(json!({"1.spec.kubeConfig.secretRef.name": "a"}), &[]),
        ["warning doubtful-value spec.kubeConfig"]
    );
}

// aws/karpenter-provider-aws#8068
#[test]
fn the_number_of_nodes_is_worked_out_and_zero_is_refused() {
    let with = |gpus| request(json!({"pools.0.sizes": ["12xlarge"], "pools.0.maxGpus": gpus}));
    assert_eq!(composed(&with(8)).pools()[0].max_nodes, 2);
    assert_eq!(
        findings_of(&with(3))[0].message,
        "the limits admit 0 nodes: one g6.12xlarge has 4 GPUs"
    );
}

// aws/karpenter-provider-aws#6328
#[test]
fn a_limit_that_the_sizes_cannot_fill_is_a_warning() {
    assert_eq!(
        of_request(json!({"pools.0.sizes": ["2xlarge"], "pools.0.limits.cpu": "20"})),
        ["warning limit-unreachable pools[0].limits.cpu"]
    );
    assert_eq!(
        of_request(json!({"pools.0.sizes": ["12xlarge"], "pools.0.maxGpus": 6})),
        ["warning limit-unreachable pools[0].maxGpus"]
    );
}

// aws/karpenter-provider-aws#5909
#[test]
fn quantities_are_typed_and_a_lower_limit_says_that_it_only_stops_growth() {
    let with = |cpu| request(json!({"pools.0.limits.cpu": cpu}));
    assert_eq!(
        brief(&findings_of(&with("1000m"))),
        ["error no-node-fits pools[0].limits.cpu"]
    );
    assert!(
        planned(with("1000"), with("16")).pools[0].reasons[0]
            .message
            .contains("only stops growth")
    );
}

// kubernetes-sigs/cluster-api#12732. The live commands go by the version that runs.
#[test]
fn a_pool_newer_than_the_control_plane_is_refused() {
    assert_eq!(
        of_request(json!({"cluster.controlPlaneVersion": "1.34.9"})),
        ["error version-skew pools[0].machineImage"]
    );
}
