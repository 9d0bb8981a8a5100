//! The ApplicationSet that the project ships, over a folder of `compose --dir`.

use serde_json::{Value, json};

use super::repository::*;
use crate::command::gpu_pool;
use crate::installation::Installation;
use crate::rig::*;
use crate::support::*;

fn applications() -> Vec<String> {
    let listed = in_argocd(&[
        "get",
        "applications",
        "-o",
        "jsonpath={.items[*].metadata.name}",
    ]);
    let names = listed
        .split(' ')
        .filter(|name| name.starts_with("org-set."));
    names.map(String::from).collect()
}

#[test]
#[ignore = "needs .ci/rig --argocd"]
fn each_release_has_an_application_and_a_pool_goes_with_its_file_but_not_with_the_set() {
    let (it, repository) = (Installation::new("set"), Repository::new());
    let folder = repository.0.path().join("pools");
    let compose = |changes: Value| {
        let arguments = ["compose", "-", "--dir", text(&folder), "--prune"];
        gpu_pool(&arguments, it.request(changes)).ok();
    };
    compose(
        json!({"pools.1": pool("gpu-more"), "operator": operator(), "release.dependsOn": true}),
    );
    let secret = "kind: Secret\nmetadata: {name: login, namespace: org-set}\nsops: {}\n";
    std::fs::write(folder.join("login-secret.enc.yaml"), secret).unwrap();
    let commit = repository.commit();
    let set = read("examples/argocd/applicationset.yaml");
    apply(&set.replace("https://git.example.org/fleet.git", &repository.url()));

    let names = ["gpu-l4", "gpu-more", "gpu-operator"].map(|it| format!("org-set.set-{it}"));
    eventually("each release has an Application", || {
        applications() == names
    });
    for name in &names {
        assert_synced(name, &commit);
    }
    assert_eq!(it.owned().len(), 6);
    it.reconcile("gpu-l4", "ready-tag");
    await_health(&names[0], "Healthy");
    await_health(&names[1], "Progressing");

    // The set sees the commit first, and must not take the Application away from under its pool.
    compose(json!({"operator": operator(), "release.dependsOn": true}));
    repository.commit();
    let asked = json!({"argocd.argoproj.io/application-set-refresh": "true"});
    patch(
        "applicationset",
        "gpu-pools",
        json!({"metadata": {"annotations": asked}}),
    );
    eventually("the set has looked again", || {
        get("applicationsets", "argocd")[0]["metadata"]["annotations"] != asked
    });
    names.iter().for_each(|name| refresh(name));
    eventually("the pool is gone, and the operator knows", || {
        it.owned().len() == 4 && it.covered() == json!(["set-gpu-l4"])
    });

    let before = it.owned();
    in_argocd(&["delete", "applicationset", "gpu-pools"]);
    eventually("the Applications are gone", || applications().is_empty());
    assert_eq!(it.owned(), before);
}
