//! The live commands without rights, against each other, and cut off.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::isolated;
use crate::installation::{Installation, object};
use crate::proxy::Proxy;
use crate::rig::*;

#[test]
#[ignore = "needs .ci/rig"]
fn an_account_without_rights_gets_a_clear_error_and_writes_nothing() {
    let it = Installation::new("rightless");
    let create = || {
        it.run_as(
            &state("tenant.kubeconfig"),
            "create",
            &["--name", "gpu-l4", "--namespace", &it.namespace],
            "",
        )
    };
    create().fails(2, "forbidden to read clusters org-rightless/rightless");

    let grant = |kind: &str, namespace: &str, verbs: Value| {
        let binding = json!({"roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": "tenant"}, "subjects": [{"kind": "User", "name": "tenant"}]});
        let rules = json!({"rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": verbs}]});
        apply(&list(
            &[
                (kind.to_owned(), rules),
                (format!("{kind}Binding"), binding),
            ]
            .map(|(kind, rest)| {
                object(
                    "rbac.authorization.k8s.io/v1",
                    &kind,
                    namespace,
                    "tenant",
                    rest,
                )
            }),
        ));
    };
    grant("ClusterRole", "", json!(["get", "list"]));
    grant("Role", &it.namespace, json!(["*"]));
    // Only the last of the seven writes is forbidden now.
    eventually("the backend alone is refused", || {
        create().stderr.contains("cannot create ConfigMap")
    });
    create().fails(2, "nothing was written");
    assert!(it.owned().is_empty());
}

#[test]
#[ignore = "needs .ci/rig"]
fn the_servers_refusal_is_shown_less_the_masked_values() {
    let it = Installation::new("quoting");
    let policy = json!({"spec": {
        "matchConstraints": {"resourceRules": [{
            "apiGroups": ["helm.toolkit.fluxcd.io"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["helmreleases"],
        }]},
        "validations": [{
            "expression": format!("object.metadata.namespace != '{}'", it.namespace),
            "messageExpression": "object.metadata.name + ' has the note ' + object.metadata.annotations.note",
        }],
    }});
    let binding = json!({"spec": {"policyName": "quoting", "validationActions": ["Deny"]}});
    let kinds = [
        ("ValidatingAdmissionPolicy", policy),
        ("ValidatingAdmissionPolicyBinding", binding),
    ];
    apply(&list(&kinds.map(|(kind, rest)| {
        object("admissionregistration.k8s.io/v1", kind, "", "quoting", rest)
    })));

    // The policy takes a moment to come into force, so each try is for a pool that is new.
    let mut pools = (0..).map(|number| format!("gpu-0{number}"));
    eventually("the policy refuses the release", || {
        let name = pools.next().unwrap();
        let done = it.apply(
            &it.request(json!({"pools.0.name": name, "release.annotations.note": "hunter2"})),
            &[],
        );
        assert!(!done.stderr.contains("hunter2"), "{done:?}");
        done.stderr
            .contains(&format!("quoting-{name} has the note <redacted>"))
    });
}

#[test]
#[ignore = "needs .ci/rig"]
fn concurrent_creates_lose_no_pool() {
    let it = &Installation::new("racing");
    for round in [["one-a", "one-b", "one-b"], ["two-a", "two-b", "two-c"]] {
        std::thread::scope(|scope| {
            round
                .map(|name| scope.spawn(move || it.run("create", &["--name", name]).ok()))
                .map(|run| run.join().unwrap())
        });
    }
    let pools = ["one-a", "one-b", "two-a", "two-b", "two-c"].map(|name| format!("racing-{name}"));
    assert_eq!(it.covered(), json!(pools));
    assert!(
        it.backend()["spec"]["kserve"]["gpuPools"]
            .as_object()
            .unwrap()
            .keys()
            .eq(&pools)
    );
}

struct Stopped(Child);

impl Drop for Stopped {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_run_that_is_cut_off_after_any_write_is_finished_by_the_next() {
    let it = Installation::new("severed");
    let plain = isolated("kubectl")
        .args(["--kubeconfig", &state("kubeconfig"), "proxy", "--port=0"])
        .stdout(Stdio::piped())
        .spawn();
    let mut plain = Stopped(plain.unwrap());
    let banner = BufReader::new(plain.0.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let address = banner.rsplit(' ').next().unwrap().to_owned();
    let writes_left = Arc::new(AtomicIsize::new(0));
    let counter = writes_left.clone();
    let proxy = Proxy::start(move |request| {
        let is_trial = request.line().contains("dryRun")
            || String::from_utf8_lossy(&request.body).contains("\"dryRun\"");
        let mut answer = request.forward(&address);
        // The write is made, and its answer lost.
        if !request.line().starts_with("GET")
            && !is_trial
            && counter.fetch_sub(1, Ordering::SeqCst) == 1
        {
            answer.head.clear();
        }
        answer.head += "Connection: close\r\n";
        Some(answer)
    });
    let folder = TempDir::new().unwrap();
    let kubeconfig = folder.path().join("kubeconfig");
    let config = json!({"clusters": [{"name": "a", "cluster": {"server": format!("http://{}", proxy.address)}}], "contexts": [{"name": "a", "context": {"cluster": "a"}}], "current-context": "a"});
    std::fs::write(&kubeconfig, config.to_string()).unwrap();

    let content = || -> Vec<Value> {
        it.owned()
            .iter()
            .map(|object| json!([object["metadata"]["name"], object["spec"], object["data"]]))
            .collect()
    };
    // The first pool takes seven writes to make and to remove, and a second one five.
    for (name, writes) in [("first", 7), ("second", 5)] {
        let without = content();
        it.run("create", &["--name", name]).ok();
        let with = content();
        for cut in 1..=writes {
            for (command, expected) in [("delete", &without), ("create", &with)] {
                writes_left.store(cut, Ordering::SeqCst);
                it.run_as(text(&kubeconfig), command, &["--name", name], "")
                    .fails(2, "run it again to finish");
                it.run(command, &["--name", name]).ok();
                assert_eq!(
                    &content(),
                    expected,
                    "{command} {name}, cut after write {cut}"
                );
            }
        }
    }
}
