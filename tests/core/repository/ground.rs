//! A pool stands on more than its pair.

use serde_json::{Value, json};

use super::*;
use crate::support::*;

const FOOTING: &str = "clusters/prod/footing.yaml";

fn in_org(api_version: &str, kind: &str, name: &str, spec: Value) -> String {
    object(
        api_version,
        kind,
        name,
        json!({"metadata.namespace": "org-acme", "spec": spec}),
    )
}

fn marked(files: &Files, path: &str, key: &str, value: &str) -> Files {
    let mark =
        json!({"metadata.annotations": {format!("kustomize.toolkit.fluxcd.io/{key}"): value}});
    let objects: Vec<_> = documents(&files.0[path])
        .into_iter()
        .map(|it| edited(it, mark.clone()))
        .collect();
    files.with(path, stream(&objects))
}

fn owners(organization: &str, cluster: &str) -> [String; 5] {
    [
        namespace(&format!("org-{organization}")),
        object(
            "security.giantswarm.io/v1alpha1",
            "Organization",
            organization,
            json!({"metadata.namespace": null}),
        ),
        in_org(
            "cluster.x-k8s.io/v1beta2",
            "Cluster",
            cluster,
            json!({"paused": false}),
        ),
        in_org(
            "helm.toolkit.fluxcd.io/v2",
            "HelmRelease",
            cluster,
            json!({"values": {"release": "36"}}),
        ),
        in_org(
            "application.giantswarm.io/v1alpha1",
            "App",
            cluster,
            json!({"name": "cluster-aws"}),
        ),
    ]
}

#[test]
fn a_pool_is_deleted_with_its_namespace_its_organization_or_its_cluster() {
    for (owner, other) in owners("acme", "wc1").into_iter().zip(owners("shop", "wc2")) {
        let old = cluster().with(FOOTING, &owner);
        assert_eq!(outcome(&old, &cluster()), "deletes-pool", "{owner}");
        assert_eq!(
            outcome(&old, &old.moving(FOOTING, "pools/owner.yaml")),
            "deletes-pool",
            "{owner}"
        );
        assert_eq!(
            outcome(&old, &old.moving(FOOTING, "spare/owner.yaml")),
            "deletes-pool",
            "{owner}"
        );
        assert_eq!(
            outcome(&old, &old.moving(FOOTING, "clusters/prod/owner.yaml")),
            "none",
            "{owner}"
        );
        assert_eq!(outcome(&cluster(), &old), "none", "{owner}");
        assert_eq!(
            outcome(&marked(&old, FOOTING, "prune", "disabled"), &cluster()),
            "none",
            "{owner}"
        );
        assert_eq!(
            outcome(&cluster().with(FOOTING, other), &cluster()),
            "none",
            "{owner}"
        );
    }
}

#[test]
fn another_management_cluster_has_its_own_namespace() {
    let old = cluster()
        .with(FOOTING, namespace("org-acme"))
        .with(
            "clusters/test/sync.yaml",
            flux("flux-system", "./clusters/test", json!({})),
        )
        .with("clusters/test/org.yaml", namespace("org-acme"));
    assert_eq!(outcome(&old, &old.without(FOOTING)), "deletes-pool");
    assert_eq!(
        outcome(&old, &old.without("clusters/test/org.yaml")),
        "none"
    );

    // Without a bootstrap, the files do not tell whether two kustomizations are two clusters.
    let shared = file("east/kustomization.yaml", "resources: [../org.yaml]")
        .with("west/kustomization.yaml", "resources: [pool.yaml]")
        .with("west/pool.yaml", pool_file(json!({})))
        .with("org.yaml", namespace("org-acme"));
    assert_eq!(
        outcome(
            &shared,
            &shared.replacing("west/kustomization.yaml", "]", ", ../org.yaml]")
        ),
        "none"
    );
    assert_eq!(
        outcome(
            &shared,
            &shared.replacing("east/kustomization.yaml", "../org.yaml", "")
        ),
        DOUBTFUL
    );
}

#[test]
fn a_pool_never_takes_the_values_of_another_cluster() {
    let with = |name: &str| {
        cluster()
            .with(
                POOL,
                pool_file(json!({"1.spec.valuesFrom": [{"kind": "ConfigMap", "name": name}]})),
            )
            .with(
                "clusters/test/sync.yaml",
                flux("flux-system", "./clusters/test", json!({})),
            )
            .with(
                "clusters/test/values.yaml",
                holder("ConfigMap", "theirs", "{}"),
            )
    };
    let with = |name| with(name).replacing("pools/notes.yaml", "a: b", "{}");
    assert_eq!(outcome(&with("notes"), &with("theirs")), DOUBTFUL);
    let without_bootstrap = |name| with(name).without("clusters/prod/flux-system");
    assert_eq!(
        outcome(&without_bootstrap("notes"), &without_bootstrap("theirs")),
        "none cannot-tell"
    );
}

#[test]
fn a_change_in_the_cluster_or_in_its_values_is_not_known_to_be_harmless() {
    let release = in_org(
        "helm.toolkit.fluxcd.io/v2",
        "HelmRelease",
        "wc1",
        json!({"interval": "1m", "valuesFrom": [{"kind": "ConfigMap", "name": "wc1-values"}]}),
    );
    let old = cluster().with(
        FOOTING,
        release + &stream(&[holder("ConfigMap", "wc1-values", "release: 36")]),
    );
    assert_eq!(outcome(&old, &old.replacing(FOOTING, "36", "37")), DOUBTFUL);
    assert_eq!(outcome(&old, &old.replacing(FOOTING, "1m", "5m")), "none");
}

#[test]
fn a_field_on_the_route_is_harmless_only_if_that_is_known() {
    let route = |changes| cluster().with(ROUTE, flux("pools", "./pools", changes));
    let source = |changes| {
        let sync = git_repository("flux-system", "fleet", changes)
            + &flux("flux-system", "./clusters/prod", json!({}));
        cluster().with(SYNC, sync)
    };
    let harmless = [
        route(
            json!({"interval": "1m", "wait": true, "dependsOn": [{"name": "a"}], "force": false}),
        ),
        route(
            json!({"suspend": true, "prune": false, "path": "pools/", "sourceRef.namespace": "flux-system"}),
        ),
        source(json!({"url": "ssh://git@Git.example.io:22/fleet.git", "secretRef.name": "key"})),
        source(json!({"ref": {"name": "refs/heads/main"}, "ignore": "*.md", "suspend": true})),
        route(json!({"sourceRef.name": "again"}))
            .with(FOOTING, git_repository("again", "fleet.git", json!({}))),
    ];
    let doubtful = [
        route(json!({"force": true})),
        route(json!({"decryption.provider": "sops"})),
        route(json!({"keyOfTomorrow": 1})),
        source(json!({"ref.commit": "abc"})),
        source(json!({"url": "https://git.example.io/other"})),
        source(json!({"include": [{"repository": {"name": "more"}}]})),
        cluster().with(SYNC, flux("flux-system", "./clusters/prod", json!({}))),
    ];
    for (states, expected) in [(&harmless[..], "none"), (&doubtful[..], DOUBTFUL)] {
        for new in states {
            assert_eq!(
                outcome(&cluster(), new),
                expected,
                "{}{}",
                new.0[ROUTE],
                new.0[SYNC]
            );
        }
    }
    let remote = route(json!({"kubeConfig.secretRef.name": "mc"})).with(
        FOOTING,
        object("v1", "Secret", "mc", json!({"stringData.value": "one"})),
    );
    assert_eq!(
        outcome(&remote, &remote.replacing(FOOTING, "one", "two")),
        DOUBTFUL
    );
    let including = doubtful[5].with(FOOTING, git_repository("more", "more", json!({})));
    assert_eq!(
        outcome(&including, &including.replacing(FOOTING, "main", "next")),
        DOUBTFUL
    );
}

#[test]
fn lifting_a_hold_applies_whatever_was_held_back() {
    let suspended = |path: &str| cluster().replacing(path, "spec:\n", "spec:\n  suspend: true\n");
    for held in [
        suspended(ROUTE),
        suspended(SYNC),
        marked(&cluster(), POOL, "ssa", "IfNotPresent"),
        marked(&cluster(), POOL, "reconcile", "disabled"),
        marked(&cluster(), ROUTE, "ssa", "Ignore"),
    ] {
        assert_eq!(outcome(&held, &cluster()), "may-replace-nodes", "{held:#?}");
        assert_eq!(outcome(&cluster(), &held), "none", "{held:#?}");
    }
}

#[test]
fn what_flux_is_told_to_leave_stays() {
    let rename = |files: &Files| files.replacing(ROUTE, "name: pools", "name: gpus");
    let protected = marked(&cluster(), POOL, "prune", "disabled");
    let suspended = cluster().with(ROUTE, flux("pools", "./pools", json!({"suspend": true})));
    for old in [&protected, &suspended] {
        assert_eq!(outcome(old, &rename(old)), "none");
        let plan = plan_of(old, &old.without(ROUTE));
        assert_eq!(summary(&plan), "none");
        assert!(
            plan.to_string().contains("the pool stays, unmanaged"),
            "{plan}"
        );
    }
    // The mark counts only once it is on the cluster, and only for the objects that have it.
    assert_eq!(outcome(&cluster(), &rename(&protected)), "deletes-pool");
    let half = cluster().with(
        POOL,
        stream(&[
            pair(json!({})).remove(0),
            documents(&protected.0[POOL]).remove(1),
        ]),
    );
    assert_eq!(outcome(&half, &half.without(ROUTE)), DOUBTFUL);
    let with_namespace = protected.with("pools/org.yaml", namespace("org-acme"));
    for new in [rename(&with_namespace), with_namespace.without(ROUTE)] {
        assert_eq!(outcome(&with_namespace, &new), "deletes-pool");
    }
}

#[test]
fn a_pool_is_pruned_if_either_state_prunes() {
    let old = cluster().with(ROUTE, flux("pools", "./pools", json!({"prune": false})));
    let moved = |files: &Files| files.moving(POOL, "clusters/prod/pool.yaml");
    assert_eq!(outcome(&old, &moved(&old)), "none");
    assert_eq!(outcome(&old, &moved(&cluster())), "deletes-pool");
}

#[test]
fn whatever_names_a_pools_values_may_make_them() {
    let with_values = cluster().with(
        POOL,
        pool_file(json!({"1.spec.valuesFrom": [{"kind": "Secret", "name": "logins"}]})),
    );
    let job =
        json!({"template.spec.containers": [{"image": "one", "args": ["create secret logins"]}]});
    let makers = [
        in_org(
            "bitnami.com/v1alpha1",
            "SealedSecret",
            "logins",
            json!({"encryptedData": {"a": "one"}}),
        ),
        in_org(
            "external-secrets.io/v1",
            "ExternalSecret",
            "a",
            json!({"target": {"name": "logins"}, "key": "one"}),
        ),
        object(
            "vault.example.io/v1",
            "Copy",
            "a",
            json!({"spec": {"to": "org-acme/logins", "key": "one"}}),
        ),
        in_org("batch/v1", "Job", "a", edited(json!({}), job)),
    ];
    for maker in makers {
        let old = with_values.with(FOOTING, &maker);
        for new in [old.replacing(FOOTING, "one", "two"), with_values.clone()] {
            assert_eq!(outcome(&old, &new), DOUBTFUL, "{maker}");
            assert_eq!(outcome(&new, &old), DOUBTFUL, "{maker}");
        }
        for other in [
            old.replacing(FOOTING, "logins", "shop"),
            old.replacing(FOOTING, "org-acme", "org-shop"),
        ] {
            assert_eq!(
                outcome(&other, &other.replacing(FOOTING, "one", "two")),
                "none",
                "{maker}"
            );
        }
    }
    let reading = json!({"template.spec.containers": [{"image": "one", "envFrom": [{"secretRef": {"name": "logins"}}]}]});
    let reader = with_values.with(
        FOOTING,
        in_org(
            "apps/v1",
            "Deployment",
            "logins",
            edited(json!({}), reading),
        ),
    );
    assert_eq!(
        outcome(&reader, &reader.replacing(FOOTING, "one", "two")),
        "none"
    );
}

#[test]
fn a_pool_that_is_hidden_stands_on_the_same_ground() {
    let old = cluster()
        .with(
            "pools/kustomization.yaml",
            "{resources: [pool.yaml], namespace: org-acme}",
        )
        .with(
            POOL,
            pool_file(json!({"0.metadata.namespace": null, "1.metadata.namespace": null})),
        )
        .with(FOOTING, namespace("org-acme"))
        .with("clusters/prod/wc1.yaml", &owners("acme", "wc1")[2]);
    for new in [
        old.without(FOOTING),
        old.without("clusters/prod/wc1.yaml"),
        old.replacing(SYNC, "branch: main", "branch: next"),
        old.replacing(ROUTE, "name: pools", "name: gpus"),
    ] {
        assert_eq!(outcome(&old, &new), "none cannot-tell");
    }
    assert_eq!(outcome(&old, &old.replacing(ROUTE, "10m", "5m")), "none");
}

#[test]
fn a_path_that_fails_prunes_no_namespace() {
    let old = cluster()
        .with(FOOTING, flux("orgs", "./orgs", json!({})))
        .with("orgs/acme.yaml", namespace("org-acme"));
    assert_eq!(
        outcome(&old, &old.replacing("orgs/acme.yaml", "kind", "]kind")),
        DOUBTFUL
    );
}

#[test]
fn a_chart_in_the_repository_is_a_part_of_the_ground() {
    let chart = json!({"chart": "./charts/gpu-node-pool", "version": "0.8.0", "sourceRef": {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}});
    let old = cluster()
        .with(
            POOL,
            stream(&pair(json!({"1.spec.chartRef": null, "1.spec.chart.spec": chart}))[1..]),
        )
        .with("charts/gpu-node-pool/Chart.yaml", "name: gpu-node-pool")
        .with("charts/gpu-node-pool/templates/_names.tpl", "{{ one }}");
    assert_eq!(outcome(&old, &old), "none");
    assert_eq!(
        outcome(
            &old,
            &old.replacing("charts/gpu-node-pool/templates/_names.tpl", "one", "two")
        ),
        "none cannot-tell"
    );
}

#[test]
fn a_hidden_pool_does_not_take_its_neighbours_namespace_for_its_own() {
    let bare = pool_file(json!({"0.metadata.namespace": null, "1.metadata.namespace": null}));
    let old = file(
        "gpu/kustomization.yaml",
        "{resources: [pool.yaml], namespace: org-acme}",
    )
    .with("gpu/pool.yaml", bare)
    .with("org/kustomization.yaml", "resources: [org.yaml]")
    .with("org/org.yaml", namespace("org-acme"))
    .with("east/kustomization.yaml", "resources: [../org]")
    .with("west/kustomization.yaml", "resources: [../gpu, ../org]");
    assert_eq!(
        outcome(
            &old,
            &old.replacing("west/kustomization.yaml", ", ../org", "")
        ),
        "none cannot-tell"
    );
}
