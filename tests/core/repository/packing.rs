//! Files count as Flux gets them. `tests/real` holds the same rules against Flux itself.

use gpu_pool_composer::Source;
use gpu_pool_composer::repository::Repository;
use serde_json::{Value, json};

use super::*;
use crate::support::*;

fn with_source(changes: Value) -> Files {
    cluster().with(
        SYNC,
        git_repository("flux-system", "fleet", changes)
            + &flux("flux-system", "./clusters/prod", json!({})),
    )
}

/// The codes of the errors, with the pool's file saved as these bytes.
fn errors_when_saved_as(content: &[u8]) -> Vec<String> {
    let mut repository = cluster().without(POOL).repository();
    repository.add_file(POOL, Source::new(POOL, content).discovered());
    brief(&repository.check().findings)
}

#[test]
fn a_file_that_is_ignored_is_not_applied() {
    let deep = cluster().moving(POOL, "pools/gpu/pool.yaml");
    for (folder, patterns, is_ignored) in [
        ("", "pool.yaml", true),
        ("", "gpu/", true),
        ("", "/pools/gpu", true),
        ("", "pools/**/p*l.y?ml", true),
        ("", "/*\r\n!/clusters/\r\n!/pools/notes.yaml", true),
        ("pools/", "/gpu", true),
        ("pools/gpu/", "*", true),
        ("", "/gpu", false),
        ("", "\u{FEFF}pool.yaml", false),
        ("", "pool.yaml/", false),
        ("", "# pool.yaml\n*.{yaml,md}", false),
        ("", "gpu/\n!pool.yaml", false),
        ("clusters/", "pool.yaml", false),
    ] {
        let new = deep.with(&format!("{folder}.sourceignore"), patterns);
        assert_eq!(
            outcome(&deep, &new),
            if is_ignored { "deletes-pool" } else { "none" },
            "{folder}: {patterns}"
        );
    }
    assert_eq!(
        outcome(&cluster(), &with_source(json!({"ignore": "pool.yaml"}))),
        "deletes-pool"
    );
    assert_eq!(
        outcome(
            &cluster(),
            &with_source(json!({"sparseCheckout": ["clusters"]}))
        ),
        "deletes-pool"
    );
    let taken_back =
        with_source(json!({"ignore": "!pool.yaml"})).with("pools/.sourceignore", "pool.yaml");
    assert_eq!(outcome(&cluster(), &taken_back), "none");
}

#[test]
fn fluxs_own_exclusions_count_until_there_is_a_pattern() {
    for path in ["pools/cloudbuild.yaml", "pools/.github/pool.yaml"] {
        let moved = cluster().moving(POOL, path);
        assert_eq!(outcome(&cluster(), &moved), "deletes-pool");
        assert_eq!(
            outcome(&cluster(), &moved.with(".sourceignore", "*.md")),
            "none"
        );
    }
}

#[test]
fn flux_packs_no_links() {
    let linked = |files: Files| {
        let mut repository = files
            .with("shared/pool.yaml", pool_file(json!({})))
            .answered_at("");
        repository.add_link(POOL, "shared/pool.yaml");
        repository.check().findings.to_string()
    };
    let mut behind_link = cluster()
        .with("shared/pool.yaml", pool_file(json!({})))
        .answered_at("");
    behind_link.add_link("pools", "shared");
    assert_eq!(
        brief(&behind_link.check().findings),
        ["error build-fails", "warning not-applied"]
    );
    assert!(linked(cluster()).contains("only a symbolic link leads to it"));
    let listed = linked(cluster().with("pools/kustomization.yaml", "resources: [pool.yaml]"));
    assert!(
        listed.contains(
            "error[build-fails]: \"pool.yaml\" is listed, and Flux packs no symbolic links"
        ),
        "{listed}"
    );
}

#[test]
fn an_artifact_has_what_its_generator_copies() {
    let with = |copies: Value| {
        let spec = json!({"sources": [{"alias": "repo", "kind": "GitRepository", "name": "flux-system"}], "artifacts": [{"name": "ml", "copy": copies}]});
        cluster()
            .with(
                ROUTE,
                flux(
                    "pools",
                    "./live",
                    json!({"sourceRef": {"kind": "ExternalArtifact", "name": "ml"}}),
                ),
            )
            .with(
                "clusters/prod/split.yaml",
                object(
                    "source.extensions.fluxcd.io/v1beta1",
                    "ArtifactGenerator",
                    "split",
                    json!({"spec": spec}),
                ),
            )
    };
    let copy = |from: &str, to: &str| json!({"from": format!("@repo/{from}"), "to": format!("@artifact/{to}")});
    let (all, notes) = (copy("pools/**", "live/"), copy("pools/notes.yaml", "live/"));
    let old = with(json!([all]));
    for (copies, expected) in [
        (json!([copy("pools", "live/")]), "none"),
        (json!([copy("*/p*.yaml", "live/")]), "none"),
        (json!([copy("pools/pool.yaml", "live/other.yaml")]), "none"),
        (json!([notes]), "deletes-pool"),
        (json!([notes, copy("pools/**", "other/")]), "deletes-pool"),
        (
            json!([edited(all.clone(), json!({"exclude": ["pool.*"]}))]),
            "deletes-pool",
        ),
        (
            json!([all, copy("pools/notes.yaml", "live/pool.yaml")]),
            "deletes-pool",
        ),
        (
            json!([
                all,
                edited(
                    copy("pools/notes.yaml", "live/pool.yaml"),
                    json!({"strategy": "Merge"})
                )
            ]),
            "none cannot-tell",
        ),
    ] {
        assert_eq!(outcome(&old, &with(copies.clone())), expected, "{copies}");
    }
    assert_eq!(outcome(&old, &on_t4(&old, POOL)), "replaces-nodes");
    assert_eq!(
        outcome(&old, &old.replacing(SYNC, "branch: main", "branch: next")),
        DOUBTFUL
    );
}

#[test]
fn a_form_that_flux_reads_in_another_way_is_refused() {
    let sound = pool_file(json!({}));
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{FEFF}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let in_values = |line: &str| {
        sound.replace(
            "      name: gpu-l4\n",
            &format!("      name: gpu-l4\n      {line}\n"),
        )
    };
    assert_eq!(errors_when_saved_as(&utf16(&sound)), ["error encoding"]);
    for misread in [
        sound.replace('\n', "\r"),
        sound.replace("\n---\n", "\n...\n"),
        pair(json!({})).iter().map(|it| format!("{it}\n")).collect(),
        in_values("# note\u{85}      consolidateAfter: 1h"),
        in_values("# note\u{2028}      consolidateAfter: 1h"),
        in_values("<<: {accelerator: nvidia-t4}"),
    ] {
        assert_eq!(
            errors_when_saved_as(misread.as_bytes()),
            ["error syntax"],
            "{misread}"
        );
    }
    for same in [
        format!("\u{FEFF}{}", sound.replace('\n', "\r\n")),
        sound.replace("\n---\n", "\n...\n--- # the release\n"),
        in_values("# note\u{2028}"),
        sound.replace(
            "    pool:\n",
            "    pool:\n      <<: {accelerator: nvidia-t4}\n",
        ),
    ] {
        assert_eq!(errors_when_saved_as(same.as_bytes()), [""; 0], "{same}");
    }
    let request = Source::new("wc1.yaml", utf16(&request(json!({})).to_string())).discovered();
    assert!(Repository::new([request]).check().findings.is_empty());
}

#[test]
fn whatever_fails_the_build_of_a_pools_path_is_an_error() {
    let list = |entries: &str| {
        file(
            "pools/kustomization.yaml",
            format!("resources: [pool.yaml, {entries}]"),
        )
    };
    let base = file("pools/base/kustomization.yaml", "resources: [a.yaml]")
        .with("pools/base/a.yaml", namespace("a"));
    let faults = [
        list("gone.yaml"),
        list("notes.yaml, notes.yaml"),
        list("notes.yaml").with("pools/.sourceignore", "notes.yaml"),
        list("notes.yaml").with("pools/Kustomization", "resources: []"),
        list("empty").with("pools/empty/kustomization.yaml", ""),
        file("pools/wc1.yaml", request(json!({"cluster.name": "wc2"}))),
        file("pools/lint.yaml", "rules: {}"),
        file("pools/deep/a.yaml", "kind: Role"),
        file(
            "pools/part/kustomization.yaml",
            "{kind: Component, resources: []}",
        ),
        base.with("pools/overlay/kustomization.yaml", "resources: [../base]"),
    ];
    for fault in faults {
        let in_folder = |folder: &str| {
            let mut files =
                cluster().with("clusters/prod/web.yaml", flux("web", "./web", json!({})));
            files.0.extend(fault.moving("pools", folder).0);
            files
        };
        assert_eq!(
            checked(&in_folder("pools")),
            ["error build-fails"],
            "{fault:#?}"
        );
        assert_eq!(
            outcome(&cluster(), &in_folder("pools")),
            "error build-fails"
        );
        // Once it is fixed, Flux applies all that has changed meanwhile.
        assert!(outcome(&in_folder("pools"), &cluster()).ends_with("cannot-tell"));
        assert!(
            !outcome(&cluster(), &in_folder("web")).contains(' '),
            "{fault:#?}"
        );
    }
    assert_eq!(
        checked(&cluster().with("clusters/prod/lint.yaml", "- a")),
        ["error build-fails"]
    );
    assert_eq!(
        checked(&cluster().with("pools/a.yaml", "a: [")),
        ["error syntax"]
    );
    let broken_route = cluster().replacing(ROUTE, "spec", "]spec");
    assert_eq!(
        checked(&broken_route),
        ["error syntax", "warning not-applied"]
    );
    let homeless = pool_file(json!({"0.metadata.namespace": null, "1.metadata.namespace": null}));
    assert_eq!(
        checked(&cluster().with(POOL, homeless)),
        ["error build-fails"; 2]
    );
}

#[test]
fn every_key_of_a_holder_must_be_a_variables_name() {
    let route = |post_build| {
        cluster().with(
            ROUTE,
            flux("pools", "./pools", json!({"postBuild": post_build})),
        )
    };
    let from = route(json!({"substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]}));
    let holding = |key: &str| {
        from.with(
            "clusters/prod/a.yaml",
            object("v1", "ConfigMap", "settings", json!({"data": {key: "a"}})),
        )
    };
    assert!(checked(&holding("cluster_name")).is_empty());
    for files in [
        holding("cluster-name"),
        route(json!({"substitute": {"1st": "a"}})),
    ] {
        assert_eq!(checked(&files), ["error build-fails"]);
    }
}
