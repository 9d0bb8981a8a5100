//! The GPU operator, the serving slice and `modelServing.gpuPool`.

use gpu_pool_composer::request::{GpuPool, Scheduling};
use serde_json::{Value, from_value, json};

use crate::support::*;

fn values_of(name: &str, request: &impl ToString) -> Value {
    find(&objects(&composed(request)), "HelmRelease", name)["spec"]["values"].clone()
}

#[test]
fn feature_discovery_covers_the_pools_of_every_document() {
    let documents = format!(
        "{}\n{}",
        request(json!({"operator.chart.version": "1.3.0"})),
        request(json!({"pools.0.name": "first"}))
    );
    assert_eq!(
        discovered_pools(&values_of("wc1-gpu-operator", &documents)),
        &json!(["wc1-first", "wc1-gpu-l4"])
    );
}

#[test]
fn companions_follow_the_pools_of_their_own_document() {
    let with_operator =
        |name| request(json!({"cluster.name": name, "operator.chart.version": "1.3.0"}));
    let documents = [
        with_operator("wc1"),
        request(json!({"cluster.name": "wc2"})),
        with_operator("wc3"),
    ];
    let composition = composed(&format!(
        "{}{}{}{}",
        documents[0],
        documents[1],
        documents[2],
        request(json!({"pools.0.name": "later"}))
    ));
    let releases = composition
        .objects()
        .iter()
        .filter(|object| object.kind() == "HelmRelease");
    assert_eq!(
        releases
            .map(|release| &release.metadata().name)
            .collect::<Vec<_>>(),
        [
            "wc1-gpu-l4",
            "wc1-gpu-operator",
            "wc2-gpu-l4",
            "wc3-gpu-l4",
            "wc3-gpu-operator",
            "wc1-later"
        ]
    );
}

#[test]
fn sharing_is_written_with_the_device_plugins_keys() {
    let values = values_of(
        "wc1-gpu-operator",
        &request(json!({"operator": {"chart": {"version": "1.3.0"}, "mps": {"replicas": 3}}})),
    );
    let config = &values["gpu-operator"]["devicePlugin"]["config"];
    let entry = &documents(
        config["data"][config["default"].as_str().unwrap()]
            .as_str()
            .unwrap(),
    )[0];
    assert_eq!(
        entry,
        &json!({"version": "v1", "sharing": {"mps": {"resources": [{"name": "nvidia.com/gpu", "replicas": 3}]}}})
    );
}

#[test]
fn impossible_sharing_is_refused() {
    let with = |options: Value| {
        findings_of(&request(
            json!({"pools.0.maxGpus": 1, "operator": edited(options, json!({"chart.version": "1.3.0"}))}),
        ))
    };
    assert_eq!(
        brief(&with(json!({"mps": {"replicas": 49}}))),
        ["error out-of-range operator.mps.replicas"]
    );
    assert_eq!(
        brief(&with(
            json!({"mps": {"replicas": 2}, "timeSlicing": {"replicas": 2}})
        )),
        ["error conflict operator.mps"]
    );
    let mig = with(json!({"mig": {"strategy": "single"}}));
    assert_eq!(brief(&mig), ["error mig-unsupported operator.mig"]);
    assert!(mig[0].help.as_ref().unwrap().contains("timeSlicing"));
    let driver = with(json!({"extraValues": {"gpu-operator": {"driver": {"enabled": true}}}}));
    assert_eq!(
        brief(&driver),
        ["error extra-values-override operator.extraValues.gpu-operator.driver.enabled"]
    );
}

#[test]
fn serving_selects_an_only_pool_and_keeps_the_users_choice() {
    let selectors = |changes: Value| {
        let values = values_of(
            "wc1-agent-platform",
            &edited(request(json!({"serving": serving()})), changes),
        );
        ["gpuPool", "serving"].map(|key| {
            values["modelServing"][key]["nodeSelector"]["giantswarm.io/machine-pool"].clone()
        })
    };
    assert_eq!(selectors(json!({})), ["wc1-gpu-l4", "wc1-gpu-l4"]);
    assert_eq!(
        selectors(json!({"pools.1": pool("other")})),
        [Value::Null, Value::Null]
    );
    let chosen = json!({"pools.1": pool("other"), "serving.gpuPool.nodeSelector": {"giantswarm.io/machine-pool": "wc1-other"}});
    assert_eq!(selectors(chosen), [json!("wc1-other"), Value::Null]);
}

#[test]
fn a_toleration_or_selector_that_misses_the_pools_is_a_warning() {
    let cases = [
        (json!({"taint": {"key": ""}}), "taint.key"),
        (json!({"taint": {"value": "true"}}), "taint.value"),
        (json!({"taint": {"effect": "NoExecute"}}), "taint.effect"),
        (
            json!({"nodeSelector": {"generation": "6"}}),
            "nodeSelector.generation",
        ),
        (
            json!({"nodeSelector": {"giantswarm.io/machine-pool": "gpu-l4"}}),
            "nodeSelector[\"giantswarm.io/machine-pool\"]",
        ),
    ];
    for (gpu_pool, path) in cases {
        let findings = findings_of(&request(
            json!({"serving": serving(), "serving.gpuPool": gpu_pool}),
        ));
        assert_eq!(
            brief(&findings),
            [format!("warning misses-pools serving.gpuPool.{path}")]
        );
    }
    assert!(
        findings_of(&request(
            json!({"serving": serving(), "serving.gpuPool.taint.effect": ""})
        ))
        .is_empty()
    );
}

#[test]
fn a_taint_becomes_a_toleration() {
    let toleration = |taint: Value| {
        json!(
            from_value::<GpuPool>(json!({"taint": taint}))
                .unwrap()
                .toleration()
        )
    };
    assert_eq!(
        toleration(json!({})),
        json!({"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"})
    );
    assert_eq!(
        toleration(json!({"key": "a", "value": "b", "effect": ""})),
        json!({"key": "a", "operator": "Equal", "value": "b"})
    );
    assert_eq!(toleration(json!({"key": ""})), Value::Null);
}

#[test]
fn the_pools_toleration_comes_first_and_the_presets_selector_wins() {
    let pool: GpuPool = from_value(json!({"nodeSelector": {"a": "pool", "b": "pool"}})).unwrap();
    let (own, other) = (json!(pool.toleration()), json!({"operator": "Exists"}));
    let preset =
        from_value(json!({"tolerations": [other, own, other], "nodeSelector": {"b": "preset"}}))
            .unwrap();
    assert_eq!(
        json!(pool.schedule(&preset)),
        json!({"tolerations": [own, other], "nodeSelector": {"a": "pool", "b": "preset"}})
    );

    let untainted: GpuPool = from_value(json!({"taint": {"key": ""}})).unwrap();
    assert_eq!(untainted.schedule(&Scheduling::default()), None);
    assert_eq!(json!(untainted.discovery()), json!({"nodeSelector": {}}));
    assert_eq!(
        json!(pool.discovery())["taint"],
        json!({"key": "nvidia.com/gpu", "value": "", "effect": "NoSchedule"})
    );
}

#[test]
fn extra_values_that_composing_would_overwrite_are_refused() {
    let worker = "operator.extraValues.gpu-operator.node-feature-discovery.worker";
    let with_affinity = |affinity: Value| {
        let path = format!("{worker}.affinity.nodeAffinity");
        request(json!({"operator.chart.version": "1.3.0", path: affinity}))
    };
    let term = json!({"matchExpressions": [{"key": "zone", "operator": "Exists"}]});
    let required = "requiredDuringSchedulingIgnoredDuringExecution";
    assert_eq!(
        brief(&findings_of(&with_affinity(
            json!({required: {"nodeSelectorTerms": [term]}})
        )))
        .into_iter()
        .filter(|finding| finding.starts_with("error"))
        .collect::<Vec<_>>(),
        [format!(
            "error extra-values-override {worker}.affinity.nodeAffinity.{required}.nodeSelectorTerms"
        )]
    );

    // A preference stands beside the required terms, so it is kept.
    let preferred = "preferredDuringSchedulingIgnoredDuringExecution";
    let preference = json!([{"weight": 1, "preference": term}]);
    let values = values_of(
        "wc1-gpu-operator",
        &with_affinity(json!({preferred: preference})),
    );
    let kept = &values["gpu-operator"]["node-feature-discovery"]["worker"]["affinity"];
    assert_eq!(kept["nodeAffinity"][preferred], preference);
    assert_eq!(discovered_pools(&values), &json!(["wc1-gpu-l4"]));
}

#[test]
fn a_slices_extra_values_cannot_hold_a_selection_that_composing_would_replace() {
    let selector = json!({"nodeSelector": {"giantswarm.io/machine-pool": "wc1-other"}});
    let findings = findings_of(&request(json!({
        "serving": serving(),
        "serving.extraValues.modelServing": {"gpuPool": selector, "serving": selector},
    })));
    let overridden = brief(&findings)
        .into_iter()
        .filter(|finding| finding.starts_with("error extra-values-override"));
    assert_eq!(overridden.count(), 2, "{findings}");
}
