//! A pool moves with its cluster, and serving with the platform, only under `followCluster`.

use gpu_pool_composer::Source;
use gpu_pool_composer::live::Read;
use serde_json::{Value, json};

use super::charts::pin;
use super::installation::*;
use crate::fresh_cluster::object;
use crate::memory_cluster::{NAMESPACE, assert_refused, assert_warns};
use crate::support::generate::Dice;
use crate::support::*;
use crate::workload_objects::*;

const SECRET: &str = "wc1-gpu-l4-values";
const REGISTRIES: &str = "global.components.containerd.containerRegistries";

fn follow() -> Value {
    json!({"followCluster": true, "allowNodeReplacement": true})
}

/// Puts the cluster on Kubernetes 1.35.1.
fn upgrade(it: &mut Installation) {
    let release = json!({"metadata.labels.release~giantswarm~io/version": "35.0.0"});
    it.management.edit("Cluster", "wc1", release);
    let version = json!({"spec.version": "v1.35.1"});
    it.management.edit("KubeadmControlPlane", "wc1", version);
}

fn mirror(endpoint: &str, password: Option<&str>) -> Value {
    let mut mirror = json!({"endpoint": endpoint});
    if let Some(password) = password {
        mirror["credentials"] = json!({"username": "me", "password": password});
    }
    json!({REGISTRIES: {"docker.io": [mirror]}})
}

fn proxy(url: &str) -> Value {
    json!({"global.connectivity.proxy": {"enabled": true, "httpProxy": url, "httpsProxy": url}})
}

/// To Helm, an empty map is the same as none.
fn content(it: &Installation) -> String {
    json!(it.management.content())
        .to_string()
        .replace(r#","registryMirrors":{}"#, "")
}

#[test]
fn a_pool_stays_behind_with_a_warning_and_follows_with_consent() {
    let mut it = Installation::with_pools(&["gpu-l4"]);
    it.put(node(POOL, "aaaaa"));
    upgrade(&mut it);
    it.edit_values(proxy("http://proxy.example.io:3128"));

    let stays = it.create(json!({})).unwrap().plan;
    assert!(stays.is_empty());
    assert_warns(&stays.findings, "image-outdated", "kube-1.35.1");
    assert_warns(
        &stays.findings,
        "fallen-behind",
        "followCluster: wc1-gpu-l4 has fallen behind its cluster in: proxy",
    );
    assert_refused(
        it.create(json!({"followCluster": true})),
        "replaces-nodes",
        POOL,
    );

    assert_eq!(
        it.create(follow()).unwrap().kubernetes_version.to_string(),
        "1.35.1"
    );
    let again = it.create(json!({})).unwrap().plan;
    assert!(again.is_empty() && !again.findings.to_string().contains("followCluster"));
}

#[test]
fn a_pool_that_has_followed_is_the_pool_that_would_be_made_now() {
    let mirrors = [
        json!({"global.components": {}}),
        mirror("a.example.io", None),
        mirror("a.example.io", Some("hunter2")),
        mirror("a.example.io", Some("hunter3")),
        mirror("b.example.io", Some("hunter2")),
    ];
    let proxies = [
        json!({"global.connectivity.proxy": {"enabled": false}}),
        proxy("http://a.example.io:3128"),
        proxy("http://me:hunter2@a.example.io:3128"),
        proxy("http://me:hunter3@b.example.io:3128"),
    ];
    let mut dice = Dice::new();
    for _ in 0..Dice::cases(40) {
        let (mut old, mut new) = (Installation::new(), Installation::new());
        old.edit_values(dice.pick(&mirrors));
        old.edit_values(dice.pick(&proxies));
        let _ = old.create(json!({})).unwrap();
        let now = [dice.pick(&mirrors), dice.pick(&proxies)];
        for it in [&mut old, &mut new] {
            now.iter().for_each(|change| it.edit_values(change.clone()));
        }
        let _ = new.create(json!({})).unwrap();
        let is_behind = content(&old) != content(&new);

        let stays = old.create(json!({})).unwrap().plan;
        assert!(stays.is_empty());
        assert_eq!(
            stays.findings.to_string().contains("fallen-behind"),
            is_behind
        );
        let followed = old
            .create(edited(follow(), json!({"manifests": true})))
            .unwrap();
        assert_eq!(content(&old), content(&new), "{now:?}");
        assert!(!json!(followed).to_string().contains("hunter"));
    }
}

#[test]
fn following_keeps_what_is_the_pools_own() {
    let mut it = Installation::new();
    it.edit_values(mirror("a.example.io", Some("hunter2")));
    let _ = it.create(json!({"sizes": ["2xlarge"]})).unwrap();
    it.management.add(
        "v1",
        "ConfigMap",
        "more",
        json!({"data": {"values.yaml": "{}"}}),
    );
    let more = json!({"kind": "ConfigMap", "name": "more"});
    it.management
        .edit("HelmRelease", POOL, json!({"spec.valuesFrom.1": more}));

    it.edit_values(mirror("a.example.io", None));
    let _ = it.create(follow()).unwrap();
    let spec = &it.management.get("HelmRelease", POOL)["spec"];
    assert_eq!(spec["valuesFrom"], json!([more]));
    assert_eq!(spec["values"]["pool"]["sizes"], json!(["2xlarge"]));
}

#[test]
fn a_secret_that_is_anothers_or_unseen_is_not_rewritten() {
    let mut it = Installation::new();
    it.edit_values(mirror("a.example.io", Some("hunter2")));
    let _ = it.create(json!({})).unwrap();
    it.edit_values(mirror("a.example.io", Some("hunter3")));

    let mut blind = it.clone();
    blind.management.forbidden.push("secrets");
    let before = blind.management.content();
    let plan = blind.create(follow()).unwrap().plan;
    assert_warns(&plan.findings, "not-seen", "stay as they are");
    assert_eq!(blind.management.content(), before);

    let anothers = json!({"metadata.labels.app~kubernetes~io/managed-by": "team"});
    it.management.edit("Secret", SECRET, anothers);
    let plan = it.create(follow()).unwrap().plan;
    assert_warns(&plan.findings, "fallen-behind", "cannot write the Secret");
    assert!(plan.is_empty());
}

#[test]
fn an_image_that_is_ahead_of_the_releases_stays() {
    let mut it = Installation::with_pools(&["gpu-l4"]);
    let newer = IMAGE.replace("4593.2.4", "4600.0.0");
    it.management.edit(
        "HelmRelease",
        POOL,
        json!({"spec.values.pool.machineImage": newer}),
    );
    assert!(it.create(follow()).unwrap().plan.is_empty());
}

#[test]
fn the_slice_follows_the_platforms_version_and_identity_and_never_back() {
    let mut it = Installation::new();
    it.edit_platform(deployed("4.120.0"));
    let _ = it.create(json!({})).unwrap();
    it.edit_platform(deployed("4.130.0"));
    it.edit_platform(json!({"spec.values.global.identity.ca.secretName": "dex-ca"}));

    let stays = it.create(json!({})).unwrap().plan;
    assert!(stays.is_empty());
    assert_warns(&stays.findings, "fallen-behind", "version 4.130.0");
    assert_warns(&stays.findings, "fallen-behind", "identity");

    let _ = it.create(follow()).unwrap();
    assert_eq!(pin(&it, SLICE), json!({"tag": "4.130.0"}));
    assert_eq!(
        it.management.values(SLICE)["global"]["identity"]["ca"]["secretName"],
        "dex-ca"
    );

    it.edit_platform(deployed("4.125.0"));
    assert!(it.enable(json!({"followCluster": true})).is_ok());
    assert_eq!(pin(&it, SLICE), json!({"tag": "4.130.0"}));
}

#[test]
fn a_platform_that_cannot_be_read_whole_takes_nothing_from_the_slice_and_is_named() {
    let mut it = Installation::new();
    let absent = json!({"spec.valuesFrom": [{"kind": "ConfigMap", "name": "absent"}]});
    let mut fresh = it.clone();
    fresh.edit_platform(absent.clone());
    let plan = fresh.create(json!({})).unwrap().plan;
    assert_warns(&plan.findings, "not-seen", "may lack part of");

    it.edit_platform(json!({"spec.values.global.identity.ca.secretName": "dex-ca"}));
    let _ = it.create(json!({})).unwrap();
    it.edit_platform(json!({"spec.values.global.identity.ca": null}));
    it.edit_platform(absent);
    for arguments in [json!({}), follow()] {
        let plan = it.create(arguments).unwrap().plan;
        assert!(plan.is_empty());
        assert_warns(&plan.findings, "not-seen", "identity stays as it is");
    }
}

#[test]
fn a_platform_that_cannot_be_listed_is_not_taken_for_one_that_has_not_moved() {
    let mut it = Installation::with_pools(&["gpu-l4"]);
    it.management.remove("HelmRelease", "agent-platform");
    let plan = it.create(follow()).unwrap().plan;
    assert!(!plan.findings.to_string().contains("behind the platform"));

    let is_everywhere = |it: &&Read| it.resource == "helmreleases" && it.namespace.is_empty();
    let everywhere = it.reads.borrow().iter().find(is_everywhere).cloned();
    it.fault = Some((everywhere.unwrap(), 403));
    for arguments in [json!({}), follow()] {
        let plan = it.create(arguments).unwrap().plan;
        assert_warns(&plan.findings, "not-seen", "behind the platform");
    }
}

#[test]
fn values_in_secrets_that_were_not_read_are_not_taken_for_unchanged() {
    let mut it = Installation::new();
    it.edit_values(mirror("a.example.io", Some("hunter2")));
    let _ = it.create(json!({})).unwrap();

    let mut blind = it.clone();
    blind.management.forbidden.push("secrets");
    let plan = blind.create(json!({})).unwrap().plan;
    assert_warns(&plan.findings, "not-seen", "registry credentials");

    let secret = json!({"spec.userConfig.secret": {"name": "more", "namespace": NAMESPACE}});
    it.management.edit("App", "wc1", secret);
    let plan = it.create(follow()).unwrap().plan;
    assert_warns(&plan.findings, "values-not-at-hand", "in Secrets");
}

#[test]
fn a_pool_does_not_get_ahead_of_a_control_plane_that_is_still_upgrading() {
    let mut it = Installation::with_pools(&["gpu-l4"]);
    upgrade(&mut it);
    it.management.edit(
        "KubeadmControlPlane",
        "wc1",
        json!({"status.version": "v1.34.10"}),
    );
    assert_refused(it.create(follow()), "version-skew", "let that finish");
    assert!(it.create(json!({})).unwrap().plan.is_empty());
}

#[test]
fn in_commit_mode_the_file_follows_and_an_encrypted_secret_is_left_to_its_keeper() {
    let mut it = Installation::new();
    it.edit_values(mirror("a.example.io", Some("hunter2")));
    it.inputs.folder = Some(Vec::new());
    let first = it.create(json!({"mode": "commit"})).unwrap();
    let rest =
        json!({"stringData": {"values.yaml": "ENC[AES256_GCM,data:a]"}, "sops": {"mac": "ENC[a]"}});
    let secret = object("v1", "Secret", NAMESPACE, SECRET, rest);
    let encrypted = first
        .secrets
        .keys()
        .map(|name| Source::new(name, secret.to_string()));
    let written = first.commit.clone().unwrap().write.into_iter();
    let files = written
        .map(|(name, text)| Source::new(name, text))
        .chain(encrypted);
    it.inputs.folder = Some(files.collect());

    upgrade(&mut it);
    it.edit_values(mirror("a.example.io", Some("hunter3")));
    let followed = it
        .create(edited(follow(), json!({"mode": "commit"})))
        .unwrap();
    assert_warns(&followed.plan.findings, "not-seen", "registry credentials");
    let file = &followed.commit.unwrap().write["wc1-gpu-l4.yaml"];
    assert!(file.contains("kube-1.35.1") && file.contains(SECRET) && !file.contains("hunter"));
}
