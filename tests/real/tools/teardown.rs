//! The last pool's teardown, cut off after every write.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::two_clusters::*;
use crate::intercepted::{Intercepted, is_write};
use crate::rig::*;
use crate::workload_objects::*;

fn install_a_pool_and_the_slice(both: &TwoClusters) {
    let it = &both.it;
    both.run("create", &["--name", "gpu-l4"]).ok();
    apply(&list(&slice_children(it.name, &it.namespace)));
    it.patch(
        "helmrelease",
        &format!("{}-agent-platform", it.name),
        json!({"metadata": {"finalizers": ["finalizers.fluxcd.io"]}}),
    );
}

/// Uninstalls each release that is being deleted, as Flux would.
pub fn let_flux_work(both: &TwoClusters) {
    let releases = get("helmreleases", &both.it.namespace);
    for release in releases
        .iter()
        .filter(|it| it["metadata"]["deletionTimestamp"].is_string())
    {
        let name = release["metadata"]["name"].as_str().unwrap();
        if name.ends_with("llmisvc-resources") {
            assert_eq!(
                names("llminferenceservices,llminferenceserviceconfigs")
                    .lines()
                    .count(),
                2,
                "they went too early"
            );
            on_workload(
                &["delete", "deployments", "--all", "-n", "agent-platform"],
                "",
            )
            .ok();
        }
        both.it.patch(
            "helmrelease",
            name,
            json!({"metadata": {"finalizers": null}}),
        );
        let children = format!("helm.toolkit.fluxcd.io/name={name}");
        both.it
            .kubectl(&["delete", "helmreleases", "--wait=false", "-l", &children]);
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_teardown_that_is_cut_off_at_each_step_strands_no_finalizer() {
    let both = TwoClusters::new("torn");
    let (it, serving) = (&both.it, &*both.serving);
    on_workload(&["delete", "crd", GATEWAYS], "").ok();
    install_a_pool_and_the_slice(&both);
    put(gateway_api());
    put([
        controller(),
        config("decode"),
        model(serving, "qwen"),
        serving_namespace(serving, it.name, &it.namespace),
    ]);
    let [claim, node] = node(&both.pool(), "aaaaa");
    put([
        crate::support::edited(
            claim,
            json!({"metadata.finalizers": ["karpenter.sh/termination"]}),
        ),
        node,
    ]);
    put([predictor(
        serving,
        "qwen",
        json!({"spec.nodeName": "elsewhere"}),
    )]);

    // Each write is made and its answer lost, so every run ends after its first.
    let has_written = Arc::new(AtomicBool::new(false));
    let servers = ["rig", "workload"].map(|context| {
        let has_written = has_written.clone();
        Intercepted::before(context, move |request, address| {
            let mut answer = request.forward(address);
            if is_write(request) {
                has_written.store(true, Ordering::SeqCst);
                answer.head.clear();
            }
            answer
        })
    });
    let [management, workload] = servers.each_ref().map(Intercepted::kubeconfig);
    let flags = [
        "--name",
        "gpu-l4",
        "--wait",
        "--timeout",
        "1s",
        "--serving-namespace",
        serving,
        "--workload-kubeconfig",
        &workload,
    ];
    let (mut cuts, mut waits) = (0, 0);
    loop {
        let run = it.run_as(&management, "delete", &flags, "");
        match (run.status, has_written.swap(false, Ordering::SeqCst)) {
            // The last write was made too, so nothing is left of the pool.
            (1, false) if run.stderr.contains("error[not-found]") => break,
            (2, true) => cuts += 1,
            (1, false) if run.stderr.contains("the deletion is not finished") && waits < 5 => {
                waits += 1;
                let_flux_work(&both);
            }
            _ => panic!("after {cuts} writes: {run:#?}"),
        }
        if names("llminferenceservices").is_empty() {
            on_workload(&["delete", "pods", "--all", "-n", serving, "--force"], "").ok();
        }
    }
    assert_eq!((cuts, waits), (18, 3));
    assert_eq!(names("llminferenceservices,llminferenceserviceconfigs"), "");
    assert!(it.owned().is_empty() && !names("crd").contains("gateway.networking"));
    let namespace = on_workload(&["get", "namespace", serving, "-o", "json"], "").json();
    assert_eq!(namespace["status"]["phase"], "Terminating");
    let no_finalizer = r#"{"metadata": {"finalizers": null}}"#;
    on_workload(
        &[
            "patch",
            "nodeclaim",
            "torn-gpu-l4-aaaaa",
            "--type=merge",
            "-p",
            no_finalizer,
        ],
        "",
    )
    .ok();
}

#[test]
#[ignore = "needs .ci/rig"]
fn one_run_waits_for_flux_between_the_steps() {
    let both = TwoClusters::new("patient");
    install_a_pool_and_the_slice(&both);
    put([controller(), config("decode"), config("prefill")]);

    let delete = [
        "--name",
        "gpu-l4",
        "--wait",
        "-o",
        "json",
        "--workload-context",
        "workload",
    ];
    let it = &both.it;
    let result = std::thread::scope(|scope| {
        let run = scope.spawn(|| it.run("delete", &delete));
        eventually("the deletion is finished", || {
            let_flux_work(&both);
            run.is_finished()
        });
        run.join().unwrap()
    });
    assert_eq!(
        json!([
            result.status,
            result.json()["partial"],
            result.json()["lastPool"]
        ]),
        json!([0, false, true])
    );
    assert!(names("llminferenceserviceconfigs").is_empty() && it.owned().is_empty());
}
