//! What a repository asks of its caller.

use gpu_pool_composer::Source;
use gpu_pool_composer::repository::Repository;
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::properties::mangled;
use crate::support::files::*;
use crate::support::*;

#[test]
fn it_asks_for_what_is_listed_for_flux_paths_and_for_the_ignore_files_above_those() {
    let files = file(
        "a/b/kustomization.yaml",
        "resources: [pool.txt, ../base, ks.yaml]",
    )
    .with("a/b/ks.yaml", flux("apps", "./apps/gpu", json!({})));
    let mut repository = files.repository_at("a/b");
    assert_eq!(
        repository.needs().paths,
        ["a/b/pool.txt", "a/base", "apps/gpu"]
    );
    repository.add_file(
        "apps/gpu/p.yaml",
        Source::new("p.yaml", pool_file(json!({}))).discovered(),
    );
    for path in ["a/b/pool.txt", "a/base", "apps/gpu"] {
        repository.mark_searched(path, path == "apps/gpu");
    }
    assert_eq!(
        repository.needs().paths,
        [".sourceignore", "apps/.sourceignore"]
    );
    assert_eq!(repository.check().checked.pools, 1);
}

#[test]
fn a_path_with_a_backslash_is_asked_for_once() {
    let files = file("kustomization.yaml", "resources: [sub\\pool.yaml, p.yaml]")
        .with("p.yaml", pool_file(json!({})));
    let mut repository = files.repository();
    assert_eq!(repository.needs().paths, ["sub\\pool.yaml"]);
    repository.mark_searched("sub\\pool.yaml", false);
    assert!(repository.needs().paths.is_empty());
    assert_eq!(brief(&repository.check().findings), ["error build-fails"]);
}

#[test]
fn only_what_reaches_a_pool_is_built() {
    let files = file("kustomization.yaml", "resources: [pools, web, ks.yaml]")
        .with(
            "pools/kustomization.yaml",
            "{resources: [p.yaml], patches: []}",
        )
        .with(
            "pools/p.yaml",
            pool_file(json!({"1.spec.valuesFrom": [{"kind": "ConfigMap", "name": "more"}]})),
        )
        .with(
            "web/kustomization.yaml",
            "{namespace: web, configMapGenerator: [{name: site, literals: [a=gpu-node-pool]}]}",
        )
        .with(
            "ks.yaml",
            flux("plain", "./plain", json!({"postBuild.substitute.a": "b"})),
        )
        .with(
            "plain/p.yaml",
            pool_file(json!({})).replace("gpu-l4", "other"),
        );
    let folders = |files: &Files| -> Vec<_> {
        files
            .repository()
            .needs()
            .builds
            .into_iter()
            .map(|it| (it.folder, it.needs_flux))
            .collect()
    };
    assert_eq!(folders(&files), []);
    assert_eq!(
        folders(&files.replacing("web/kustomization.yaml", "site", "more")),
        [("web".into(), false)]
    );
    assert_eq!(
        folders(&files.replacing("plain/p.yaml", "nvidia-l4", "${a}")),
        [("plain".into(), true)]
    );
}

#[test]
fn nothing_that_names_a_remote_file_is_built() {
    let url = "https://example.org/x";
    let plugin = json!({"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "p"}, "path": url});
    let ways = [
        json!({"Components": ["git@example.org:x"]}),
        json!({"patches": [{"path": url}]}),
        json!({"patchesStrategicMerge": [url]}),
        json!({"replacements": [{"path": url}]}),
        json!({"openapi": {"path": url}}),
        json!({"crds": [url]}),
        json!({"configMapGenerator": [{"name": "a", "files": [format!("key={url}")]}]}),
        json!({"secretGenerator": [{"name": "a", "envs": [url]}]}),
        json!({"transformers": [plugin.to_string()]}),
        json!({"transformers": ["plugin.yaml"]}),
        json!({"resources.1": "/etc/hostname"}),
        json!({"re\u{17F}ources": [url]}),
    ];
    for way in ways {
        let kustomization = edited(
            json!({"resources": ["p.yaml"], "namespace": "org-acme"}),
            way.clone(),
        );
        let files = file("kustomization.yaml", kustomization)
            .with("p.yaml", pool_file(json!({})))
            .with("plugin.yaml", &plugin);
        assert!(files.repository().needs().builds.is_empty(), "{way}");
        assert_eq!(files.repository().check().checked.passed_over, 1, "{way}");
        assert!(!checked(&files).is_empty(), "{way}");
    }
}

#[test]
fn an_overlay_is_built_without_its_remote_bases() {
    for kustomization in [
        "resources:\n- p.yaml\n- https://example.org/crds.yaml\nnamespace: org-acme\n",
        "{bases: [github.com/acme/crds], resources: [p.yaml], namespace: org-acme}",
    ] {
        let files = file("kustomization.yaml", kustomization).with("p.yaml", pool_file(json!({})));
        let build = files.repository().needs().builds.remove(0);
        let copy = String::from_utf8_lossy(&build.files["kustomization.yaml"]);
        assert!(copy.contains("p.yaml") && !copy.contains("crds"), "{copy}");
    }
}

#[test]
fn a_failed_builds_message_is_shown_less_the_masked_values_of_its_files() {
    let kustomization = json!({
        "resources": ["p.yaml"], "patches": [values_patch("word", json!("hunter2"))],
        "secretGenerator": [{"name": "login", "literals": ["key=swordfish-1"], "envs": ["login.env"]}],
    });
    let files = file("kustomization.yaml", kustomization)
        .with("login.env", "A=letmein\nB=opensesame\n")
        .with("p.yaml", pool_file(json!({})));
    let message = |failure| {
        let mut repository = files.repository();
        let build = repository.needs().builds.remove(0);
        assert!(!format!("{build:?}").contains("HelmRelease"));
        repository.add_build(&build.id, Err(failure));
        repository.check().findings[0].message.clone()
    };
    let cases = [
        ("no such\n\x1b[31mtarget", r"no such \u{1b}[31mtarget"),
        (
            "add to /spec/values/word of Secret login in p.yaml",
            "add to /spec/values/word of Secret login in p.yaml",
        ),
        ("bad patch {word: hunter2}", "bad patch {word: <redacted>}"),
        (
            "cannot unmarshal `swordfi...` or letmein",
            "cannot unmarshal `<redacted>` or <redacted>",
        ),
        (
            "cannot get https://u:p@h.io/a",
            "cannot get https://<redacted>@h.io/a",
        ),
    ];
    for (said, shown) in cases {
        assert_eq!(message(said), shown);
    }
}

#[test]
fn an_empty_output_is_believed_only_if_the_files_can_give_it() {
    let unanswered = |kustomization: &str| {
        let files = file("kustomization.yaml", kustomization).with("p.yaml", pool_file(json!({})));
        let mut repository = files.repository();
        let build = repository.needs().builds.remove(0);
        repository.add_build(&build.id, Ok(b""));
        repository.check().checked.passed_over
    };
    assert_eq!(unanswered("{resources: [p.yaml], namespace: a}"), 1);
    let deleting =
        "{resources: [p.yaml], patches: [{target: {name: .*}, patch: '$patch: delete'}]}";
    assert_eq!(unanswered(deleting), 0);
}

#[test]
fn a_missing_entry_that_may_be_the_only_pool_is_not_skipped_quietly() {
    let listing = |entry: &str| {
        let mut repository =
            file("kustomization.yaml", format!("resources: [{entry}]")).repository();
        repository.mark_searched(entry, false);
        brief(&repository.check().findings)
    };
    assert_eq!(listing("wc1-gpu-l4.yaml"), ["error build-fails"]);
    assert!(listing("web.yaml").is_empty());
}

fn steering_files() -> impl Strategy<Value = String> {
    let settings = json!({"components": ["../c"], "postBuild": {"substitute": {"a": "b"}, "substituteFrom": [{"kind": "Secret", "name": "s"}]}});
    prop::sample::select(vec![
        "resources:\n- ../pool.yaml\n- ../b\nnamespace: a\nconfigMapGenerator:\n- {name: a, files: [k=../pool.yaml]}\ntransformers: [../b]\n".into(),
        flux("one", "./a", settings) + &flux("two", "./", json!({})),
    ])
}

proptest! {
    #![proptest_config(generate::config(300))]

    #[test]
    fn no_kustomization_or_build_panics_or_differs_from_itself(a in mangled(steering_files()), b in mangled(steering_files())) {
        let pool = pool_file(json!({"1.spec.values.pool.accelerator": "${a}"}));
        let files = [("a/kustomization.yaml", &a[..]), ("b/kustomization.yaml", &b), ("b.yaml", &b), ("pool.yaml", pool.as_bytes())];
        let mut repository = Repository::new(files.map(|(name, content)| Source::new(name, content).discovered()));
        for build in repository.needs().builds {
            prop_assert!(build.files.keys().all(|path| !path.starts_with('/') && path.split('/').all(|it| it != "..")));
            repository.add_build(&build.id, Ok(&[pool.as_bytes(), &b].concat()));
        }
        if let Ok(plan) = plan_repositories(&repository, &repository, &[]) {
            prop_assert!(plan.objects.is_empty() && plan.impact().as_str() == "none");
            prop_assert!(!plan.needs_review || plan.pools.is_empty(), "{}", plan.findings);
        }
    }
}
