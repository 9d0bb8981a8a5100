//! `allow`: which errors it lets through, where it holds, and where none is needed.

use gpu_pool_composer::contract::Prices;
use gpu_pool_composer::plan::{plan, plan_repositories};
use gpu_pool_composer::repository::Repository;
use gpu_pool_composer::request::Request;
use gpu_pool_composer::{
    ComposeOptions, ImportOptions, Source, check, compose, compose_with, import,
};
use serde_json::{Value, json};

use crate::memory_cluster::*;
use crate::support::*;

/// Each code that a request can allow offline, with a change that brings it.
fn disputed() -> [(&'static str, Value); 4] {
    let operator = |rest| json!({"operator": edited(json!({"chart": {"version": "1.3.0"}}), rest)});
    [
        ("not-offered", json!({"pools.0.zones": ["eu-west-1a"]})),
        ("chart-too-old", json!({"pools.0.chart.version": "0.3.0"})),
        (
            "gpus-renamed",
            operator(json!({"mps": {"replicas": 2, "renameByDefault": true}})),
        ),
        (
            "credential-exposed",
            operator(json!({"extraValues": {"vgpu": {"password": "hunter2"}}})),
        ),
    ]
}

fn allowing(code: &str, changes: &Value) -> Value {
    edited(request(changes.clone()), json!({"allow": [code]}))
}

#[test]
fn a_request_or_a_call_lowers_the_error_to_a_warning_and_the_objects_do_not_show_it() {
    for (code, changes) in disputed() {
        let files = source(request(changes.clone()));
        assert_refused(compose(&files), code, "");

        let by_request = composed(&allowing(code, &changes));
        assert_warns(by_request.warnings(), code, "");
        let mut options = ComposeOptions::default();
        options.allow.push(code.parse().unwrap());
        let by_call = compose_with(&files, &options).unwrap();
        assert_warns(by_call.warnings(), code, "");
        assert_eq!(by_call.to_yaml(), by_request.to_yaml());
    }
}

#[test]
fn a_request_stores_no_consent_and_allows_nothing_that_cannot_work() {
    for code in [
        "may-replace-nodes",
        "orphans-nodes",
        "not-seen",
        "no-node-fits",
        "typo",
    ] {
        let findings = findings_of(&request(json!({"allow": [code]})));
        assert_eq!(brief(&findings), ["error invalid-value allow[0]"]);
    }
}

#[test]
fn a_stored_request_opens_whatever_it_would_have_to_allow() {
    for (code, changes) in disputed() {
        let requests = Request::read(&source(request(changes))[0]).unwrap();
        assert_refused(requests[0].compose(), code, "");
    }
}

#[test]
fn it_holds_for_the_manifests_beside_the_request_and_an_import_writes_it() {
    for (code, changes) in disputed() {
        let request = allowing(code, &changes);
        let manifests = Source::new("pools/wc1.yaml", composed(&request).to_yaml()).discovered();
        let alone = std::slice::from_ref(&manifests);
        // No guess is made about manifests, which the library does not write.
        assert_eq!(
            check(alone).has_errors(),
            code != "credential-exposed",
            "{code}"
        );

        let beside = Source::new("pools/request.yaml", request.to_string()).discovered();
        assert!(!check(&[manifests.clone(), beside]).has_errors(), "{code}");

        let imported = import(alone, &ImportOptions::default()).unwrap();
        assert_eq!(json!(imported.requests()[0])["allow"], json!([code]));
        assert_warns(imported.warnings(), code, "");
        assert_eq!(
            objects(&composed(&imported.to_yaml())),
            objects(&composed(&request))
        );
    }
}

#[test]
fn what_the_old_state_has_already_blocks_no_plan_unless_it_spreads() {
    for (code, changes) in disputed() {
        let old = request(changes);
        let larger = edited(old.clone(), json!({"pools.0.maxGpus": 8}));
        assert_warns(
            &plan(&source(&old), &source(larger)).unwrap().findings,
            code,
            "",
        );
        assert_refused(plan(&source(request(json!({}))), &source(&old)), code, "");
    }
    let old = request(json!({"cluster.region": "eu-west-1"}));
    let second = edited(
        old.clone(),
        json!({"pools": [pool("gpu-new"), pool("gpu-l4")]}),
    );
    let findings = plan(&source(old), &source(second)).unwrap_err();
    let errors = brief(&findings)
        .into_iter()
        .filter(|it| it.starts_with("error"));
    assert_eq!(
        errors.collect::<Vec<_>>(),
        ["error not-offered pools[0].accelerator"]
    );
}

#[test]
fn what_a_live_pool_has_already_blocks_neither_a_change_nor_its_deletion() {
    let old_release = ("release-too-old", json!({}));
    for (code, mut changes) in disputed().into_iter().chain([old_release]) {
        let mut cluster = MemoryCluster::new();
        if code == "not-offered" {
            cluster.edit("AWSCluster", "wc1", json!({"spec.region": "eu-west-1"}));
            changes = json!({});
        } else if code == "release-too-old" {
            cluster.edit(
                "Release",
                "aws-34.5.0",
                json!({"spec.components.1.version": "6.4.1"}),
            );
        }
        let plain = request(changes.clone());
        assert_refused(cluster.apply(&plain), code, "");
        cluster.apply(&allowing(code, &changes)).unwrap();

        let larger = edited(plain.clone(), json!({"pools.0.maxGpus": 8}));
        assert_warns(&cluster.apply(&larger).unwrap().findings, code, "");
        cluster
            .create(json!({"name": "gpu-l4", "maxGpus": 6, "serving": false}))
            .unwrap();
        composed(&cluster.snapshot().unwrap().to_yaml());

        let worse = match code {
            "gpus-renamed" => None,
            "credential-exposed" => Some(json!({"operator.extraValues.vgpu.password": "hunter3"})),
            _ => Some(json!({"pools.0.name": "gpu-new"})),
        };
        if let Some(worse) = worse {
            assert_refused(cluster.apply(&edited(plain, worse)), code, "");
        }
        cluster.delete("gpu-l4").unwrap();
    }
}

#[test]
fn a_price_of_the_users_own_shows_that_a_type_is_offered() {
    let rates = "region,instanceType,usdPerHour\neu-west-1,g6.xlarge,0.9\n";
    let prices = Prices::read(&Source::new("rates.csv", rates)).unwrap();
    let in_ireland = request(json!({"cluster.region": "eu-west-1"}));

    let mut options = ComposeOptions::default();
    options.prices = Some(prices.clone());
    assert!(
        compose_with(&source(&in_ireland), &options)
            .unwrap()
            .warnings()
            .is_empty()
    );

    let mut new = Repository::new(source(&in_ireland));
    new.set_prices(&prices);
    assert!(new.check().findings.is_empty());
    assert!(plan_repositories(&Repository::default(), &new, &[]).is_ok());

    let mut cluster = MemoryCluster::new();
    cluster.edit("AWSCluster", "wc1", json!({"spec.region": "eu-west-1"}));
    cluster.options = cluster.options.with_prices(&prices);
    assert!(cluster.apply(&in_ireland).unwrap().findings.is_empty());
}

#[test]
fn no_files_is_no_success() {
    assert_refused(compose(&[]), "empty-input", "no file");
    assert_refused(plan(&[], &[]), "empty-input", "no file");
    assert_eq!(brief(&check(&[])), ["error empty-input"]);
}
