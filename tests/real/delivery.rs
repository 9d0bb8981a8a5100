//! The delivery formats whose tools, or targets, run here.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{gpu_pool, isolated, run};
use crate::rig::*;
use crate::support::*;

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
    let tofu = |arguments: &[&str]| {
        run(
            isolated("tofu")
                .current_dir(folder.path())
                .env("CHECKPOINT_DISABLE", "1")
                .args(arguments)
                .arg("-no-color"),
            "",
        )
    };
    fs::write(
        folder.path().join("provider.tf"),
        format!(
            "provider \"kubernetes\" {{\n  config_path = \"{}\"\n}}\n",
            state("kubeconfig")
        ),
    )
    .unwrap();
    let stored = || get("helmreleases,ocirepositories", "org-tofu");

    let expected = write(&awkward);
    tofu(&[
        "init",
        &format!("-plugin-dir={}/plugins", setting("RIG_TOOLS")),
    ])
    .ok();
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
