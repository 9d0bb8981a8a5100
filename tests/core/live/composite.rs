//! The decisions about a Crossplane composite. `bindings/crossplane` tests the function around them.

use gpu_pool_composer::Findings;
use gpu_pool_composer::live::{Reconciled, reconcile_composite};
use gpu_pool_composer::plan::{Impact, plan};
use proptest::prelude::*;
use serde_json::{Map, Value, json};

use crate::support::*;

const UID: &str = "3b1f6c52-7d0e-4a89-b6f4-52c9e0a17d33";
const SOURCE: &str = "ocirepository-wc1-gpu-l4";
const RELEASE: &str = "helmrelease-wc1-gpu-l4";

/// A composite, with what Crossplane has observed for it and found beside it.
#[derive(Default)]
struct Composite {
    consent: String,
    observed: Map<String, Value>,
    found: Vec<Value>,
}

impl Composite {
    /// Its objects exist, and Flux has released them.
    fn installed(changes: Value) -> Self {
        let mut composite = Self::default();
        for resource in composite.round(changes).resources {
            let mut object = resource.object;
            let then = recorded("ready-tag")
                .into_iter()
                .find(|it| it["kind"] == object["kind"]);
            object["status"] = then.unwrap()["status"].take();
            let stored = json!({
                "metadata.generation": 1,
                "metadata.resourceVersion": "7",
                "metadata.ownerReferences": [{"kind": "GPUCluster", "uid": UID}],
                "spec.interval": "10m0s",
            });
            composite
                .observed
                .insert(resource.name, edited(object, stored));
        }
        composite
    }

    fn try_spec(&self, spec: &Value) -> Result<Reconciled, Findings> {
        let composite = json!({"spec": spec, "metadata": {
            "namespace": "org-acme", "uid": UID,
            "annotations": {"gpu-pool-composer/consent": self.consent},
        }});
        reconcile_composite(&composite, &self.observed, &self.found, &Default::default())
    }

    fn round(&self, changes: Value) -> Reconciled {
        self.try_spec(&request(changes))
            .unwrap_or_else(|why| panic!("{why}"))
    }

    fn errors(&self, changes: Value) -> Vec<String> {
        let mut all = brief(&self.try_spec(&request(changes)).unwrap_err());
        all.retain(|finding| finding.starts_with("error"));
        all
    }

    fn edit(&mut self, name: &str, changes: Value) {
        self.observed[name] = edited(self.observed[name].take(), changes);
    }
}

fn object<'a>(round: &'a Reconciled, name: &str) -> Option<&'a Value> {
    let resource = round.resources.iter().find(|it| it.name == name);
    resource.map(|it| &it.object)
}

fn fingerprint(round: &Reconciled) -> Option<String> {
    let mut all = round.status.pools.iter().chain(&round.status.companions);
    all.find_map(|it| Some(it.held_back.as_ref()?.fingerprint.clone()))
}

#[test]
fn what_a_composite_cannot_hold_is_refused_at_its_field_whatever_it_allows() {
    let login = "http://nodes:hunter2@proxy.example.io:3128";
    let faults = Composite::default().errors(json!({
        "allow": ["credential-exposed"],
        "cluster.uid": UID,
        "cluster.organization": "other",
        "cluster.proxy": {"enabled": true, "httpProxy": login, "httpsProxy": login},
        "cluster.registryCredentials": {"a.example.io": {"auth": "aHVudGVyMg=="}},
        "pools.0.extraValues": {"global": {"ids": [1, 9007199254740992_u64]}},
    }));
    assert_eq!(
        faults,
        [
            "error conflict spec.cluster.organization",
            "error invalid-value spec.cluster.proxy.httpProxy",
            "error invalid-value spec.cluster.proxy.httpsProxy",
            "error invalid-value spec.cluster.registryCredentials",
            "error conflict spec.cluster.uid",
            "error out-of-range spec.pools[0].extraValues.global.ids[1]",
        ]
    );
}

#[test]
fn a_slip_that_would_delete_every_pool_is_refused() {
    let composite = Composite::installed(json!({}));
    assert_eq!(
        composite.errors(json!({"cluster.name": "wc2"})),
        ["error conflict spec.cluster.name"]
    );
    assert_eq!(
        composite.errors(json!({"pools": null})),
        ["error missing-key spec.pools"]
    );
    for spec in [json!(null), json!({}), json!([]), json!("pools")] {
        assert!(composite.try_spec(&spec).is_err(), "{spec}");
    }
    assert!(composite.round(json!({"pools": []})).resources.is_empty());
}

#[test]
fn a_pool_is_ready_only_with_what_the_composite_asks_for() {
    let mut composite = Composite::installed(json!({"pools.0.consolidateAfter": "1h"}));
    let same = json!({"pools.0.consolidateAfter": "1h"});
    assert!(composite.round(same.clone()).ready);
    for change in [
        json!({"pools.0.consolidateAfter": "2h"}),
        json!({}),
        edited(same.clone(), json!({"release": {"timeout": "20m"}})),
        edited(same.clone(), json!({"operator": operator()})),
    ] {
        let round = composite.round(change.clone());
        assert!(!round.ready && fingerprint(&round).is_none(), "{change}");
    }

    composite.edit(
        RELEASE,
        json!({"spec.suspend": false, "spec.maxHistory": 3}),
    );
    assert!(
        composite.round(same.clone()).ready,
        "others' harmless fields do not count"
    );
    composite.observed.remove(SOURCE);
    assert!(!composite.round(same).ready);
}

#[test]
fn a_held_pool_keeps_both_objects_at_their_versions_and_tells_every_reason() {
    let composite = Composite::installed(json!({}));
    let round = composite
        .round(json!({"pools.0.accelerator": "nvidia-t4", "pools.0.chart.version": "0.7.9"}));
    for name in [SOURCE, RELEASE] {
        let kept = json!({"status": null, "metadata.generation": null, "metadata.ownerReferences": null, "metadata.annotations": {}});
        assert_eq!(
            object(&round, name),
            Some(&edited(composite.observed[name].clone(), kept))
        );
    }
    let pool = &round.status.pools[0];
    assert_eq!((pool.ready, &*pool.version), (false, "0.8.0"));
    let reasons = pool.held_back.as_ref().unwrap().reasons.join("\n");
    assert!(
        reasons.contains("nvidia-t4") && reasons.contains("0.7.9"),
        "{reasons}"
    );
}

#[test]
fn consent_holds_for_one_change_of_one_pool_and_only_once() {
    let two = json!({"pools.1": pool("gpu-more")});
    let mut composite = Composite::installed(two);
    let change = json!({"pools.0.accelerator": "nvidia-t4", "pools.1": edited(pool("gpu-more"), json!({"accelerator": "nvidia-t4"}))});
    let held = |composite: &Composite| {
        let pools = composite.round(change.clone()).status.pools.into_iter();
        pools
            .map(|it| it.held_back.map(|it| it.fingerprint))
            .collect::<Vec<_>>()
    };
    let [Some(first), Some(second)] = &held(&composite)[..] else {
        panic!("both are held back");
    };

    composite.consent = first.clone();
    assert_eq!(held(&composite), [None, Some(second.clone())]);
    composite.consent = format!("{first}, {second}");
    composite.edit(
        RELEASE,
        json!({"metadata.resourceVersion": "8", "status.conditions": []}),
    );
    assert_eq!(
        held(&composite),
        [None, None],
        "Flux's word is no part of the change"
    );

    composite.edit(RELEASE, json!({"metadata.generation": 3}));
    assert!(
        held(&composite)[0].is_some(),
        "the pool has been changed and changed back"
    );
}

#[test]
fn whatever_else_would_lose_something_waits_for_consent_too() {
    let slice = |changes| json!({"serving": edited(serving(), changes)});
    let mirror = json!({"operator": edited(operator(), json!({"chart.url": "oci://mirror.example.io/other"}))});
    let more = slice(json!({"extraValues": {"components": {"dashboard": {"enabled": true}}}}));
    let values = |name| json!({"pools.0.valuesFrom": [{"kind": "Secret", "name": name}]});
    for (before, after, finding) in [
        (
            slice(json!({"cache": true})),
            slice(json!({})),
            "cache-in-use spec.serving",
        ),
        (
            json!({"operator": operator()}),
            mirror,
            "replaces-nodes spec.operator",
        ),
        (more, json!({}), "conflict spec.serving"),
        (
            values("one"),
            values("two"),
            "may-replace-nodes spec.pools[0]",
        ),
        (
            json!({"release.suspend": true}),
            json!({"pools": []}),
            "orphans-nodes spec.pools",
        ),
    ] {
        let mut composite = Composite::installed(before);
        let held = composite.round(after.clone());
        let warnings = brief(&held.warnings);
        assert!(
            warnings.contains(&format!("warning {finding}")),
            "{warnings:?}"
        );
        for (name, live) in &composite.observed {
            assert_eq!(
                object(&held, name).unwrap()["spec"]["values"],
                live["spec"]["values"]
            );
        }
        composite.consent = fingerprint(&held).unwrap();
        assert_eq!(fingerprint(&composite.round(after)), None, "{finding}");
    }
}

#[test]
fn a_missing_source_is_made_at_once_only_for_a_release_that_was_never_installed() {
    let mut composite = Composite::installed(json!({}));
    composite.observed.remove(SOURCE);
    let other_chart = json!({"pools.0.chart.version": "0.7.9"});
    assert_eq!(object(&composite.round(other_chart.clone()), SOURCE), None);

    composite.edit(RELEASE, json!({"status": null}));
    assert!(object(&composite.round(other_chart), SOURCE).is_some());
}

#[test]
fn what_a_companion_does_to_a_held_pool_is_said() {
    let composite = Composite::installed(json!({"pools.0.accelerator": "nvidia-t4"}));
    let images = json!({"imageRegistry": "gsoci.azurecr.io/giantswarm/llm-d-slim"});
    let slim = json!({"extraValues.kserve-runtime-configs.kserve.llmisvcConfigs": images});
    let warnings = brief(
        &composite
            .round(json!({"serving": edited(serving(), slim)}))
            .warnings,
    );
    assert!(
        warnings.contains(&"warning runtime-mismatch spec.serving".into()),
        "{warnings:?}"
    );
}

#[test]
fn a_removed_pool_stays_in_the_status_until_its_release_is_gone() {
    let mut composite = Composite::installed(json!({"pools.1": pool("gpu-more")}));
    let release = composite.observed["helmrelease-wc1-gpu-more"].clone();
    let assert_leaving = |composite: &Composite| {
        let round = composite.round(json!({}));
        let leaving = &round.status.pools[1];
        assert_eq!((round.ready, round.resources.len()), (false, 2));
        assert_eq!(
            (&*leaving.name, &*leaving.message),
            ("wc1-gpu-more", "being deleted")
        );
    };
    assert_leaving(&composite);

    composite
        .observed
        .retain(|name, _| !name.ends_with("gpu-more"));
    composite.found = vec![edited(
        release,
        json!({"metadata.deletionTimestamp": "2026-01-01T00:00:00Z"}),
    )];
    assert_leaving(&composite);
    composite.found.clear();
    assert!(composite.round(json!({})).ready);
}

#[test]
fn nothing_is_taken_over_and_a_pool_that_the_operator_misses_is_named() {
    let theirs = objects(&composed(&request(json!({}))));
    let renamed = edited(theirs[1].clone(), json!({"metadata.name": "by-hand"}));
    let beside = |found: &[Value]| Composite {
        found: found.into(),
        ..Composite::default()
    };
    for found in [&theirs[..1], &theirs[1..], &[renamed]] {
        assert_eq!(
            beside(found).errors(json!({})),
            ["error not-ours spec.pools[0]"]
        );
    }

    let mut other_pool = json!({"pools.0.name": "gpu-more"});
    assert!(
        beside(&theirs)
            .round(other_pool.clone())
            .warnings
            .is_empty()
    );
    other_pool["operator"] = operator();
    let round = beside(&theirs).round(other_pool);
    assert_eq!(brief(&round.warnings), ["warning misses-pools spec.pools"]);
}

#[test]
fn an_object_keeps_the_name_that_crossplane_knows_it_by() {
    let mut composite = Composite::installed(json!({}));
    let release = composite.observed.remove(RELEASE).unwrap();
    composite.observed.insert("pool".into(), release);
    let names = composite
        .round(json!({}))
        .resources
        .into_iter()
        .map(|it| it.name);
    assert_eq!(names.collect::<Vec<_>>(), [SOURCE, "pool"]);
}

#[test]
fn a_fault_that_a_pool_has_already_does_not_block_another_change() {
    let old_chart = json!({"pools.0.chart.version": "0.3.0"});
    assert_eq!(Composite::default().errors(old_chart.clone()).len(), 1);
    let composite = Composite::installed(edited(
        old_chart.clone(),
        json!({"allow": ["chart-too-old"]}),
    ));
    let round = composite.round(edited(old_chart, json!({"operator": operator()})));
    assert_eq!(round.resources.len(), 4);
}

#[test]
fn without_a_region_there_is_no_ceiling_and_the_status_says_why() {
    let status = Composite::default().round(json!({})).status;
    assert_eq!(status.ceiling_per_month_usd, None);
    assert!(
        status.pools[0]
            .cost_note
            .as_ref()
            .unwrap()
            .contains("region")
    );
}

proptest! {
    #![proptest_config(generate::config(100))]

    #[test]
    fn a_change_is_held_back_exactly_where_its_plan_may_replace_nodes(
        one in generate::request(),
        other in generate::request(),
        taken in any::<u32>(),
    ) {
        let first_pool = |it: &Value| edited(it["pools"][0].clone(), json!({"name": "gpu-l4"}));
        let (old, mut new) = (first_pool(&one), first_pool(&one));
        let keys = first_pool(&other).as_object().unwrap().clone().into_iter().enumerate();
        for (_, (key, value)) in keys.filter(|(position, _)| taken >> (2 * position % 32) & 3 == 0) {
            new[key] = value;
        }
        let [old, new] = [old, new].map(|pool| json!({"pools.0": pool}));
        let [before, after] = [&old, &new].map(|it| request(it.clone()));
        let planned = plan(&source(&before), &source(&after));
        prop_assume!(planned.is_ok() && Composite::default().try_spec(&before).is_ok());

        let mut composite = Composite::installed(old);
        composite.observed.values_mut().for_each(|it| it["status"] = json!({}));
        let is_held = fingerprint(&composite.round(new)).is_some();
        prop_assert_eq!(is_held, planned.unwrap().impact() >= Impact::MayReplaceNodes);
    }
}
