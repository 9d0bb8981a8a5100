//! `status` and `delete` while Flux is at work. The tests write what its controllers would.

use serde_json::json;

use crate::command::Run;
use crate::installation::Installation;
use crate::intercepted::Intercepted;
use crate::rig::{apply, eventually, list};
use crate::workload_objects::slice_children;

const BRIEFLY: [&str; 3] = ["--wait", "--timeout", "1s"];
const PATIENTLY: [&str; 3] = ["--wait", "--timeout", "60s"];

#[track_caller]
fn assert_gives_up(run: Run, words: &str) {
    assert!(run.status == 1 && run.stderr.contains(words), "{run:?}");
}

#[test]
#[ignore = "needs .ci/rig"]
fn status_waits_for_the_pool_its_companions_and_a_new_chart() {
    let it = Installation::new("waiting");
    assert_gives_up(it.run("status", &PATIENTLY), "cluster waiting has no pool");
    it.run("create", &["--name", "gpu-l4", "--no-serving"]).ok();
    it.add(
        "cluster.x-k8s.io/v1beta2",
        "MachinePool",
        "waiting-gpu-l4",
        json!({"spec.replicas": 1}),
    );
    it.replay("gpu-l4", "ready-tag");
    assert_gives_up(
        it.run("status", &BRIEFLY),
        "timed out waiting for waiting-gpu-operator",
    );

    let table = std::thread::scope(|scope| {
        let waiting = scope.spawn(|| it.run("status", &PATIENTLY).ok());
        it.replay("gpu-operator", "ready-tag");
        waiting.join().unwrap()
    });
    let starts = [
        "POOL                  CHART  RUNNING  READY  REPLICAS  MESSAGE",
        "waiting-gpu-l4        0.8.0  0.8.0    True   1         Helm install succeeded",
        "COMPANION             CHART  RUNNING  READY  REPLICAS  MESSAGE",
        "waiting-gpu-operator  1.3.0  0.8.0    True   -         Helm install succeeded",
    ];
    assert_eq!(table.lines().count(), starts.len());
    assert!(
        table
            .lines()
            .zip(starts)
            .all(|(line, start)| line.starts_with(start)),
        "{table}"
    );

    it.run(
        "create",
        &[
            "--name",
            "gpu-l4",
            "--no-serving",
            "--chart-version",
            "0.8.7",
            "--allow=may-replace-nodes",
        ],
    )
    .ok();
    let bumped = it.run("status", &BRIEFLY);
    assert!(
        bumped.stdout.contains("0.8.7  0.8.0    False"),
        "{bumped:?}"
    );
    assert_gives_up(bumped, "timed out waiting for waiting-gpu-l4");
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_bump_that_may_mend_a_stalled_pool_is_waited_for() {
    let it = Installation::new("fixing");
    it.apply(&it.request(json!({})), &[]).ok();
    it.replay("gpu-l4", "install-stalled");
    assert_gives_up(
        it.run("status", &PATIENTLY),
        "Flux has given up on fixing-gpu-l4",
    );
    let bumped = it.request(json!({"pools.0.chart.version": "0.8.1"}));
    it.apply(&bumped, &["--allow=may-replace-nodes"]).ok();
    assert_gives_up(
        it.run("status", &BRIEFLY),
        "timed out waiting for fixing-gpu-l4",
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_pool_is_made_again_only_when_its_release_and_its_machine_pool_are_gone() {
    let it = Installation::new("draining");
    let (name, request) = ("draining-gpu-l4", it.request(json!({})));
    let delete = |flags: &[&str]| it.run("delete", &[&["--name", "gpu-l4"], flags].concat());
    let hold =
        |kind, finalizers| it.patch(kind, name, json!({"metadata": {"finalizers": finalizers}}));
    it.apply(&request, &[]).ok();
    it.add("cluster.x-k8s.io/v1beta2", "MachinePool", name, json!({}));
    hold("helmrelease", json!(["finalizers.fluxcd.io"]));
    hold("machinepool", json!(["cluster.x-k8s.io/machinepool"]));

    let begun = delete(&[]);
    assert!(
        begun.status == 0 && begun.stderr.contains("removal is under way"),
        "{begun:?}"
    );
    assert_gives_up(
        delete(&BRIEFLY),
        "timed out waiting for HelmRelease draining-gpu-l4",
    );
    it.replay("gpu-l4", "deleting-uninstall-failed");
    assert_gives_up(
        delete(&PATIENTLY),
        "the uninstall is stuck: Helm uninstall failed",
    );

    it.kubectl(&["delete", "machinepool", name, "--wait=false"]);
    hold("helmrelease", json!(null));
    assert_gives_up(delete(&BRIEFLY), "MachinePool draining-gpu-l4: terminating");
    it.apply(&request, &[]).fails(1, "still terminating");
    it.run("create", &["--name", "gpu-l4"])
        .fails(1, "still terminating");
    assert!(it.owned().is_empty());

    // The MachinePool goes once the run has begun to poll it.
    let server = Intercepted::start(|request, address| request.forward(address));
    std::thread::scope(|scope| {
        let flags = [&["--name", "gpu-l4"][..], &PATIENTLY].concat();
        let (it, kubeconfig) = (&it, server.kubeconfig());
        let waiting = scope.spawn(move || it.run_as(&kubeconfig, "delete", &flags, "").ok());
        eventually("the run waits", || server.proxy.count("/machinepools") > 2);
        hold("machinepool", json!(null));
        waiting.join().unwrap()
    });
    delete(&PATIENTLY).fails(1, "error[not-found]");
    it.apply(&request, &[]).ok();
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_rotated_credential_asks_flux_once() {
    let it = Installation::new("rotating");
    let apply = |password: &str| {
        let login = json!({"cluster.registryCredentials": {"m.io": {"password": password}}});
        it.apply(&it.request(login), &[]).ok()
    };
    apply("first");
    it.add_machine_pool("gpu-l4", 0);
    it.replay("gpu-l4", "ready-tag");
    assert!(apply("second").contains("reconcile.fluxcd.io/requestedAt"));
    assert_eq!(apply("second"), "No changes.\n");
    assert_gives_up(
        it.run("status", &BRIEFLY),
        "timed out waiting for rotating-gpu-l4",
    );

    let release = it.release("gpu-l4");
    let request = &release["metadata"]["annotations"]["reconcile.fluxcd.io/requestedAt"];
    it.patch(
        "helmrelease",
        "rotating-gpu-l4",
        json!({"status": {"lastHandledReconcileAt": request}}),
    );
    it.run("status", &BRIEFLY).ok();
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_deletion_is_not_finished_while_a_child_of_the_slice_cannot_be_uninstalled() {
    let it = Installation::new("orphaned");
    it.run("create", &["--name", "gpu-l4"]).ok();
    let [.., connectivity] = slice_children(it.name, &it.namespace);
    apply(&list(&[connectivity]));
    let child = "agent-platform-connectivity";
    let name = format!("orphaned-{child}");
    it.kubectl(&["delete", "helmrelease", &name, "--wait=false"]);
    let failed = json!({
        "type": "Ready", "status": "False", "reason": "UninstallFailed", "observedGeneration": 2,
        "message": "Helm uninstall failed", "lastTransitionTime": "2026-01-01T00:00:00Z",
    });
    it.patch(
        "helmrelease",
        &name,
        json!({"status": {"conditions": [failed]}}),
    );

    let flags = [&["--name", "gpu-l4", "--allow=not-seen"][..], &PATIENTLY].concat();
    // The second run finds nothing else of the pool.
    for _ in 0..2 {
        assert_gives_up(it.run("delete", &flags), "its uninstall fails");
    }
}
