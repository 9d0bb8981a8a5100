//! One name in several places.

use serde_json::json;

use super::*;
use crate::support::files::*;

fn two_clusters() -> Files {
    let mut files = Files::default();
    for folder in ["a", "b"] {
        let [source, release] = pair(json!({})).try_into().unwrap();
        files = files
            .with(&format!("{folder}/sources/chart.yaml"), stream(&[source]))
            .with(&format!("{folder}/pools/pool.yaml"), stream(&[release]));
    }
    files
}

#[test]
fn two_management_clusters_may_have_the_same_pool() {
    let old = two_clusters();
    assert!(checked(&old).is_empty());
    let plan = plan_of(
        &old,
        &old.replacing("b/sources/chart.yaml", "0.8.0", "0.7.7"),
    );
    let pools: Vec<_> = plan
        .pools
        .iter()
        .map(|it| (it.root.as_deref(), it.impact.as_str()))
        .collect();
    assert_eq!(
        pools,
        [
            (Some("a/pools"), "none"),
            (Some("b/pools"), "may-replace-nodes")
        ]
    );
    assert_eq!(outcome(&old, &old.without("a/")), "deletes-pool");
}

#[test]
fn one_root_may_not_have_it_twice() {
    let both = "resources: [a/pools/pool.yaml, b/pools/pool.yaml, a/sources/chart.yaml]";
    assert_eq!(
        checked(&two_clusters().with("kustomization.yaml", both)),
        ["error build-fails", "error name-collision metadata.name"]
    );
    let applied = two_clusters().with(
        "mc/ks.yaml",
        flux("a", "./a", json!({})) + &flux("b", "./b", json!({})),
    );
    assert_eq!(checked(&applied), ["warning name-collision metadata.name"]);
}

#[test]
fn a_moved_folder_is_no_change_and_a_guess_is_reported() {
    let old = two_clusters().replacing("b/pools/pool.yaml", "nvidia-l4", "nvidia-t4");
    let swapped_order = old.moving("a/", "y/").moving("b/", "x/");
    assert_eq!(plan_of(&old, &swapped_order).to_string(), "No changes.\n");
    let changed = swapped_order
        .replacing("x/pools/pool.yaml", "interval: 10m", "interval: 1m")
        .replacing("y/pools/pool.yaml", "interval: 10m", "interval: 1m");
    assert!(outcome(&old, &changed).ends_with("cannot-tell"));
}

#[test]
fn a_pool_that_moves_to_another_cluster_is_deleted() {
    let old = file("a/kustomization.yaml", "resources: [pool.yaml]")
        .with("a/pool.yaml", pool_file(json!({})))
        .with("b/kustomization.yaml", "resources: []");
    let new = old
        .moving("a/pool.yaml", "b/pool.yaml")
        .with("a/kustomization.yaml", "resources: []")
        .with("b/kustomization.yaml", "resources: [pool.yaml]");
    assert_eq!(outcome(&old, &new), "deletes-pool");
    assert_eq!(outcome(&old, &new.moving("b/", "archive/")), "deletes-pool");
}

#[test]
fn a_pool_does_not_quietly_take_its_neighbours_source() {
    let old = two_clusters();
    assert_eq!(outcome(&old, &old.without("b/sources")), "none cannot-tell");
}

#[test]
fn sources_that_lie_equally_near_are_reported_if_they_differ() {
    let old = two_clusters()
        .without("b/pools")
        .moving("a/pools", "c/pools")
        .replacing("b/sources/chart.yaml", "0.8.0", "0.7.7");
    assert_eq!(checked(&old), ["warning cannot-tell"]);
    assert_eq!(outcome(&old, &old), "none");
    assert_eq!(
        outcome(
            &old,
            &old.replacing("b/sources/chart.yaml", "0.7.7", "0.7.9")
        ),
        "none cannot-tell"
    );
}

#[test]
fn flux_kustomizations_of_one_name_that_differ_are_both_followed() {
    let old = two_clusters()
        .with("clusters/a.yaml", flux("apps", "./a", json!({})))
        .with("clusters/b.yaml", flux("apps", "./b", json!({})));
    assert_eq!(old.repository_at("clusters").check().checked.pools, 2);
    assert_eq!(
        outcome(&old, &old.without("clusters/a.yaml")),
        "deletes-pool"
    );
}
