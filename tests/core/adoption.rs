//! Taking over the files that cluster-manager has written.

use gpu_pool_composer::{Findings, FolderUpdate, ImportOptions, Source, import};
use serde_json::{Value, json};

use crate::memory_cluster::{assert_refused, assert_warns};
use crate::support::files::{pool_file, stream};
use crate::support::*;

const FILE: &str = "wc1-gpu-l4.yaml";

fn theirs(changes: Value) -> Source {
    let floating = json!({"0~spec~ref": {"semver": ">=0.8.0 <1.0.0"}});
    let mut changes = edited(changes, floating);
    changes["0.spec.layerSelector"] = Value::Null;
    Source::new(FILE, pool_file(changes))
}

fn adopt(folder: &[Source], changes: Value) -> Result<FolderUpdate, Findings> {
    composed(&request(changes)).adopt_folder(folder, false)
}

#[test]
fn the_same_pool_is_taken_over_and_pinned_with_a_word_on_the_version() {
    let update = adopt(&[theirs(json!({}))], json!({})).unwrap();
    assert_warns(
        &update.warnings,
        "assumed",
        "do not tell which version runs",
    );
    let fresh = composed(&request(json!({})))
        .update_folder(&[], false)
        .unwrap();
    assert_eq!(update.write, fresh.write);
}

#[test]
fn a_pool_that_the_request_would_change_is_not_adopted() {
    let cases = [
        (
            json!({}),
            json!({"pools.0.accelerator": "nvidia-t4"}),
            "pool.accelerator changes",
        ),
        (
            json!({}),
            json!({"pools.0.maxGpus": 8}),
            "pool.maxSize changes",
        ),
        (
            json!({}),
            json!({"pools.0.chart.version": "1.0.0"}),
            "the chart changes",
        ),
        (
            json!({}),
            json!({"pools.0.chart.url": "oci://a.io/gpu-node-pool"}),
            "the chart changes",
        ),
        (
            json!({"1.spec.releaseName": "other"}),
            json!({}),
            "uninstalls it first",
        ),
        (
            json!({"1.spec.postRenderers": [{"kustomize": {}}]}),
            json!({}),
            "spec.postRenderers",
        ),
        (
            json!({"1.spec.valuesFrom": [{"kind": "Secret", "name": "a"}]}),
            json!({}),
            "were not seen",
        ),
        (
            json!({"1.metadata.namespace": "org-other"}),
            json!({}),
            "in the way",
        ),
    ];
    for (in_file, in_request, words) in cases {
        assert_refused(adopt(&[theirs(in_file)], in_request), "foreign-file", words);
    }
}

#[test]
fn a_file_that_holds_more_than_its_release_is_never_adopted() {
    let more = pool_file(json!({})) + &stream(&[files::holder("ConfigMap", "a", "{}")]);
    assert_refused(
        adopt(&[Source::new(FILE, more)], json!({})),
        "foreign-file",
        "in the way",
    );
}

#[test]
fn a_pool_that_the_request_lacks_stays_theirs_even_when_pruning() {
    let other = composed(&request(json!({"pools.0.name": "gpu-t4"})));
    let update = other.adopt_folder(&[theirs(json!({}))], true).unwrap();
    assert!(update.remove.is_empty() && !update.write.contains_key(FILE));
    assert_warns(&update.warnings, "stale-file", "its file is not adopted");
}

#[test]
fn a_companion_with_a_stale_list_of_pools_is_adopted_with_a_warning() {
    let with_operator = json!({"operator.chart.version": "1.3.0"});
    let stale = edited(
        request(with_operator.clone()),
        json!({"pools.1": pool("deleted")}),
    );
    let operator = Source::new(
        "wc1-gpu-operator.yaml",
        stream(&objects(&composed(&stale))[4..]),
    );
    let update = adopt(&[theirs(json!({})), operator], with_operator).unwrap();
    assert_warns(&update.warnings, "output-differs", "nodeSelectorTerms");
}

#[test]
fn an_import_names_what_composing_adds_and_nothing_for_our_own_output() {
    let mut options = ImportOptions::default();
    options.chart_version = Some("0.8.0".parse().unwrap());
    options.control_plane_version = Some("1.34.10".parse().unwrap());
    let bare = theirs(json!({"1.spec.uninstall": null, "1.spec.values.pool.accelerator": null}));
    let warnings = import(&[bare], &options).unwrap().warnings().clone();
    assert_warns(
        &warnings,
        "added-by-composing",
        "OCIRepository wc1-gpu-l4: spec.layerSelector.mediaType",
    );
    assert_warns(
        &warnings,
        "added-by-composing",
        "spec.uninstall.disableWait, spec.values.pool.accelerator",
    );
    assert!(
        import(&source(pool_file(json!({}))), &options)
            .unwrap()
            .warnings()
            .is_empty()
    );
}

#[test]
fn a_field_that_would_be_lost_is_named() {
    for (changes, path) in [
        (
            json!({"0.spec.secretRef": {"name": "login"}}),
            "spec.secretRef.name",
        ),
        (
            json!({"0.spec.verify": {"provider": "notation"}}),
            "spec.verify.provider",
        ),
        (
            json!({"1.spec.serviceAccountName": "deployer"}),
            "spec.serviceAccountName",
        ),
        (
            json!({"1.spec.dependsOn": [{"name": "wc1"}]}),
            "spec.dependsOn",
        ),
        (
            json!({"1.metadata.annotations": {"team": "ml"}}),
            "metadata.annotations.team",
        ),
        (
            json!({"1.spec.values.pool.volumes.lib": "300Gi"}),
            "spec.values.pool.volumes.lib",
        ),
    ] {
        let adopted = adopt(&[theirs(changes)], json!({}));
        assert_refused(adopted, "foreign-file", &format!("would lose {path}"));
    }
}

#[test]
fn overwriting_comes_with_its_plan() {
    let folder = |changes: Value, existing: &[Source]| {
        let changes = edited(changes, json!({"cluster~region": "eu-central-1"}));
        composed(&request(changes))
            .update_folder(existing, true)
            .unwrap()
    };
    let first = folder(json!({}), &[]);
    assert!(first.plan.is_none());
    let files: Vec<Source> = first
        .write
        .iter()
        .map(|(name, text)| Source::new(name, text))
        .collect();
    assert!(folder(json!({}), &files).plan.is_none());

    let plan = folder(json!({"pools.0.accelerator": "nvidia-t4"}), &files)
        .plan
        .unwrap();
    assert_eq!(plan.impact().as_str(), "replaces-nodes");
    assert!(plan.to_string().contains("$4,832"), "{plan}");
    let plan = folder(json!({"pools": []}), &files).plan.unwrap();
    assert_eq!(plan.impact().as_str(), "deletes-pool");
}

#[test]
fn a_first_kustomization_does_not_have_flux_prune_what_was_there() {
    let manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: mine}}";
    let into =
        |name| composed(&request(json!({}))).update_folder(&[Source::new(name, manifest)], false);
    let listed = into("mine.yaml").unwrap().write["kustomization.yaml"].clone();
    assert_eq!(
        documents(&listed)[0]["resources"],
        json!(["mine.yaml", FILE])
    );
    assert_refused(into("apps/mine.yaml"), "foreign-file", "prune it");
}
