//! The verdict on each state that Flux's controllers were recorded in.

use serde_json::json;

use crate::memory_cluster::*;
use crate::support::*;

#[derive(Debug, PartialEq)]
enum Verdict {
    Ready,
    Stalled,
    Pending,
}

/// The message is given as its start, and as further parts after each `…`.
fn assert_state(state: &str, verdict: Verdict, running: &str, message: &str) {
    let mut cluster = MemoryCluster::with_pools(&["gpu-l4"]);
    cluster.add_machine_pool("wc1-gpu-l4", json!({}));
    let is_companion = state == "dependency-not-ready";
    cluster.replay(
        if is_companion {
            "wc1-agent-platform"
        } else {
            "wc1-gpu-l4"
        },
        state,
    );
    let mut status = cluster.cluster_status(None).unwrap();
    let it = if is_companion {
        status.companions.remove(0)
    } else {
        status.pools.remove(0)
    };
    let found = match (it.ready, it.stalled) {
        (true, false) => Verdict::Ready,
        (false, true) => Verdict::Stalled,
        (false, false) => Verdict::Pending,
        (true, true) => panic!("it is both ready and stalled"),
    };
    assert_eq!(
        (found, it.running_version.as_deref().unwrap_or("-")),
        (verdict, running)
    );
    assert!(!it.message.contains("<redacted>"), "{}", it.message);
    let mut parts = message.split('…');
    let start = it.message.strip_prefix(parts.next().unwrap());
    let rest =
        start.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
    assert!(rest.is_some(), "want {message:?}, got {:?}", it.message);
}

macro_rules! states {
    ($($name:ident: $verdict:ident, $running:literal, $message:literal;)*) => {
        $(#[test]
        fn $name() {
            let state = stringify!($name).replace('_', "-");
            assert_state(&state, Verdict::$verdict, $running, $message);
        })*

        #[test]
        fn every_recorded_state_has_a_test() {
            let files = std::fs::read_dir(root().join("fixtures/flux-states")).unwrap();
            assert_eq!([$(stringify!($name)),*].len(), files.count());
        }
    };
}

states! {
    new_unseen: Pending, "-", "Flux has not reported yet";
    reconciling_install: Pending, "-", "Running 'install' action";
    ready_tag: Ready, "0.8.0", "Helm install succeeded";
    ready_digest: Ready, "0.8.0", "Helm install succeeded";
    ready_range: Ready, "0.8.1", "Helm upgrade succeeded";
    updated_not_yet_seen: Pending, "0.8.0", "Flux has not seen the latest change yet";
    updated_reconciling_old_ready: Pending, "0.8.0", "Fulfilling prerequisites";
    reconciling_upgrade: Pending, "0.8.0", "Running 'upgrade' action";
    bump_not_yet_fetched: Pending, "0.8.0", "Flux has not fetched the chart yet";
    ready_upgraded: Ready, "0.8.1", "Helm upgrade succeeded…gpu-node-pool@0.8.1";
    ready_new_tag_old_digest: Ready, "0.8.0", "Helm install succeeded…gpu-node-pool@0.8.0";
    source_failed_new: Pending, "-", "the chart cannot be fetched: failed to determine artifact digest…0.7.9: MANIFEST_UNKNOWN";
    source_failed_release_still_ready: Pending, "0.8.0", "the chart cannot be fetched…0.8.7: MANIFEST_UNKNOWN";
    source_failed_release_noticed: Pending, "0.8.0", "the chart cannot be fetched…0.8.7: MANIFEST_UNKNOWN";
    install_failed_remediating: Pending, "-", "Helm install failed…is forbidden";
    install_stalled: Stalled, "-", "Helm install failed…is forbidden…after 4 attempt(s)";
    stalled_bump_not_yet_fetched: Pending, "-", "Flux has not fetched the chart yet";
    install_failed_retry: Pending, "-", "Helm install failed…is forbidden";
    upgrade_failed_retry: Pending, "0.8.0", "Helm upgrade failed…gpu-node-pool@0.8.1…is forbidden";
    upgrade_failed_before_rollback: Pending, "0.8.0", "Helm upgrade failed…is forbidden";
    upgrade_stalled: Stalled, "0.8.0", "Helm upgrade failed…is forbidden…Helm rollback…after 4 attempt(s)";
    image_upgrade_rolled_back: Stalled, "0.8.0", "Helm upgrade failed…the webhook is down…Helm rollback";
    upgrade_timed_out_rollback_failed: Pending, "0.8.0", "Helm upgrade failed…timeout waiting…Helm rollback…failed";
    dependency_not_ready: Pending, "-", "dependency 'org-both/both-gpu-operator' is not ready";
    suspended: Pending, "0.8.0", "suspended";
    deleting: Pending, "0.8.0", "being deleted";
    deleting_uninstall_failed: Pending, "-", "being deleted, and the uninstall is stuck…failed to delete release";
    reinstall_over_terminating: Pending, "-", "Running 'install' action";
    // Only its MachinePool gives this one away, which `status.rs` tests.
    reinstall_over_terminating_helm3_defaults: Ready, "0.8.0", "Helm install succeeded";
}
