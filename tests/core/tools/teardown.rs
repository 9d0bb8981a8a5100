//! The last pool's serving goes in order, and wherever that is cut off, the next run goes on.

use gpu_pool_composer::Finding;
use gpu_pool_composer::live::{Step, WorkloadAccess};
use gpu_pool_composer::plan::Action;
use serde_json::{Value, json};

use super::installation::*;
use crate::fresh_cluster::object;
use crate::memory_cluster::{NAMESPACE, assert_refused, assert_warns, drive, writes_of};
use crate::support::{edited, request};
use crate::workload_objects::*;

const CONTROLLER: &str = "wc1-kserve-llmisvc-resources";

/// One pool with an idle node, and a slice that has brought the Gateway API and serves a model.
pub fn serving() -> Installation {
    let mut it = Installation::new();
    it.workload.remove("CustomResourceDefinition", GATEWAYS);
    it.create(json!({})).unwrap();
    it.management.edit(
        "HelmRelease",
        SLICE,
        json!({"metadata.finalizers": ["finalizers.fluxcd.io"]}),
    );
    for child in slice_children("wc1", NAMESPACE) {
        it.management.store(child);
    }
    it.put(gateway_api().into_iter().chain(node(POOL, "aaaaa")));
    it.put([
        controller(),
        config("decode"),
        model(SERVING, "qwen"),
        serving_namespace(SERVING, "wc1", NAMESPACE),
    ]);
    it.put([predictor(
        SERVING,
        "qwen",
        json!({"spec.nodeName": "elsewhere"}),
    )]);
    it
}

fn of_kind<'a>(objects: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    objects
        .iter()
        .filter(move |it| it["kind"].as_str().unwrap().starts_with(kind))
}

/// Does what Flux and Kubernetes would: uninstalls each release that is deleted.
pub fn let_flux_work(it: &mut Installation) {
    let deleted = of_kind(&it.management.objects, "HelmRelease");
    let deleted = deleted.filter(|it| it["metadata"]["deletionTimestamp"].is_string());
    let names: Vec<Value> = deleted.map(|it| it["metadata"]["name"].clone()).collect();
    it.management.objects.retain(|it| {
        let metadata = &it["metadata"];
        let is_uninstalled = names.contains(&metadata["name"]) && it["kind"] == "HelmRelease";
        !is_uninstalled && !names.contains(&metadata["labels"]["helm.toolkit.fluxcd.io/name"])
    });
    let has_model = of_kind(&it.workload.objects, "LLMInferenceService").count() > 0;
    let has_controller = !names.contains(&json!(CONTROLLER));
    it.workload
        .objects
        .retain(|it| match it["kind"].as_str().unwrap() {
            "Deployment" => has_controller,
            "Pod" => has_model,
            _ => true,
        });
}

/// Runs until it is done, with at most `most` writes in a run. Returns all writes.
fn tear_down(it: &mut Installation, most: usize) -> Vec<String> {
    let mut made = Vec::new();
    for _ in 0..40 {
        let decided = match it.plan_delete(json!({})) {
            Ok(decided) => decided,
            Err(refusal) => {
                assert_eq!(errors(&refusal), ["not-found name"]);
                return made;
            }
        };
        if decided.writes.is_empty() {
            let_flux_work(it);
        }
        for write in decided.writes.iter().take(most) {
            let runs = of_kind(&it.workload.objects, "Deployment").count() > 0;
            assert!(
                !(runs && write.resource.starts_with("llm")),
                "{write} while the controller runs"
            );
            it.write(write);
            made.push(write.to_string());
        }
    }
    panic!("it does not end: {made:#?}");
}

#[test]
fn the_teardown_goes_in_cluster_managers_order_wherever_it_is_cut_off() {
    let expected = [
        "delete NodeClaim wc1-gpu-l4-aaaaa",
        "delete HelmRelease org-acme/wc1-kserve-llmisvc-resources",
        "update LLMInferenceService model-serving/qwen",
        "delete LLMInferenceService model-serving/qwen",
        "update LLMInferenceServiceConfig agent-platform/decode",
        "delete LLMInferenceServiceConfig agent-platform/decode",
        "delete HelmRelease org-acme/wc1-kserve-runtime-configs",
        "update CustomResourceDefinition gateways.gateway.networking.k8s.io",
        "delete HelmRelease org-acme/wc1-gpu-operator",
        "delete OCIRepository org-acme/wc1-gpu-operator",
        "delete ConfigMap agent-platform/model-backend-kserve-wc1",
        "delete OCIRepository org-acme/wc1-agent-platform",
        "delete HelmRelease org-acme/wc1-agent-platform",
        "delete OCIRepository org-acme/wc1-gpu-l4",
        "delete HelmRelease org-acme/wc1-gpu-l4",
        "delete Namespace model-serving",
        "delete CustomResourceDefinition httproutes.gateway.networking.k8s.io",
        "delete CustomResourceDefinition gateways.gateway.networking.k8s.io",
    ];
    for most in [1, 2, 3, 5, usize::MAX] {
        let mut it = serving();
        // Karpenter takes a node away with its claim, and this cluster has no Karpenter.
        it.workload.edit(
            "NodeClaim",
            "wc1-gpu-l4-aaaaa",
            json!({"metadata.finalizers": ["karpenter.sh/termination"]}),
        );
        assert_eq!(tear_down(&mut it, most), expected, "{most} writes a run");
        assert!(it.management.owned().is_empty());
        assert_eq!(
            of_kind(&it.workload.objects, "LLMInferenceService").count(),
            0
        );
    }
}

#[test]
fn an_unfinished_teardown_says_what_it_waits_for_and_a_dry_run_shows_all_of_it() {
    let mut it = serving();
    let dry_run = it.delete(json!({"dryRun": true})).unwrap();
    assert!(dry_run.last_pool && !dry_run.partial && dry_run.plan.objects.len() == 18);
    assert_warns(
        &dry_run.plan.findings,
        "companion-removed",
        "model-serving/qwen is served",
    );

    it.delete(json!({})).unwrap();
    it.workload.remove("Node", "node-aaaaa");
    let waiting = it.delete(json!({})).unwrap();
    assert!(waiting.partial && waiting.pool_pending && waiting.plan.objects.is_empty());
    let text = waiting.plan.to_string();
    assert!(
        text.contains("once KServe's controller") && !text.contains("No changes"),
        "{text}"
    );
}

fn without_nodes() -> Installation {
    let mut it = serving();
    it.workload
        .objects
        .retain(|it| !it["kind"].as_str().unwrap().starts_with("Node"));
    it
}

#[test]
fn a_running_install_is_waited_out_unless_forced() {
    let mut it = without_nodes();
    let installing = json!([{"type": "Ready", "status": "Unknown", "reason": "Progressing", "message": "Running 'install' action"}]);
    it.management.edit(
        "HelmRelease",
        CONTROLLER,
        json!({"status.conditions": installing}),
    );
    let waiting = it.delete(json!({})).unwrap().plan;
    assert!(
        waiting.objects.is_empty() && waiting.next_step.unwrap().contains("finished installing")
    );
    assert_eq!(
        writes_of(&it.delete(json!({"force": true})).unwrap().plan),
        [format!("delete HelmRelease {CONTROLLER}")]
    );
}

#[test]
fn a_controller_that_will_not_go_holds_all_back_unless_that_is_allowed() {
    let mut it = without_nodes();
    it.management
        .edit("HelmRelease", CONTROLLER, json!({"spec.suspend": true}));
    assert_refused(
        it.delete(json!({"force": true})),
        "orphans-nodes",
        "it is suspended",
    );
    let forced = it.delete(json!({"allow": ["orphans-nodes"]})).unwrap();
    assert_warns(
        &forced.plan.findings,
        "left-behind",
        "KServe's objects are left to it",
    );
    assert!(
        !forced.pool_pending
            && forced
                .plan
                .objects
                .iter()
                .all(|it| !it.kind.starts_with("LLM"))
    );
}

#[test]
fn what_others_have_there_stays() {
    let mut it = without_nodes();
    let theirs = json!({"metadata.labels": installed_by("a", "theirs")});
    it.put(cache(SERVING, "hf-cache", None));
    it.put([edited(config("theirs"), theirs), model("other", "theirs")]);
    it.put([object(
        "gateway.networking.k8s.io/v1",
        "HTTPRoute",
        "shop",
        "front",
        json!({}),
    )]);
    it.workload.edit(
        "LLMInferenceServiceConfig",
        "decode",
        json!({"metadata.finalizers": [CONFIG_FINALIZER, "example.io/backup"]}),
    );

    let finished = drive(it.deletion(json!({})), |step| {
        if matches!(step, Step::Sleep(_)) {
            let_flux_work(&mut it);
        }
        it.reply_to(step)
    });
    let finished = finished.unwrap();
    let writes = writes_of(&finished.plan).join("\n");
    assert!(
        !finished.partial
            && !writes.contains("theirs")
            && !writes.contains("delete Custom")
            && !writes.contains("delete Namespace")
    );
    let metadata = |kind, name| it.workload.get(kind, name)["metadata"].clone();
    assert_eq!(
        metadata("LLMInferenceServiceConfig", "decode")["finalizers"],
        json!(["example.io/backup"])
    );
    let mark =
        &metadata("Namespace", SERVING)["annotations"]["cluster-manager.giantswarm.io/retired"];
    assert!(
        mark.as_str()
            .unwrap()
            .contains("PersistentVolumeClaim hf-cache")
    );
    assert_warns(
        &finished.plan.findings,
        "left-behind",
        "HTTPRoute shop/front",
    );
}

#[test]
fn a_slice_that_runs_more_than_serving_is_not_emptied() {
    let mut it = without_nodes();
    it.management.edit(
        "HelmRelease",
        SLICE,
        json!({"spec.values.components.kagent.enabled": true}),
    );
    let result = it.delete(json!({})).unwrap();
    assert!(
        result.slice_kept && !result.partial && result.plan.objects.iter().all(|it| !it.workload)
    );
    assert!(result.plan.objects.iter().all(|it| it.name != CONTROLLER));
}

#[test]
fn a_cluster_that_is_not_read_is_never_taken_to_be_empty() {
    let mut it = without_nodes();
    it.workload.forbidden.push("llminferenceserviceconfigs");
    assert_refused(
        it.delete(json!({})),
        "not-seen",
        "a finalizer that nothing clears",
    );
    for access in [WorkloadAccess::Connected, WorkloadAccess::ManagementCluster] {
        it.access = access;
        assert_refused(
            it.plan_delete(json!({"force": true})),
            "not-seen",
            "finalizer",
        );
        let plan = it
            .plan_delete(json!({"allow": ["not-seen"]}))
            .unwrap()
            .result
            .plan;
        assert_warns(
            &plan.findings,
            "not-seen",
            "a finalizer that nothing clears",
        );
        assert!(
            plan.objects
                .iter()
                .any(|it| it.name == POOL && it.action == Action::Delete)
        );
    }
}

#[test]
fn after_a_teardown_has_begun_neither_create_nor_status_calls_serving_fine() {
    let mut it = serving();
    let deployed = json!({"status.history": [{"status": "deployed", "chartVersion": "4.117.0"}]});
    it.management.edit("HelmRelease", SLICE, deployed);
    let is_said = |findings: &[Finding]| findings.iter().any(|it| it.message.contains(CONTROLLER));
    assert!(!is_said(&it.status().findings));
    assert!(!is_said(&it.create(json!({})).unwrap().plan.findings));

    it.delete(json!({})).unwrap();
    assert_warns(&it.status().findings, "being-deleted", CONTROLLER);
    let_flux_work(&mut it);
    assert_warns(&it.status().findings, "not-found", CONTROLLER);
    let created = it.create(json!({})).unwrap();
    assert_warns(&created.plan.findings, "not-found", CONTROLLER);
}

fn without_pool(mut it: Installation) -> Installation {
    it.management.remove("HelmRelease", POOL);
    it.management.remove("OCIRepository", POOL);
    it
}

#[test]
fn a_mistyped_name_leaves_a_slice_without_pools_and_its_model_alone() {
    let mut it = without_pool(without_nodes());
    let deployed = json!({"status.history": [{"status": "deployed", "chartVersion": "4.117.0"}]});
    it.management.edit("HelmRelease", SLICE, deployed);
    let typo = json!({"name": "gpu-typo", "force": true, "allow": ["not-seen"]});
    assert_eq!(
        errors(&it.delete(typo.clone()).unwrap_err()),
        ["not-found name"]
    );

    // Components that Flux has yet to render are no sign of a teardown.
    let is_component =
        |it: &Value| it["metadata"]["labels"]["helm.toolkit.fluxcd.io/name"] == SLICE;
    it.management.objects.retain(|it| !is_component(it));
    assert_eq!(errors(&it.delete(typo).unwrap_err()), ["not-found name"]);
}

#[test]
fn a_teardown_that_has_taken_the_controller_is_finished_without_its_pool() {
    let mut it = without_nodes();
    it.delete(json!({})).unwrap();
    let mut it = without_pool(it);
    tear_down(&mut it, usize::MAX);
    assert!(it.management.owned().is_empty());
}

#[test]
fn create_gives_a_companion_the_source_that_a_teardown_has_taken() {
    for companion in [SLICE, "wc1-gpu-operator"] {
        let mut it = Installation::with_pools(&["gpu-l4"]);
        let whole = it.management.content();
        it.management.remove("OCIRepository", companion);
        let left_alone = it.management.plan_apply(&request(json!({}))).unwrap().plan;
        assert_warns(&left_alone.findings, "missing-source", companion);

        let plan = it.create(json!({})).unwrap().plan;
        assert_eq!(
            writes_of(&plan),
            [format!("create OCIRepository {companion}")]
        );
        assert_eq!(it.management.content(), whole);
    }
}
