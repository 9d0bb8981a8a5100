//! The same scripted faults on a real server give the same answers from Rust and from Go.

use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use super::examples::with_floats;
use super::mcp_client::McpClient;
use super::two_clusters::errors;
use crate::command::gpu_pool;
use crate::installation::Installation;
use crate::intercepted::{Intercepted, is_write};
use crate::proxy::Message;

use crate::support::*;

const PASSWORD: &str = "hunter2-of-the-cluster";

fn refusal(code: u16, message: &str) -> Message {
    let status = json!({"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "message": message});
    Message::answer(
        &format!("{code} No"),
        "Content-Type: application/json\r\n",
        status.to_string(),
    )
}

/// A server that gives `fault` for its third real write.
fn at_third_write(fault: fn() -> Message) -> Intercepted {
    let writes = AtomicUsize::new(0);
    Intercepted::start(move |request, address| {
        match is_write(request) && writes.fetch_add(1, Ordering::SeqCst) == 2 {
            true => fault(),
            false => request.forward(address),
        }
    })
}

/// A server whose kubeconfig also has the context `dead`, at a port that nothing listens on.
fn beside_a_dead_cluster() -> Intercepted {
    let server = Intercepted::start(|request, address| request.forward(address));
    let closed = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let dead = json!({
        "clusters.1": {"name": "dead", "cluster": {"server": format!("http://{closed}")}},
        "contexts.1": {"name": "dead", "context": {"cluster": "dead", "user": "a"}},
    });
    std::fs::write(
        server.kubeconfig(),
        edited(server.proxy.kubeconfig(), dead).to_string(),
    )
    .unwrap();
    server
}

#[test]
#[ignore = "needs .ci/rig, Go and Node"]
fn a_conflict_a_refused_secret_a_dead_cluster_and_a_deadline_are_answered_alike() {
    let it = Installation::new("scripted");
    let mirror =
        json!([{"endpoint": "m.io", "credentials": {"username": "me", "password": PASSWORD}}]);
    let values = json!({"global": {
        "connectivity": {"baseDomain": "acme.example.io"},
        "components": {"containerd": {"containerRegistries": {"docker.io": mirror}}},
    }});
    it.patch(
        "configmap",
        "user-values",
        json!({"data": {"values": values.to_string()}}),
    );

    // Each language starts from a cluster without pools, and meets a server of its own.
    let both =
        |server: &dyn Fn() -> Intercepted, deadline: &str, workload: &[&str]| -> [Value; 2] {
            let rust = |kubeconfig: &str| {
                let mut words = vec![
                    "create",
                    "--cluster=scripted",
                    "--name=gpu-l4",
                    "--no-serving",
                    "-o",
                    "json",
                    "--kubeconfig",
                    kubeconfig,
                    "--deadline",
                    deadline,
                ];
                words.extend(
                    workload
                        .iter()
                        .flat_map(|context| ["--workload-context", context]),
                );
                let ran = gpu_pool(&words, "");
                assert!(!ran.stderr.contains(PASSWORD));
                ran.json()
            };
            let go = |kubeconfig: &str| {
                let mut flags = vec!["-deadline", deadline];
                flags.extend(
                    workload
                        .iter()
                        .flat_map(|context| ["-workload-context", context]),
                );
                let call = json!({"cluster": "scripted", "name": "gpu-l4", "serving": false});
                McpClient::start(kubeconfig, &flags).answer("create_node_pool", &call)
            };
            [&rust as &dyn Fn(&str) -> Value, &go].map(|program| {
                it.kubectl(&[
                    "delete",
                    "helmreleases,ocirepositories,secrets",
                    "-l",
                    "giantswarm.io/cluster=scripted",
                ]);
                let answer = program(&server().kubeconfig());
                assert!(!answer.to_string().contains(PASSWORD));
                with_floats(&answer)
            })
        };

    let [rust, go] = both(&|| at_third_write(|| refusal(409, "a conflict")), "1m", &[]);
    assert_eq!(rust, go);
    assert_eq!(
        (&rust["partial"], rust["objects"].as_array().unwrap().len()),
        (&json!(false), 5)
    );

    let refusing = || {
        Intercepted::start(|request, address| {
            match request.line().starts_with("POST") && request.line().contains("/secrets") {
                true => refusal(400, &format!("a webhook denies the password {PASSWORD}")),
                false => request.forward(address),
            }
        })
    };
    let [rust, go] = both(&refusing, "1m", &[]);
    assert_eq!(rust, go);
    assert_eq!(errors(&rust), ["invalid-value cluster"]);

    // Only the two HTTP clients' words for a refused connection differ.
    let without_cause = |mut refusal: Value| {
        for finding in refusal["findings"].as_array_mut().unwrap() {
            let message = finding["message"].as_str().unwrap();
            finding["message"] = message.split("cannot be read: ").next().unwrap().into();
        }
        refusal
    };
    let [rust, go] = both(&beside_a_dead_cluster, "1m", &["dead"]).map(without_cause);
    assert_eq!(rust, go);
    assert_eq!(errors(&rust), ["not-seen operator"]);

    let stalling = || {
        at_third_write(|| {
            std::thread::sleep(Duration::from_secs(60));
            refusal(500, "too late")
        })
    };
    let [rust, go] = both(&stalling, "10s", &[]);
    assert_eq!(rust, go);
    let count = |key: &str| rust[key].as_array().unwrap().len();
    assert_eq!(
        (&rust["partial"], count("objects"), count("pending")),
        (&json!(true), 2, 3)
    );
}
