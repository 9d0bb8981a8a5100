//! The delivery formats whose tools, or targets, run here.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{Run, gpu_pool, isolated, run};
use crate::installation::Installation;
use crate::rig::*;
use crate::support::*;

/// Sets OpenTofu up for the rig in this folder, and gives a way to run it there.
fn opentofu_in(folder: &Path) -> impl Fn(&[&str]) -> Run {
    let provider = format!(
        "provider \"kubernetes\" {{\n  config_path = \"{}\"\n}}\n",
        state("kubeconfig")
    );
    fs::write(folder.join("provider.tf"), provider).unwrap();
    let tofu = move |arguments: &[&str]| {
        let mut command = isolated("tofu");
        command.current_dir(folder).env("CHECKPOINT_DISABLE", "1");
        run(command.args(arguments).arg("-no-color"), "")
    };
    let plugins = format!("-plugin-dir={}/plugins", setting("RIG_TOOLS"));
    tofu(&["init", &plugins]).ok();
    tofu
}

#[test]
#[ignore = "needs .ci/rig"]
fn the_argo_cd_output_passes_strict_server_side_apply() {
    let output = gpu_pool(
        &["compose", "-", "--output", "argocd"],
        generated("argo", 20),
    )
    .ok();
    assert_all_stored(&apply(&output), &documents(&output));
}

#[test]
#[ignore = "needs .ci/rig"]
fn kubectl_prunes_a_removed_pools_wrappers_and_not_those_of_a_namesake_cluster() {
    let apply_for = |organization: &str, pools: Value| {
        let request = request(json!({"cluster.organization": organization, "pools": pools}));
        let wrappers = gpu_pool(&["compose", "-", "--output", "crossplane"], request).ok();
        let selector =
            format!("giantswarm.io/cluster=wc1,gpu-pool-composer/namespace=org-{organization}");
        let kind = "--prune-allowlist=kubernetes.crossplane.io/v1alpha2/Object";
        tool(
            "kubectl",
            &["apply", "-f", "-", "--prune", kind, "-l", &selector],
            &wrappers,
        )
        .ok();
    };
    apply_for("left", json!([pool("gpu-l4"), pool("gpu-more")]));
    apply_for("right", json!([pool("gpu-more")]));
    apply_for("left", json!([pool("gpu-l4")]));

    let wrappers = get("objects.kubernetes.crossplane.io", "default");
    let names: Vec<&Value> = wrappers.iter().map(|it| &it["metadata"]["name"]).collect();
    assert_eq!(
        names,
        [
            "helmrelease.org-left.wc1-gpu-l4",
            "helmrelease.org-right.wc1-gpu-more",
            "ocirepository.org-left.wc1-gpu-l4",
            "ocirepository.org-right.wc1-gpu-more",
        ]
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn opentofu_applies_the_terraform_output_and_then_updates_in_place() {
    let awkward: Value = generate::AWKWARD
        .iter()
        .filter(|text| **text != "<<")
        .map(|text| (*text, *text))
        .collect();
    let awkward =
        request(json!({"cluster.organization": "tofu", "pools.0.extraValues.global": awkward}));
    let others = generated("tofu", 4);
    let folder = TempDir::new().unwrap();
    let write = |request: &Value| {
        let module = gpu_pool(
            &["compose", "-", "--output", "terraform"],
            format!("{others}{request}"),
        )
        .ok();
        fs::write(folder.path().join("pools.tf.json"), module).unwrap();
        objects(&composed(&format!("{others}{request}")))
            .into_iter()
            .filter(|object| object["kind"] != "Secret")
            .collect::<Vec<_>>()
    };
    let stored = || get("helmreleases,ocirepositories", "org-tofu");

    let expected = write(&awkward);
    let tofu = opentofu_in(folder.path());
    tofu(&["apply", "-auto-approve"]).ok();
    assert_all_stored(&stored(), &expected);
    tofu(&["plan", "-detailed-exitcode"]).ok();

    let uid = || find(&stored(), "HelmRelease", "wc1-gpu-l4")["metadata"]["uid"].clone();
    let (before, expected) = (
        uid(),
        write(&edited(awkward, json!({"pools.0.maxGpus": 8}))),
    );
    assert!(
        tofu(&["apply", "-auto-approve"])
            .ok()
            .contains("0 added, 1 changed, 0 destroyed")
    );
    assert_all_stored(&stored(), &expected);
    assert_eq!(uid(), before);
}

#[test]
#[ignore = "needs .ci/rig"]
fn what_opentofu_has_applied_is_neither_changed_nor_deleted() {
    let (it, folder) = (Installation::new("managed"), TempDir::new().unwrap());
    let compose = ["compose", "-", "--output", "terraform"];
    let module = gpu_pool(&compose, it.request(json!({}))).ok();
    fs::write(folder.path().join("pools.tf.json"), module).unwrap();
    opentofu_in(folder.path())(&["apply", "-auto-approve"]).ok();

    let before = it.owned();
    assert_eq!(before.len(), 2);
    for run in [
        it.apply(&it.request(json!({"pools.0.maxGpus": 8})), &[]),
        it.run("delete", &["--name", "gpu-l4", "--force"]),
    ] {
        assert!(run.stderr.contains("Terraform"), "{run:?}");
        run.fails(1, "error[not-ours]");
    }
    assert_eq!(it.owned(), before);
}
