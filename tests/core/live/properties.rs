//! What holds for any cluster, however it was edited by hand.

use gpu_pool_composer::Findings;
use serde_json::{Value, json};

use crate::memory_cluster::*;
use crate::support::generate::Dice;
use crate::support::*;

/// Each name starts another, or ends another.
const POOLS: [&str; 3] = ["gpu-l4", "gpu-l4-b", "b-gpu-l4"];
const COMPANIONS: [&str; 2] = ["wc1-gpu-operator", "wc1-agent-platform"];

/// Things that a request cannot hold, or would write differently.
fn edits_by_hand() -> Vec<(&'static str, Value)> {
    let other_owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "more", "uid": "1"});
    vec![
        ("HelmRelease", json!({"spec.suspend": true})),
        (
            "HelmRelease",
            json!({"spec.valuesFrom": [{"kind": "ConfigMap", "name": "more"}]}),
        ),
        (
            "HelmRelease",
            json!({"spec.values.global.existingSecretKey": "token"}),
        ),
        (
            "HelmRelease",
            json!({"spec.values.global.password": "hunter2"}),
        ),
        (
            "HelmRelease",
            json!({"spec.postRenderers": [{"kustomize": {"patches": []}}]}),
        ),
        (
            "HelmRelease",
            json!({"spec.install": {"remediation": {"retries": -1}}}),
        ),
        (
            "HelmRelease",
            json!({"spec.maxHistory": 2, "spec.interval": "1m0s"}),
        ),
        (
            "HelmRelease",
            json!({"metadata.ownerReferences": [other_owner]}),
        ),
        (
            "HelmRelease",
            json!({"metadata.labels.team": "a", "metadata.annotations.note": "${A}"}),
        ),
        ("OCIRepository", json!({"spec.suspend": true})),
        (
            "OCIRepository",
            json!({"spec.layerSelector": null, "spec.interval": "1h"}),
        ),
        (
            "OCIRepository",
            json!({"spec.proxySecretRef.name": "proxy"}),
        ),
    ]
}

/// A cluster with its first pools, and their names.
fn any_cluster(dice: &mut Dice) -> (MemoryCluster, &'static [&'static str]) {
    let mut cluster = MemoryCluster::new();
    let mirror = json!([{"endpoint": "m.io", "credentials": {"password": "hunter2"}}]);
    let values = json!({"global": {"components": {"containerd": {"containerRegistries": {"a.io": mirror}}}}});
    if dice.pick(&[true, false]) {
        cluster.edit(
            "ConfigMap",
            "user-values",
            json!({"data.values": values.to_string()}),
        );
    }
    cluster.add(
        "v1",
        "ConfigMap",
        "more",
        json!({"data": {"values.yaml": "global: {note: a}"}}),
    );
    let pools = &POOLS[..=dice.below(POOLS.len())];
    for name in pools {
        let pool = json!({
            "name": name,
            "accelerator": dice.pick(&["nvidia-l4", "nvidia-t4"]),
            "chartVersion": dice.pick(&["0.7.7", "0.8.0"]),
            "fluxVersion": dice.pick(&[None, Some("2.7")]),
            "cache": dice.pick(&[None, Some(true)]),
        });
        cluster.create(pool).unwrap();
    }
    let releases = pools.iter().map(|name| format!("wc1-{name}"));
    for release in releases.chain(COMPANIONS.map(String::from)) {
        for _ in 0..dice.below(5) {
            let (kind, change) = dice.pick(&edits_by_hand());
            cluster.edit(kind, &release, change);
        }
    }
    cluster.options.force = true;
    (cluster, pools)
}

#[test]
fn create_with_nothing_mentioned_writes_nothing_but_a_missing_pin() {
    let mut dice = Dice::new();
    for _ in 0..Dice::cases(40) {
        let (mut cluster, pools) = any_cluster(&mut dice);
        let name = dice.pick(pools);
        let release = format!("wc1-{name}");
        let pinned = cluster.content();
        let tag = cluster.get("OCIRepository", &release)["spec"]["ref"]["tag"].clone();
        let floats = dice.pick(&[true, false]);
        if floats {
            cluster.edit(
                "OCIRepository",
                &release,
                json!({"spec.ref": {"semver": "0.x"}}),
            );
            let history = json!([{"chartVersion": tag, "status": "deployed"}]);
            cluster.edit("HelmRelease", &release, json!({"status.history": history}));
        }
        let plan = cluster.create(json!({"name": name})).unwrap();
        assert_eq!(plan.objects.len(), usize::from(floats), "{plan}");
        assert_eq!(cluster.content(), pinned);
    }
}

#[test]
fn create_changes_only_the_values_that_are_mentioned() {
    let mut dice = Dice::new();
    for _ in 0..Dice::cases(30) {
        let (mut cluster, pools) = any_cluster(&mut dice);
        let name = dice.pick(pools);
        let mut expected = cluster.clone();
        let limit = json!({"spec.values.pool.maxSize.nvidia~com/gpu": "9"});
        expected.edit("HelmRelease", &format!("wc1-{name}"), limit);
        let client = json!({"spec.values.global.identity.clientId": "other"});
        expected.edit("HelmRelease", "wc1-agent-platform", client);

        cluster.options.client_id = "other".parse().ok();
        cluster.create(json!({"name": name, "maxGpus": 9})).unwrap();
        let without_bookkeeping = |cluster: &MemoryCluster| -> Vec<Value> {
            let bookkeeping =
                json!({"metadata.resourceVersion": null, "metadata.managedFields": null});
            let tidy = |object: &Value| {
                let mut object = edited(object.clone(), bookkeeping.clone());
                let metadata = object["metadata"].as_object_mut().unwrap();
                metadata.retain(|_, value| *value != json!({}));
                object
            };
            cluster.objects.iter().map(tidy).collect()
        };
        assert_eq!(
            without_bookkeeping(&cluster),
            without_bookkeeping(&expected)
        );
    }
}

#[test]
fn delete_touches_only_its_targets_objects_and_the_lists_of_pools() {
    let mut dice = Dice::new();
    for _ in 0..Dice::cases(40) {
        let (mut cluster, pools) = any_cluster(&mut dice);
        let name = dice.pick(&POOLS);
        let own = [format!("wc1-{name}"), format!("wc1-{name}-values")];
        let is_last = pools == [name];
        cluster.allow("not-seen");
        cluster.allow("orphans-nodes");
        if !pools.contains(&name) {
            assert_refused(cluster.delete(name), "not-found", name);
            continue;
        }
        let plan = cluster.delete(name).unwrap();
        for object in plan.objects.iter().filter(|it| !own.contains(&it.name)) {
            assert!(
                COMPANIONS.contains(&&*object.name) || object.name == BACKEND,
                "{plan}"
            );
            assert_eq!(
                object.action.as_str(),
                if is_last { "delete" } else { "update" }
            );
            let lists_pools = |path: &String| {
                ["gpuPool", "nodeSelector", "affinity"]
                    .iter()
                    .any(|it| path.contains(it))
            };
            assert!(object.changes.iter().all(lists_pools), "{plan}");
        }
        let is_own = |line: &String| own.iter().any(|name| line.ends_with(&format!(" {name}")));
        assert!(!cluster.owned().iter().any(is_own));
    }
}

#[test]
fn a_run_that_is_cut_off_anywhere_is_finished_by_the_next() {
    let mut dice = Dice::new();
    for _ in 0..Dice::cases(25) {
        let (start, _) = any_cluster(&mut dice);
        let (name, command) = (dice.pick(&POOLS), dice.below(3));
        let login = dice.pick(&[json!(null), json!({"m.io": {"password": "rotated"}})]);
        let decide = |cluster: &MemoryCluster| -> Result<Changes, Findings> {
            let mut cluster = cluster.clone();
            cluster.options.allow_node_replacement = true;
            cluster.allow("not-seen");
            cluster.allow("orphans-nodes");
            match command {
                0 => cluster.plan_delete(Some(name)).or_else(|refusal| {
                    assert_eq!(brief(&refusal), ["error not-found name"]);
                    Ok(Changes::default())
                }),
                1 => cluster.plan_create(json!({"name": name, "sizes": ["xlarge"], "chartVersion": "0.7.9", "cache": true})),
                _ => cluster.plan_apply(&request(json!({"pools.0.name": name, "cluster.registryCredentials": login}))),
            }
        };
        let writes = decide(&start).unwrap().writes;
        let finished_after = |cut: usize| {
            let mut cluster = start.clone();
            writes[..cut].iter().for_each(|write| cluster.write(write));
            let rest = decide(&cluster).unwrap().writes;
            assert_eq!(format!("{rest:?}"), format!("{:?}", &writes[cut..]));
            rest.iter().for_each(|write| cluster.write(write));
            cluster.content()
        };
        let whole = finished_after(writes.len());
        for cut in 1..writes.len() {
            assert_eq!(finished_after(cut), whole, "cut after {}", writes[cut - 1]);
        }
    }
}
