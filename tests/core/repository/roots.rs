//! Which files count.

use gpu_pool_composer::plan::plan;
use serde_json::json;

use super::*;
use crate::support::files::*;
use crate::support::*;

fn pool() -> String {
    pool_file(json!({}))
}

#[test]
fn a_pool_that_leaves_its_list_is_deleted_and_one_that_joins_it_is_new() {
    let listed = [
        ("kustomization.yaml", "pool.yaml", "pool.yaml"),
        ("kustomization.yml", "wc1/pool.txt", "wc1/pool.txt"),
        ("a/Kustomization", "../shared/pool.yaml", "shared/pool.yaml"),
        ("a/kustomization.yaml", "wc1", "a/wc1/pool.yaml"),
        ("a/kustomization.yaml", "../base", "base/pool.yaml"),
    ];
    for (kustomization, entry, path) in listed {
        let mut with = file(kustomization, format!("resources: [{entry}]")).with(path, pool());
        if !entry.contains("pool") {
            with = with.with(
                &path.replace("pool", "kustomization"),
                "resources: [pool.yaml]",
            );
        }
        let without = with.with(kustomization, "resources: []");
        assert_eq!(outcome(&with, &without), "deletes-pool", "{entry}");
        assert_eq!(outcome(&without, &with), "creates-pool", "{entry}");
        assert_eq!(
            outcome(&with, &on_t4(&with, path)),
            "replaces-nodes",
            "{entry}"
        );
    }
}

#[test]
fn an_unlisted_pool_is_skipped_with_a_warning() {
    let files = file("kustomization.yaml", "resources: []").with("pool.yaml", pool());
    let verdict = files.repository().check();
    assert_eq!(brief(&verdict.findings), ["warning not-applied"]);
    assert_eq!(verdict.checked.to_string(), "0 pools seen, 1 skipped");
    assert_eq!(
        outcome(&files, &on_t4(&files, "pool.yaml")),
        "none cannot-tell"
    );
}

#[test]
fn a_base_goes_with_its_last_overlay_and_a_folder_outlives_the_list_above_it() {
    let base =
        file("base/kustomization.yaml", "resources: [pool.yaml]").with("base/pool.yaml", pool());
    let with_overlay = base.with("prod/kustomization.yaml", "resources: [../base]");
    assert_eq!(outcome(&with_overlay, &base), "deletes-pool");
    assert_eq!(outcome(&base, &with_overlay), "none");
    assert_eq!(
        outcome(&base.with("kustomization.yaml", "resources: [base]"), &base),
        "none"
    );
}

#[test]
fn renaming_or_removing_a_flux_kustomization_deletes_its_pools_if_it_prunes() {
    let cases = [
        (json!({}), "deletes-pool"),
        (json!({"prune": false}), "none"),
        (json!({"deletionPolicy": "Orphan"}), "none"),
        (
            json!({"prune": false, "deletionPolicy": "Delete"}),
            "deletes-pool",
        ),
    ];
    for (settings, impact) in cases {
        let old =
            file("ks.yaml", flux("pools", "./app", settings.clone())).with("app/pool.yaml", pool());
        let renamed = old.replacing("ks.yaml", "name: pools", "name: gpus");
        assert_eq!(outcome(&old, &renamed), impact, "{settings}");
        assert_eq!(outcome(&old, &old.without("ks.yaml")), impact, "{settings}");
        let moved = old
            .moving("app", "gpus")
            .replacing("ks.yaml", "./app", "./gpus");
        assert_eq!(plan_of(&old, &moved).to_string(), "No changes.\n");
    }
}

#[test]
fn a_folder_that_gets_a_flux_kustomization_is_new_if_others_have_theirs_here() {
    let bare = file("app/pool.yaml", pool());
    let add = |files: &Files| files.with("mc/pools.yaml", flux("pools", "./app", json!({})));
    assert_eq!(outcome(&bare, &add(&bare)), "none");
    let with_others = bare
        .with("mc/web.yaml", flux("web", "./web", json!({})))
        .with("web/a.yaml", namespace("web"));
    assert_eq!(outcome(&bare, &with_others), "none");
    assert_eq!(outcome(&with_others, &add(&with_others)), "creates-pool");

    let applied = add(&bare);
    let bootstrapped = applied.with("mc/sync.yaml", flux("flux-system", "./mc", json!({})));
    assert_eq!(outcome(&applied, &bootstrapped), "none");
    assert_eq!(
        outcome(
            &applied,
            &applied.with("top.yaml", flux("top", "./mc", json!({})))
        ),
        "none"
    );
}

#[test]
fn a_renamed_parent_takes_its_children_along() {
    let old = file("root.yaml", flux("root", "./mc", json!({})))
        .with("mc/pools.yaml", flux("pools", "./app", json!({})))
        .with("app/pool.yaml", pool());
    let plan = plan_of(&old, &old.replacing("root.yaml", "name: root", "name: top"));
    assert!(
        plan.pools[0].reasons[0]
            .message
            .contains("\"flux-system/root\" is removed or renamed"),
        "{plan}"
    );
    let holding_on = old.replacing("mc/pools.yaml", "prune: true", "prune: false");
    assert_eq!(
        outcome(
            &holding_on,
            &holding_on.replacing("root.yaml", "name: root", "name: top")
        ),
        "none"
    );
}

#[test]
fn a_flux_kustomization_that_turns_to_another_folder_drops_the_first() {
    let old = file("ks.yaml", flux("pools", "./a", json!({})))
        .with("a/pool.yaml", pool())
        .with("b/pool.yaml", pool().replace("nvidia-l4", "nvidia-t4"));
    let plan = plan_of(&old, &old.replacing("ks.yaml", "./a", "./b"));
    assert_eq!(
        (summary(&plan).as_str(), plan.pools.len()),
        ("replaces-nodes", 1)
    );
    let elsewhere = old.with(
        "ks.yaml",
        flux(
            "pools",
            "./a",
            json!({"kubeConfig.secretRef.name": "other"}),
        ),
    );
    assert_eq!(outcome(&old, &elsewhere), DOUBTFUL);
}

#[test]
fn a_bootstrapped_cluster_applies_each_pool_once() {
    let tenant = json!({"apiVersion": "source.toolkit.fluxcd.io/v1", "kind": "GitRepository", "metadata": {"name": "team"}});
    let files = file(
        "clusters/a/flux-system/sync.yaml",
        flux("flux-system", "./clusters/a", json!({})),
    )
    .with(
        "clusters/a/flux-system/kustomization.yaml",
        "{resources: [sync.yaml], namespace: flux-system}",
    )
    .with(
        "clusters/a/team.yaml",
        flux("team", "./", json!({"sourceRef.name": "team"})) + &stream(&[tenant]),
    )
    .with("clusters/a/pool.yaml", pool());
    for folder in ["", "clusters", "clusters/a"] {
        let repository = files.repository_at(folder);
        assert_eq!(
            repository.check().to_string(),
            "0 errors, 0 warnings; 1 pool seen, 0 skipped"
        );
    }
}

#[test]
fn manifests_beside_a_request_are_what_counts() {
    let old = file("wc1.yaml", request(json!({}))).with("out/pool.yaml", pool());
    assert_eq!(
        old.repository().check().to_string(),
        "0 errors, 0 warnings; 1 pool seen, 0 skipped"
    );

    let edited = on_t4(&old, "out/pool.yaml");
    assert_eq!(outcome(&old, &edited), "replaces-nodes");
    assert_eq!(
        checked(&edited),
        ["warning output-differs spec.values.pool.accelerator"]
    );

    let not_composed = old.with(
        "wc1.yaml",
        request(
            json!({"pools.0.accelerator": "nvidia-t4", "pools.1": crate::support::pool("second")}),
        ),
    );
    assert_eq!(outcome(&old, &not_composed), "none");
    assert_eq!(checked(&not_composed)[1], "warning output-differs pools[1]");

    assert_eq!(outcome(&old, &old.without("out")), "deletes-pool");
    assert_eq!(
        outcome(&old, &old.without("out").moving("wc1", "all/wc1")),
        "deletes-pool"
    );
    assert_eq!(outcome(&old, &old.without("wc1.yaml")), "none");
    let by_name = plan(old.repository().sources(), &source(request(json!({}))));
    assert_eq!(by_name.unwrap().to_string(), "No changes.\n");
}

#[test]
fn a_kustomization_that_includes_itself_is_not_followed_for_ever() {
    let files = file("kustomization.yaml", "resources: [a, pool.yaml]")
        .with("a/kustomization.yaml", "resources: [..]")
        .with("pool.yaml", pool());
    assert_eq!(checked(&files), ["error build-fails"]);
}

#[test]
fn what_kustomize_drops_is_not_applied_and_what_it_lists_is_no_patch() {
    let with = |changes| {
        file("kustomization.yaml", "resources: [p.yaml]").with("p.yaml", pool_file(changes))
    };
    let local =
        with(json!({"1.metadata.annotations": {"config.kubernetes.io/local-config": "true"}}));
    assert_eq!(outcome(&with(json!({})), &local), "deletes-pool");
    let hollow = with(json!({"1.spec.interval": null, "1.spec.chartRef": null}));
    assert!(hollow.repository().check().findings.has_errors());
}

#[test]
fn a_flux_kustomization_may_have_any_file_name_and_its_source_counts() {
    let source = json!({"apiVersion": "source.toolkit.fluxcd.io/v1", "kind": "GitRepository", "metadata": {"name": "flux-system"}, "spec": {"interval": "1m", "ref": {"tag": "v1"}}});
    let old = file("kustomization.yaml", flux("pools", "./app", json!({})))
        .with("source.yaml", source)
        .with("app/pool.yaml", pool());
    assert_eq!(
        outcome(&old, &old.replacing("source.yaml", "1m", "5m")),
        "none"
    );
    assert_eq!(
        outcome(&old, &old.replacing("source.yaml", "\"v1\"", "\"v2\"")),
        DOUBTFUL
    );
}
