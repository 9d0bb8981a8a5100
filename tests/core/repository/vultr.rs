//! The GPU pools of a VultrCluster can be out of sight in the same ways as a release.

use serde_json::{Value, json};

use super::*;
use crate::support::files::*;
use crate::support::*;

fn without_gpus() -> Value {
    documents(&read("fixtures/vultr-cluster.yaml")).remove(0)
}

fn with_gpus(plan: &str) -> Value {
    let gpus = json!({"name": "gpus", "role": "GPU", "plan": plan, "gpu": {"acceleratorType": "nvidia-l40s"}});
    edited(without_gpus(), json!({"spec.nodePools.1": gpus}))
}

fn cluster() -> Value {
    with_gpus("vcg-l40s-16c-180g-48vram")
}

fn listed() -> Files {
    file("mc/ks.yaml", flux("clusters", "./app", json!({})))
        .with("app/kustomization.yaml", "resources: [c.yaml]")
        .with("app/c.yaml", stream(&[cluster()]))
}

fn in_resource_set() -> Value {
    json!({"apiVersion": "fluxcd.controlplane.io/v1", "kind": "ResourceSet", "metadata": {"name": "set"}, "spec": {"resources": [cluster()]}})
}

fn in_crossplane_object() -> Value {
    json!({"apiVersion": "kubernetes.crossplane.io/v1alpha2", "kind": "Object", "metadata": {"name": "a"}, "spec": {"forProvider": {"manifest": cluster()}}})
}

#[test]
fn a_cluster_that_goes_out_of_sight_is_neither_deleted_nor_made() {
    let seen = listed();
    let overlay = "{resources: [c.yaml], namespace: default}";
    let encrypted = edited(cluster(), json!({"sops.mac": "ENC[one]"}));
    for hidden in [
        seen.with("app/kustomization.yaml", overlay),
        seen.replacing("app/kustomization.yaml", "resources", "]resources"),
        seen.replacing("mc/ks.yaml", "spec", "]spec"),
        seen.with("app/c.yaml", encrypted),
        seen.with("app/c.yaml", in_resource_set()),
        seen.with("app/c.yaml", in_crossplane_object()),
    ] {
        for plan in [despite_typos(&seen, &hidden), plan_of(&hidden, &seen)] {
            assert_eq!(summary(&plan), "none cannot-tell", "{hidden:#?}");
            assert!(plan.objects.is_empty(), "{plan}");
            assert_eq!(plan.checked.passed_over, 1, "{hidden:#?}");
            let findings = plan.findings.to_string();
            assert!(findings.contains("of pool \"inference-fra"), "{findings}");
        }
    }
}

#[test]
fn an_overlay_that_was_not_built_may_give_a_cluster_its_gpus() {
    let overlay = "{resources: [c.yaml], patches: [{path: gpus.yaml}]}";
    let unbuilt = listed()
        .with("app/c.yaml", without_gpus())
        .with("app/gpus.yaml", cluster())
        .with("app/kustomization.yaml", overlay);
    assert_eq!(outcome(&listed(), &unbuilt), "none cannot-tell");
}

#[test]
fn a_change_in_a_cluster_that_is_out_of_sight_stops_a_plan() {
    let template = format!("{{{{- if .Values.on }}}}\n{}", stream(&[cluster()]));
    for text in [
        in_resource_set().to_string(),
        in_crossplane_object().to_string(),
        template,
    ] {
        let old = file("c.yaml", text).with("p.yaml", pool_file(json!({})));
        let new = old.replacing("c.yaml", "16c-180g-48vram", "32c-375g-96vram");
        assert_eq!(outcome(&old, &new), "none cannot-tell", "{old:#?}");
        assert_eq!(old.repository().check().checked.passed_over, 1);
        assert_eq!(outcome(&old, &old.with("a.yaml", "kind: Role")), "none");
    }
}

#[test]
fn a_variable_without_a_value_leaves_a_cluster_in_doubt() {
    let old = file("c.yaml", with_gpus("${plan}"));
    assert_eq!(checked(&old), ["warning cannot-tell"]);
    assert_eq!(outcome(&old, &old), "none");
    let new = old.replacing("c.yaml", "${plan}", "${other}");
    assert!(plan_of(&old, &new).needs_review);
}

#[test]
fn a_cluster_that_leaves_its_list_is_deleted_and_skipped() {
    let unlisted = listed().with("app/kustomization.yaml", "resources: []");
    assert_eq!(outcome(&listed(), &unlisted), "deletes-pool");
    assert_eq!(checked(&unlisted), ["warning not-applied"]);
    assert_eq!(unlisted.repository().check().checked.passed_over, 1);
}
