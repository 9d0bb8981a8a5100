//! What a repository asks of its caller.

use gpu_pool_composer::Source;
use serde_json::json;

use super::*;
use crate::support::files::*;
use crate::support::*;

#[test]
fn it_asks_for_what_is_listed_and_for_one_flux_path_at_a_time() {
    let files = file(
        "a/b/kustomization.yaml",
        "resources: [pool.txt, ../base, ks.yaml]",
    )
    .with("a/b/ks.yaml", flux("apps", "./apps", json!({})));
    let mut repository = files.repository_at("a/b");
    assert_eq!(
        repository.needs().paths,
        ["a/b/apps", "a/b/pool.txt", "a/base"]
    );
    for path in repository.needs().paths {
        repository.mark_searched(&path, false);
    }
    assert_eq!(repository.needs().paths, ["a/apps"]);
    repository.add_file(
        "a/apps/p.yaml",
        Source::new("p.yaml", pool_file(json!({}))).discovered(),
    );
    assert_eq!(repository.check().checked.pools, 1);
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
        json!({"bases": ["github.com/acme/x"]}),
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
        assert_eq!(checked(&files), ["warning cannot-tell"], "{way}");
    }
}

#[test]
fn a_failed_build_is_named_unless_its_message_may_hold_a_credential() {
    let files = file("kustomization.yaml", "{resources: [p.yaml], namespace: a}")
        .with("p.yaml", pool_file(json!({})));
    let message = |failure| {
        let mut repository = files.repository();
        let build = repository.needs().builds.remove(0);
        assert!(!format!("{build:?}").contains("HelmRelease"));
        repository.add_build(&build.id, Err(failure));
        repository.check().findings[0].message.clone()
    };
    assert!(message("no such\n\x1b[31mtarget").ends_with("needs a build, and no such [31mtarget"));
    assert!(!message("bad patch {password: hunter2}").contains("hunter2"));
}
