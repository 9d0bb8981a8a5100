//! What the API server refuses in a pair. `tests/real/shape.rs` asks the server itself.

use gpu_pool_composer::{ImportOptions, check, import};
use serde_json::{Value, json};

use crate::support::files::pool_file;
use crate::support::*;

fn checked(changes: Value) -> Vec<String> {
    brief(&check(&source(pool_file(changes))))
}

#[test]
fn each_fault_has_one_finding() {
    let cases = [
        (
            json!({"1.spec.sizes": ["xlarge"]}),
            "unknown-flux-field spec.sizes",
        ),
        (
            json!({"0.spec.verify": {"secretRef": {"name": "a"}, "fresh": 1}}),
            "unknown-flux-field spec.verify.fresh",
        ),
        (
            json!({"1.spec.install.disableWait": "true"}),
            "wrong-type spec.install.disableWait",
        ),
        (
            json!({"1.metadata.labels.cost": 42}),
            "wrong-type metadata.labels.cost",
        ),
        (
            json!({"0.spec.secretRef": "login"}),
            "wrong-type spec.secretRef",
        ),
        (
            json!({"0.spec.interval": null}),
            "missing-key spec.interval",
        ),
        (
            json!({"1.spec.interval": "1d"}),
            "invalid-value spec.interval",
        ),
        (
            json!({"1.spec.uninstall.deletionPropagation": "Orphan"}),
            "invalid-value spec.uninstall.deletionPropagation",
        ),
        (
            json!({"1.spec.upgrade.strategy": {"name": "RemediateOnFailure", "retryInterval": "1m"}}),
            "conflict spec.upgrade.strategy",
        ),
        (
            json!({"0.apiVersion": "source.toolkit.fluxcd.io/v1beta2"}),
            "unserved-api-version apiVersion",
        ),
        (
            json!({"1.apiVersion": "helm.toolkit.fluxcd.io/v2beta1"}),
            "unserved-api-version apiVersion",
        ),
        (
            json!({"1.apiVersion": "helm.toolkit.flux.io/v2"}),
            "invalid-value apiVersion",
        ),
        (json!({"1.apiVersion": null}), "invalid-value apiVersion"),
        (json!({"1.kind": "Helmrelease"}), "invalid-value kind"),
        (json!({"1.kind": null}), "invalid-value kind"),
        (json!({"0.kind": "OciRepository"}), "invalid-value kind"),
    ];
    for (changes, expected) in cases {
        assert_eq!(
            checked(changes.clone()),
            [format!("error {expected}")],
            "{changes}"
        );
    }
}

#[test]
fn a_misspelt_field_gets_its_suggestion() {
    let findings = check(&source(pool_file(json!({"1.spec.valueFrom": []}))));
    assert_eq!(
        findings[0].help.as_deref(),
        Some("did you mean `valuesFrom`?")
    );
}

#[test]
fn the_keys_of_flux_2_9_pass() {
    let changes = json!({
        "0.spec.verify": {"secretRef": {"name": "keys"}, "trustedRootSecretRef": {"name": "root"}},
        "1.spec.postRenderStrategy": "combined",
        "1.spec.upgrade.chartNameChangeStrategy": "InPlaceUpdate",
    });
    assert!(checked(changes.clone()).is_empty());
    let imported = import(&source(pool_file(changes)), &ImportOptions::default()).unwrap();
    assert!(imported.to_yaml().contains("name: keys"));
    assert!(
        brief(imported.warnings())
            .contains(&"warning not-imported spec.verify.trustedRootSecretRef.name".into())
    );
}

#[test]
fn a_live_object_may_have_any_field_and_an_old_pair_can_still_be_imported() {
    assert!(checked(json!({"1.spec.fresh": true, "1.metadata.uid": UID})).is_empty());
    let old = pool_file(json!({"0.apiVersion": "source.toolkit.fluxcd.io/v1beta2"}));
    assert!(import(&source(old), &ImportOptions::default()).is_ok());
}
