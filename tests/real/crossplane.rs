//! The files of `bindings/crossplane` on a real API server. Crossplane's own controller does not
//! run here, so the tests do its part.

use serde_json::{Value, json};

use crate::installation::Installation;
use crate::rig::*;
use crate::support::*;

fn shipped(file: &str) -> Value {
    documents(&read(format!("bindings/crossplane/{file}.yaml"))).remove(0)
}

/// Crossplane makes a CRD of an XRD, with the same schema and a few fields of its own.
fn install_definition() {
    let changes = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "spec.versions.0.referenceable": null,
        "spec.versions.0.storage": true,
    });
    apply(&edited(shipped("install/definition"), changes).to_string());
    let definition = "crd/gpuclusters.gpu-pool-composer.fn.crossplane.io";
    eventually("the definition is established", || {
        tool(
            "kubectl",
            &["wait", "--for=condition=Established", definition],
            "",
        )
        .status
            == 0
    });
}

fn composite(organization_name: &str, changes: Value) -> Value {
    let namespace = json!({"metadata.namespace": organization(organization_name)});
    edited(edited(shipped("example/gpucluster"), namespace), changes)
}

#[test]
#[ignore = "needs .ci/rig"]
fn the_definition_is_a_crd_that_stores_the_example_and_any_request_as_it_was_written() {
    install_definition();
    let mut composites = vec![composite("xrd", json!({}))];
    for (index, mut request) in generate::sample(generate::request(), 30)
        .into_iter()
        .enumerate()
    {
        let cluster = request["cluster"].as_object_mut().unwrap();
        cluster
            .retain(|key, _| !["registryCredentials", "uid", "ownerApiVersion"].contains(&&**key));
        // Through the typed request, each short form gives way to the one that the schema has.
        let request = gpu_pool_composer::request::Request::read(&source(&request)[0]).unwrap();
        let changes = json!({"metadata.name": format!("c{index}"), "spec": request[0]});
        composites.push(edited(composites[0].clone(), changes));
    }
    let stored = apply(&list(&composites));
    assert_eq!(stored.len(), composites.len());
    for (stored, written) in stored.iter().zip(&composites) {
        assert_eq!(stored["spec"], written["spec"]);
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn the_definition_refuses_a_login_a_uid_a_misspelt_key_and_a_range() {
    install_definition();
    for (path, value, named) in [
        (
            "cluster.registryCredentials",
            json!({"a.io": {"auth": "x"}}),
            "registryCredentials",
        ),
        (
            "cluster.uid",
            json!("3b1f6c52-7d0e-4a89-b6f4-52c9e0a17d33"),
            "uid",
        ),
        ("pools.0.accelerater", json!("nvidia-t4"), "accelerater"),
        (
            "pools.0.chart.version",
            json!(">=0.8.0"),
            "spec.pools[0].chart.version",
        ),
    ] {
        let faulty = composite("xrd-faults", json!({format!("spec.{path}"): value}));
        tool("kubectl", &["apply", "-f", "-"], &faulty.to_string()).fails(1, named);
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn with_the_shipped_role_a_composites_objects_are_applied_and_are_not_ours() {
    let it = Installation::new("composite");
    let role = shipped("install/clusterrole");
    apply(&role.to_string());
    let role = format!(
        "--clusterrole={}",
        role["metadata"]["name"].as_str().unwrap()
    );
    it.kubectl(&[
        "create",
        "rolebinding",
        "crossplane",
        "--user=crossplane",
        &role,
    ]);

    let request = it.request(json!({"cluster.uid": null}));
    let composite = json!({"metadata": {"namespace": it.namespace}, "spec": request});
    let none = Default::default();
    let reconciled =
        gpu_pool_composer::live::reconcile_composite(&composite, &none, &[], &Default::default());
    let objects: Vec<Value> = reconciled
        .unwrap()
        .resources
        .into_iter()
        .map(|it| it.object)
        .collect();
    let manager = format!(
        "--field-manager=apiextensions.crossplane.io/composed/{}",
        "0".repeat(64)
    );
    let arguments = [
        "apply",
        "--server-side",
        "--as=crossplane",
        &manager,
        "-f",
        "-",
    ];
    tool("kubectl", &arguments, &list(&objects)).ok();

    let before = it.owned();
    assert_all_stored(&before, &objects);
    for run in [
        it.apply(&it.request(json!({"pools.0.maxGpus": 8})), &[]),
        it.run("delete", &["--name", "gpu-l4", "--force"]),
    ] {
        assert!(run.stderr.contains("Crossplane"), "{run:?}");
        run.fails(1, "error[not-ours]");
    }
    assert_eq!(it.owned(), before);
}
