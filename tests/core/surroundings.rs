//! What the region and the companions mean for a pool, wherever each of them is written.

use gpu_pool_composer::plan::plan;
use gpu_pool_composer::{Findings, check};
use serde_json::{Value, json};

use crate::support::*;

#[track_caller]
fn gives(changes: Value, expected: &[&str]) -> Findings {
    let findings = findings_of(&request(changes.clone()));
    assert_eq!(brief(&findings), expected, "{changes}");
    findings
}

fn in_manifests(changes: Value) -> Vec<String> {
    let request = edited(
        request(changes),
        json!({"allow": ["not-offered", "gpus-renamed"]}),
    );
    brief(&check(&source(composed(&request).to_yaml())))
}

fn operator(mode: &str, sharing: Value) -> Value {
    json!({"chart": {"version": "1.3.0"}, mode: sharing})
}

const NOT_OFFERED: &str = "error not-offered pools[0].accelerator";

#[test]
fn a_region_without_the_pools_gpu_names_those_that_it_has() {
    let findings = gives(json!({"cluster.region": "eu-west-1"}), &[NOT_OFFERED]);
    assert_eq!(
        findings[0].help.as_deref(),
        Some("it has nvidia-a10g, nvidia-t4; if the table is out of date, allow `not-offered`")
    );
    let findings = gives(json!({"cluster.region": "ca-west-1"}), &[NOT_OFFERED]);
    assert!(
        findings
            .to_string()
            .contains("it has none of the chart's accelerators")
    );
    gives(
        json!({"cluster.region": "eu-west-1", "pools.0.accelerator": "nvidia-t4"}),
        &[],
    );
    gives(json!({"cluster.region": "mx-central-1"}), &[]);
    gives(
        json!({"cluster.region": "eu-west-1a"}),
        &["error invalid-value cluster.region"],
    );
}

#[test]
fn any_pools_zones_tell_the_region() {
    let t4 = edited(
        pool("gpu-t4"),
        json!({"accelerator": "nvidia-t4", "zones": ["eu-west-1a"]}),
    );
    gives(json!({"pools.1": t4}), &[NOT_OFFERED]);
    assert_eq!(
        in_manifests(json!({"pools.1": t4})),
        ["error not-offered spec.values.pool.accelerator"]
    );
    gives(
        json!({"pools.0.zones": ["us-west-1-lax-1a"]}),
        &[NOT_OFFERED],
    );
}

#[test]
fn all_zones_of_a_cluster_lie_in_its_region() {
    gives(
        json!({"cluster.region": "eu-central-1", "pools.0.zones": ["us-east-1a", "eu-central-1a"]}),
        &["error conflict pools[0].zones[0]"],
    );
    let in_zone = |name, zone| edited(pool(name), json!({"zones": [zone]}));
    let pools = [
        in_zone("first", "eu-central-1a"),
        in_zone("second", "us-east-1a"),
    ];
    gives(
        json!({"pools": pools}),
        &["error conflict pools[1].zones[0]"],
    );
    let apart = pools
        .map(|pool| composed(&request(json!({"pools": [pool]}))).to_yaml())
        .join("---\n");
    assert_eq!(
        brief(&check(&source(apart))),
        ["error conflict spec.values.pool.zones[0]"]
    );
}

#[test]
fn the_region_never_reaches_the_objects() {
    let with_region = composed(&request(json!({"cluster.region": "eu-central-1"})));
    assert_eq!(
        with_region.to_yaml(),
        composed(&request(json!({}))).to_yaml()
    );
}

#[test]
fn shared_gpus_lower_the_stated_number_of_nodes() {
    for mode in ["timeSlicing", "mps"] {
        let changes = json!({"operator": operator(mode, json!({"replicas": 4}))});
        gives(
            changes.clone(),
            &["warning sharing-uses-limit pools[0].maxGpus"],
        );
        assert_eq!(
            in_manifests(changes.clone()),
            ["warning sharing-uses-limit spec.values.pool.maxSize[\"nvidia.com/gpu\"]"]
        );
        let manifests = composed(&request(changes.clone())).to_yaml();
        for new in [request(changes).to_string(), manifests] {
            let text = plan(&[], &source(new)).unwrap().to_string();
            assert!(
                text.contains("at most    1 node (4 if they launch together), 4 GPUs"),
                "{text}"
            );
        }
    }
    // What the warning advises gives two nodes, however they launch.
    let by_cpu = json!({
        "operator": operator("mps", json!({"replicas": 4})),
        "pools.0.sizes": ["xlarge"], "pools.0.maxGpus": 8, "pools.0.limits.cpu": 8,
    });
    gives(by_cpu.clone(), &[]);
    let pool = composed(&request(by_cpu)).pools()[0].clone();
    assert_eq!((pool.max_nodes, pool.max_nodes_at_once), (2, 2));
}

#[test]
fn renamed_gpus_are_refused() {
    let changes =
        json!({"operator": operator("mps", json!({"replicas": 2, "renameByDefault": true}))});
    gives(
        changes.clone(),
        &["error gpus-renamed operator.mps.renameByDefault"],
    );
    assert_eq!(
        in_manifests(changes),
        ["error gpus-renamed spec.values.gpu-operator.devicePlugin.config"]
    );
}

#[test]
fn sharing_that_was_written_by_hand_counts_too() {
    let text =
        "version: v1\nsharing: {timeSlicing: {resources: [{name: nvidia.com/gpu, replicas: 2}]}}";
    let config = json!({"create": true, "name": "mine", "default": "all", "data": {"all": text}});
    let composition = composed(&request(json!({
        "operator.chart.version": "1.3.0", "operator.extraValues.gpu-operator.devicePlugin.config": config,
    })));
    assert_eq!(composition.pools()[0].max_nodes, 2);
}

#[test]
fn sharing_in_a_manifest_has_the_bounds_of_a_request() {
    let errors = |sharing: Value| {
        let mut objects = objects(&composed(&request(
            json!({"operator": operator("mps", json!({"replicas": 4}))}),
        )));
        let config = &mut objects[3]["spec"]["values"]["gpu-operator"]["devicePlugin"]["config"];
        config["data"]["other"] = json!({"version": "v1", "sharing": sharing})
            .to_string()
            .into();
        let findings = brief(&gpu_pool_composer::check(&source(files::stream(&objects))));
        let errors = findings
            .iter()
            .filter_map(|it| it.strip_prefix("error ")?.split(' ').next());
        errors.collect::<Vec<_>>().join(" ")
    };
    let of =
        |replicas: Value| json!({"resources": [{"name": "nvidia.com/gpu", "replicas": replicas}]});
    for (sharing, expected) in [
        (json!({"mps": of(json!(48))}), ""),
        (json!({"timeSlicing": of(json!(49))}), ""),
        (json!({"mps": of(json!(49))}), "out-of-range"),
        (json!({"mps": of(json!(1))}), "out-of-range"),
        (json!({"timeSlicing": of(json!(0))}), "out-of-range"),
        (
            json!({"timeSlicing": of(json!(2)), "mps": of(json!(2))}),
            "conflict",
        ),
    ] {
        assert_eq!(errors(sharing.clone()), expected, "{sharing}");
    }
}

#[test]
fn every_change_of_sharing_gives_the_config_map_another_name() {
    let name = |mode, sharing| {
        let objects = objects(&composed(&request(
            json!({"operator": operator(mode, sharing), "allow": ["gpus-renamed"]}),
        )));
        objects[3]["spec"]["values"]["gpu-operator"]["devicePlugin"]["config"]["name"].clone()
    };
    assert_eq!(
        [
            name("timeSlicing", json!({"replicas": 4})),
            name("timeSlicing", json!({"replicas": 8})),
            name("mps", json!({"replicas": 8})),
            name("mps", json!({"replicas": 8, "renameByDefault": true})),
        ],
        [
            "gpu-sharing-timeslicing-4",
            "gpu-sharing-timeslicing-8",
            "gpu-sharing-mps-8",
            "gpu-sharing-mps-8-renamed"
        ]
    );
}

#[test]
fn the_slim_runtime_is_warned_of_beside_a_t4_only() {
    let registry = "kserve-runtime-configs.kserve.llmisvcConfigs.imageRegistry";
    let with = |accelerator, runtime| {
        let slice = edited(
            serving(),
            json!({format!("extraValues.{registry}"): format!("mirror.io/giantswarm/{runtime}/")}),
        );
        json!({"pools.0.accelerator": accelerator, "serving": slice})
    };
    let unchecked = "warning extra-values-unchecked serving.extraValues";
    gives(
        with("nvidia-t4", "llm-d-slim"),
        &["warning runtime-mismatch pools[0].accelerator", unchecked],
    );
    assert_eq!(
        in_manifests(with("nvidia-t4", "llm-d-slim")),
        ["warning runtime-mismatch spec.values.pool.accelerator"]
    );
    gives(with("nvidia-t4", "llm-d-fast"), &[unchecked]);
    gives(with("nvidia-l4", "llm-d-slim"), &[unchecked]);
}

#[test]
fn requests_for_one_cluster_tell_each_other_in_either_order() {
    let plain = request(json!({}));
    let telling = request(json!({
        "cluster.region": "eu-north-1", "operator": operator("mps", json!({"replicas": 2})),
        "pools.0.name": "other", "pools.0.maxGpus": 1,
    }));
    let summary = |text: String, path: &str| {
        let composition = composed(&text);
        assert_eq!(
            brief(composition.warnings()),
            [format!("warning sharing-uses-limit {path}")]
        );
        composition
            .pools()
            .iter()
            .find(|it| it.name == "wc1-gpu-l4")
            .unwrap()
            .clone()
    };
    let first = summary(format!("{plain}\n---\n{telling}"), "operator");
    assert_eq!(
        first,
        summary(format!("{telling}\n---\n{plain}"), "pools[0].maxGpus")
    );
    assert!(first.max_nodes == 2 && first.cost.ceiling_per_month_usd.is_some());

    let elsewhere = request(json!({"cluster.region": "us-east-1"}));
    assert!(
        brief(&findings_of(&format!("{telling}\n---\n{elsewhere}")))
            .contains(&"error conflict cluster.region".into())
    );
    let namesake = edited(plain, json!({"cluster.managementCluster": "heron"}));
    assert_eq!(
        composed(&format!("{telling}\n---\n{namesake}")).pools()[1]
            .cost
            .region,
        None
    );
}
