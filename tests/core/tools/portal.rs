//! What a language model and the Dev Portal get.

use gpu_pool_composer::live::portal_fields;
use gpu_pool_composer::tool_schemas;
use serde_json::{Value, json};

use super::installation::*;
use super::teardown::serving;
use crate::memory_cluster::assert_refused;
use crate::workload_objects::*;

fn fields(answer: Value) -> Value {
    json!(portal_fields(&answer).unwrap())
}

#[test]
fn the_five_tools_schemas_take_at_most_24_kb_and_have_no_format() {
    let tools = tool_schemas();
    let schemas = tools
        .iter()
        .map(|it| json!([it.input_schema, it.output_schema]));
    let text = json!(schemas.collect::<Vec<_>>()).to_string();
    assert!(tools.len() == 5 && text.len() <= 24_000, "{}", text.len());
    assert!(!text.contains("\"format\"") && !text.contains("$ref"));
    let result = &tools[0].output_schema["properties"];
    assert_eq!(result["request"], json!({"type": "object"}));
    assert_eq!(result["manifests"]["items"], json!({"type": "object"}));
}

#[test]
fn a_result_has_each_price_once_and_manifests_only_in_a_dry_run_or_when_asked() {
    let result = |arguments| json!(Installation::new().create(arguments).unwrap());
    assert_eq!(result(json!({})).to_string().matches("1.0064").count(), 1);
    for (arguments, has_manifests) in [
        (json!({}), false),
        (json!({"dryRun": true}), true),
        (json!({"manifests": true}), true),
        (json!({"dryRun": true, "manifests": false}), false),
    ] {
        assert_eq!(result(arguments)["manifests"].is_array(), has_manifests);
    }
}

#[test]
fn a_busy_pool_is_refused_with_its_nodes_and_the_models_to_unload() {
    let mut it = serving();
    it.put([predictor(
        SERVING,
        "qwen",
        json!({"spec.nodeName": "node-aaaaa"}),
    )]);
    it.put([
        model(SERVING, "llama"),
        predictor(SERVING, "llama", json!({})),
    ]);
    let refused = &fields(json!(it.delete(json!({})).unwrap_err()))["refused"];
    assert_eq!(
        json!([refused["nodes"], refused["models"], refused["unscheduled"]]),
        json!([["node-aaaaa"], ["qwen", "llama"], ["llama"]])
    );
    assert!(refused["hint"].as_str().unwrap().contains("unload qwen"));
}

#[test]
fn the_cache_is_given_with_its_price_and_a_refusal_with_its_claims() {
    let mut it = Installation::new();
    assert_eq!(
        fields(json!(it.clone().create(json!({})).unwrap()))["cache"]["enabled"],
        false
    );

    it.put(cache(SERVING, "hf-cache", Some("eu-central-1b")));
    let elsewhere = json!({"cache": true, "zones": ["eu-central-1a", "eu-central-1c"]});
    let zone = &fields(json!(it.create(elsewhere).unwrap_err()))["refused"]["cacheZone"];
    assert_eq!(
        json!([zone["claimName"], zone["claimZone"], zone["zones"]]),
        json!([
            "hf-cache",
            "eu-central-1b",
            ["eu-central-1a", "eu-central-1c"]
        ])
    );

    let mut two = it.clone();
    two.put(cache(
        SERVING,
        "hf-cache-eu-central-1a",
        Some("eu-central-1a"),
    ));
    let refused = &fields(json!(two.create(json!({"cache": true})).unwrap_err()))["refused"];
    assert_eq!(
        refused["cacheClaims"]["claims"].as_array().unwrap().len(),
        2
    );

    let created = fields(json!(it.create(json!({"cache": true})).unwrap()));
    assert_eq!(
        created["cache"],
        json!({"enabled": true, "claim": "model-serving/hf-cache", "exists": true, "capacity": "100Gi", "monthlyPriceUSD": 27.37})
    );
    assert!(created["refused"].is_null() && created["warnings"][0].is_string());

    let refused = &fields(json!(it.create(json!({"cache": false})).unwrap_err()))["refused"];
    assert_eq!(refused["cacheOn"]["claimName"], "hf-cache");
    assert!(portal_fields(&json!({"not": "an answer"})).is_none());
}

#[test]
fn no_help_asks_for_what_the_caller_cannot_do() {
    let mut it = Installation::new();
    it.put(cache(SERVING, "hf-cache", Some("eu-central-1b")));
    let _ = it.create(json!({"cache": true})).unwrap();
    assert_refused(
        it.create(json!({"cache": false})),
        "cache-in-use",
        "(keep the cache on)",
    );

    let mut behind = Installation::new();
    behind.management.edit(
        "KubeadmControlPlane",
        "wc1",
        json!({"spec.version": "v1.33.1"}),
    );
    assert_refused(
        behind.create(json!({})),
        "version-skew",
        "upgrade the cluster",
    );

    let mut expired = Installation::new();
    let _ = expired.create(json!({"dryRun": true})).unwrap();
    let first = expired
        .reads
        .borrow()
        .iter()
        .find(|read| read.resource == "clusters")
        .cloned();
    expired.fault = first.map(|read| (read, 401));
    let refusal = expired.create(json!({})).unwrap_err().to_string();
    assert!(
        refusal.contains("log in") && !refusal.contains("let the account"),
        "{refusal}"
    );
}
