//! What is composed, on a real API server with Flux's real CRDs.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{gpu_pool, isolated, run};
use crate::rig::*;
use crate::support::*;

fn kustomize(manifests: &str) -> String {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("all.yaml"), manifests).unwrap();
    std::fs::write(
        folder.path().join("kustomization.yaml"),
        "resources: [all.yaml]\n",
    )
    .unwrap();
    run(
        isolated("kustomize").args(["build", text(folder.path())]),
        "",
    )
    .ok()
}

#[test]
#[ignore = "needs .ci/rig"]
fn every_fixture_is_accepted_and_reads_back_equal() {
    for path in fixtures() {
        let composition = composed(&read(&path));
        let objects = objects(&composition);
        organization(
            objects[0]["metadata"]["namespace"]
                .as_str()
                .unwrap()
                .trim_start_matches("org-"),
        );
        for manifests in [
            composition.to_yaml(),
            composition.to_json(),
            kustomize(&composition.to_yaml()),
        ] {
            assert_all_stored(&apply(&manifests), &objects);
        }
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn generated_requests_read_back_equal_directly_and_through_kustomize() {
    let requests = generated("direct", 240);
    // Kustomize is quadratic in the number of objects.
    for some in requests.lines().collect::<Vec<_>>().chunks(20) {
        let direct = composed(&some.join("\n"));
        assert_all_stored(&apply(&direct.to_yaml()), &objects(&direct));
        assert_all_stored(&apply(&kustomize(&direct.to_yaml())), &objects(&direct));
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn flux_merges_the_values_that_were_validated() {
    let echo = tempfile::TempDir::new().unwrap();
    files::file("Chart.yaml", "{apiVersion: v2, name: echo, version: 1.0.0}")
        .with(
            "templates/values.yaml",
            "kind: ConfigMap\ndata:\n  values.json: {{ toJson .Values | quote }}",
        )
        .write(echo.path());
    let mut with_secret = 0;
    for request in generated("merged", 25).lines() {
        let composition = composed(&request);
        apply(&composition.to_yaml());
        let release = objects(&composition)
            .into_iter()
            .find(|object| object["kind"] == "HelmRelease")
            .unwrap();
        let shown = tool(
            "flux",
            &[
                "debug",
                "hr",
                release["metadata"]["name"].as_str().unwrap(),
                "-n",
                "org-merged",
                "--show-values",
            ],
            "",
        )
        .ok();

        let (asked, mut expected): (Value, _) = (
            serde_json::from_str(request).unwrap(),
            release["spec"]["values"].clone(),
        );
        if let Some(login) = asked["cluster"].get("registryCredentials") {
            expected["cluster"]["registryCredentials"] = login.clone();
            expected["cluster"]["registryCredentials"]["m.io"]
                .as_object_mut()
                .unwrap()
                .retain(|_, text| text != "");
            with_secret += 1;
        }
        if let Some(proxy) = asked["cluster"].get("proxy") {
            expected["cluster"]["proxy"]["httpProxy"] = proxy["httpProxy"].clone();
        }
        // Flux's own YAML is read back by Helm's reader, which this chart shows as JSON.
        let rendered = tool("helm", &["template", text(echo.path()), "-f", "-"], &shown).ok();
        let values: Value = serde_json::from_str(
            documents(&rendered)[0]["data"]["values.json"]
                .as_str()
                .unwrap(),
        )
        .unwrap();
        assert_eq!(values, expected);
    }
    assert!(with_secret > 3);
}

#[test]
#[ignore = "needs .ci/rig"]
fn deleting_the_cluster_collects_the_pair_and_its_secret() {
    let namespace = organization("collected");
    let cluster = json!({"apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "Cluster", "metadata": {"name": "wc1", "namespace": namespace}});
    let uid = apply(&cluster.to_string())[0]["metadata"]["uid"].clone();
    let changes = json!({"cluster.organization": "collected", "cluster.uid": uid, "cluster.registryCredentials.a~io.password": "x"});
    apply(&composed(&request(changes)).to_yaml());
    let remaining = || get("helmreleases,ocirepositories,secrets", &namespace).len();
    assert_eq!(remaining(), 3);
    tool("kubectl", &["delete", "-f", "-"], &cluster.to_string()).ok();
    eventually("the objects are collected", || remaining() == 0);
}

#[test]
#[ignore = "needs .ci/rig"]
fn what_the_server_and_others_add_is_no_change_and_passes_the_check() {
    let requests = generated("planned", 10);
    apply(&composed(&requests).to_yaml());
    tool(
        "kubectl",
        &[
            "label",
            "helmreleases",
            "--all",
            "-n",
            "org-planned",
            "team=theirs",
        ],
        "",
    )
    .ok();
    let folder = TempDir::new().unwrap();
    let live = folder.path().join("live.yaml");
    std::fs::write(
        &live,
        tool(
            "kubectl",
            &[
                "get",
                "helmreleases,ocirepositories,secrets",
                "-n",
                "org-planned",
                "-o",
                "yaml",
            ],
            "",
        )
        .ok(),
    )
    .unwrap();
    gpu_pool(&["check", text(&live)], "").ok();
    assert_eq!(
        gpu_pool(&["plan", text(&live), "-"], &requests).ok(),
        "No changes. 21 pools seen, 0 skipped.\n"
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn kustomize_builds_a_written_folder_and_flux_substitutes_nothing_in_it() {
    let (folder, requests) = (TempDir::new().unwrap(), generated("folder", 20));
    let pools = folder.path().join("pools");
    gpu_pool(&["compose", "-", "--dir", text(&pools)], &requests).ok();
    let mut expected = objects(&composed(&requests));
    expected.retain(|object| object["kind"] != "Secret");
    assert_all_stored(
        &apply(&run(isolated("kustomize").args(["build", text(&pools)]), "").ok()),
        &expected,
    );

    let kustomization = json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": {"name": "pools", "namespace": "flux-system"},
        "spec": {"interval": "1m", "prune": true, "sourceRef": {"kind": "GitRepository", "name": "a"}, "postBuild": {"substitute": {"a": "b"}}},
    });
    let file = folder.path().join("flux.json");
    std::fs::write(&file, kustomization.to_string()).unwrap();
    let built = tool(
        "flux",
        &[
            "build",
            "kustomization",
            "pools",
            "--dry-run",
            "--path",
            text(&pools),
            "--kustomization-file",
            text(&file),
        ],
        "",
    )
    .ok();
    let mut stored = apply(&built);
    for object in &mut stored {
        object["metadata"]["labels"]
            .as_object_mut()
            .unwrap()
            .retain(|key, _| !key.starts_with("kustomize."));
    }
    assert!(requests.contains("${") && requests.contains("$$"));
    assert_all_stored(&stored, &expected);
}
