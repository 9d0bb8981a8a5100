//! Each row of cluster-manager's table of the cache's zone, and the cache's price.

use serde_json::{Value, json};

use super::installation::*;
use crate::fresh_cluster::object;
use crate::memory_cluster::assert_warns;
use crate::workload_objects::*;

/// Claims and zones go by the zone's letter.
fn with_claims(claims: &[(&str, Option<&str>)]) -> Installation {
    let mut it = Installation::new();
    for (name, letter) in claims {
        it.put(cache(SERVING, name, letter.map(zone).as_deref()));
    }
    it
}

fn zone(letter: &str) -> String {
    format!("eu-central-1{letter}")
}

/// The pool's zones and the claim that the slice mounts, as they are written; or the refusal.
fn outcome(letters: &[&str], claims: &[(&str, Option<&str>)]) -> Value {
    let mut it = with_claims(claims);
    let zones: Vec<String> = letters.iter().copied().map(zone).collect();
    let zones = (!zones.is_empty()).then_some(zones);
    let result = match it.create(json!({"cache": true, "zones": zones})) {
        Ok(result) => result,
        Err(findings) => return json!(errors(&findings)),
    };
    let written = it.management.values(POOL)["pool"]["zones"]
        .as_array()
        .cloned();
    assert_eq!(json!(result.zones), json!(written.unwrap_or_default()));
    let claim = it.management.values(SLICE)["modelServing"]["cache"]["pvc"]["name"].as_str();
    assert_eq!(
        result.cache_claim.unwrap().name,
        claim.unwrap_or("hf-cache")
    );
    let letters: String = result.zones.iter().map(|it| &it.as_str()[12..]).collect();
    json!([letters, claim.unwrap_or("hf-cache")])
}

fn refused() -> Value {
    json!(["cache-zone zones"])
}

#[test]
fn no_zone_and_no_claim_leave_the_pool_free() {
    assert_eq!(
        outcome(&[], &[("other", Some("a"))]),
        json!(["", "hf-cache"])
    );
}

#[test]
fn no_zone_and_one_bound_claim_pin_the_pool_to_its_zone() {
    assert_eq!(
        outcome(&[], &[("hf-cache-old", Some("b"))]),
        json!(["b", "hf-cache-old"])
    );
}

#[test]
fn no_zone_and_one_unbound_claim_leave_the_pool_free_with_a_note() {
    assert_eq!(
        outcome(&[], &[("hf-cache-new", None)]),
        json!(["", "hf-cache-new"])
    );
    let result = with_claims(&[("hf-cache", None)])
        .create(json!({"cache": true}))
        .unwrap();
    assert!(result.zones_note.unwrap().contains("has no zone yet"));
}

#[test]
fn no_zone_and_several_claims_are_refused() {
    assert_eq!(
        outcome(&[], &[("hf-cache", Some("a")), ("hf-cache-2", None)]),
        refused()
    );
}

#[test]
fn one_zone_takes_the_claim_that_is_bound_there() {
    let claims = [("hf-cache", Some("a")), ("hf-cache-2", Some("b"))];
    assert_eq!(outcome(&["b"], &claims), json!(["b", "hf-cache-2"]));
}

#[test]
fn one_zone_without_a_claim_gets_one_of_its_own_unless_that_is_bound_elsewhere() {
    let own = "hf-cache-eu-central-1b";
    assert_eq!(
        outcome(&["b"], &[("hf-cache", Some("a"))]),
        json!(["b", own])
    );
    assert_eq!(outcome(&["b"], &[(own, Some("a"))]), refused());
}

#[test]
fn several_zones_narrow_to_the_one_that_has_a_claim() {
    let claims = [("hf-cache", Some("c")), ("hf-cache-2", Some("b"))];
    assert_eq!(outcome(&["a", "b"], &claims), json!(["b", "hf-cache-2"]));
}

#[test]
fn several_zones_with_claims_in_two_are_refused() {
    assert_eq!(
        outcome(
            &["a", "b"],
            &[("hf-cache", Some("a")), ("hf-cache-2", Some("b"))]
        ),
        refused()
    );
}

#[test]
fn several_zones_with_the_usual_claim_outside_are_refused() {
    assert_eq!(outcome(&["a", "b"], &[("hf-cache", Some("c"))]), refused());
}

#[test]
fn several_zones_otherwise_stay_until_a_later_run_narrows_them() {
    assert_eq!(
        outcome(&["a", "b"], &[("hf-cache-2", Some("c"))]),
        json!(["ab", "hf-cache"])
    );
    let mut it = Installation::new();
    it.create(json!({"cache": true, "zones": [zone("a"), zone("b")]}))
        .unwrap();
    it.put(cache(SERVING, "hf-cache", Some(&zone("b"))));
    assert_eq!(
        json!(it.create(json!({})).unwrap().zones),
        json!([zone("b")])
    );
}

#[test]
fn with_the_cache_off_claims_do_not_matter() {
    let result = with_claims(&[("hf-cache", Some("a")), ("hf-cache-2", Some("b"))])
        .create(json!({}))
        .unwrap();
    assert!(result.zones.is_empty() && result.cache_claim.is_none());
}

#[test]
fn a_claim_or_a_volume_that_cannot_be_read_is_a_warning_and_moves_nothing() {
    for resource in ["persistentvolumeclaims", "persistentvolumes"] {
        let mut it = with_claims(&[("hf-cache", Some("b"))]);
        it.workload.forbidden.push(resource);
        let result = it
            .create(json!({"cache": true, "zones": [zone("b")]}))
            .unwrap();
        assert_warns(
            &result.plan.findings,
            "not-seen",
            &format!("may not read {resource}"),
        );
        assert_eq!(result.cache_claim.unwrap().name, "hf-cache");
    }
}

#[test]
fn a_pool_that_the_cache_moves_away_from_is_named() {
    let mut it = with_claims(&[("hf-cache", Some("a"))]);
    it.create(json!({"cache": true})).unwrap();
    let result = it
        .create(json!({"name": "gpu-l4-b", "zones": [zone("b")]}))
        .unwrap();
    assert_warns(
        &result.plan.findings,
        "cache-zone",
        "wc1-gpu-l4 has no node in eu-central-1b",
    );
}

#[test]
fn the_price_goes_by_the_storage_class_or_else_by_the_claims_notes() {
    let price = |parameters: Option<Value>, region| {
        let mut it = with_claims(&[("hf-cache", None)]);
        it.management
            .edit("AWSCluster", "wc1", json!({"spec.region": region}));
        it.workload.edit(
            "PersistentVolumeClaim",
            "hf-cache",
            json!({"spec.storageClassName": "fast"}),
        );
        it.put(parameters.map(|it| {
            object(
                "storage.k8s.io/v1",
                "StorageClass",
                "",
                "fast",
                json!({"parameters": it}),
            )
        }));
        let claim = it
            .create(json!({"cache": true}))
            .unwrap()
            .cache_claim
            .unwrap();
        claim
            .price_per_month_usd
            .ok_or_else(|| claim.price_note.unwrap())
    };
    assert_eq!(price(None, "eu-central-1"), Ok(27.37));
    assert_eq!(
        price(Some(json!({"type": "gp3", "iops": "4000"})), "us-east-1"),
        Ok(13.0)
    );
    assert!(
        price(Some(json!({"type": "io2"})), "us-east-1")
            .unwrap_err()
            .contains("gp3")
    );
    assert!(price(None, "us-east-2").unwrap_err().contains("region"));
}
