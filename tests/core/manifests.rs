//! `check` on what exists.

use gpu_pool_composer::{Source, check};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::properties::mangled;
use crate::support::files::{holder, pair, stream};
use crate::support::*;

fn checked(objects: &[Value]) -> Vec<String> {
    brief(&check(&source(stream(objects))))
}

#[test]
fn each_fault_of_a_pair_is_found_where_it_is() {
    let digest = format!("sha256:{}", "a".repeat(64));
    let cases = [
        (
            json!({"0.spec.ref": {"semver": "0.x", "tag": "0.8.0"}}),
            "error floating-version spec.ref.semver",
        ),
        (
            json!({"0.spec.ref.tag": "latest"}),
            "error floating-version spec.ref.tag",
        ),
        (
            json!({"0.spec.ref": null}),
            "error floating-version spec.ref",
        ),
        (
            json!({"0.spec.ref": {"semver": ">>1"}}),
            "error invalid-value spec.ref.semver",
        ),
        (
            json!({"0.spec.ref.tag": format!("0.8.0@{digest}")}),
            "error invalid-value spec.ref.tag",
        ),
        (
            json!({"0.spec.ref.tag": "0.8.0+a"}),
            "error invalid-value spec.ref.tag",
        ),
        (
            json!({"0.spec.ref.tag": "v0.8.0"}),
            "error invalid-value spec.ref.tag",
        ),
        (
            json!({"0.spec.ref.digest": "sha256:a"}),
            "error invalid-value spec.ref.digest",
        ),
        (
            json!({"0.spec.ref": {"digest": digest}}),
            "warning chart-unknown spec.ref",
        ),
        (
            json!({"0.spec.verify": {}}),
            "error unverified-signer spec.verify",
        ),
        (
            json!({"0.spec.layerSelector": null}),
            "warning missing-safeguard spec.layerSelector",
        ),
        (
            json!({"0.metadata.namespace": "org-other"}),
            "error missing-source spec.chartRef",
        ),
        (
            json!({"1.spec.releaseName": "Bad_Name"}),
            "error invalid-value spec.releaseName",
        ),
        (
            json!({"1.spec.serviceAccountName": null}),
            "warning missing-safeguard spec.serviceAccountName",
        ),
        (
            json!({"1.spec.install": null}),
            "warning missing-safeguard spec.install.disableWaitForJobs",
        ),
        (
            json!({"1.spec.uninstall": null}),
            "warning missing-safeguard spec.uninstall.disableWait",
        ),
        (
            json!({"1.spec.chartRef": null, "1.spec.chart.spec": {"chart": "gpu-node-pool", "sourceRef": {"kind": "HelmRepository", "name": "gs"}}}),
            "error floating-version spec.chart.spec.version",
        ),
        (
            json!({"1.spec.values.pool.nvidiaDriver.branch": 570}),
            "error wrong-type spec.values.pool.nvidiaDriver.branch",
        ),
        (
            json!({"0.spec.ref.tag": "0.7.9", "1.spec.values.pool.prefetchImages": []}),
            "error key-not-in-chart spec.values.pool.prefetchImages",
        ),
        (
            json!({"1.metadata.labels": null, "1.spec.values.pool.sizes": ["48xlarge"]}),
            "error no-node-fits spec.values.pool.maxSize[\"nvidia.com/gpu\"]",
        ),
    ];
    for (changes, expected) in cases {
        assert_eq!(checked(&pair(changes.clone())), [expected], "{changes}");
    }
    assert!(
        checked(&pair(json!({"1.spec.values": ["a"]})))
            .contains(&"error wrong-type spec.values".to_owned())
    );
}

#[test]
fn a_kubectl_list_is_read_and_its_paths_say_which_item() {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": pair(json!({"1.spec.values.pool.sizes": ["huge"]}))});
    assert_eq!(
        checked(&[list]),
        ["error invalid-value items[1].spec.values.pool.sizes[0]"]
    );
}

#[test]
fn values_from_merges_in_order_and_a_fault_points_into_the_config_map() {
    let references =
        json!([{"kind": "ConfigMap", "name": "first"}, {"kind": "ConfigMap", "name": "second"}]);
    let release = Source::new(
        "release.yaml",
        stream(&pair(json!({"1.spec.valuesFrom": references}))),
    );
    let first = holder(
        "ConfigMap",
        "first",
        "pool:\n  sizes: [huge]\n  accelerator: wrong\n  zones:\n  - nowhere\n",
    );
    let maps = stream(&[
        first,
        holder("ConfigMap", "second", "pool: {sizes: [xlarge]}"),
    ]);
    let findings = check(&[release, Source::new("maps.yaml", &maps)]);
    assert_eq!(brief(&findings), ["error invalid-value pool.zones[0]"]);
    let line = maps
        .lines()
        .nth(findings[0].line.unwrap() as usize - 1)
        .unwrap();
    assert_eq!(
        (
            findings[0].file.as_deref(),
            &line[findings[0].column.unwrap() as usize - 1..]
        ),
        (Some("maps.yaml"), "nowhere")
    );
}

#[test]
fn values_that_are_not_at_hand_are_named_and_cause_no_error() {
    let changes = json!({
        "1.spec.valuesFrom": [{"kind": "Secret", "name": "more"}], "1.spec.values.cluster.baseDomain": null,
        "1.spec.values.pool.maxSize": null, "1.spec.values.pool.sizes": ["48xlarge"],
    });
    let encrypted = edited(
        holder("Secret", "more", "ENC[AES256_GCM,data:x]"),
        json!({"sops": {"version": "3.9.0"}}),
    );
    for others in [vec![], vec![encrypted]] {
        let found = checked(&[pair(changes.clone()), others].concat());
        assert_eq!(
            found,
            [
                "warning no-node-fits spec.values.pool.maxSize[\"nvidia.com/gpu\"]",
                "warning values-not-at-hand spec.valuesFrom[0]"
            ]
        );
    }
}

#[test]
fn nothing_from_a_secret_is_shown() {
    let objects = [
        pair(json!({"1.spec.valuesFrom": [{"kind": "Secret", "name": "more"}]})),
        vec![holder("Secret", "more", "pool:\n  zones: [hunter2]\n")],
    ];
    let sources = source(stream(&objects.concat()));
    let findings = check(&sources);
    assert_eq!(brief(&findings), ["error invalid-value pool.zones[0]"]);
    assert!(!format!("{findings:?} {:?}", findings.excerpts(&sources)).contains("hunter2"));
}

#[test]
fn names_collide_across_files_but_not_with_their_own_request() {
    let file = |name, content: String| Source::new(name, content);
    let first = request(json!({"pools.0.name": "prod-gpu00"}));
    let second = composed(&request(
        json!({"cluster.name": "wc1-prod", "pools.0.name": "gpu00"}),
    ))
    .to_yaml();
    let composed_first = file("a.yaml", composed(&first).to_yaml());
    assert_eq!(
        brief(&check(&[composed_first.clone(), file("b.yaml", second)])),
        ["error name-collision metadata.name"]
    );
    assert!(check(&[composed_first, file("request.json", first.to_string())]).is_empty());
    let renamed = pair(json!({"1.metadata.name": "other", "1.spec.releaseName": "other"}));
    assert_eq!(
        checked(&[pair(json!({})), renamed].concat()),
        ["error name-collision spec.values.pool.name"]
    );
}

#[test]
fn the_rest_of_a_repository_causes_no_error() {
    let placeholders = json!({
        "0.spec.ref.tag": "${VERSION}", "1.spec.interval": "${INTERVAL:=10m}", "1.spec.values.cluster.name": "${CLUSTER}",
        "1.spec.values.pool.sizes": "${SIZES}", "1.spec.values.cluster.kubelet.maxPods": "${PODS}", "1.metadata.namespace": "org-${ORG}",
        "0.metadata.namespace": "org-${ORG}",
    });
    let nvidias_own = json!({"0.spec.url": "oci://r.io/gpu-operator", "0.spec.ref": {"semver": "*"}, "0.metadata.name": "op", "1.spec.chartRef.name": "op", "1.metadata": {"name": "gpu-operator"}, "1.spec.values": {}});
    let patch = edited(
        pair(json!({}))[1].clone(),
        json!({"spec": {"values": {"pool": {"maxSize": {"nvidia.com/gpu": "8"}}}}}),
    );
    let files = [
        stream(&pair(placeholders)),
        stream(&pair(nvidias_own)),
        stream(&[patch]),
        "kind: HelmRelease\nspec:\n  {{- include \"app.spec\" . | nindent 2 }}\n".into(),
        "cluster: {name: a}\npools: [{size: 3}]\n".into(),
        "resources: [a.yaml]\n".into(),
        "# nothing yet\n".into(),
        "- a\n- b\n".into(),
    ];
    let sources: Vec<_> = files
        .iter()
        .map(|content| Source::new("f.yaml", content).discovered())
        .collect();
    assert_eq!(brief(&check(&sources)), ["warning cannot-tell"]);
    assert_eq!(check(&sources[1..]).to_string(), "");
    let broken = |content| brief(&check(&[Source::new("f.yaml", content).discovered()]));
    assert_eq!(
        [
            broken("a: 1\na: 2"),
            broken("chart: gpu-node-pool\nchart: b")
        ],
        [["warning duplicate-key"], ["error duplicate-key"]]
    );
}

#[test]
fn an_operator_that_leaves_a_pool_out_is_an_error() {
    let with_operator = objects(&composed(&request(
        json!({"pools.0.name": "other", "operator.chart.version": "1.3.0"}),
    )));
    let path = "spec.values.gpu-operator.node-feature-discovery.worker.affinity";
    assert_eq!(
        checked(&[with_operator, pair(json!({}))].concat()),
        [format!("error misses-pools {path}")]
    );
}

proptest! {
    #![proptest_config(generate::config(200))]

    #[test]
    fn what_compose_writes_passes(request in generate::request()) {
        let composition = composed(&request);
        let folder = composition.update_folder(&[], false).unwrap().write.into_iter().map(|(name, text)| Source::new(name, text).discovered());
        for sources in [source(composition.to_yaml()).to_vec(), folder.collect()] {
            let findings = check(&sources);
            prop_assert!(!findings.has_errors(), "{findings}");
        }
    }
}

proptest! {
    #![proptest_config(generate::config(600))]

    #[test]
    fn no_manifest_panics(bytes in mangled(prop::sample::select(fixtures()).prop_map(|path| composed(&read(path)).to_yaml()))) {
        let sources = [Source::new("f", bytes)];
        let is_sound = !check(&sources).has_errors();
        prop_assert_eq!(gpu_pool_composer::plan::plan(&sources, &sources).is_ok(), is_sound);
        let sound = source(request(json!({})));
        prop_assert!(gpu_pool_composer::plan::plan(&sources, &sound).is_ok());
        let _ = gpu_pool_composer::import(&sources, &Default::default());
    }
}
