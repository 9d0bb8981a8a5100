//! The live commands without rights, against each other, and cut off.

use std::sync::atomic::{AtomicIsize, Ordering};
use std::sync::{Arc, Barrier};

use serde_json::{Value, json};

use crate::installation::{Installation, object};
use crate::intercepted::{Intercepted, is_write, lacking_a_field, without_the_list_of_releases};
use crate::proxy::Message;
use crate::rig::*;
use crate::support::pool;

fn rule<const R: usize, const V: usize>(resources: [&str; R], verbs: [&str; V]) -> Value {
    json!({"apiGroups": ["*"], "resources": resources[..], "verbs": verbs[..]})
}

/// Gives a user these rights in a namespace, or with "", everywhere.
fn grant(user: &str, namespace: &str, rules: Value) {
    let kind = if namespace.is_empty() {
        "ClusterRole"
    } else {
        "Role"
    };
    let binding = json!({"roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": user}, "subjects": [{"kind": "User", "name": user}]});
    let objects = [
        (kind.to_owned(), json!({"rules": rules})),
        (format!("{kind}Binding"), binding),
    ];
    apply(&list(&objects.map(|(kind, rest)| {
        object("rbac.authorization.k8s.io/v1", &kind, namespace, user, rest)
    })));
}

#[test]
#[ignore = "needs .ci/rig"]
fn an_account_that_may_only_get_sees_the_same() {
    let it = Installation::new("getting");
    let login = json!({"m.io": {"password": "hunter2"}});
    let request =
        it.request(json!({"pools.1": pool("gpu-l4-b"), "cluster.registryCredentials": login}));
    it.apply(&request, &[]).ok();
    it.add(
        "cluster.x-k8s.io/v1beta2",
        "MachinePool",
        "getting-gpu-l4",
        json!({"spec.replicas": 2}),
    );
    let reader = state("reader.kubeconfig");
    let status = |flags: &[&str]| {
        it.run_as(
            &reader,
            "status",
            &[&["-n", &it.namespace, "-o", "json"], flags].concat(),
            "",
        )
    };
    let expected = it.run("status", &["-o", "json"]).json();
    assert_eq!(expected["pools"][0]["replicas"], 2);

    grant("reader", "", json!([rule(["*"], ["get"])]));
    eventually("one pool can be read", || {
        status(&["--name", "gpu-l4"]).status == 0
    });
    assert_eq!(
        status(&["--name", "gpu-l4"]).json()["pools"],
        json!([expected["pools"][0]])
    );
    let refused = status(&[]);
    assert_eq!(refused.status, 2);
    assert_eq!(
        refused.json()["findings"][0]["message"],
        "the account is forbidden to read helmreleases in org-getting"
    );

    // Only a list can tell which pools there are.
    grant(
        "reader",
        &it.namespace,
        json!([rule(["helmreleases", "ocirepositories"], ["list"])]),
    );
    eventually("all pools can be read", || status(&[]).status == 0);
    let seen = status(&[]).json();
    assert_eq!(seen["pools"], expected["pools"]);
    let gap = seen["findings"][0]["message"].as_str().unwrap();
    assert!(
        gap.contains("a deleted pool that still has nodes is not listed"),
        "{gap}"
    );
    assert_eq!(
        it.run_as(&reader, "apply", &[], &request).ok(),
        "No changes.\n"
    );
}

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

    grant("tenant", "", json!([rule(["*"], ["get", "list"])]));
    grant("tenant", &it.namespace, json!([rule(["*"], ["*"])]));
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

#[test]
#[ignore = "needs .ci/rig"]
fn two_deletes_of_the_last_pools_leave_nothing_behind() {
    let it = &Installation::new("parting");
    // Neither release goes until both runs have seen the other's pool as one that remains.
    let both = Barrier::new(2);
    let server = &Intercepted::start(move |request, address| {
        if is_write(request) && request.line().contains("/helmreleases/parting-last-") {
            both.wait();
        }
        request.forward(address)
    });
    let names = ["last-a", "last-b"];
    for _ in 0..3 {
        for name in names {
            it.run("create", &["--name", name]).ok();
        }
        let delete = |name| {
            let flags = ["--name", name, "--allow", "not-seen"];
            it.run_as(&server.kubeconfig(), "delete", &flags, "").ok()
        };
        std::thread::scope(|scope| {
            let runs = names.map(|name| scope.spawn(move || delete(name)));
            runs.map(|run| run.join().unwrap())
        });
        assert_eq!(it.names(), [""; 0]);
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_long_list_is_read_in_pages() {
    let it = Installation::new("paging");
    it.apply(
        &it.request(json!({"pools.1": pool("gpu-l4-b"), "pools.2": pool("gpu-l4-c")})),
        &[],
    )
    .ok();
    let server = Intercepted::start(|request, address| {
        let head = request.head.replace("limit=500", "limit=1");
        Message {
            head,
            body: request.body.clone(),
        }
        .forward(address)
    });
    let status = it.run_as(&server.kubeconfig(), "status", &["-n", &it.namespace], "");
    assert_eq!(status.ok(), it.run("status", &[]).ok());
    assert_eq!(server.proxy.count("/helmreleases?"), 3);
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_run_that_is_cut_off_after_any_write_is_finished_by_the_next() {
    let it = Installation::new("severed");
    let writes_left = Arc::new(AtomicIsize::new(0));
    let counter = writes_left.clone();
    let server = Intercepted::start(move |request, address| {
        let mut answer = request.forward(address);
        // The write is made, and its answer lost.
        if is_write(request) && counter.fetch_sub(1, Ordering::SeqCst) == 1 {
            answer.head.clear();
        }
        answer
    });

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
                let flags = ["--name", name, "--allow", "not-seen"];
                let as_json = [&flags[..], &["-o", "json"]].concat();
                let severed = it.run_as(&server.kubeconfig(), command, &as_json, "");
                assert!(severed.status == 2 && severed.stderr.contains("run it again to finish"));
                let result = severed.json();
                let count = |key: &str| result[key].as_array().unwrap().len() as isize;
                assert_eq!(result["partial"], true);
                assert_eq!(
                    [count("objects"), count("pending")],
                    [cut - 1, writes - cut + 1]
                );
                let again = it.run(command, &flags);
                if command == "delete" && cut == writes {
                    again.fails(1, "error[not-found]");
                } else {
                    again.ok();
                }
                assert_eq!(
                    &content(),
                    expected,
                    "{command} {name}, cut after write {cut}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_list_that_is_not_served_is_not_taken_for_an_empty_one() {
    let it = Installation::new("unlisted");
    it.run("create", &["--name", "gpu-l4"]).ok();
    let (before, server) = (it.owned(), without_the_list_of_releases());
    for (command, flags) in [("delete", &["--name", "gpu-l4"][..]), ("status", &[])] {
        it.run_as(&server.kubeconfig(), command, flags, "")
            .fails(2, "helmreleases");
    }
    assert_eq!(it.owned(), before);
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_field_that_the_crd_lacks_is_refused_and_not_dropped() {
    let (it, server) = (Installation::new("strict"), lacking_a_field());
    let run = it.run_as(&server.kubeconfig(), "create", &["--name", "gpu-l4"], "");
    assert!(
        run.status != 0 && run.stderr.contains("unknown field"),
        "{run:?}"
    );
    assert!(it.owned().is_empty());
}
