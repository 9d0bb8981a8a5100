//! A GPUCluster makes its pools on the cluster, so no change to one may pass a gate unseen.

use serde_json::{Value, json};

use super::*;
use crate::support::files::*;
use crate::support::*;

fn composite(changes: Value) -> Value {
    let example = read("bindings/crossplane/example/gpucluster.yaml");
    let mut composite = documents(&example).remove(0);
    composite["spec"]["cluster"]["name"] = "wc2".into();
    edited(composite, changes)
}

#[test]
fn a_composites_pools_are_named_and_counted_as_skipped() {
    let check = |kind| {
        file("c.yaml", composite(json!({"kind": kind})))
            .repository()
            .check()
    };
    let verdict = check("GPUCluster");
    assert_eq!(verdict.checked.to_string(), "0 pools seen, 2 skipped");
    assert_eq!(check("gpucluster").checked, verdict.checked);
    assert!(
        verdict.findings.to_string().contains("wc2-gpu-l40s"),
        "{}",
        verdict.findings
    );
}

#[test]
fn a_plan_names_the_pool_that_a_composite_loses() {
    let old = file("c.yaml", composite(json!({})));
    let new = old.replacing("c.yaml", "gpu-l40s", "gpu-other");
    let findings = plan_of(&old, &new).findings.to_string();
    assert!(findings.contains("wc2-gpu-l40s"), "{findings}");
}

#[test]
fn a_change_to_a_composite_stops_a_plan_wherever_it_stands_and_however_it_is_written() {
    let plain = composite(json!({}));
    let with_variable = composite(json!({"spec.cluster.name": "${cluster}"}));
    let encrypted = composite(json!({"sops.mac": "ENC[one]"}));
    let in_set = json!({"apiVersion": "fluxcd.controlplane.io/v1", "kind": "ResourceSet", "metadata": {"name": "set"}, "spec": {"resources": [plain]}});
    let template = format!(
        "{{{{- if .Values.on }}}}\n{}",
        stream(std::slice::from_ref(&plain))
    );
    let overlay = cluster().with(
        "pools/kustomization.yaml",
        "{resources: [pool.yaml, c.yaml], namespace: org-acme}",
    );
    let texts = [plain, with_variable, encrypted, in_set].map(|it| it.to_string());
    for text in texts.iter().chain([&template]) {
        for (files, name) in [
            (file("p.yaml", pool_file(json!({}))), "c.yaml"),
            (cluster(), "pools/c.yaml"),
            (cluster(), "for-argo-cd/c.yaml"),
            (overlay.clone(), "pools/c.yaml"),
        ] {
            let old = files.with(name, text);
            for new in [
                old.replacing(name, "nvidia-l40s", "nvidia-t4"),
                old.with(name, ""),
            ] {
                let outcome = outcome(&old, &new);
                assert!(
                    outcome.contains("cannot-tell") || outcome.starts_with("error"),
                    "{outcome}: {new:#?}"
                );
            }
        }
    }
}

#[test]
fn an_untouched_composite_its_definition_and_nvidias_namesake_never_stop_a_plan() {
    let old = cluster().with("pools/c.yaml", composite(json!({})));
    let theirs = json!({"apiVersion": "nvidia.com/v1alpha1", "kind": "GPUCluster", "metadata": {"name": "gpu"}, "spec": {"driver": {}}});
    let mut new = old.with("pools/theirs.yaml", theirs);
    for name in ["definition", "composition", "clusterrole"] {
        let shipped = read(format!("bindings/crossplane/install/{name}.yaml"));
        new = new.with(&format!("pools/{name}.yaml"), shipped);
    }
    assert_eq!(outcome(&old, &new), "none");
}
