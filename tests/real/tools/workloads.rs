//! What the commands learn from the workload cluster.

use gpu_pool_composer::cluster::{ManagementCluster, kube};
use gpu_pool_composer::live::Arguments;
use serde_json::json;

use super::two_clusters::*;
use crate::rig::*;
use crate::support::edited;
use crate::workload_objects::*;

const NAME: [&str; 2] = ["--name", "gpu-l4"];

fn with_pool(name: &'static str) -> TwoClusters {
    let both = TwoClusters::new(name);
    both.run("create", &NAME).ok();
    let machines = json!({"spec.replicas": 2, "status.phase": "Running"});
    both.it.add(
        "cluster.x-k8s.io/v1beta2",
        "MachinePool",
        &both.pool(),
        machines,
    );
    let finalizer = json!({"metadata": {"finalizers": ["finalizers.fluxcd.io"]}});
    both.it.patch("helmrelease", &both.pool(), finalizer);
    both
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_busy_node_and_a_waiting_model_are_named_and_idle_nodes_go() {
    let both = with_pool("guarded");
    let (pool, serving) = (both.pool(), &*both.serving);
    put([node(&pool, "aaaaa"), node(&pool, "bbbbb")].concat());
    put([gpu_pod(
        serving,
        "training",
        json!({"spec.nodeName": "node-aaaaa"}),
    )]);
    put([
        edited(model(serving, "qwen"), json!({"metadata.finalizers": null})),
        predictor(serving, "qwen", json!({})),
    ]);

    let refused = both.run("delete", &["--name", "gpu-l4", "-o", "json"]);
    assert_eq!(
        (refused.status, errors(&refused.json())),
        (
            1,
            vec!["pool-in-use name".into(), "model-waiting name".into()]
        )
    );
    for words in [
        "node node-aaaaa runs Pod guarded-models/training",
        "guarded-models/qwen waits for a node",
    ] {
        assert!(
            refused.stdout.contains(words) && !refused.stdout.contains("bbbbb"),
            "{refused:?}"
        );
    }
    assert_eq!(names("nodeclaims").lines().count(), 2);

    on_workload(
        &[
            "delete",
            "pods,llminferenceservices",
            "--all",
            "-n",
            serving,
            "--force",
        ],
        "",
    )
    .ok();
    both.it.run("delete", &NAME).fails(1, "has 2 replicas");
    assert!(
        both.run("delete", &NAME)
            .ok()
            .contains("- NodeClaim guarded-gpu-l4-bbbbb (on the workload cluster)")
    );
    assert_eq!(names("nodeclaims"), "");
}

#[test]
#[ignore = "needs .ci/rig"]
fn status_shows_a_launch_failure_and_what_to_try() {
    let both = with_pool("unlaunched");
    both.it.replay("gpu-l4", "ready-tag");
    let phase = |run: crate::command::Run| run.json()["pools"][0]["phase"].clone();
    assert_eq!(phase(both.run("status", &["-o", "json"])), "creating");
    put([node_pool(&both.pool())]);
    assert_eq!(phase(both.run("status", &["-o", "json"])), "ready");
    assert_eq!(phase(both.it.run("status", &["-o", "json"])), "unknown");

    put([capacity_event(
        &format!("{}-aaaaa", both.pool()),
        "2026-02-01T00:00:00Z",
    )]);
    assert_eq!(phase(both.run("status", &["-o", "json"])), "scaling");
    let shown = both.run("status", &[]).stderr;
    assert!(
        shown.contains("launch-failed") && shown.contains("try more sizes, or another accelerator"),
        "{shown}"
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_missing_gateway_api_is_brought_and_the_pool_follows_its_cache() {
    let both = TwoClusters::new("bare");
    on_workload(&["delete", "crd", GATEWAYS], "").ok();
    put(cache(&both.serving, "hf-cache", Some("eu-central-1a")));

    let result = both
        .run("create", &["--name", "gpu-l4", "--cache", "-o", "json"])
        .json();
    assert_eq!(
        json!([result["zones"], result["cacheClaim"]["pricePerMonthUSD"]]),
        json!([["eu-central-1a"], 27.37])
    );
    assert_eq!(
        both.it.release("gpu-l4")["spec"]["values"]["pool"]["zones"],
        result["zones"]
    );
    let components = &both.it.release("agent-platform")["spec"]["values"]["components"];
    assert_eq!(components["gateway-api-crds"]["enabled"], true);
    assert_eq!(both.run("create", &NAME).ok(), "No changes.\n");
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_workload_cluster_that_forbids_or_does_not_answer_is_not_taken_for_empty() {
    let both = with_pool("unseen");
    let folder = tempfile::TempDir::new().unwrap();
    let closed = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let unreachable = folder.path().join("kubeconfig");
    let config = json!({
        "clusters": [{"name": "a", "cluster": {"server": format!("http://{closed}")}}], "users": [{"name": "a", "user": {}}],
        "contexts": [{"name": "workload", "context": {"cluster": "a", "user": "a"}}],
    });
    std::fs::write(&unreachable, config.to_string()).unwrap();
    for (kubeconfig, words) in [
        (&*state("tenant.kubeconfig"), "may not read"),
        (text(&unreachable), "cannot be read"),
    ] {
        let run = |command, flags: &[&str]| {
            both.run(
                command,
                &[flags, &["--workload-kubeconfig", kubeconfig]].concat(),
            )
        };
        run("delete", &NAME).fails(1, words);
        let status = run("status", &["-o", "json"]).json();
        assert!(
            status["pools"][0]["steps"][2]["message"]
                .as_str()
                .unwrap()
                .contains(words)
        );
        let forced = ["--name", "gpu-l4", "--force", "--dry-run"];
        run("delete", &forced).fails(1, "error[not-seen]");
        run("delete", &[&forced[..], &["--allow=not-seen"]].concat()).ok();
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn commit_mode_writes_a_folder_that_kustomize_builds_and_leaves_the_cluster_alone() {
    let (both, folder) = (
        TwoClusters::new("committed"),
        tempfile::TempDir::new().unwrap(),
    );
    let run = |command, name| {
        both.run(command, &["--name", name, "--dir", text(folder.path())])
            .ok()
    };
    let built = || {
        let output = crate::command::run(
            crate::command::isolated("kustomize").args(["build", text(folder.path())]),
            "",
        );
        crate::support::documents(&output.ok()).len()
    };
    run("create", "gpu-l4");
    run("create", "gpu-l4-b");
    assert_eq!(
        (built(), run("create", "gpu-l4")),
        (8, "No changes.\n".into())
    );
    assert_eq!(both.it.names(), ["ConfigMap model-backend-kserve-*"]);
    run("delete", "gpu-l4");
    assert_eq!(built(), 6);
}

#[test]
#[ignore = "needs .ci/rig"]
fn the_installations_settings_are_flags() {
    let both = TwoClusters::new("settled");
    let flags = [
        "--name=gpu-l4",
        "--cache",
        "--tenant-service-account=",
        "--gpu-operator-dcgm-exporter",
        "--serving-cache-claim=weights",
        "--client-id=mine",
    ];
    let with = |flag| both.run("create", &[&flags[..], &[flag]].concat());
    with("--cluster-oidc-client-id=other").fails(1, "for the audience \"other\"");
    with("--models-certificate-issuer=private-ca")
        .fails(1, "ClusterIssuer private-ca does not exist");
    both.run("create", &flags).ok();

    let [pool, operator, slice] =
        ["gpu-l4", "gpu-operator", "agent-platform"].map(|it| both.it.release(it)["spec"].take());
    assert_eq!(
        json!([
            pool["serviceAccountName"],
            operator["values"]["gpu-operator"]["dcgmExporter"]["enabled"],
            slice["values"]["modelServing"]["cache"]["pvc"]["name"],
            slice["values"]["global"]["identity"]["clientId"],
        ]),
        json!([null, true, "weights", "mine"])
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_program_connects_to_the_workload_cluster_once_it_is_found() {
    let both = with_pool("lazy");
    put(node(&both.pool(), "aaaaa"));
    put([gpu_pod(
        &both.serving,
        "training",
        json!({"spec.nodeName": "node-aaaaa"}),
    )]);
    let (kubeconfig, (sender, asked)) = (state("kubeconfig"), std::sync::mpsc::channel());
    let refusal = async |cluster: &str, context: &'static str| {
        let sender = sender.clone();
        let management = ManagementCluster::connect(Some(kubeconfig.as_ref()), None).await;
        let management = management.unwrap().with_workload_from(move |found| {
            sender
                .send(format!("{}/{}", found.namespace, found.name))
                .unwrap();
            async move {
                let file = kube::config::Kubeconfig::read_from(state("kubeconfig")).unwrap();
                let options = kube::config::KubeConfigOptions {
                    context: Some(context.into()),
                    ..Default::default()
                };
                let config = kube::Config::from_custom_kubeconfig(file, &options).await;
                config.map(|config| kube::Client::try_from(config).unwrap())
            }
        });
        let arguments = Arguments::from(&json!({"cluster": cluster, "name": "gpu-l4"}));
        management
            .delete_node_pool(&arguments)
            .await
            .unwrap_err()
            .to_string()
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    runtime.block_on(async {
        assert!(
            refusal("unheard-of", "workload")
                .await
                .contains("not-found")
        );
        assert!(
            refusal("lazy", "workload")
                .await
                .contains("Pod lazy-models/training")
        );
        assert!(
            refusal("lazy", "no-such-context")
                .await
                .contains("no-such-context")
        );
    });
    assert_eq!(Vec::from_iter(asked.try_iter()), ["org-lazy/lazy"; 2]);
}
