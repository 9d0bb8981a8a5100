//! `enable_model_serving` and `disable_model_serving`.

use serde_json::json;

use super::installation::*;
use super::teardown::{let_flux_work, serving};
use crate::memory_cluster::{BACKEND, assert_refused, writes_of};
use crate::workload_objects::*;

#[test]
fn enabling_writes_the_slice_and_the_backend_and_no_operator() {
    let mut it = Installation::new();
    let dry_run = it.enable(json!({"dryRun": true})).unwrap();
    assert!(it.management.owned().is_empty() && dry_run.manifests.len() == 3);

    let enabled = it.enable(json!({})).unwrap();
    assert_eq!(writes_of(&enabled.plan), writes_of(&dry_run.plan));
    assert_eq!(enabled.models_host, "models.wc1.acme.example.io");
    assert!(enabled.manifests.is_empty() && it.has(SLICE) && !it.has("wc1-gpu-operator"));
    assert!(it.management.backend(BACKEND).is_object());
    assert!(it.enable(json!({})).unwrap().plan.is_empty());
}

#[test]
fn serving_that_was_enabled_outlives_the_last_pool_whichever_came_first() {
    for is_first in [true, false] {
        let mut it = Installation::new();
        if is_first {
            let _ = it.enable(json!({})).unwrap();
        }
        let _ = it.create(json!({})).unwrap();
        if !is_first {
            let _ = it.enable(json!({})).unwrap();
        }
        let deleted = it.delete(json!({})).unwrap();
        assert!(deleted.last_pool && deleted.slice_kept && !deleted.partial);

        let mut never_had_a_pool = Installation::new();
        let _ = never_had_a_pool.enable(json!({})).unwrap();
        assert_eq!(it.management.owned(), never_had_a_pool.management.owned());
        assert_eq!(
            it.management.backend(BACKEND),
            never_had_a_pool.management.backend(BACKEND)
        );
    }
}

#[test]
fn enabling_beside_someone_elses_serving_is_refused() {
    let mut it = Installation::new();
    it.put([controller()]);
    assert_refused(
        it.enable(json!({})),
        "already-installed",
        "llmisvc-controller-manager",
    );
}

#[test]
fn disabling_is_refused_for_a_served_model_and_by_force_leaves_the_pool() {
    let mut it = serving();
    let refusal = it.disable(json!({})).unwrap_err();
    assert_eq!(errors(&refusal), ["model-served cluster"]);
    assert_eq!(json!(refusal)[0]["about"]["models"], json!(["qwen"]));

    for _ in 0..10 {
        if !it.disable(json!({"force": true})).unwrap().partial {
            break;
        }
        let_flux_work(&mut it);
    }
    assert_eq!(
        it.management.owned(),
        [
            "HelmRelease wc1-gpu-l4",
            "HelmRelease wc1-gpu-operator",
            "OCIRepository wc1-gpu-l4",
            "OCIRepository wc1-gpu-operator"
        ]
    );
    assert_eq!(
        errors(&it.disable(json!({})).unwrap_err()),
        ["not-found cluster"]
    );
}

#[test]
fn disabling_refuses_a_slice_that_runs_more_than_serving_or_cannot_be_seen() {
    let mut it = serving();
    it.outage = Some("no route");
    assert_refused(it.disable(json!({"force": true})), "not-seen", "no route");

    it.outage = None;
    it.management.edit(
        "HelmRelease",
        SLICE,
        json!({"spec.values.components.kagent.enabled": true}),
    );
    let before = it.management.content();
    assert!(it.disable(json!({"force": true})).is_err());
    assert_eq!(it.management.content(), before);
}

#[test]
fn only_the_server_can_turn_a_running_cache_off() {
    let mut it = Installation::new();
    let _ = it.enable(json!({"cache": true})).unwrap();
    assert_refused(it.enable(json!({"cache": false})), "cache-in-use", SLICE);
    it.management.options.force = true;
    let _ = it.enable(json!({"cache": false})).unwrap();
    assert_eq!(
        it.management.values(SLICE)["modelServing"]["cache"]["enabled"],
        false
    );
}
