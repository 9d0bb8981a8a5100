//! The command with the real kustomize, kubectl and flux.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::command::{Run, binary, run};
use crate::rig::setting;
use crate::support::files::*;

fn in_folder(top: &Path, arguments: &[&str]) -> Run {
    run(binary(arguments).args(["-o", "json"]).current_dir(top), "")
}

/// The most severe impact, and then the codes of the findings.
fn outcome(old: &Files, new: &Files) -> String {
    let top = tempfile::tempdir().unwrap();
    old.write(&top.path().join("old"));
    new.write(&top.path().join("new"));
    let plan = in_folder(top.path(), &["plan", "old", "new"]).json();
    let mut words: Vec<_> = plan["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["code"].as_str().unwrap())
        .collect();
    words.retain(|code| *code != "values-not-at-hand");
    words.dedup();
    words.insert(0, plan["pools"][0]["impact"].as_str().unwrap_or("no pool"));
    words.join(" ")
}

/// The file of the first finding, and the line that it points at.
fn place_of_fault(files: &Files) -> (String, String) {
    let top = tempfile::tempdir().unwrap();
    files.write(top.path());
    let finding = in_folder(top.path(), &["check", "."]).json()["findings"][0].clone();
    let file = finding["file"].as_str().unwrap().trim_start_matches("./");
    let line = files.0[file]
        .lines()
        .nth(finding["line"].as_u64().unwrap() as usize - 1);
    (file.into(), line.unwrap().trim().into())
}

fn overlay(more: &str) -> Files {
    let pool = pool_file(json!({"1.spec.valuesFrom": [{"kind": "ConfigMap", "name": "more"}]}));
    file("base/pool.yaml", pool)
        .with("base/kustomization.yaml", "resources:\n- pool.yaml\n")
        .with("prod/values.yaml", "pool:\n  sizes: [xlarge]\n")
        .with("prod/kustomization.yaml", format!(
            "resources:\n- ../base\nnamespace: org-acme\nconfigMapGenerator:\n- name: more\n  files: [values.yaml]\n  \
             options: {{disableNameSuffixHash: true}}\n{more}"
        ))
}

fn substituted(value: &str, settings: Value) -> Files {
    let script = holder("ConfigMap", "script", "echo ${HOME%/*} ${unset}");
    file(
        "ks.yaml",
        flux("pools", "./app", json!({"postBuild": settings})),
    )
    .with(
        "app/pool.yaml",
        pool_file(json!({"1.spec.values.pool.accelerator": value})),
    )
    .with("app/script.yaml", script)
}

fn variables(kind: &str, gpu: &str) -> Value {
    let key = if kind == "Secret" {
        "stringData"
    } else {
        "data"
    };
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "vars", "namespace": "flux-system"}, key: {"gpu": gpu, "other": "one"}})
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_finding_points_at_what_the_user_wrote() {
    let patch = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: wc1-gpu-l4, namespace: org-acme}\n\
                 spec:\n  values:\n    pool:\n      accelerator: nvidia-h100\n";
    let inline = "patches:\n- target: {kind: HelmRelease}\n  patch: |\n    - op: replace\n      path: /spec/values/pool/accelerator\n      \
                  value: nvidia-h100\n";
    let cases = [
        (
            overlay("").replacing("base/pool.yaml", "nvidia-l4", "nvidia-h100"),
            "base/pool.yaml",
            "accelerator: nvidia-h100",
        ),
        (
            overlay("patches:\n- path: p.yaml\n").with("prod/p.yaml", patch),
            "prod/p.yaml",
            "accelerator: nvidia-h100",
        ),
        (
            overlay(inline),
            "prod/kustomization.yaml",
            "value: nvidia-h100",
        ),
        (
            overlay("").replacing("prod/values.yaml", "xlarge", "huge"),
            "prod/values.yaml",
            "sizes: [huge]",
        ),
        (
            substituted("${gpu}", json!({"substitute": {"gpu": "nvidia-h100"}})),
            "app/pool.yaml",
            "accelerator: ${gpu}",
        ),
    ];
    for (files, file, line) in cases {
        assert_eq!(place_of_fault(&files), (file.into(), line.into()));
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn any_one_of_the_tools_builds_a_kustomization_and_leaves_the_tree_alone() {
    for tool in ["kustomize", "kubectl", "flux"] {
        let top = tempfile::tempdir().unwrap();
        overlay("").write(&top.path().join("repo"));
        symlink(
            format!("{}/bin/{tool}", setting("RIG_TOOLS")),
            top.path().join(tool),
        )
        .unwrap();
        let folder = top.path().join("repo/prod");
        let changed = || {
            [&folder, &folder.join("kustomization.yaml")]
                .map(|it| it.metadata().unwrap().modified().unwrap())
        };
        let before = changed();
        let verdict = run(
            binary(&["check", "repo", "-o", "json"])
                .current_dir(&top)
                .env("PATH", top.path()),
            "",
        )
        .json();
        assert_eq!(
            verdict,
            json!({"findings": [], "checked": {"pools": 1, "passedOver": 0}}),
            "{tool}"
        );
        assert_eq!(changed(), before);
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_variable_is_known_only_if_its_value_was_seen() {
    let from = |kind: &str| json!({"substituteFrom": [{"kind": kind, "name": "vars"}]});
    let change = |files: &Files, path: &str, old: &str, new: &str| {
        outcome(files, &files.replacing(path, old, new))
    };

    let seen = substituted("${gpu}", from("ConfigMap"))
        .with("vars.yaml", variables("ConfigMap", "nvidia-l4"));
    assert_eq!(
        change(&seen, "vars.yaml", "nvidia-l4", "nvidia-t4"),
        "replaces-nodes"
    );
    let generator = "namespace: flux-system\nconfigMapGenerator:\n- {name: vars, envs: [vars.env], options: {disableNameSuffixHash: true}}";
    let generated = seen
        .without("vars.yaml")
        .with("vars/kustomization.yaml", generator)
        .with("vars/vars.env", "gpu=nvidia-l4");
    assert_eq!(
        change(&generated, "vars/vars.env", "nvidia-l4", "nvidia-t4"),
        "replaces-nodes"
    );

    let secret =
        substituted("${gpu}", from("Secret")).with("vars.yaml", variables("Secret", "nvidia-l4"));
    assert_eq!(
        change(&secret, "vars.yaml", "nvidia-l4", "nvidia-t4"),
        "none cannot-tell"
    );
    assert_eq!(change(&secret, "vars.yaml", "one", "two"), "none");

    let west = |files: &Files| {
        files
            .moving("ks.yaml", "west/ks.yaml")
            .moving("vars.yaml", "west/vars.yaml")
    };
    let both = west(&seen)
        .with("east/ks.yaml", &seen.0["ks.yaml"])
        .with("east/vars.yaml", &seen.0["vars.yaml"]);
    assert!(outcome(&both, &both.without("east/vars")).ends_with("cannot-tell"));

    let default = substituted("${gpu:=nvidia-l4}", json!({"substitute": {"other": "a"}}));
    assert_eq!(
        change(&default, "app/pool.yaml", "nvidia-l4", "nvidia-t4"),
        "replaces-nodes"
    );
    let absent = substituted("${gpu:=nvidia-l4}", from("ConfigMap"));
    assert_eq!(
        change(&absent, "app/pool.yaml", "nvidia-l4", "nvidia-t4"),
        "none cannot-tell"
    );
    assert_eq!(
        change(&absent, "ks.yaml", "name: vars", "name: others"),
        "may-replace-nodes cannot-tell"
    );
    assert_eq!(change(&absent, "app/pool.yaml", "'4'", "'8'"), "in-place");
    assert_eq!(
        change(&seen, "ks.yaml", "name: vars", "name: others"),
        "replaces-nodes cannot-tell"
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_change_in_what_flux_masks_is_not_lost() {
    let ciphertext = "values.yaml: ENC[AES256_GCM,data:one]";
    let sops = "sops:\n  mac: ENC[AES256_GCM,data:mac]\n";
    let pool = file(
        "ks.yaml",
        flux("pools", "./app", json!({"targetNamespace": "org-acme"})),
    )
    .with(
        "app/pool.yaml",
        pool_file(json!({"1.spec.valuesFrom": [{"kind": "Secret", "name": "more"}]})),
    );
    let whole = format!(
        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: more\ndata:\n  {ciphertext}\n{sops}"
    );
    let generator = "resources: [pool.yaml]\nsecretGenerator:\n- {name: more, files: [values.yaml=s.yaml], options: {disableNameSuffixHash: true}}";
    let generated = pool
        .with("app/s.yaml", format!("{ciphertext}\n{sops}"))
        .with("app/kustomization.yaml", generator);
    for old in [pool.with("app/s.yaml", whole), generated] {
        assert_eq!(
            outcome(&old, &old.replacing("app/s.yaml", "one", "two")),
            "may-replace-nodes cannot-tell"
        );
        assert_eq!(
            outcome(&old, &old.replacing("app/pool.yaml", "'4'", "'8'")),
            "in-place"
        );
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_patch_on_a_flux_kustomization_counts() {
    let operation = json!([{"op": "add", "path": "/spec/postBuild", "value": {"substitute": {"gpu": "nvidia-l4"}}}]);
    let patches = json!({"resources": ["sync.yaml"], "patches": [{"target": {"kind": "Kustomization"}, "patch": operation.to_string()}]});
    let pool = pool_file(json!({"1.spec.values.pool.accelerator": "${gpu}"}));
    for path in ["./mc", "./app"] {
        let old = file("mc/system/sync.yaml", flux("flux-system", path, json!({})))
            .with("mc/system/kustomization.yaml", &patches)
            .with(&format!("{}/pool.yaml", &path[2..]), &pool);
        let new = old.replacing("mc/system/kustomization.yaml", "nvidia-l4", "nvidia-t4");
        assert_eq!(outcome(&old, &new), "replaces-nodes", "{path}");
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_component_that_only_a_flux_kustomization_names_counts() {
    let component = json!({
        "apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component",
        "patches": [values_patch("pool/accelerator", json!("nvidia-t4"))],
    });
    let plain = file("ks.yaml", flux("pools", "./app", json!({})))
        .with("app/pool.yaml", pool_file(json!({})))
        .with("parts/gpu/kustomization.yaml", component);
    let naming = |spec| plain.with("ks.yaml", flux("pools", "./app", spec));
    let used = naming(json!({"components": ["../parts/gpu"]}));
    let edit = |files: &Files| files.replacing("parts/gpu/kustomization.yaml", "t4", "a10g");

    assert_eq!(outcome(&plain, &used), "replaces-nodes");
    assert_eq!(outcome(&used, &edit(&used)), "replaces-nodes");
    assert_eq!(outcome(&plain, &edit(&plain)), "none");
    let missing = json!({"components": ["../parts/other"]});
    assert_eq!(
        outcome(&plain, &naming(missing)),
        "no pool build-fails cannot-tell"
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_patch_that_leaves_no_object_deletes_the_pool() {
    let deletion =
        json!({"$patch": "delete", "apiVersion": "v1", "kind": "Any", "metadata": {"name": "any"}});
    let patches = json!([{"target": {"name": ".*"}, "patch": deletion.to_string()}]);
    let emptied = overlay(&format!("patches: {patches}"));
    assert_eq!(outcome(&overlay(""), &emptied), "deletes-pool");
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_linked_base_is_built_from_where_it_really_lies() {
    let top = tempfile::tempdir().unwrap();
    overlay("")
        .moving("base/pool.yaml", "pool.yaml")
        .replacing("base/kustomization.yaml", "pool.yaml", "../pool.yaml")
        .replacing("prod/kustomization.yaml", "../base", "linked")
        .write(top.path());
    symlink("../base", top.path().join("prod/linked")).unwrap();
    for given in [".", "prod"] {
        let verdict = in_folder(top.path(), &["check", given]).json();
        assert_eq!(
            verdict["checked"],
            json!({"pools": 1, "passedOver": 0}),
            "{given}"
        );
        let findings = verdict["findings"].as_array().unwrap();
        assert!(
            matches!(&findings[..], [only] if only["message"].to_string().contains("Flux packs no links"))
        );
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn no_plugin_runs_and_nothing_is_fetched() {
    let scratch = tempfile::tempdir().unwrap();
    let (mark, script) = (scratch.path().join("ran"), scratch.path().join("plugin"));
    std::fs::write(
        &script,
        format!("#!/bin/sh\ntouch {}\ncat\n", mark.display()),
    )
    .unwrap();
    std::fs::set_permissions(&script, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let function =
        json!({"config.kubernetes.io/function": json!({"exec": {"path": script}}).to_string()});
    let plugin = json!({"apiVersion": "a.io/v1", "kind": "Tool", "metadata": {"name": "a", "annotations": function}});
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let server = listener.local_addr().unwrap();
    let additions = [
        (
            "transformers: [plugin.yaml]".to_owned(),
            "no pool cannot-tell",
        ),
        (
            format!("patches:\n- path: http://{server}/patch.yaml"),
            "no pool cannot-tell",
        ),
        (format!("bases: [http://{server}/base.yaml]"), "none"),
    ];
    for (addition, expected) in additions {
        let new = overlay(&addition).with("prod/plugin.yaml", &plugin);
        assert_eq!(outcome(&overlay(""), &new), expected, "{addition}");
    }
    assert!(!mark.exists() && listener.accept().is_err());
}

#[test]
#[ignore = "needs .ci/rig"]
fn an_env_file_that_is_not_utf_8_is_not_spelt_out() {
    let top = tempfile::tempdir().unwrap();
    overlay("secretGenerator:\n- name: more\n  envs: [login.env]\n").write(top.path());
    std::fs::write(top.path().join("prod/login.env"), b"PASSWORD=hunter2\xe4\n").unwrap();
    let verdict = in_folder(top.path(), &["check", "."]).stdout;
    assert!(
        verdict.contains("withheld") && verdict.contains("login.env"),
        "{verdict}"
    );
    // kustomize writes `hunter` as these numbers.
    assert!(
        !verdict.contains("104 117 110") && !verdict.contains("hunter2"),
        "{verdict}"
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn flux_can_be_told_to_fill_in_defaults_without_any_variable() {
    let old = substituted("${gpu:=nvidia-l4}", json!({"substituteStrategy": "Always"}))
        .without("app/script.yaml");
    assert_eq!(
        outcome(
            &old,
            &old.replacing("app/pool.yaml", "nvidia-l4", "nvidia-t4")
        ),
        "replaces-nodes"
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_variable_that_was_not_seen_is_not_mangled_and_what_may_make_it_counts() {
    let from = json!({"substituteFrom": [{"kind": "Secret", "name": "vars"}]});
    let maker = object(
        "external-secrets.io/v1",
        "ExternalSecret",
        "vars",
        json!({"spec.key": "one"}),
    );
    let old = substituted("${gpu%-large}", from).with("maker.yaml", maker);
    assert_eq!(
        outcome(&old, &old.replacing("app/script.yaml", "echo", "printf")),
        "none"
    );
    assert!(
        outcome(&old, &old.replacing("app/pool.yaml", "%-large", "%-small"))
            .ends_with("cannot-tell")
    );
    assert_eq!(
        outcome(&old, &old.replacing("maker.yaml", "one", "two")),
        "may-replace-nodes cannot-tell"
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn an_overlay_that_fails_is_an_error_only_on_a_pools_path() {
    let failing =
        "resources: []\npatches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: gone}}'}]";
    let old = file(
        "mc/ks.yaml",
        flux("pools", "./app", json!({})) + &flux("web", "./web", json!({})),
    )
    .with("app/pool.yaml", pool_file(json!({})))
    .with("web/a.yaml", namespace("web"));
    assert_eq!(
        outcome(&old, &old.with("web/more/kustomization.yaml", failing)),
        "none"
    );
    assert_eq!(
        outcome(&old, &old.with("app/more/kustomization.yaml", failing)),
        "no pool build-fails cannot-tell"
    );
}
