//! What cannot be told, and when that stops a plan.

use gpu_pool_composer::Source;
use serde_json::json;

use super::*;
use crate::support::files::*;
use crate::support::*;

fn encrypted(object: serde_json::Value) -> serde_json::Value {
    edited(object, json!({"sops.mac": "ENC[AES256_GCM,data:one]"}))
}

/// Repositories with an input that cannot be seen through, each with a change in that input.
fn blind_spots() -> Vec<(Files, [&'static str; 3])> {
    let pool = || pool_file(json!({}));
    let [source, release] = pair(json!({})).try_into().unwrap();
    let overlay = file("base/kustomization.yaml", "resources: [pool.yaml]")
        .with(
            "base/pool.yaml",
            pool_file(json!({"1.spec.valuesFrom": [{"kind": "ConfigMap", "name": "more"}]})),
        )
        .with(
            "prod/kustomization.yaml",
            "{resources: [../base], namespace: org-acme}",
        )
        .with(
            "values/more.yaml",
            holder("ConfigMap", "more", "pool: {sizes: [xlarge]}"),
        );
    let with_values = pool_file(json!({"1.spec.valuesFrom": [{"kind": "Secret", "name": "more"}]}));
    let set = json!({"apiVersion": "fluxcd.controlplane.io/v1", "kind": "ResourceSet", "metadata": {"name": "pools"}, "spec": {"inputsFrom": [{"name": "in"}], "resources": pair(json!({}))}});
    let provider = json!({"apiVersion": "fluxcd.controlplane.io/v1", "kind": "ResourceSetInputProvider", "metadata": {"name": "in"}, "spec": {"defaultValues": {"gpu": "one"}}});
    let wrapped = json!({"apiVersion": "kubernetes.crossplane.io/v1alpha2", "kind": "Object", "metadata": {"name": "a"}, "spec": {"forProvider": {"manifest": release}}});
    let substituted = file(
        "ks.yaml",
        flux("pools", "./app", json!({"postBuild.substitute.gpu": "one"})),
    )
    .with(
        "app/pool.yaml",
        pool_file(json!({"1.spec.values.pool.accelerator": "${gpu}"})),
    );
    let nested = file(
        "mc/kustomization.yaml",
        "{resources: [ks.yaml], namespace: flux-system}",
    )
    .with("mc/ks.yaml", flux("pools", "./app", json!({})))
    .with("app/pool.yaml", pool());
    let chart = file("chart/Chart.yaml", "name: pools")
        .with(
            "chart/templates/pool.yaml",
            format!("{{{{- if .Values.on }}}}\n{}", pool()),
        )
        .with("chart/values.yaml", "on: one");
    let remote = "resources: [https://example.org/gpu-pools?ref=one]";
    let opaque = encrypted(edited(
        release.clone(),
        json!({"kind": "ENC[a]", "apiVersion": "ENC[b]"}),
    ));
    let hidden_source = file("pool.yaml", &release)
        .with("sources/chart.yaml", &source)
        .with(
            "sources/kustomization.yaml",
            "{resources: [chart.yaml], namespace: org-acme}",
        );
    let inflated = file(
        "kustomization.yaml",
        "helmCharts: [{name: pools, valuesFile: v.yaml}]",
    )
    .with("v.yaml", "machineImage: one");
    vec![
        (inflated, ["v.yaml", "one", "two"]),
        (file("p.yaml", opaque), ["p.yaml", "data:one", "data:two"]),
        (
            file("wc1.yaml", encrypted(request(json!({})))),
            ["wc1.yaml", "data:one", "data:two"],
        ),
        (hidden_source, ["sources/chart.yaml", "0.8.0", "0.7.7"]),
        (
            overlay.clone(),
            ["prod/kustomization.yaml", "org-acme", "org-other"],
        ),
        (
            overlay.clone(),
            ["base/pool.yaml", "nvidia-l4", "nvidia-t4"],
        ),
        (overlay, ["values/more.yaml", "xlarge", "2xlarge"]),
        (substituted, ["ks.yaml", "one", "two"]),
        (nested, ["app/pool.yaml", "nvidia-l4", "nvidia-t4"]),
        (
            file(
                "p.yaml",
                pool_file(json!({"1.spec.values.pool.maxSize": "${one}"})),
            ),
            ["p.yaml", "${one}", "${two}"],
        ),
        (
            file("p.yaml", with_values)
                .with("s.yaml", encrypted(holder("Secret", "more", "ENC[x]"))),
            ["s.yaml", "ENC[x]", "ENC[y]"],
        ),
        (
            file(
                "p.yaml",
                stream(&[source.clone(), encrypted(release.clone())]),
            ),
            ["p.yaml", "data:one", "data:two"],
        ),
        (
            file("p.yaml", stream(&[encrypted(source), release])),
            ["p.yaml", "data:one", "data:two"],
        ),
        (
            file("set.yaml", &set),
            ["set.yaml", "nvidia-l4", "nvidia-t4"],
        ),
        (
            file("set.yaml", &set).with("in.yaml", provider),
            ["in.yaml", "one", "two"],
        ),
        (
            file("object.yaml", wrapped),
            ["object.yaml", "nvidia-l4", "nvidia-t4"],
        ),
        (
            chart.with("p.yaml", pool().replace("gpu-l4", "gpu-seen")),
            ["chart/values.yaml", "one", "two"],
        ),
        (
            file("kustomization.yaml", remote),
            ["kustomization.yaml", "one", "two"],
        ),
        (
            file("ks.yaml", flux("far-gpus", "./one", json!({}))),
            ["ks.yaml", "one", "two"],
        ),
    ]
}

#[test]
fn what_was_not_seen_stops_a_plan_only_if_it_differs() {
    for (old, [path, from, to]) in blind_spots() {
        let new = old.replacing(path, from, to);
        let plan = plan_of(&old, &new);
        assert!(summary(&plan).ends_with(" cannot-tell"), "{path}: {old:#?}");
        let shows_name = old
            .0
            .values()
            .any(|it| it.contains("releaseName") && !it.contains("ENC[a]"));
        let names_pool = plan
            .findings
            .to_string()
            .contains("becomes of pool \"wc1-gpu-l4\"");
        assert!(names_pool || !shows_name, "{}", plan.findings);
        let beside = old.with("notes/map.yaml", holder("ConfigMap", "notes", "a: b"));
        assert_eq!(outcome(&old, &beside), "none", "{path}: {old:#?}");
    }
}

#[test]
fn an_unbuilt_overlay_may_move_and_is_not_taken_for_a_deletion() {
    let plain = file("prod/kustomization.yaml", "resources: [pool.yaml]")
        .with("prod/pool.yaml", pool_file(json!({})));
    let unbuilt = plain.with(
        "prod/kustomization.yaml",
        "{resources: [pool.yaml], namespace: org-acme}",
    );
    assert_eq!(outcome(&plain, &unbuilt), "none cannot-tell");
    assert_eq!(outcome(&unbuilt, &plain), "none cannot-tell");
    assert_eq!(outcome(&unbuilt, &unbuilt.moving("prod", "live")), "none");
    assert_eq!(
        outcome(&unbuilt, &file("a.yaml", "kind: Namespace")),
        "none cannot-tell"
    );

    let plan = plan_of(&plain, &unbuilt);
    assert_eq!(
        plan.findings.to_string(),
        "prod/kustomization.yaml: warning[cannot-tell]: cannot tell what becomes of pool \"wc1-gpu-l4\": \"prod\" needs a \
         build, and no output was given (have it built by kustomize or Flux, or plan and check the built output)"
    );
    assert_eq!(plan.checked.to_string(), "0 pools seen, 1 skipped");
}

#[test]
fn what_was_not_seen_cannot_change_its_cluster_or_its_applier_quietly() {
    let overlay = file(
        "gpus/kustomization.yaml",
        "{resources: [pool.yaml], namespace: org-acme}",
    )
    .with("gpus/pool.yaml", pool_file(json!({})));
    let on = |with: &str, without: &str| {
        overlay
            .with(
                &format!("{with}/kustomization.yaml"),
                "resources: [../gpus]",
            )
            .with(&format!("{without}/kustomization.yaml"), "resources: []")
    };
    assert_eq!(outcome(&on("a", "b"), &on("b", "a")), "none cannot-tell");

    let [source, release] = pair(json!({})).try_into().unwrap();
    let sealed = file("ks.yaml", flux("pools", "./app", json!({})))
        .with("app/p.yaml", stream(&[source, encrypted(release)]));
    assert_eq!(
        outcome(
            &sealed,
            &sealed.replacing("ks.yaml", "name: pools", "name: gpus")
        ),
        "none cannot-tell"
    );

    let templated = file(
        "wc1/p.yaml",
        pool_file(json!({})).replace("wc1", "${cluster}"),
    );
    assert_eq!(
        outcome(&templated, &templated.moving("wc1", "wc2")),
        "none cannot-tell"
    );
}

#[test]
fn values_that_come_or_go_unseen_cannot_be_told() {
    let reference = json!([{"kind": "ConfigMap", "name": "more", "optional": true}]);
    let absent = file("p.yaml", pool_file(json!({"1.spec.valuesFrom": reference})));
    let present = absent.with(
        "more.yaml",
        holder("ConfigMap", "more", "pool: {sizes: [xlarge]}"),
    );
    assert_eq!(outcome(&present, &absent), "none cannot-tell");
    assert_eq!(outcome(&absent, &present), "none cannot-tell");
    assert_eq!(
        outcome(&absent, &file("p.yaml", pool_file(json!({})))),
        "may-replace-nodes cannot-tell"
    );
}

#[test]
fn a_setting_is_not_called_unused_on_the_word_of_a_default_that_may_be_overridden() {
    let with = |path: &str, value| {
        file(
            "p.yaml",
            pool_file(
                json!({"1.spec.valuesFrom": [{"kind": "Secret", "name": "more"}], path: value}),
            ),
        )
    };
    let old = with("1.spec.interval", "10m");
    assert_eq!(
        outcome(&old, &with("1.spec.values.pool.volumes.lib", "1Ti")),
        "may-replace-nodes"
    );
    assert_eq!(
        outcome(
            &old,
            &with("1.spec.values.pool.volumes.libSource", "instance-store")
        ),
        "may-replace-nodes"
    );
    assert_eq!(
        outcome(&old, &with("1.spec.values.pool.consolidateAfter", "1h")),
        "may-replace-nodes"
    );
    assert_eq!(
        outcome(&old, &with("1.spec.values.pool.consolidateAfter", "Never")),
        "in-place"
    );
}

#[test]
fn a_related_file_that_cannot_be_read_stops_a_plan_on_either_side() {
    let sound = pool_file(json!({}));
    let utf16: Vec<u8> = sound.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let broken = [
        format!("# see {{{{ docs }}}}\n{sound} x: [").into_bytes(),
        format!("{sound}  note: \"{{{{ a }}}}\"\n x: [").into_bytes(),
        [b"# M\xFCller\n", sound.as_bytes()].concat(),
        utf16,
    ];
    let state = |content: &[u8]| {
        gpu_pool_composer::repository::Repository::new(
            [Source::new("p.yaml", content).discovered()],
        )
    };
    for content in broken {
        assert!(state(&content).check().findings.has_errors());
        assert!(
            plan_repositories(&state(&content), &state(sound.as_bytes()), &[])
                .unwrap()
                .needs_review
        );
        let refusal =
            plan_repositories(&state(sound.as_bytes()), &state(&content), &[]).unwrap_err();
        assert_eq!(refusal.findings[1].code.as_str(), "cannot-tell");
    }
}

/// A management cluster with a parent and a child Flux Kustomization, and a base behind those.
fn long_way_to_a_pool() -> Files {
    file("mc/kustomization.yaml", "resources: [parent.yaml]\n")
        .with("mc/parent.yaml", flux("parent", "./tenant", json!({})))
        .with("tenant/child.yaml", flux("child", "./app", json!({})))
        .with("app/kustomization.yaml", "resources: [../base]\n")
        .with("base/kustomization.yaml", "resources: [pool.yaml]\n")
        .with("base/pool.yaml", pool_file(json!({})))
}

#[test]
fn a_typo_on_the_way_to_a_pool_neither_deletes_nor_makes_it() {
    let sound = long_way_to_a_pool();
    for (path, word) in [
        ("mc/kustomization.yaml", "resources"),
        ("mc/parent.yaml", "spec"),
        ("tenant/child.yaml", "spec"),
        ("app/kustomization.yaml", "resources"),
        ("base/kustomization.yaml", "resources"),
    ] {
        let broken = sound.replacing(path, word, &format!("]{word}"));
        for plan in [despite_typos(&sound, &broken), plan_of(&broken, &sound)] {
            assert_eq!(summary(&plan), "none cannot-tell", "{path}: {plan}");
            let findings = plan.findings.to_string();
            assert!(findings.contains("of pool \"wc1-gpu-l4\""), "{findings}");
            assert_eq!(plan.checked.passed_over, 1, "{path}: {plan}");
        }
    }
}

#[test]
fn a_typo_below_an_overlay_does_not_delete_the_pools_behind_it() {
    // The overlay is built only because it has a pool of its own.
    let own_pool = pool_file(json!({})).replace("gpu-l4", "gpu-own");
    let sound = long_way_to_a_pool()
        .with("app/own.yaml", own_pool)
        .with("app/kustomization.yaml", "resources: [own.yaml, ../more]")
        .with("more/kustomization.yaml", "resources: [../base]");
    let overlay = "{resources: [own.yaml, ../more], namespace: org-acme}";
    let broken = sound
        .with("app/kustomization.yaml", overlay)
        .with("more/kustomization.yaml", "]resources: [../base]");
    let plan = despite_typos(&sound, &broken);
    assert_eq!(summary(&plan), "none cannot-tell", "{plan}");
    assert!(plan.findings.to_string().contains("needs a build"));
}

#[test]
fn a_typo_elsewhere_hides_no_deletion() {
    let old = long_way_to_a_pool()
        .with("tenant/web.yaml", flux("web", "./web", json!({})))
        .with("web/kustomization.yaml", "resources: []\n");
    let removed = old.without("tenant/child.yaml");
    let unlisted = old.with("base/kustomization.yaml", "resources: []");
    for new in [
        removed.replacing("tenant/web.yaml", "spec", "]spec"),
        removed.replacing("web/kustomization.yaml", "resources", "]resources"),
        unlisted.replacing("tenant/web.yaml", "spec", "]spec"),
    ] {
        assert_eq!(outcome(&old, &new), "deletes-pool");
    }
}

#[test]
fn valid_yaml_that_is_no_manifest_is_no_finding() {
    let files = file("mkdocs.yml", "site_name: gpu-node-pool\nsite_url: !ENV URL")
        .with(".sourceignore", "/*\n!/apps/")
        .with("keys.yaml", "? [a, b]\n: c");
    assert!(checked(&files).is_empty());
}

#[test]
fn an_empty_old_state_gets_a_warning() {
    let new = file("p.yaml", pool_file(json!({})));
    for old in [Files::default(), file("p.yaml", "# nothing")] {
        assert_eq!(
            brief(&plan_of(&old, &new).findings),
            ["warning empty-input"]
        );
    }
}
