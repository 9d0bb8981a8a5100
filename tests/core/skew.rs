//! Pools among manifests are held to their control plane.

use gpu_pool_composer::repository::Repository;
use serde_json::{Value, json};

use crate::fresh_cluster::object;
use crate::support::files::{Files, file, pool_file};
use crate::support::*;

const TOO_NEW: &str = "error version-skew spec.values.pool.kubernetesVersion";
const BEHIND: &str = "warning version-skew spec.values.pool.kubernetesVersion";

fn control_plane(name: &str, version: &str, changes: Value) -> Value {
    let rest = edited(json!({"spec.version": version}), changes);
    object(
        "controlplane.cluster.x-k8s.io/v1beta2",
        "KubeadmControlPlane",
        "org-acme",
        name,
        rest,
    )
}

fn cluster(spec: Value) -> Value {
    object(
        "cluster.x-k8s.io/v1beta2",
        "Cluster",
        "org-acme",
        "wc1",
        json!({"spec": spec}),
    )
}

fn found_in(repository: &Repository) -> Vec<String> {
    brief(&repository.check().findings)
}

fn beside(objects: &[Value]) -> Files {
    file("pools/a.yaml", pool_file(json!({}))).with("cluster.yaml", files::stream(objects))
}

#[test]
fn the_control_plane_is_found_by_name_label_reference_or_topology() {
    let none = json!({});
    let label = json!({"metadata~labels": {"cluster.x-k8s.io/cluster-name": "wc1"}});
    let reference =
        cluster(json!({"controlPlaneRef": {"kind": "KubeadmControlPlane", "name": "cp"}}));
    let cases = [
        (
            vec![control_plane("wc1", "${VERSION}", none.clone())],
            Some("warning not-seen"),
        ),
        (
            vec![control_plane("wc1", "v1.34.9", none.clone())],
            Some(TOO_NEW),
        ),
        (vec![control_plane("wc1", "v1.34.10", none.clone())], None),
        (
            vec![control_plane("wc1-control-plane", "v1.35.0", none.clone())],
            Some(BEHIND),
        ),
        (vec![control_plane("cp", "v1.34.9", label)], Some(TOO_NEW)),
        (
            vec![reference, control_plane("cp", "v1.34.9", none.clone())],
            Some(TOO_NEW),
        ),
        (
            vec![cluster(json!({"topology": {"version": "v1.35.0"}}))],
            Some(BEHIND),
        ),
        (vec![control_plane("wc2", "v1.34.9", none.clone())], None),
        (
            vec![control_plane(
                "wc1",
                "v1.34.9",
                json!({"metadata~namespace": "org-other"}),
            )],
            None,
        ),
    ];
    for (objects, expected) in cases {
        assert_eq!(
            found_in(&beside(&objects).repository()),
            Vec::from_iter(expected),
            "{objects:?}"
        );
    }
}

#[test]
fn a_stated_version_beats_the_files_and_holds_for_requests_too() {
    let mut repository = beside(&[control_plane("wc1", "v1.34.10", json!({}))]).repository();
    repository.set_control_plane(None, "1.35.0".parse().unwrap());
    assert_eq!(found_in(&repository), [BEHIND]);
    repository.set_control_plane(Some(&"wc1".parse().unwrap()), "1.34.1".parse().unwrap());
    assert_eq!(found_in(&repository), [TOO_NEW]);

    let mut requests = Repository::new(source(request(json!({}))));
    requests.set_control_plane(Some(&"wc2".parse().unwrap()), "1.34.1".parse().unwrap());
    assert_eq!(found_in(&requests), ["warning not-seen"]);
    requests.set_control_plane(None, "1.35.0".parse().unwrap());
    assert_eq!(
        found_in(&requests)[1],
        "warning version-skew pools[0].machineImage"
    );
}

#[test]
fn a_namesake_on_another_management_cluster_is_not_held_to_it() {
    let elsewhere = pool_file(json!({"1.spec.values.cluster.managementCluster": "gaggle"}));
    let files = file("gazelle/a.yaml", pool_file(json!({})))
        .with(
            "gazelle/cp.yaml",
            control_plane("wc1", "v1.35.0", json!({})),
        )
        .with("gaggle/a.yaml", elsewhere);
    let findings = files.repository().check().findings;
    assert_eq!(brief(&findings), [BEHIND]);
    assert_eq!(findings[0].file.as_deref(), Some("gazelle/a.yaml"));
}

#[test]
fn a_control_plane_that_is_patched_is_built_and_not_taken_as_written() {
    let patch = json!({"target": {"kind": "KubeadmControlPlane"}, "patch": "[]"});
    let files = beside(&[control_plane("wc1", "v1.34.9", json!({}))])
        .moving("cluster.yaml", "cp/cluster.yaml")
        .with(
            "cp/kustomization.yaml",
            json!({"resources": ["cluster.yaml"], "patches": [patch]}),
        );
    let mut repository = files.repository();
    assert!(!repository.check().findings.has_errors());
    let build = repository.needs().builds.remove(0);
    repository.add_build(
        &build.id,
        Ok(control_plane("wc1", "v1.35.0", json!({}))
            .to_string()
            .as_bytes()),
    );
    assert_eq!(found_in(&repository), [BEHIND]);
}
