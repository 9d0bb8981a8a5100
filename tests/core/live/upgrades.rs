//! What `apply` says and does about a release that Flux runs already.

use gpu_pool_composer::plan::Impact;
use serde_json::{Value, json};

use crate::memory_cluster::*;
use crate::support::*;

const POOL: &str = "wc1-gpu-l4";

fn applied(request: &Value) -> MemoryCluster {
    let mut cluster = MemoryCluster::new();
    cluster.apply(request).unwrap();
    cluster
}

fn with_password(password: &str) -> Value {
    request(json!({"cluster.registryCredentials": {"m.io": {"password": password}}}))
}

fn request_to_flux(cluster: &MemoryCluster) -> Value {
    cluster.get("HelmRelease", POOL)["metadata"]["annotations"]["reconcile.fluxcd.io/requestedAt"]
        .clone()
}

#[test]
fn resuming_a_suspended_release_or_source_gets_a_warning() {
    for kind in ["HelmRelease", "OCIRepository"] {
        let mut cluster = applied(&request(json!({})));
        cluster.edit(kind, POOL, json!({"spec.suspend": true}));
        let plan = cluster.apply(&request(json!({}))).unwrap();
        assert_warns(
            &plan.findings,
            "resumes",
            &format!("{kind} {POOL} is suspended"),
        );
    }
    let suspended = request(json!({"release.suspend": true}));
    let plan = applied(&suspended).apply(&suspended).unwrap();
    assert!(!brief(&plan.findings).contains(&"warning resumes".into()));
}

#[test]
fn the_pools_that_a_request_does_not_mention_are_named() {
    let mut cluster = applied(&request(
        json!({"pools.1": pool("gpu-l4-b"), "pools.2": pool("gpu-l4-c")}),
    ));
    let plan = cluster.apply(&request(json!({}))).unwrap();
    assert_eq!(
        json!(plan)["leftAlone"],
        json!(["wc1-gpu-l4-b", "wc1-gpu-l4-c"])
    );
    assert_eq!(
        plan.to_string(),
        "No changes.\nNot in the request, and left alone: wc1-gpu-l4-b, wc1-gpu-l4-c\n"
    );
}

#[test]
fn a_new_digest_is_harmless_only_if_flux_has_that_very_chart() {
    let mut cluster = applied(&request(json!({})));
    cluster.replay(POOL, "ready-tag");
    cluster.allow("may-replace-nodes");
    let impact = |digest: &Value| {
        let pinned = request(json!({"pools.0.chart.digest": digest}));
        cluster.plan_apply(&pinned).unwrap().plan.impact()
    };
    let running = &cluster.get("HelmRelease", POOL)["status"]["lastAttemptedRevisionDigest"];
    assert_eq!(impact(running), Impact::None);
    assert_eq!(
        impact(&json!(format!("sha256:{}", "0".repeat(64)))),
        Impact::MayReplaceNodes
    );
}

#[test]
fn each_rotated_credential_has_flux_render_at_once() {
    let mut cluster = applied(&with_password("first"));
    let mut requests = vec![request_to_flux(&cluster)];
    for password in ["second", "first"] {
        let plan = cluster.apply(&with_password(password)).unwrap();
        assert_eq!(
            writes_of(&plan),
            [
                "update Secret wc1-gpu-l4-values",
                "update HelmRelease wc1-gpu-l4"
            ]
        );
        assert!(!requests.contains(&request_to_flux(&cluster)));
        requests.push(request_to_flux(&cluster));

        let by_hand = json!({"metadata.annotations.reconcile~fluxcd~io/requestedAt": "now"});
        cluster.edit("HelmRelease", POOL, by_hand);
        assert!(
            cluster
                .apply(&with_password(password))
                .unwrap()
                .objects
                .is_empty()
        );
    }
    assert!(
        !cluster
            .snapshot()
            .unwrap()
            .to_yaml()
            .contains("annotations")
    );
}

#[test]
fn a_rotation_that_is_cut_off_after_the_secret_is_finished_by_the_next_run() {
    let mut cluster = applied(&with_password("first"));
    let writes = cluster.plan_apply(&with_password("second")).unwrap().writes;
    cluster.write(&writes[0]);
    cluster.apply(&with_password("second")).unwrap();
    assert!(request_to_flux(&cluster).is_string());
    assert!(
        cluster
            .apply(&with_password("second"))
            .unwrap()
            .objects
            .is_empty()
    );
}

#[test]
fn an_upgrade_that_removes_a_running_prewarm_job_says_so() {
    let prewarmed =
        request(json!({"cluster.managementCluster": "wc1", "pools.0.prewarm.enabled": true}));
    let mut cluster = applied(&prewarmed);
    cluster.add(
        "batch/v1",
        "Job",
        "wc1-gpu-l4-prewarm",
        json!({"status.active": 1}),
    );
    let warns = |cluster: &MemoryCluster, change: Value| {
        let plan = cluster
            .plan_apply(&edited(prewarmed.clone(), change))
            .unwrap()
            .plan;
        brief(&plan.findings).contains(&"warning ends-prewarm".into())
    };
    let unread = json!({"pools.0.extraValues.global.note": "a"});
    assert!(warns(&cluster, unread.clone()));
    assert!(warns(&cluster, json!({"pools.0.chart.version": "0.7.7"})));
    assert!(!warns(&cluster, json!({})));
    assert!(!warns(&cluster, json!({"release.interval": "1m"})));

    let ended = json!({"status.conditions": [{"type": "Complete", "status": "True"}]});
    cluster.edit("Job", "wc1-gpu-l4-prewarm", ended);
    assert!(!warns(&cluster, unread.clone()));
    cluster.forbidden.push("jobs");
    assert!(warns(&cluster, unread));
}
