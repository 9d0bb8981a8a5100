//! `snapshot`, `create`, `apply`, `status` and `delete` on a real API server.

use serde_json::{Value, json};

use crate::installation::{CA, Installation, helm_release, object};
use crate::rig::*;
use crate::support::*;

#[test]
#[ignore = "needs .ci/rig"]
fn a_clusters_whole_story() {
    let it = Installation::new("story");
    let first = ["--name", "gpu-l4", "--accelerator", "nvidia-l4"];

    let dry_run = it.run("create", &[&first[..], &["--dry-run"]].concat());
    assert!(
        dry_run
            .stderr
            .contains("so 0.8.0 is used, the newest that this release knows"),
        "{dry_run:?}"
    );
    assert!(dry_run.ok().contains("pool story-gpu-l4: creates-pool") && it.owned().is_empty());

    it.run(
        "create",
        &[&first[..], &["--sizes", "xlarge", "--max-gpus", "2"]].concat(),
    )
    .ok();
    let releases = ["*-agent-platform", "*-gpu-l4", "*-gpu-operator"];
    let expected = ["OCIRepository", "HelmRelease"]
        .map(|kind| releases.map(|name| format!("{kind} {name}")))
        .concat();
    assert_eq!(
        it.names(),
        [expected, vec!["ConfigMap model-backend-kserve-*".into()]].concat()
    );
    let values = &it.release("gpu-l4")["spec"]["values"];
    assert_eq!(
        json!([
            values["pool"]["kubernetesVersion"],
            values["pool"]["machineImage"],
            values["cluster"]["baseDomain"]
        ]),
        json!(["1.34.10", IMAGE, "acme.example.io"])
    );
    let target = json!({"cluster": "story", "organization": "story", "apiServer": "https://api.example.io", "caBundle": CA, "servingNamespace": "model-serving"});
    let kserve = &it.backend()["spec"]["kserve"];
    assert_eq!(
        (
            &kserve["target"],
            &kserve["gpuPool"]["instances"][0]["instanceType"]
        ),
        (&target, &json!("g6.xlarge"))
    );

    let before = it.owned();
    assert_eq!(it.run("create", &first).ok(), "No changes.\n");
    assert_eq!(
        it.apply(&it.run("snapshot", &["--output", "json"]).json(), &[])
            .ok(),
        "No changes.\n"
    );
    assert_eq!(it.owned(), before, "not even a resourceVersion moved");

    it.run(
        "create",
        &["--name", "gpu-t4", "--accelerator", "nvidia-t4"],
    )
    .ok();
    assert_eq!(it.covered(), json!(["story-gpu-l4", "story-gpu-t4"]));
    let selector = || {
        it.release("agent-platform")["spec"]["values"]["modelServing"]["gpuPool"]["nodeSelector"]
            .clone()
    };
    assert_eq!(
        (
            selector(),
            it.backend()["spec"]["kserve"]["gpuPools"]
                .as_object()
                .unwrap()
                .len()
        ),
        (Value::Null, 2)
    );

    let before = it.owned();
    it.patch(
        "kubeadmcontrolplane",
        "story",
        json!({"spec": {"version": "v1.35.1"}}),
    );
    it.kubectl(&[
        "label",
        "--overwrite",
        "cluster",
        "story",
        "release.giantswarm.io/version=34.0.0",
    ]);
    it.run("create", &first).ok();
    it.apply(&it.run("snapshot", &["--output", "json"]).json(), &[])
        .ok();
    assert_eq!(
        it.owned(),
        before,
        "a control plane upgrade leaves the pools alone"
    );

    it.add(
        "cluster.x-k8s.io/v1beta2",
        "MachinePool",
        "story-gpu-t4",
        json!({"spec.replicas": 2}),
    );
    it.run("delete", &["--name", "gpu-t4"])
        .fails(1, "MachinePool story-gpu-t4 has 2 replicas");
    assert_eq!(it.owned(), before);
    let forced = ["--name", "gpu-t4", "--force"];
    it.run("delete", &forced).fails(1, "error[orphans-nodes]");
    assert_eq!(it.owned(), before);
    it.run(
        "delete",
        &[&forced[..], &["--allow", "orphans-nodes"]].concat(),
    )
    .ok();
    assert_eq!(
        (it.covered(), selector()),
        (
            json!(["story-gpu-l4"]),
            json!({"giantswarm.io/machine-pool": "story-gpu-l4"})
        )
    );
    assert_eq!(
        (it.names().len(), &it.backend()["spec"]["kserve"]),
        (7, kserve)
    );

    let before = it.owned();
    it.run("delete", &["--name", "gpu-typo"])
        .fails(1, "error[not-found]");
    it.run("delete", &["--name", "gpu-l4"])
        .fails(1, "error[not-seen]");
    assert_eq!(it.owned(), before);

    it.kubectl(&["delete", "cluster", "story"]);
    eventually("only the backend is left", || {
        it.names() == ["ConfigMap model-backend-kserve-*"]
    });
    it.run("delete", &[]).ok();
    assert!(it.owned().is_empty());
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_pool_of_cluster_managers_is_adopted() {
    let it = Installation::new("adopted");
    let ours = objects(&composed(&it.request(json!({}))));
    let theirs = json!({
        "0.spec.ref": {"semver": ">=0.8.0 <1.0.0"}, "0.spec.layerSelector": null, "1.spec.maxHistory": 3,
        "1.metadata.finalizers": ["finalizers.fluxcd.io"], "1.metadata.labels.team": "theirs", "1.metadata.annotations.note": "theirs",
    });
    tool(
        "kubectl",
        &["create", "--field-manager=cluster-manager", "-f", "-"],
        &list(edited(json!(ours), theirs).as_array().unwrap()),
    )
    .ok();
    let trap = tool(
        "kubectl",
        &[
            "apply",
            "--server-side",
            "--force-conflicts",
            "--dry-run=server",
            "-o",
            "json",
            "-f",
            "-",
        ],
        &ours[0].to_string(),
    );
    assert!(
        trap.json()["spec"]["ref"].get("semver").is_some(),
        "a server-side apply leaves the range in place"
    );

    it.apply(&it.request(json!({"release.labels.mine": "a"})), &[])
        .ok();
    it.apply(&it.request(json!({})), &[]).ok();
    let kept = json!({"1.metadata.finalizers": ["finalizers.fluxcd.io"], "1.metadata.labels.team": "theirs", "1.metadata.annotations.note": "theirs"});
    // The owner moves to the newer of the two versions that are served.
    let ours = objects(&composed(
        &it.request(json!({"cluster.ownerApiVersion": "cluster.x-k8s.io/v1beta2"})),
    ));
    assert_all_stored(&it.owned(), edited(json!(ours), kept).as_array().unwrap());
}

#[test]
#[ignore = "needs .ci/rig"]
fn apply_refuses_before_any_write() {
    let it = Installation::new("refusing");
    let with_second = |changes: Value| {
        edited(
            it.request(json!({"pools.0.name": "first", "pools.1": pool("gpu-l4")})),
            changes,
        )
    };
    it.apply(&it.request(json!({})), &[]).ok();
    let refuses = |changes: Value, words: &str| {
        let before = it.owned();
        it.apply(&with_second(changes), &[]).fails(1, words);
        assert_eq!(it.owned(), before);
    };
    refuses(json!({"cluster.uid": UID}), "stale-uid");
    refuses(
        json!({"cluster.ownerApiVersion": "cluster.x-k8s.io/v1alpha4"}),
        "does not serve this version",
    );
    refuses(
        json!({"pools.1.accelerator": "nvidia-t4"}),
        "--allow-node-replacement",
    );
    refuses(
        json!({"pools.1.chart.url": "oci://127.0.0.1/fork"}),
        "uninstalls it first",
    );
    refuses(
        json!({"pools.0.zones": ["eu-central-1b"]}),
        "no node subnet in eu-central-1b",
    );
    refuses(
        json!({"pools.0.valuesFrom": [{"kind": "Secret", "name": "absent"}]}),
        "does not exist",
    );

    it.patch(
        "kubeadmcontrolplane",
        it.name,
        json!({"status": {"version": "v1.34.9"}}),
    );
    refuses(json!({}), "newer than the control plane's 1.34.9");
    it.kubectl(&["delete", "kubeadmcontrolplane", it.name]);
    assert!(
        it.apply(&it.request(json!({})), &[])
            .stderr
            .contains("so the request's 1.34.10 counts")
    );

    let labels = [
        ("app.kubernetes.io/managed-by", "helm", "is foreign"),
        ("giantswarm.io/cluster", "other", "another cluster"),
        (
            "app.kubernetes.io/name",
            "cilium",
            "not labelled as part of a gpu-node-pool release",
        ),
        ("kustomize.toolkit.fluxcd.io/name", "flux", "from git"),
    ];
    for (key, value, words) in labels {
        let original = it.release("gpu-l4")["metadata"]["labels"][key].clone();
        it.patch(
            "helmrelease",
            "refusing-gpu-l4",
            json!({"metadata": {"labels": {key: value}}}),
        );
        refuses(json!({}), words);
        it.run("delete", &["--name", "gpu-l4", "--force"])
            .fails(1, words);
        it.patch(
            "helmrelease",
            "refusing-gpu-l4",
            json!({"metadata": {"labels": {key: original}}}),
        );
    }
    it.apply(
        &with_second(json!({"pools.1.accelerator": "nvidia-t4"})),
        &["--allow-node-replacement"],
    )
    .ok();
    assert_eq!(
        it.release("gpu-l4")["spec"]["values"]["pool"]["accelerator"],
        "nvidia-t4"
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_snapshot_merges_the_layers_and_holds_no_credential() {
    let it = Installation::new("layered");
    let layer = |name, values: Value| {
        it.add(
            "v1",
            "ConfigMap",
            name,
            json!({"data": {"values.yaml": json!({"global": values}).to_string()}}),
        )
    };
    let proxy = json!({"enabled": true, "httpProxy": "http://u:hunter2@p.io", "httpsProxy": "http://p.io", "noProxy": {"addresses": ["mine.io", "svc"]}});
    let mirrors = json!({"docker.io": [{"endpoint": "m.io", "credentials": {"username": "u", "password": "hunter2"}}, {"endpoint": "docker.io"}]});
    layer(
        "low",
        json!({"connectivity": {"baseDomain": "low.io", "proxy": proxy}, "managementCluster": "low", "components": {"containerd": {"containerRegistries": mirrors}}}),
    );
    layer("high", json!({"managementCluster": "high"}));
    it.patch(
        "app",
        it.name,
        json!({"spec": {"extraConfigs": [{"name": "high", "priority": 150}, {"name": "low", "priority": 100}]}}),
    );

    let fresh = it.run("snapshot", &["--output", "json"]).json();
    let no_proxy = "127.0.0.1,localhost,svc,local,layered.acme.example.io,172.31.0.0/16,100.64.0.\
                    0/12,elb.amazonaws.com,169.254.169.254,mine.io";
    let expected = json!({
        "cluster.managementCluster": "high", "cluster.cilium.ipamMode": "eni", "cluster.registryMirrors": {"docker.io": ["m.io", "docker.io"]},
        "cluster.proxy": {"enabled": true, "httpsProxy": "http://p.io", "noProxy": no_proxy}, "pools": [],
        "cluster.region": "eu-central-1", "cluster.ownerApiVersion": "cluster.x-k8s.io/v1beta2",
    });
    assert_eq!(fresh, it.request(expected));

    let created = it.run(
        "create",
        &["--name", "gpu-l4", "--no-serving", "--no-operator"],
    );
    assert_eq!(
        it.names(),
        [
            "OCIRepository *-gpu-l4",
            "Secret *-gpu-l4-values",
            "HelmRelease *-gpu-l4"
        ]
    );
    let snapshot = it.run("snapshot", &["--output", "json"]);
    assert!(!format!("{created:?} {snapshot:?}").contains("hunter2"));
    assert_eq!(it.apply(&snapshot.json(), &[]).ok(), "No changes.\n");
    assert_eq!(
        it.run(
            "create",
            &["--name", "gpu-l4", "--no-serving", "--no-operator"]
        )
        .ok(),
        "No changes.\n"
    );

    apply(&helm_release(&it.namespace, it.name, json!({"spec.valuesFrom": [{"kind": "ConfigMap", "name": "high"}], "spec.values.global.connectivity.baseDomain": "inline.io"})).to_string());
    let cluster = &it.run("snapshot", &["--output", "json"]).json()["cluster"];
    assert_eq!(
        json!([
            cluster["baseDomain"],
            cluster["managementCluster"],
            cluster["proxy"]
        ]),
        json!(["inline.io", "high", null])
    );

    it.apply(&it.request(json!({})), &[]).ok();
    assert_eq!(
        it.names().len(),
        2,
        "the Secret goes with the last credential"
    );
    it.patch(
        "cluster",
        it.name,
        json!({"spec": {"infrastructureRef": {"kind": "AzureCluster"}}}),
    );
    it.run("snapshot", &[]).fails(1, "unsupported-cluster");
}

#[test]
#[ignore = "needs .ci/rig"]
fn teleport_follows_the_join_secret() {
    let it = Installation::new("joinless");
    it.kubectl(&["delete", "secret", "joinless-teleport-join-token"]);
    it.run("create", &["--name", "gpu-l4"])
        .fails(1, "the cluster has no Secret joinless-teleport-join-token");
    it.run(
        "create",
        &[
            "--name",
            "gpu-l4",
            "--chart-version",
            "0.7.0",
            "--flux-version",
            "2.7",
        ],
    )
    .ok();
    it.run("create", &["--name", "second"]).ok();
    assert_eq!(
        it.release("second")["spec"]["install"]["strategy"]["name"],
        "RetryOnFailure",
        "as in the other pool"
    );
    assert_eq!(
        it.release("second")["spec"]["values"]["teleport"],
        json!({"enabled": false}),
        "and the chart follows what is installed"
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn only_what_is_missing_is_composed_and_only_ours_goes() {
    let it = Installation::new("detecting");
    let operator = |name, cluster: &str| {
        apply(
            &helm_release(
                &it.namespace,
                name,
                json!({"spec.kubeConfig.secretRef.name": format!("{cluster}-kubeconfig")}),
            )
            .to_string(),
        )
    };
    operator("other-gpu-operator", "other");
    assert!(
        it.run("create", &["--name", "gpu-l4", "--dry-run"])
            .ok()
            .contains("detecting-gpu-operator")
    );
    operator("gpu-operator", it.name);
    it.run("create", &["--name", "gpu-l4"]).ok();
    assert!(it.names().iter().all(|name| !name.contains("operator")));

    it.run(
        "create",
        &["--name", "gpu-l4", "--cache", "--max-gpus", "8"],
    )
    .ok();
    let slice = it.release("agent-platform")["spec"]["values"].clone();
    assert_eq!(
        json!([
            slice["modelServing"]["cache"],
            slice["global"]["identity"]["clientId"]
        ]),
        json!([null, "models"])
    );

    it.patch(
        "helmrelease",
        "detecting-agent-platform",
        json!({"spec": {"values": {"components": {"kagent": {"enabled": true}}}}}),
    );
    it.run("delete", &["--name", "gpu-l4"]).ok();
    assert_eq!(
        it.names(),
        [
            "OCIRepository *-agent-platform",
            "HelmRelease *-agent-platform",
            "ConfigMap model-backend-kserve-*"
        ],
        "a slice that runs more stays"
    );
    assert_eq!(get("helmreleases", &it.namespace).len(), 3);
}

#[test]
#[ignore = "needs .ci/rig"]
fn the_management_cluster_serves_through_a_local_backend() {
    let it = Installation::new("itself");
    it.add(
        "v1",
        "ConfigMap",
        "user-values",
        json!({"data.values": "global: {managementCluster: itself}"}),
    );
    it.run("create", &["--name", "gpu-l4", "--prewarm"]).ok();
    let owned = it.owned();
    let backend = &documents(
        find(&owned, "ConfigMap", "model-backend-kserve")["data"]["backend.yaml"]
            .as_str()
            .unwrap(),
    )[0]["spec"]["kserve"];
    assert_eq!(
        json!([
            backend["target"]["cluster"],
            backend["target"]["apiServer"],
            backend["discovery"]["namespace"]
        ]),
        json!(["local", null, "org-itself"])
    );
    it.run("delete", &["--name", "gpu-l4"]).ok();
    assert!(it.owned().is_empty());
}

#[test]
#[ignore = "needs .ci/rig"]
fn delete_refuses_to_orphan_nodes() {
    let it = Installation::new("orphans");
    it.apply(&it.request(json!({})), &[]).ok();
    let refuses = |words| it.run("delete", &["--name", "gpu-l4"]).fails(1, words);
    it.add(
        "cluster.x-k8s.io/v1beta1",
        "MachinePool",
        "orphans-gpu-l4",
        json!({"spec.replicas": 0}),
    );
    refuses("lacks the finalizer");
    it.patch(
        "helmrelease",
        "orphans-gpu-l4",
        json!({"metadata": {"finalizers": ["finalizers.fluxcd.io"]}, "spec": {"suspend": true}}),
    );
    refuses("is suspended");
    it.kubectl(&["delete", "serviceaccount", "automation"]);
    assert!(
        it.apply(&it.request(json!({})), &[])
            .stderr
            .contains("there is no ServiceAccount automation")
    );
    refuses("ServiceAccount automation is gone");
    apply(
        &object(
            "v1",
            "ServiceAccount",
            &it.namespace,
            "automation",
            json!({}),
        )
        .to_string(),
    );
    it.run("delete", &["--name", "gpu-l4"]).ok();
    assert!(
        it.release("gpu-l4")["metadata"]["deletionTimestamp"].is_string(),
        "Flux is left to uninstall it"
    );
    it.apply(&it.request(json!({})), &[])
        .fails(1, "is being deleted");
}
