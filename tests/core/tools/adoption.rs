//! The cases of cluster-manager's own tests that a port is most likely to get wrong.

use gpu_pool_composer::live::{Presence, Provider, WorkloadAccess};
use serde_json::{Value, json};

use super::installation::*;
use super::teardown::{let_flux_work, serving};
use crate::fresh_cluster::{helm_release, object};
use crate::memory_cluster::*;
use crate::support::*;
use crate::workload_objects::*;

#[test]
fn an_unknown_pool_or_cluster_is_not_found_and_serving_without_a_pool_stays() {
    let mut it = Installation::new();
    let _ = it.enable(json!({})).unwrap();
    it.put([controller(), model(SERVING, "qwen")]);
    let before = it.management.content();
    for (arguments, error) in [
        (json!({"force": true}), "not-found name"),
        (json!({"cluster": "wc9"}), "not-found cluster"),
    ] {
        assert_eq!(errors(&it.delete(arguments).unwrap_err()), [error]);
    }
    assert_eq!(it.management.content(), before);
}

#[test]
fn force_does_not_delete_a_release_that_flux_would_not_uninstall() {
    let mut it = Installation::with_pools(&["gpu-l4"]);
    it.management.edit("HelmRelease", POOL, deployed("0.8.0"));
    it.management.add_machine_pool(POOL, json!({}));
    assert_refused(
        it.delete(json!({"force": true})),
        "orphans-nodes",
        "finalizer",
    );
}

#[test]
fn a_pool_that_has_left_its_kustomizations_inventory_can_be_deleted() {
    let listing = |names: &[&str]| {
        let entry = |name| {
            [
                json!({"id": format!("org-acme_{name}_helm.toolkit.fluxcd.io_HelmRelease"), "v": "v2"}),
                json!({"id": format!("org-acme_{name}_source.toolkit.fluxcd.io_OCIRepository"), "v": "v1"}),
            ]
        };
        json!({"status.inventory.entries": Vec::from_iter(names.iter().flat_map(entry))})
    };
    let delete = |status: Value| {
        let mut it = Installation::with_pools(&["gpu-l4", "gpu-b"]);
        let from_git = json!({
            "metadata.labels.kustomize~toolkit~fluxcd~io/name": "pools",
            "metadata.labels.kustomize~toolkit~fluxcd~io/namespace": "flux-system",
        });
        it.management.edit("HelmRelease", POOL, from_git.clone());
        it.management.edit("OCIRepository", POOL, from_git);
        let version = "kustomize.toolkit.fluxcd.io/v1";
        it.management.store(object(
            version,
            "Kustomization",
            "flux-system",
            "pools",
            status,
        ));
        it.delete(json!({})).map(|_| it.management.owned())
    };
    for others in [&["wc1-gpu-b"][..], &[]] {
        let left = delete(listing(others)).unwrap();
        assert!(!left.iter().any(|it| it.ends_with(POOL)), "{left:?}");
    }
    assert_refused(delete(listing(&[POOL])), "not-ours", "applied from git");
    assert_refused(delete(json!({})), "not-ours", "applied from git");
}

#[test]
fn the_backend_is_written_and_kept_true_whoever_provides_serving() {
    let by_a_person = |it: &mut Installation| it.put([controller()]);
    let by_a_release = |it: &mut Installation| {
        let into_wc1 = json!({"spec.kubeConfig.secretRef.name": "wc1-kubeconfig"});
        it.management.store(helm_release(
            NAMESPACE,
            "kserve-llmisvc-resources",
            into_wc1,
        ));
    };
    for provide in [&by_a_person as &dyn Fn(&mut Installation), &by_a_release] {
        let mut it = Installation::new();
        provide(&mut it);
        let names =
            |it: &Installation, name| it.management.backend(BACKEND).to_string().contains(name);

        let first = it.create(json!({})).unwrap();
        assert_eq!(first.serving.provider, Some(Provider::Manual));
        assert!(!it.has(SLICE) && names(&it, "g6.xlarge"));

        let _ = it
            .create(json!({"name": "gpu-t4", "accelerator": "nvidia-t4"}))
            .unwrap();
        assert!(names(&it, "g6.xlarge") && names(&it, "g4dn.xlarge"));

        let _ = it.delete(json!({})).unwrap();
        assert!(!names(&it, "g6.xlarge") && names(&it, "g4dn.xlarge"));

        let _ = it.delete(json!({"name": "gpu-t4"})).unwrap();
        assert!(it.management.owned().is_empty());
    }
}

#[test]
fn the_slice_takes_the_platforms_whole_identity_and_beside_it_its_dex() {
    let ca = json!({"secretName": "dex-ca", "key": "ca.crt"});
    let mut own = Installation::new();
    own.management = MemoryCluster::managing_itself();
    own.access = WorkloadAccess::ManagementCluster;
    for (mut it, is_beside) in [(own, true), (Installation::new(), false)] {
        it.edit_platform(json!({
            "spec.values.global.identity.ca": ca,
            "spec.values.gateway.jwksEgress": {"enabled": true, "namespace": "auth", "port": 5557},
        }));

        let result = it.create(json!({"manifests": true})).unwrap();
        assert!(!result.plan.findings.to_string().contains("credential"));
        let values = it.management.values(SLICE);
        assert_eq!(values["global"]["identity"]["ca"], ca);
        assert_eq!(values["global"]["identity"]["clientId"], "models");
        let jwks = &values["modelServing"]["modelsGateway"]["jwtAuthentication"]["jwks"];
        assert_eq!(
            jwks["host"] == "dex.auth.svc.cluster.local",
            is_beside,
            "{values}"
        );
        assert_eq!(jwks["port"] == 5557, is_beside);
        assert!(it.create(json!({})).unwrap().plan.is_empty());
    }
}

#[test]
fn a_deleted_pool_is_removing_until_its_machine_pool_is_gone() {
    let mut it = Installation::with_pools(&["gpu-l4", "gpu-b"]);
    let _ = it.delete(json!({})).unwrap();
    let terminating = json!({"metadata.deletionTimestamp": A_WHILE_AGO, "status.replicas": 1});
    it.management.add_machine_pool(POOL, terminating);
    it.management.add_machine_pool("wc1-workers", json!({}));
    it.put(node(POOL, "aaaaa"));
    let phases = |pools: Value| {
        let row = |it: &Value| (it["name"].to_string(), it["phase"].clone());
        let mut rows = Vec::from_iter(pools.as_array().unwrap().iter().map(row));
        rows.retain(|(name, _)| !name.contains("gpu-b"));
        rows
    };
    let removing = [(format!("\"{POOL}\""), json!("removing"))];
    assert_eq!(phases(json!(it.list().pools)), removing);
    assert_eq!(phases(json!(it.status().pools)), removing);

    it.management.remove("MachinePool", POOL);
    assert_eq!((it.list().pools.len(), it.status().pools.len()), (1, 1));
}

#[test]
fn the_list_says_what_each_pool_is_and_costs() {
    let mut it = Installation::new();
    assert_eq!(it.list().backend.status, Presence::Absent);
    let created = it
        .create(json!({"sizes": ["xlarge"], "maxGpus": 2}))
        .unwrap();
    let list = json!(it.list());
    let pool = &list["nodePools"][0];
    assert_eq!(
        json!([
            pool["accelerator"],
            pool["kubernetesVersion"],
            pool["machineImage"],
            pool["maxGpus"]
        ]),
        json!(["nvidia-l4", "1.34.10", IMAGE, 2])
    );
    assert_eq!(pool["sizes"], json!(created.sizes));
    assert_eq!(pool["cost"], json!(created)["pools"][0]["cost"]);
    assert_eq!(
        json!([list["controlPlaneVersion"], list["backend"]["status"]]),
        json!(["1.34.10", "present"])
    );
}

#[test]
fn an_old_platform_and_declining_our_own_slice_are_refused() {
    let mut it = Installation::new();
    it.edit_platform(deployed("4.84.9"));
    assert_refused(it.create(json!({})), "chart-too-old", "4.84.9");

    let mut it = Installation::with_pools(&["gpu-l4"]);
    let declined = it.create(json!({"name": "gpu-b", "serving": false}));
    assert_eq!(errors(&declined.unwrap_err()), ["conflict serving"]);
}

#[test]
fn all_missing_prerequisites_come_at_once() {
    let mut it = Installation::new();
    it.edit_values(json!({"global.controlPlane": null}));
    it.workload
        .remove("ClusterIssuer", "letsencrypt-giantswarm");
    it.management.remove("Secret", "wc1-teleport-join-token");

    let refusal = it.create(json!({})).unwrap_err();
    for words in [
        "does not trust",
        "letsencrypt-giantswarm",
        "teleport-join-token",
    ] {
        let has = |it: &gpu_pool_composer::Finding| it.is_error() && it.to_string().contains(words);
        assert!(refusal.iter().any(has), "{words}: {refusal}");
    }
}

#[test]
fn stranded_configs_are_healed_unless_a_controller_runs() {
    let stranded = edited(
        config("decode"),
        json!({"metadata.deletionTimestamp": A_WHILE_AGO}),
    );
    let mut it = Installation::new();
    it.put([stranded.clone()]);
    let plan = it.create(json!({})).unwrap().plan;
    assert_warns(&plan.findings, "stranded-configs", "cleared");
    assert!(
        !it.workload
            .objects
            .iter()
            .any(|it| it["metadata"]["name"] == "decode")
    );

    let mut it = serving();
    it.put([stranded]);
    let plan = it.enable(json!({"cache": true})).unwrap().plan;
    assert!(plan.objects.iter().all(|it| !it.workload));
}

#[test]
fn flux_is_asked_to_try_a_stuck_uninstall_again() {
    let mut it = Installation::with_pools(&["gpu-l4", "gpu-b"]);
    it.management.edit(
        "HelmRelease",
        POOL,
        json!({"metadata.finalizers": ["finalizers.fluxcd.io"]}),
    );
    it.management.replay(POOL, "deleting-uninstall-failed");
    let plan = it.delete(json!({})).unwrap().plan;
    assert_warns(
        &plan.findings,
        "being-deleted",
        "Flux is asked to try again",
    );
    let annotations = &it.management.get("HelmRelease", POOL)["metadata"]["annotations"];
    assert!(annotations["reconcile.fluxcd.io/requestedAt"].is_string());
    assert!(it.delete(json!({})).unwrap().plan.objects.is_empty());
}

#[test]
fn a_billed_claim_that_nothing_mounts_is_named_with_its_price() {
    let mut it = Installation::new();
    it.put(cache(SERVING, "hf-cache", Some("eu-central-1b")));
    let created = it.create(json!({"cache": false})).unwrap();
    for findings in [&created.plan.findings, &it.list().findings] {
        assert_warns(findings, "unused-cache", "$27.37");
        assert!(json!(findings).to_string().contains(r#""name":"hf-cache""#));
    }
    let mounted = it
        .create(json!({"cache": true, "allowNodeReplacement": true}))
        .unwrap();
    assert!(!mounted.plan.findings.to_string().contains("unused-cache"));

    let mut it = serving();
    it.put(cache(SERVING, "hf-cache", Some("eu-central-1b")));
    let_flux_work(&mut it);
    let last = it.delete(json!({"dryRun": true})).unwrap();
    assert_warns(&last.plan.findings, "unused-cache", "$27.37");
}

#[test]
fn claims_that_cannot_be_read_are_not_taken_for_none() {
    let mut it = Installation::new();
    it.put(cache(SERVING, "hf-cache", Some("eu-central-1b")));
    let mut blind = it.clone();
    blind.workload.forbidden.push("deployments");
    assert_warns(&blind.list().findings, "not-seen", "may be billed");

    it.workload.forbidden.push("persistentvolumeclaims");
    let created = it.create(json!({"cache": false})).unwrap();
    for findings in [&created.plan.findings, &it.list().findings] {
        assert_warns(findings, "not-seen", "may be billed");
    }
}

#[test]
fn a_deleted_pool_is_not_called_gone_while_its_machine_pool_cannot_be_read() {
    let mut it = Installation::new();
    it.management.forbidden.push("machinepools");
    let status = it.management.cluster_status(Some("gpu-l4"));
    assert_refused(status, "not-found", "may still have nodes");
}

#[test]
fn a_new_operator_takes_its_shape_from_the_nodes() {
    let operator = |node: Value, arguments: Value| {
        let mut it = Installation::new();
        it.put([object("v1", "Node", "", "a", node)]);
        let findings = it.create(arguments).unwrap().plan.findings.to_string();
        let values = &it.management.values("wc1-gpu-operator")["gpu-operator"];
        json!([values["toolkit"]["enabled"], findings.contains("node a ")])
    };
    let driver = json!({"metadata.labels": {"nvidia.com/gpu.deploy.driver": "pre-installed"}});
    let running = |system| json!({"status.nodeInfo.osImage": system});
    assert_eq!(operator(driver.clone(), json!({})), json!([true, true]));
    assert_eq!(
        operator(driver, json!({"operatorShape": "flatcar"})),
        json!([false, false])
    );
    assert_eq!(
        operator(running("Flatcar Container Linux"), json!({})),
        json!([false, false])
    );
    assert_eq!(
        operator(running("Ubuntu 24.04"), json!({})),
        json!([false, true])
    );
}

#[test]
fn an_empty_optional_argument_is_not_given() {
    let mut it = Installation::new();
    let _ = it
        .create(json!({"sizes": ["2xlarge"], "zones": ["eu-central-1b"]}))
        .unwrap();
    let schema = &gpu_pool_composer::tool_schemas()[0].input_schema;
    let mut blanks = json!({});
    for (key, property) in schema["properties"].as_object().unwrap() {
        match property["type"].as_str().unwrap() {
            _ if key == "cluster" || key == "name" => {}
            "string" => blanks[key] = json!(""),
            "array" => blanks[key] = json!([]),
            _ => {}
        }
    }
    assert!(blanks["namespace"] == "" && blanks["sizes"] == json!([]));
    assert!(it.create(blanks).unwrap().plan.is_empty());
    let refusal = it.create(json!({"name": ""})).unwrap_err();
    assert!(errors(&refusal)[0].ends_with(" name"));
    let _ = it
        .delete(json!({"namespace": "", "mode": "", "allow": []}))
        .unwrap();
}

#[test]
fn declining_someone_elses_serving_makes_no_backend() {
    let mut it = Installation::new();
    it.put([controller()]);
    let _ = it.create(json!({"serving": false})).unwrap();
    assert!(!it.management.owned().concat().contains(BACKEND));
}
