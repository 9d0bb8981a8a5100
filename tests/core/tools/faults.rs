//! With any one read answered by 403, 404 or 500, no command reports a false success, and none
//! deletes an object that the run without the fault would keep.

use std::collections::BTreeSet;

use gpu_pool_composer::live::{self, Step, UpgradeInputs, Upgrading};
use gpu_pool_composer::upgrade::UpgradeOptions;
use gpu_pool_composer::{Code, Findings};
use serde_json::{Value, json};

use super::installation::*;
use super::teardown::{let_flux_work, serving};
use crate::memory_cluster::{A_WHILE_AGO, assert_refused, drive};
use crate::support::generate::Dice;
use crate::support::{edited, request};
use crate::workload_objects::*;

/// One or two pools with a slice, and at most one reason not to delete `gpu-l4`.
fn any_installation(dice: &mut Dice, hindrance: usize) -> Installation {
    let mut it = serving();
    if dice.below(3) == 0 {
        it.create(json!({"name": "gpu-l4-b"})).unwrap();
    }
    let management = &mut it.management;
    let labels = management.get("HelmRelease", POOL)["metadata"]["labels"].clone();
    let values = json!({"metadata.labels": labels, "stringData": {"values.yaml": "{}"}});
    management.add("v1", "Secret", "wc1-gpu-l4-values", values);
    let installed = json!({
        "metadata.finalizers": ["finalizers.fluxcd.io"],
        "spec.valuesFrom": [{"kind": "Secret", "name": "wc1-gpu-l4-values"}],
    });
    management.edit("HelmRelease", POOL, installed);
    management.add_machine_pool(POOL, json!({"spec.replicas": dice.below(2)}));
    match hindrance {
        0 => it.put([gpu_pod(
            "jobs",
            "training",
            json!({"spec.nodeName": "node-aaaaa"}),
        )]),
        1 => {
            it.workload.remove("Node", "node-aaaaa");
            it.workload
                .edit("NodeClaim", "wc1-gpu-l4-aaaaa", json!({"status": null}));
        }
        2 => it.put([predictor(SERVING, "qwen", json!({}))]),
        3 => management.remove("ServiceAccount", "automation"),
        4 => {
            let more = json!({"data": {"values.yaml": "components: {mine: {enabled: true}}"}});
            management.add("v1", "ConfigMap", "more", more);
            let from = json!({"spec.valuesFrom": [{"kind": "ConfigMap", "name": "more"}]});
            management.edit("HelmRelease", SLICE, from);
        }
        5 => it.put(cache(SERVING, "hf-cache", Some("eu-central-1a"))),
        _ => {}
    }
    // Karpenter takes a node away with its claim, and this cluster has no Karpenter.
    let held = json!({"metadata.finalizers": ["karpenter.sh/termination"]});
    it.workload.edit("NodeClaim", "wc1-gpu-l4-aaaaa", held);
    it
}

/// What a command has answered, and its warnings.
type Outcome = Result<(Value, Findings), Findings>;

/// As `delete --wait` does. It succeeds only if it says that all is gone.
fn delete(it: &mut Installation, name: &str) -> Outcome {
    let result = drive(it.deletion(json!({"name": name})), |step| {
        if matches!(step, Step::Sleep(_)) {
            let_flux_work(it);
        }
        it.reply_to(step)
    })?;
    let_flux_work(it);
    let has_pool = |it: &Value| it["kind"] == "HelmRelease" && it["metadata"]["name"] == POOL;
    if !it.management.objects.iter().any(has_pool) {
        it.management
            .objects
            .retain(|it| it["kind"] != "MachinePool");
    }
    let pool = name.parse().unwrap();
    let removal = it.run(live::removal(&it.management.target, &pool))?;
    match result.partial || !result.plan.unseen.is_empty() || !removal.remaining.is_empty() {
        true => Err(result.plan.findings),
        false => Ok((Value::Null, Findings::default())),
    }
}

fn run(command: &str, it: &mut Installation) -> Outcome {
    let (target, options) = (it.management.target.clone(), it.management.options.clone());
    let written = |findings| (Value::Null, findings);
    match command {
        "delete" => delete(it, "gpu-l4"),
        "typo" => delete(it, "gpu-typo"),
        "create" => Ok(written(
            it.create(json!({"name": "gpu-new"}))?.plan.findings,
        )),
        "change" => Ok(written(
            it.create(json!({"sizes": ["xlarge"]}))?.plan.findings,
        )),
        "apply" => {
            let changes = json!({"pools.0.name": "gpu-new", "operator.chart.version": "1.3.0"});
            Ok(written(it.apply(&request(changes))?.findings))
        }
        "status" => {
            let status = it.run(live::cluster_status(&target, None))?;
            let known = status
                .pools
                .iter()
                .filter(|it| json!(it)["phase"] != "unknown");
            let is_whole = known.count() == status.pools.len();
            let ready = status.pools.iter().map(|it| json!([it.name, it.ready]));
            Ok((
                json!([is_whole, ready.collect::<Vec<_>>()]),
                status.findings,
            ))
        }
        "fleet" => {
            let fleet = it.run(live::fleet_status(None))?;
            Ok((json!(fleet.pools.len()), fleet.findings))
        }
        "snapshot" => {
            let snapshot = it.run(live::snapshot(&target, &options))?;
            Ok((json!(snapshot.requests()), snapshot.warnings().clone()))
        }
        _ => {
            let (mut upgrade, inputs) = (UpgradeOptions::default(), UpgradeInputs::default());
            upgrade.image = true;
            match it.run(live::plan_upgrade(&upgrade, &inputs, &options))? {
                Upgrading::Planned(it) => Ok((json!(it.plan.checked), it.plan.findings)),
                Upgrading::NeedsCharts(_) => panic!("no chart is asked for"),
            }
        }
    }
}

/// The objects of both clusters that are not being deleted.
fn kept(it: &Installation) -> BTreeSet<String> {
    let objects = it.management.objects.iter().chain(&it.workload.objects);
    let kept = objects.filter(|it| it["metadata"]["deletionTimestamp"] != A_WHILE_AGO);
    kept.map(|it| format!("{} {}", it["kind"], it["metadata"]["name"]))
        .collect()
}

#[test]
fn no_single_fault_gives_a_false_success_or_deletes_more() {
    const COMMANDS: [&str; 8] = [
        "typo", "create", "change", "apply", "status", "fleet", "snapshot", "upgrade",
    ];
    let (mut dice, mut faults) = (Dice::new(), 0);
    for case in 0..Dice::cases(8) {
        let start = any_installation(&mut dice, case % 8);
        for command in ["delete", COMMANDS[(case + case / 8) % 8]] {
            start.reads.take();
            let mut sound = start.clone();
            let expected = run(command, &mut sound);
            for read in sound.reads.take() {
                // A 404 for one named object may be believed.
                let statuses = if read.name.is_empty() {
                    &[403, 404, 500][..]
                } else {
                    &[403, 500]
                };
                for status in statuses {
                    let mut it = start.clone();
                    it.fault = Some((read.clone(), *status));
                    let outcome = run(command, &mut it);
                    let place = format!("case {case}, {command}, {status} for {read}");
                    faults += 1;

                    let lost = &(&kept(&start) & &kept(&sound)) - &kept(&it);
                    assert!(lost.is_empty(), "{place}: {lost:?}");
                    let Ok((result, warnings)) = outcome else {
                        continue;
                    };
                    let usual = expected.as_ref().map_or_else(|it| it, |(_, it)| it);
                    let doubts = [Code::NotSeen, Code::Assumed, Code::ValuesNotAtHand];
                    let mut new = warnings.iter().filter(|it| !usual.contains(it));
                    let is_true = expected.as_ref().is_ok_and(|(it, _)| *it == result)
                        && it.management.content() == sound.management.content()
                        && kept(&it) == kept(&sound);
                    assert!(
                        is_true || new.any(|it| doubts.contains(&it.code)),
                        "{place}: {result}"
                    );
                }
            }
        }
    }
    assert!(faults > 500, "only {faults} faults were tried");
}

#[test]
fn a_kind_that_is_not_served_is_an_error_unless_the_cluster_can_do_without_it() {
    let with_404 = |it: &Installation, resource: &str| {
        let mut it = it.clone();
        it.create(json!({"dryRun": true})).unwrap();
        let reads = it.reads.take().into_iter();
        let mut lists = reads.filter(|it| it.name.is_empty() && it.resource == resource);
        it.fault = Some((
            lists
                .rfind(|it| it.workload == (resource == "clusterpolicies"))
                .unwrap(),
            404,
        ));
        it.create(json!({}))
    };
    let mut it = Installation::new();
    for resource in ["helmreleases", "ocirepositories"] {
        assert_refused(
            with_404(&it, resource),
            "cluster-unavailable",
            "does not serve",
        );
    }
    for resource in ["apps", "clusterpolicies"] {
        with_404(&it, resource).unwrap();
    }
    let policies = definition("ClusterPolicy", "nvidia.com", "Cluster", &["v1"]);
    it.put([edited(
        policies,
        json!({"metadata.name": "clusterpolicies.nvidia.com"}),
    )]);
    assert_refused(
        with_404(&it, "clusterpolicies"),
        "not-seen",
        "does not serve",
    );
}
