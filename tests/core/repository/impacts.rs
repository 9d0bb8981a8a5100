//! What counts as harmless outside of the values.

use gpu_pool_composer::plan::plan;
use gpu_pool_composer::{ImportOptions, Source};
use serde_json::Value;
use serde_json::json;

use super::*;
use crate::support::files::*;
use crate::support::*;

fn change(base: Value, changes: Value) -> String {
    let old = pair(base);
    let new: Vec<Value> = serde_json::from_value(edited(json!(old), changes)).unwrap();
    outcome(&file("p.yaml", stream(&old)), &file("p.yaml", stream(&new)))
}

fn digest(letter: &str) -> String {
    format!("sha256:{}", letter.repeat(64))
}

#[test]
fn a_field_is_harmless_only_if_that_is_known() {
    let owner = json!([{"apiVersion": "v1", "kind": "ConfigMap", "name": "a", "uid": UID}]);
    let harmless = [
        json!({"0.spec.interval": "1m", "0.spec.secretRef.name": "login", "0.spec.suspend": true}),
        json!({"1.spec.timeout": "9m", "1.spec.maxHistory": 3, "1.metadata.labels.team": "ml"}),
        json!({"1.spec.upgrade.remediation.retries": 9, "1.spec.upgrade.force": false, "1.spec.postRenderers": []}),
        json!({"1.spec.targetNamespace": "org-acme", "1.spec.driftDetection.mode": "warn"}),
        json!({"1.spec.driftDetection": {"mode": "enabled", "ignore": [{"paths": ["/spec/replicas"]}]}}),
        json!({"0.metadata.name": "chart", "1.spec.chartRef.name": "chart"}),
    ];
    let doubtful = [
        json!({"0.spec.ignore": "templates/"}),
        json!({"0.spec.layerSelector.mediaType": "application/other"}),
        json!({"1.spec.postRenderers": [{"kustomize": {"images": [{"name": "a", "newTag": "b"}]}}]}),
        json!({"1.spec.kubeConfig.secretRef.name": "other"}),
        json!({"1.spec.commonMetadata.labels.a": "b"}),
        json!({"1.spec.upgrade.force": true}),
        json!({"1.spec.upgrade.preserveValues": true}),
        json!({"1.spec.upgrade.remediation.strategy": "uninstall"}),
        json!({"1.spec.driftDetection.mode": "enabled"}),
        json!({"1.metadata.ownerReferences": owner}),
    ];
    for (cases, impact) in [
        (&harmless[..], "none"),
        (&doubtful[..], "may-replace-nodes"),
    ] {
        for changes in cases {
            assert_eq!(change(json!({}), changes.clone()), impact, "{changes}");
        }
    }
    assert_eq!(
        change(
            json!({"1.spec.suspend": true}),
            json!({"1.spec.suspend": false})
        ),
        "may-replace-nodes"
    );
}

#[test]
fn a_helm_chart_and_its_repository_count_as_the_source() {
    let object = |kind, spec| json!({"apiVersion": "source.toolkit.fluxcd.io/v1", "kind": kind, "metadata": {"name": "gs", "namespace": "org-acme"}, "spec": spec});
    let base = json!({
        "0": object("HelmChart", json!({"chart": "gpu-node-pool", "version": "0.6.0", "sourceRef": {"kind": "HelmRepository", "name": "gs"}})),
        "1.spec.chartRef": {"kind": "HelmChart", "name": "gs"},
        "2": object("HelmRepository", json!({"url": "https://a.example"})),
    });
    let cases = [
        (
            json!({"0.spec.interval": "1m", "2.spec.interval": "1m"}),
            "none",
        ),
        (json!({"0.spec.version": "0.8.0"}), "replaces-nodes"),
        (
            json!({"0.spec.valuesFiles": ["values-big.yaml"]}),
            "may-replace-nodes",
        ),
        (json!({"0.spec.chart": "other"}), "deletes-pool"),
        (
            json!({"2.spec.url": "https://b.example"}),
            "may-replace-nodes",
        ),
        (json!({"2.metadata.name": "other"}), "none cannot-tell"),
    ];
    for (changes, expected) in cases {
        assert_eq!(change(base.clone(), changes.clone()), expected, "{changes}");
    }
}

#[test]
fn the_values_files_of_a_chart_template_may_replace_nodes() {
    let template = json!({"chart": "gpu-node-pool", "version": "0.8.0", "sourceRef": {"kind": "HelmRepository", "name": "gs"}});
    let base = json!({"1.spec.chartRef": null, "1.spec.chart.spec": template});
    let with = |changes| change(base.clone(), changes);
    assert_eq!(with(json!({"1.spec.chart.spec.interval": "1m"})), "none");
    assert_eq!(
        with(json!({"1.spec.chart.spec.valuesFiles": ["values-big.yaml"]})),
        "may-replace-nodes"
    );
}

#[test]
fn a_version_that_moves_without_its_digest_changes_nothing_and_says_so() {
    let pinned = json!({"0.spec.ref": {"tag": "0.6.0", "digest": digest("a")}});
    assert_eq!(
        change(pinned.clone(), json!({"0.spec.ref.tag": "0.8.0"})),
        "none stale-digest"
    );
    let both = json!({"0.spec.ref": {"tag": "0.8.0", "digest": digest("b")}});
    assert_eq!(change(pinned, both), "replaces-nodes");
    assert_eq!(
        change(
            json!({"0.spec.ref": {"digest": digest("a")}}),
            json!({"0.spec.ref.tag": "0.8.0"})
        ),
        "none"
    );
}

#[test]
fn a_stale_digest_is_shown_in_the_request_that_has_it() {
    let with = |version| {
        file(
            "wc1.yaml",
            request(json!({"pools.0.chart": {"version": version, "digest": digest("a")}})),
        )
    };
    let findings = plan_of(&with("0.7.7"), &with("0.8.0")).findings;
    assert_eq!(
        brief(&findings),
        ["warning stale-digest pools[0].chart.digest"]
    );
    assert_eq!(findings[0].file.as_deref(), Some("wc1.yaml"));
}

#[test]
fn another_address_uninstalls_only_if_it_may_hold_another_name() {
    let mirror = || json!({"0.spec.url": "oci://r.io/mirrored-pool"});
    assert_eq!(change(json!({}), mirror()), "may-replace-nodes cannot-tell");
    assert_eq!(
        change(json!({"0.spec.ref.digest": digest("a")}), mirror()),
        "none"
    );
    assert_eq!(
        change(
            json!({"1.spec.upgrade.chartNameChangeStrategy": "InPlaceUpdate"}),
            mirror()
        ),
        "may-replace-nodes"
    );
}

#[test]
fn a_companion_is_missed_unless_its_pools_go_too() {
    let with = |changes| file("wc1.yaml", request(changes));
    let old = with(json!({"operator.chart.version": "1.3.0"}));
    assert_eq!(outcome(&old, &with(json!({}))), "none companion-removed");
    assert_eq!(outcome(&old, &with(json!({"pools": []}))), "deletes-pool");
}

#[test]
fn the_gpu_pools_of_a_vultr_cluster_are_pools() {
    let without = documents(&read("fixtures/vultr-cluster.yaml")).remove(0);
    let gpus = json!({"name": "gpus", "role": "GPU", "plan": "vcg-l40s-16c-180g-48vram", "maxNodeCount": 2, "gpu": {"acceleratorType": "nvidia-l40s"}});
    let with = edited(without.clone(), json!({"spec.nodePools.1": gpus}));
    let to = |new: &Value| outcome(&file("c.yaml", &with), &file("c.yaml", new));
    assert_eq!(to(&without), "deletes-pool");
    assert_eq!(to(&json!({"kind": "Namespace"})), "deletes-pool");
    assert_eq!(
        to(&edited(
            with.clone(),
            json!({"spec.nodePools.1.maxNodeCount": 3})
        )),
        "in-place"
    );
    assert_eq!(
        to(&edited(
            with.clone(),
            json!({"spec.nodePools.1.plan": "vcg-l40s-32c-375g-96vram"})
        )),
        "replaces-nodes"
    );
    assert_eq!(
        outcome(&file("c.yaml", without), &file("c.yaml", &with)),
        "creates-pool"
    );
}

#[test]
fn a_folder_does_not_differ_from_its_own_import() {
    let secret = json!([{"kind": "Secret", "name": "more"}]);
    let referring = file("p.yaml", pool_file(json!({"1.spec.valuesFrom": secret})));
    let plain = holder("Secret", "more", "pool: {sizes: [xlarge]}");
    let folders = [
        referring.clone(),
        referring.with("s.yaml", &plain),
        referring.with("s.yaml", edited(plain, json!({"sops.mac": "ENC[x]"}))),
        file("app/p.yaml", pool_file(json!({}))).with("ks.yaml", flux("pools", "./app", json!({}))),
        file("p.yaml", pool_file(json!({})))
            .with(
                "unlisted.yaml",
                pool_file(json!({})).replace("gpu-l4", "other"),
            )
            .with("vultr.yaml", read("fixtures/vultr-cluster.yaml"))
            .with("kustomization.yaml", "resources: [p.yaml, vultr.yaml]"),
    ];
    for folder in folders {
        let repository = folder.repository();
        let import = [Source::new(
            "wc1.yaml",
            repository
                .import(&ImportOptions::default())
                .unwrap()
                .to_yaml(),
        )];
        for plan in [
            plan(repository.sources(), &import),
            plan(&import, repository.sources()),
        ] {
            assert_eq!(plan.unwrap().to_string(), "No changes.\n", "{folder:#?}");
        }
    }
}

#[test]
fn an_import_keeps_the_nodes_wherever_their_accelerator_is_written() {
    for kind in ["ConfigMap", "Secret"] {
        let changes = json!({"1.spec.valuesFrom": [{"kind": kind, "name": "more"}], "1.spec.values.pool.accelerator": null, "1.spec.values.pool.maxSize": null});
        let values = holder(
            kind,
            "more",
            "pool: {accelerator: nvidia-t4, maxSize: {nvidia.com/gpu: '8'}}",
        );
        let folder = file("p.yaml", pool_file(changes))
            .with("more.yaml", values)
            .repository();
        let import = source(folder.import(&ImportOptions::default()).unwrap().to_yaml());
        assert_eq!(
            summary(&plan(folder.sources(), &import).unwrap()),
            "none",
            "{kind}"
        );
    }
}
