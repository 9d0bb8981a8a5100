//! From manifests back to a request.

use gpu_pool_composer::{Findings, ImportOptions, Imported, import};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::files::{holder, pair, stream};
use crate::support::*;

fn imported(manifests: String, options: Value) -> Result<Imported, Findings> {
    let options: ImportOptions =
        serde_json::from_value(edited(options, json!({"controlPlaneVersion": "1.34.12"}))).unwrap();
    import(&source(manifests), &options)
}

#[test]
fn a_range_asks_for_a_version() {
    let floating = stream(&pair(
        json!({"0.spec.ref": {"semver": "0.x"}, "1.status.lastAttemptedRevision": "0.7.9+0123456789ab"}),
    ));
    let refusal = imported(floating.clone(), json!({})).unwrap_err();
    assert_eq!(
        refusal[0].help.as_deref(),
        Some("Flux reports 0.7.9; give the version to pin")
    );
    assert_eq!(
        imported(floating, json!({"chartVersion": "0.7.9"}))
            .unwrap()
            .requests()[0]
            .pools()[0]
            .chart()
            .version()
            .as_str(),
        "0.7.9"
    );
}

#[test]
fn what_cannot_be_carried_over_is_named() {
    let changes = json!({"0.spec.suspend": true, "1.spec.install.remediation.retries": 9, "1.spec.maxHistory": 2, "1.spec.values.pool.zones": ["eu-central-1a"]});
    let expected = [
        "spec.suspend",
        "spec.install.remediation.retries",
        "spec.maxHistory",
    ]
    .map(|path| format!("warning not-imported {path}"));
    assert_eq!(
        brief(
            imported(stream(&pair(changes)), json!({}))
                .unwrap()
                .warnings()
        ),
        expected
    );
    let renamed = imported(stream(&pair(json!({"1.metadata.name": "mine"}))), json!({})).unwrap();
    assert!(
        renamed.warnings()[0]
            .message
            .contains("a rename deletes its nodes")
    );
    let assumed = import(&source(stream(&pair(json!({})))), &ImportOptions::default()).unwrap();
    assert_eq!(
        brief(assumed.warnings()),
        ["warning assumed cluster.controlPlaneVersion"]
    );
}

#[test]
fn config_maps_are_inlined_and_keys_of_a_newer_chart_become_extra_values() {
    let changes = json!({"0.spec.ref.tag": "0.9.0", "1.spec.valuesFrom": [{"kind": "ConfigMap", "name": "more"}]});
    let manifests = [
        pair(changes),
        vec![holder(
            "ConfigMap",
            "more",
            "pool: {sizes: [8xlarge], spot: true}",
        )],
    ]
    .concat();
    let pool = json!(imported(stream(&manifests), json!({})).unwrap().requests()[0].pools()[0]);
    assert_eq!(
        json!([pool["sizes"], pool["extraValues"], pool["valuesFrom"]]),
        json!([["8xlarge"], {"pool": {"spot": true}}, null])
    );
}

#[test]
fn an_inline_credential_is_left_out_and_said_so() {
    let proxy =
        json!({"enabled": true, "httpProxy": "http://u:hunter2@p.io", "httpsProxy": "http://p.io"});
    let result = imported(
        stream(&pair(json!({"1.spec.values.cluster.proxy": proxy}))),
        json!({}),
    )
    .unwrap();
    assert!(!format!("{} {result:?}", result.to_yaml()).contains("hunter2"));
    assert_eq!(
        result.requests()[0].pools()[0].values_from()[0]
            .name()
            .as_str(),
        "wc1-gpu-l4-values"
    );
    let expected = [
        "secret-withheld spec.values.cluster",
        "not-imported spec.values.cluster.proxy.httpProxy",
    ];
    assert_eq!(
        brief(result.warnings()),
        expected.map(|finding| format!("warning {finding}"))
    );
}

#[test]
fn pools_that_disagree_about_their_cluster_get_a_request_each() {
    let requests = format!(
        "{}\n{}",
        request(json!({})),
        request(json!({"pools.0.name": "other", "cluster.kubelet.maxPods": 50}))
    );
    let result = imported(composed(&requests).to_yaml(), json!({})).unwrap();
    assert_eq!(
        (
            result.requests().len(),
            composed(&result.to_yaml()).to_yaml()
        ),
        (2, composed(&requests).to_yaml())
    );
}

#[test]
fn every_fixture_comes_back() {
    for path in fixtures() {
        let original = composed(&read(&path));
        let again = objects(&composed(
            &imported(original.to_yaml(), json!({})).unwrap().to_yaml(),
        ));
        assert_eq!(
            again,
            objects(&original)
                .into_iter()
                .filter(|object| object["kind"] != "Secret")
                .collect::<Vec<_>>()
        );
    }
}

proptest! {
    #![proptest_config(generate::config(200))]

    #[test]
    fn import_after_compose_loses_nothing(request in generate::request()) {
        let original = composed(&request);
        let result = imported(original.to_yaml(), json!({})).unwrap();
        prop_assert!(result.warnings().is_empty(), "{}", result.warnings());
        prop_assert!(!result.to_yaml().contains(generate::MARK));
        prop_assert_eq!(result.requests().len(), 1);
        let mut expected = objects(&original);
        expected.retain(|object| object["kind"] != "Secret");
        prop_assert_eq!(objects(&composed(&result.to_yaml())), expected);
    }
}
