//! The whole result of a creation.

use gpu_pool_composer::live::{self, CreateResult, DeleteResult, WorkloadAccess};
use gpu_pool_composer::plan::Plan;
use gpu_pool_composer::{api_schema, tool_schemas};
use serde_json::{Value, from_value, json};

use super::installation::*;
use crate::memory_cluster::{assert_warns, writes_of};
use crate::support::*;
use crate::workload_objects::*;

const LOGIN: &str = "global: {connectivity: {baseDomain: acme.example.io}, components: {containerd: \
    {containerRegistries: {docker.io: [{endpoint: m.io, credentials: {password: hunter2}}]}}}}";

#[track_caller]
fn assert_valid(schema: &Value, value: &Value) {
    let validator = jsonschema::validator_for(schema).unwrap();
    let faults: Vec<String> = validator
        .iter_errors(value)
        .map(|it| it.to_string())
        .collect();
    assert_eq!(faults, [""; 0]);
    assert!(schema["type"] == "object");
}

#[test]
fn a_dry_run_has_the_whole_result_and_no_write() {
    let it = Installation::new();
    let arguments =
        call(json!({"dryRun": true, "sizes": ["2xlarge", "xlarge"], "zones": ["eu-central-1b"]}));
    let decided = it.try_create(&arguments).unwrap();
    assert!(decided.writes.is_empty());
    assert_eq!(writes_of(&decided.result.plan).len(), 7);
    let result = json!(decided.result);
    let expected = json!({
        "cluster": "wc1", "namespace": "org-acme", "pool": "gpu-l4", "mode": "apply", "dryRun": true, "chartVersion": "0.8.0",
        "kubernetesVersion": "1.34.10", "controlPlaneVersion": "1.34.10", "machineImage": IMAGE, "zones": ["eu-central-1b"],
        "gpuOperator": {"status": "absent", "evidence": []}, "serving": {"status": "absent", "evidence": []},
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(result[key], *value, "{key}");
    }
    assert_eq!(result["sizes"][0]["instanceType"], "g6.2xlarge");
    assert_eq!(result["sizes"][1]["pricePerHourUSD"], 1.0064);
    assert_eq!(result["manifests"].as_array().unwrap().len(), 7);
}

#[test]
fn the_request_composes_the_manifests_and_neither_has_a_credential() {
    let mut it = Installation::new();
    it.access = WorkloadAccess::ManagementCluster;
    it.management
        .edit("ConfigMap", "user-values", json!({"data.values": LOGIN}));
    let first = it.create(json!({"manifests": true})).unwrap();
    let secret = find(&first.manifests, "Secret", "wc1-gpu-l4-values");
    assert_eq!(secret["stringData"], json!({"values.yaml": "<redacted>"}));
    let flux_objects = |result: &CreateResult| {
        let mut manifests = result.manifests.clone();
        manifests.retain(|it| it["apiVersion"] != "v1");
        manifests
    };
    assert_eq!(
        objects(&first.request.compose().unwrap()),
        flux_objects(&first)
    );

    // Composed for the second pool alone, the companions would lose the first.
    let second = it
        .create(json!({"name": "gpu-l4-b", "manifests": true}))
        .unwrap();
    assert_eq!(
        objects(&second.request.compose().unwrap()),
        flux_objects(&second)[..2]
    );

    let planted =
        json!({"spec.values.global.mine": "hunter2", "metadata.annotations.note": "hunter2"});
    it.management.edit("HelmRelease", POOL, planted);
    let again = it.create(json!({"maxGpus": 8, "manifests": true})).unwrap();
    let values = &find(&again.manifests, "HelmRelease", POOL)["spec"]["values"];
    assert_eq!(
        json!([values["global"]["mine"], values["pool"]["maxSize"]]),
        json!(["<redacted>", {"nvidia.com/gpu": "8"}])
    );
    for result in [first, second] {
        assert!(!format!("{}{result:?}", json!(result)).contains("hunter2"));
    }
    assert!(
        !json!([again.manifests, again.plan])
            .to_string()
            .contains("hunter2")
    );
}

#[test]
fn without_access_or_charts_the_result_says_what_it_lacks() {
    let mut it = Installation::new();
    it.access = WorkloadAccess::ManagementCluster;
    let result = it.create(json!({"cache": true})).unwrap();
    assert_warns(
        &result.plan.findings,
        "not-seen",
        "cluster: the workload cluster was not read",
    );
    assert_warns(
        &result.plan.findings,
        "not-seen",
        "chartVersion: no chart was read",
    );
    let result = json!(result);
    assert_eq!(result["gpuOperator"]["status"], "unknown");
    for note in [
        &result["serving"]["reason"],
        &result["presetFit"]["note"],
        &result["zonesNote"],
    ] {
        assert!(
            note.as_str()
                .unwrap()
                .contains("the workload cluster was not read")
        );
    }
    assert_eq!(result["prefetchNote"], "the charts were not read");
}

#[test]
fn results_and_refusals_fit_their_schemas_and_read_back() {
    let mut it = Installation::new();
    it.put(cache(SERVING, "hf-cache", Some("eu-central-1b")));
    let [create, delete, ..] = &tool_schemas()[..] else {
        panic!("it lacks tools")
    };
    let arguments = json!({"cluster": "wc1", "name": "gpu-l4", "cache": true, "mode": "apply", "dryRun": false});
    assert_valid(&create.input_schema, &arguments);
    assert!(!jsonschema::is_valid(
        &create.input_schema,
        &json!({"cluster": "wc1", "name": "GPU"})
    ));
    assert!(!create.input_schema.to_string().contains("$ref"));

    let created = json!(it.create(arguments).unwrap());
    assert_valid(&create.output_schema, &created);
    assert_eq!(
        json!(from_value::<CreateResult>(created.clone()).unwrap()),
        created
    );
    assert_eq!(
        from_value::<Plan>(created.clone()).unwrap().objects.len(),
        7
    );
    let mut of_api = api_schema();
    of_api["$ref"] = "#/$defs/CreateResult".into();
    assert!(jsonschema::is_valid(&of_api, &created) && !jsonschema::is_valid(&of_api, &json!({})));

    let status = it.status();
    assert_eq!(
        from_value::<live::ClusterStatus>(json!(status)).unwrap(),
        status
    );
    let refusal = it.create(json!({"maxGpus": 0})).unwrap_err();
    assert_valid(&create.refusal_schema, &json!({"findings": refusal}));

    it.put([config("decode")]);
    let deleted = json!(it.delete(json!({})).unwrap());
    assert_valid(&delete.output_schema, &deleted);
    assert_eq!(
        json!(from_value::<DeleteResult>(deleted.clone()).unwrap()),
        deleted
    );
}
