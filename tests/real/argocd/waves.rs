//! One Application over the output `argocd`. Each sync is asked for once, and has no retry.

use serde_json::{Value, json};

use super::repository::*;
use crate::command::{assert_says, gpu_pool};
use crate::installation::Installation;
use crate::rig::*;
use crate::support::*;

struct Delivery {
    it: Installation,
    repository: Repository,
}

impl Delivery {
    fn new(name: &'static str) -> Self {
        let (it, repository) = (Installation::new(name), Repository::new());
        let application = json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
            "metadata": {"name": name, "namespace": "argocd"},
            "spec": {
                "project": "default",
                "source": {"repoURL": repository.url(), "targetRevision": "main", "path": "."},
                "destination": {"server": "https://kubernetes.default.svc"},
            },
        });
        apply(&application.to_string());
        Self { it, repository }
    }

    /// Commits the request's objects, and starts one sync of that commit.
    fn start_sync(&self, changes: &Value) -> String {
        let request = self.it.request(changes.clone());
        let output = gpu_pool(&["compose", "-", "--output", "argocd"], request).ok();
        std::fs::write(self.repository.0.path().join("pools.yaml"), output).unwrap();
        let commit = self.repository.commit();
        let operation = json!({"sync": {"revision": commit, "prune": true}});
        patch("application", self.it.name, json!({"operation": operation}));
        refresh(self.it.name);
        commit
    }

    fn releases(&self) -> Vec<String> {
        let names = self.it.names().into_iter();
        let releases = names.filter_map(|it| Some(it.strip_prefix("HelmRelease *-")?.into()));
        releases.collect()
    }

    /// Waits until the sync waits for this release.
    fn await_wave_of(&self, release: &str) {
        let name = format!("{}-{release}", self.it.name);
        eventually(&format!("the sync waits for {name}"), || {
            let operation = application(self.it.name)["status"]["operationState"].clone();
            assert_ne!(operation["phase"], "Failed", "{operation}");
            let results = operation["syncResult"]["resources"].as_array();
            let is_awaited = |it: &Value| {
                it["kind"] == "HelmRelease" && it["name"] == name && it["hookPhase"] == "Running"
            };
            operation["phase"] == "Running" && results.is_some_and(|all| all.iter().any(is_awaited))
        });
    }

    /// Syncs, with Flux readying these releases as their turns come.
    #[track_caller]
    fn sync(&self, changes: &Value, awaited: &[&str]) {
        let commit = self.start_sync(changes);
        for release in awaited {
            self.await_wave_of(release);
            self.it.reconcile(release, "ready-tag");
        }
        assert_synced(self.it.name, &commit);
    }

    fn uids(&self) -> Vec<(String, Value)> {
        let uids = self.it.owned().into_iter();
        let uids = uids.map(|object| object["metadata"]["uid"].clone());
        self.it.names().into_iter().zip(uids).collect()
    }
}

#[test]
#[ignore = "needs .ci/rig --argocd"]
fn a_first_sync_installs_in_waves_and_outlasts_a_release_that_waits_for_its_source() {
    let delivery = Delivery::new("waves");
    let commit = delivery.start_sync(&json!({"operator": operator(), "serving": serving()}));
    delivery.await_wave_of("gpu-l4");

    // The release has looked before its source has answered. Argo CD's own check fails on that.
    let mut waiting = recorded("source-failed-new");
    waiting.retain(|object| object["kind"] == "HelmRelease");
    delivery.it.reconcile_as("gpu-l4", &waiting);
    refresh("waves");

    let mut installed = Vec::new();
    for release in ["gpu-l4", "gpu-operator", "agent-platform"] {
        // Argo CD does not wait for the last wave.
        if release == "agent-platform" {
            assert_synced("waves", &commit);
        } else {
            delivery.await_wave_of(release);
        }
        installed.push(release);
        installed.sort();
        assert_eq!(delivery.releases(), installed);
        delivery.it.reconcile(release, "ready-tag");
    }
    await_health("waves", "Healthy");
    let refusal = delivery.it.run("delete", &["--name", "gpu-l4", "--force"]);
    refusal.fails(1, "error[not-ours]");
}

#[test]
#[ignore = "needs .ci/rig --argocd"]
fn a_change_is_made_in_place_and_a_removed_pool_goes_alone() {
    let delivery = Delivery::new("changes");
    let mut changes = json!({"pools.1": pool("gpu-more"), "operator": operator()});
    delivery.sync(&changes, &["gpu-l4", "gpu-more"]);
    delivery.it.reconcile("gpu-operator", "ready-tag");
    let mut uids = delivery.uids();

    changes["pools.0.maxGpus"] = 8.into();
    delivery.sync(&changes, &["gpu-l4"]);
    let values = &delivery.it.release("gpu-l4")["spec"]["values"];
    assert_eq!(values["pool"]["maxSize"]["nvidia.com/gpu"], "8");
    assert_eq!(delivery.uids(), uids);

    changes.as_object_mut().unwrap().remove("pools.1");
    let commit = delivery.start_sync(&changes);
    eventually("the operator has let go of the pool", || {
        delivery.it.covered() == json!(["changes-gpu-l4"])
    });
    delivery.it.reconcile("gpu-operator", "ready-tag");
    assert_synced("changes", &commit);
    uids.retain(|(name, _)| !name.ends_with("gpu-more"));
    assert_eq!(delivery.uids(), uids);
}

#[test]
#[ignore = "needs .ci/rig --argocd"]
fn a_takeover_ends_the_range_and_the_digest_that_would_beat_the_tag() {
    let delivery = Delivery::new("takeover");
    let changes = json!({"pools.1": pool("gpu-more")});
    let mut theirs = objects(&composed(&delivery.it.request(changes.clone())));
    theirs[0]["spec"]["ref"] = json!({"semver": ">=0.8.0"});
    theirs[2]["spec"]["ref"] = json!({"digest": format!("sha256:{}", "0".repeat(64))});
    for object in &mut theirs {
        *object = edited(object.take(), json!({"metadata.ownerReferences": null}));
    }
    let create = ["create", "--field-manager=cluster-manager", "-f", "-"];
    tool("kubectl", &create, &list(&theirs)).ok();
    let uids = delivery.uids();

    delivery.sync(&changes, &[]);
    for source in get("ocirepositories", &delivery.it.namespace) {
        let pin = json!({"tag": "0.8.0", "semver": "", "digest": ""});
        assert_eq!(source["spec"]["ref"], pin);
    }
    assert_eq!(delivery.uids(), uids);
    eventually("the Application is in sync", || {
        application("takeover")["status"]["sync"]["status"] == "Synced"
    });
    let live = list(&get("ocirepositories,helmreleases", &delivery.it.namespace));
    assert_says(&gpu_pool(&["check", "-"], live), 0, &["0 errors"]);
}

#[test]
#[ignore = "needs .ci/rig --argocd"]
fn a_suspension_and_its_undoing_each_take_one_sync() {
    let delivery = Delivery::new("paused");
    let running = json!({"operator": operator()});
    let suspended = json!({"operator": operator(), "release.suspend": true});
    let flags =
        || ["gpu-l4", "gpu-operator"].map(|it| delivery.it.release(it)["spec"]["suspend"].take());
    delivery.sync(&running, &["gpu-l4"]);

    delivery.sync(&suspended, &[]);
    assert_eq!(flags(), [true, true]);

    delivery.sync(&running, &["gpu-l4"]);
    assert_eq!(flags(), [Value::Null, Value::Null]);
}
