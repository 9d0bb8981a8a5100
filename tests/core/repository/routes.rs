//! Every pool is reached by a route, or is named as not reached.

use gpu_pool_composer::Source;
use gpu_pool_composer::repository::Repository;
use serde_json::{Value, json};

use super::*;
use crate::support::*;

fn other_pool() -> String {
    pool_file(json!({})).replace("gpu-l4", "gpu-other")
}

fn instance(sync: Value) -> Value {
    let sync = edited(
        json!({"kind": "GitRepository", "url": "https://git.example.io/fleet", "ref": "refs/heads/main", "path": "clusters/prod"}),
        sync,
    );
    json!({"distribution": {"version": "2.8.8"}, "sync": sync})
}

fn resource_set(name: &str, inputs: Value, templates: &str) -> String {
    let spec = json!({"spec": {"inputs": inputs, "resources": documents(templates)}});
    object("fluxcd.controlplane.io/v1", "ResourceSet", name, spec)
}

#[test]
fn the_given_folder_says_only_which_pools_are_of_interest() {
    let staging = flux("flux-system", "./clusters/staging", json!({}))
        + &flux("pools", "./staging", json!({}));
    let old = cluster()
        .with("clusters/staging/sync.yaml", staging)
        .with("staging/pool.yaml", other_pool());
    for (given, of_prod, of_staging) in [
        ("", "replaces-nodes", "replaces-nodes"),
        ("clusters/prod", "replaces-nodes", "none"),
        ("clusters/prod/flux-system", "replaces-nodes", "none"),
        ("pools", "replaces-nodes", "none"),
        ("staging", "none", "replaces-nodes"),
    ] {
        assert_eq!(
            outcome_at(given, &old, &on_t4(&old, POOL)),
            of_prod,
            "{given}"
        );
        assert_eq!(
            outcome_at(given, &old, &on_t4(&old, "staging/pool.yaml")),
            of_staging,
            "{given}"
        );
    }
    assert_eq!(
        outcome_at("pools", &old, &old.without(ROUTE)),
        "deletes-pool"
    );
}

#[test]
fn a_flux_path_starts_at_the_top() {
    let old = cluster().with("clusters/prod/pools/a.yaml", namespace("a"));
    assert_eq!(
        outcome_at("clusters/prod", &old, &on_t4(&old, POOL)),
        "replaces-nodes"
    );
    // Flux finds only YAML in a folder without a kustomization.
    assert_eq!(
        outcome(&old, &old.moving(POOL, "pools/pool.json")),
        "deletes-pool"
    );

    let copy = cluster().moving("", "home/fleet/").0;
    let sources = copy
        .iter()
        .map(|(path, text)| Source::new(path, text).discovered());
    let verdict = Repository::new(sources).check();
    assert_eq!(
        verdict.to_string(),
        "0 errors, 0 warnings; 1 pool seen, 0 skipped"
    );
}

#[test]
fn a_path_of_another_source_is_never_taken_for_ours() {
    let seen = |repository: &str, changes: Value| {
        let tenant = git_repository("team", repository, changes)
            + &flux("team", "./apps", json!({"sourceRef.name": "team"}));
        let files = cluster()
            .with("clusters/prod/team.yaml", tenant)
            .with("apps/pool.yaml", other_pool());
        files.repository().check().checked.to_string()
    };
    assert_eq!(seen("shop", json!({})), "1 pool seen, 1 skipped");
    assert_eq!(
        seen("fleet", json!({"ref.branch": "team"})),
        "1 pool seen, 1 skipped"
    );
    assert_eq!(
        seen("fleet.git", json!({"ref": {"name": "refs/heads/main"}})),
        "2 pools seen, 0 skipped"
    );
}

#[test]
fn a_pool_that_no_route_reaches_stops_a_plan_when_its_files_change() {
    let overlay = "{resources: [../pools/pool.yaml], namePrefix: one-}";
    let terraform =
        "manifest = { kind = \"HelmRelease\", chart = \"gpu-node-pool\", gpu = \"one\" }";
    let pulumi = json!({"resources": {"pool": {"properties": pair(json!({}))[1]}}, "name": "one"});
    let one_pool = other_pool().replace("nvidia-l4", "one");
    for (files, changed) in [
        (file("spare/pool.yaml", &one_pool), "spare/pool.yaml"),
        (
            file("pools/.sourceignore", "b.yaml").with("pools/b.yaml", &one_pool),
            "pools/b.yaml",
        ),
        (
            file("spare/kustomization.yaml", overlay),
            "spare/kustomization.yaml",
        ),
        (
            file(
                "spare/kustomization.yaml",
                "{resources: [../pools/pool.yaml, gpu.yaml], replacements: [{}]}",
            )
            .with("spare/gpu.yaml", holder("ConfigMap", "gpu", "one")),
            "spare/gpu.yaml",
        ),
        (file("infra/main.tf", terraform), "infra/main.tf"),
        (
            file("infra/main.tf", terraform).with("infra/prod.tfvars", "a = \"one\""),
            "infra/prod.tfvars",
        ),
        (file("infra/Pulumi.yaml", pulumi), "infra/Pulumi.yaml"),
    ] {
        let mut old = cluster();
        old.0.extend(files.0);
        let verdict = old.repository_at("clusters").check();
        assert_eq!(
            brief(&verdict.findings),
            ["warning not-applied"],
            "{changed}"
        );
        assert_eq!(verdict.checked.to_string(), "1 pool seen, 1 skipped");
        assert_eq!(
            outcome_at(
                "clusters",
                &old,
                &old.replacing("pools/notes.yaml", "a: b", "c: d")
            ),
            "none",
            "{changed}"
        );
        for new in [old.replacing(changed, "one", "two"), old.without(changed)] {
            assert_eq!(
                outcome_at("clusters", &old, &new),
                "none cannot-tell",
                "{changed}"
            );
            assert_eq!(
                outcome_at("clusters", &new, &old),
                "none cannot-tell",
                "{changed}"
            );
        }
    }
}

#[test]
fn such_a_pool_may_be_deleted_with_its_namespace_or_by_an_ignore_file() {
    let old = cluster()
        .with("spare/pool.yaml", other_pool().replace("acme", "ml"))
        .with("clusters/prod/ml.yaml", namespace("org-ml"));
    for new in [
        old.without("clusters/prod/ml.yaml"),
        old.with(".sourceignore", "spare/"),
    ] {
        assert_eq!(outcome(&old, &new), "none cannot-tell");
    }
}

#[test]
fn whatever_names_the_folder_of_such_a_pool_counts_as_its_route() {
    let application = object(
        "argoproj.io/v1alpha1",
        "Application",
        "ml",
        json!({"spec.source.path": "spare"}),
    );
    for route in [application, flux("ml", "./${team}", json!({}))] {
        let old = cluster()
            .with("spare/pool.yaml", other_pool())
            .with("clusters/prod/ml.yaml", route);
        assert_eq!(outcome(&old, &old), "none");
        assert_eq!(
            outcome(&old, &old.without("clusters/prod/ml.yaml")),
            "none cannot-tell"
        );
    }
}

#[test]
fn a_plan_never_passes_on_no_pools_while_the_checkout_holds_one() {
    let web = file("web/a.yaml", namespace("web"));
    assert_eq!(outcome_at("web", &web, &web), "none");
    for (path, text) in [
        ("gpu/pool.yaml", pool_file(json!({}))),
        ("gpu/wc1.yaml", request(json!({})).to_string()),
        (
            "gpu/main.tf",
            "kind = \"HelmRelease\"\nmachineImage = \"a\"".into(),
        ),
    ] {
        let files = web.with(path, text);
        assert_eq!(
            outcome_at("web", &files, &files),
            "none cannot-tell",
            "{path}"
        );
    }
}

#[test]
fn what_lies_beside_loose_flux_kustomizations_is_applied_with_them() {
    let old = cluster()
        .without("clusters/prod/flux-system")
        .with("clusters/prod/gpu/pool.yaml", other_pool());
    assert_eq!(
        old.repository().check().checked.to_string(),
        "2 pools seen, 0 skipped"
    );
    let alone = old.without(ROUTE).without("pools");
    assert_eq!(
        plan_of(&old, &alone)
            .pools
            .iter()
            .map(|it| it.impact.as_str())
            .collect::<Vec<_>>(),
        ["deletes-pool", "none"]
    );
}

#[test]
fn a_base_that_its_list_lets_go_of_leads_nowhere() {
    let old = cluster()
        .with(ROUTE, flux("tenants", "./tenants", json!({})))
        .with("tenants/kustomization.yaml", "resources: [../base]")
        .with("base/kustomization.yaml", "resources: [sync.yaml]")
        .with("base/sync.yaml", flux("pools", "./pools", json!({})))
        .with("clusters/prod/pool.yaml", other_pool());
    let unlisted = old.with("tenants/kustomization.yaml", "resources: []");
    for new in [
        unlisted.clone(),
        unlisted.replacing("base/sync.yaml", "./pools", "./"),
    ] {
        assert_eq!(outcome(&old, &new), "deletes-pool");
    }
    let without_path = unlisted.with("base/sync.yaml", flux("pools", "", json!({"path": null})));
    assert_eq!(checked(&without_path), ["warning not-applied"]);
}

#[test]
fn a_flux_instance_is_a_route_however_it_is_written() {
    let as_object = |spec: Value| {
        object(
            "fluxcd.controlplane.io/v1",
            "FluxInstance",
            "flux",
            json!({"spec": spec}),
        )
    };
    let as_release = |spec: Value| {
        object(
            "helm.toolkit.fluxcd.io/v2",
            "HelmRelease",
            "flux",
            json!({"spec.values.instance": spec}),
        )
    };
    let as_values = |spec: Value| {
        object(
            "v1",
            "ConfigMap",
            "flux",
            json!({"data": {"values.yaml": serde_yaml::to_string(&json!({"instance": spec})).unwrap()}}),
        )
    };
    let forms: [&dyn Fn(Value) -> String; 3] = [&as_object, &as_release, &as_values];
    for form in forms {
        let with = |spec| {
            cluster()
                .with(SYNC, form(spec))
                .with("clusters/lean/a.yaml", namespace("a"))
        };
        let old = with(instance(json!({})));
        let on_controllers =
            json!({"kustomize.patches": [{"target": {"kind": "Deployment"}, "patch": "[]"}]});
        let on_route =
            json!({"kustomize.patches": [{"target": {"kind": "Kustomization"}, "patch": "[]"}]});
        for (spec, expected) in [
            (
                edited(
                    instance(json!({"interval": "5m"})),
                    json!({"distribution.version": "2.9.0"}),
                ),
                "none",
            ),
            (edited(instance(json!({})), on_controllers), "none"),
            (edited(instance(json!({})), on_route), DOUBTFUL),
            (instance(json!({"ref": "refs/heads/next"})), DOUBTFUL),
            (instance(json!({"path": "clusters/lean"})), "deletes-pool"),
        ] {
            assert_eq!(
                outcome(&old, &with(spec.clone())),
                expected,
                "{}",
                form(spec)
            );
        }
    }
}

#[test]
fn a_resource_set_is_a_route_for_each_of_its_inputs() {
    let template = flux("<< inputs.team >>", "./<< inputs.team >>", json!({}));
    let with = |inputs| cluster().with(ROUTE, resource_set("teams", inputs, &template));
    let old = with(json!([{"team": "pools"}, {"team": "shop"}]));
    assert_eq!(outcome(&old, &on_t4(&old, POOL)), "replaces-nodes");
    assert_eq!(
        outcome(&old, &with(json!([{"team": "web"}, {"team": "pools"}]))),
        "none"
    );
    assert_eq!(
        outcome(&old, &with(json!([{"team": "shop"}]))),
        "deletes-pool"
    );
    assert_eq!(
        outcome(&old, &old.replacing(ROUTE, "name: teams", "name: tenants")),
        DOUBTFUL
    );
}

#[test]
fn a_route_that_leads_out_of_sight_counts_only_if_it_speaks_of_gpus() {
    let from = json!({"sourceRef.name": "team", "postBuild.substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]});
    let with = |name: &str, variable: &str, is_in_set: bool| {
        let route = git_repository("team", "team", json!({})) + &flux(name, "./apps", from.clone());
        cluster()
            .with(
                "clusters/prod/team.yaml",
                if is_in_set {
                    resource_set("team", json!([]), &route)
                } else {
                    route
                },
            )
            .with(
                "clusters/prod/settings.yaml",
                object(
                    "v1",
                    "ConfigMap",
                    "settings",
                    json!({"data": {variable: "one"}}),
                ),
            )
    };
    for (name, variable, expected) in [
        ("shop", "SIZE", "none"),
        ("gpu-pools", "SIZE", "none cannot-tell"),
        ("shop", "GPU", "none cannot-tell"),
    ] {
        for old in [with(name, variable, false), with(name, variable, true)] {
            for new in [
                old.replacing("clusters/prod/team.yaml", "./apps", "./other"),
                old.replacing("clusters/prod/team.yaml", "branch: main", "branch: next"),
                old.replacing("clusters/prod/settings.yaml", "one", "two"),
                old.without("clusters/prod/team.yaml"),
            ] {
                assert_eq!(outcome(&old, &new), expected, "{new:#?}");
            }
        }
        let old = with(name, variable, false);
        assert_eq!(
            outcome(&old, &old.replacing("clusters/prod/team.yaml", "10m", "5m")),
            "none"
        );
    }
}

#[test]
fn a_remote_base_counts_only_if_it_speaks_of_gpus() {
    for (name, expected) in [("crds", "none"), ("gpu-pools", "none cannot-tell")] {
        let list = format!("resources: [pool.yaml, 'https://example.org/{name}?ref=one']");
        let old = cluster().with("pools/kustomization.yaml", list);
        assert_eq!(
            outcome(
                &old,
                &old.replacing("pools/kustomization.yaml", "one", "two")
            ),
            expected
        );
    }
}

#[test]
fn what_feeds_a_remote_base_counts_if_its_variables_speak_of_gpus() {
    let from = json!({"postBuild.substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]});
    for (variable, expected) in [("SIZE", "none"), ("GPU", "none cannot-tell")] {
        let old = cluster()
            .with("clusters/prod/ml.yaml", flux("ml", "./ml", from.clone()))
            .with(
                "clusters/prod/settings.yaml",
                object(
                    "v1",
                    "ConfigMap",
                    "settings",
                    json!({"data": {variable: "one"}}),
                ),
            )
            .with(
                "ml/kustomization.yaml",
                "resources: ['https://example.org/ml?ref=one']",
            );
        for path in ["clusters/prod/settings.yaml", "ml/kustomization.yaml"] {
            assert_eq!(
                outcome(&old, &old.replacing(path, "one", "two")),
                expected,
                "{path}"
            );
        }
    }
}

#[test]
fn routes_and_kustomizations_are_refused_beyond_their_depth() {
    let lists = |depth: usize| {
        let level = |files: Files, it: usize| {
            files.with(
                &format!("k{it}/kustomization.yaml"),
                format!("resources: [../k{}]", it + 1),
            )
        };
        let last = file(
            &format!("k{depth}/kustomization.yaml"),
            "resources: [p.yaml]",
        )
        .with(&format!("k{depth}/p.yaml"), other_pool());
        (1..depth).fold(last, level)
    };
    let routes = |depth: usize| {
        let level = |files: Files, it: usize| {
            files.with(
                &format!("k{it}/ks.yaml"),
                flux(&format!("k{it}"), &format!("./k{}", it + 1), json!({})),
            )
        };
        (0..depth).fold(file(&format!("k{depth}/p.yaml"), other_pool()), level)
    };
    for files in [lists(64), routes(32)] {
        assert_eq!(
            files.repository().check().to_string(),
            "0 errors, 0 warnings; 1 pool seen, 0 skipped"
        );
    }
    for files in [lists(65), lists(200), routes(33), routes(100)] {
        assert!(
            checked(&files).contains(&"error input-limit".into()),
            "{:?}",
            checked(&files)
        );
    }
}
