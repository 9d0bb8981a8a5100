//! Which kubeconfig counts, and what is said of a server that misbehaves. No real one is needed.

use std::fs;
use std::io::Read;
use std::net::TcpListener;
use std::process::Command;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{Run, binary, run};
use crate::proxy::{Message, Proxy};
use crate::support::*;

/// What a command says when it has reached a server that has nothing.
const REACHED: &str = "the server does not serve that kind";

fn answering(status: &'static str) -> Proxy {
    Proxy::start(move |_| Some(Message::answer(status, "", "")))
}

fn status(flags: &[&str]) -> Command {
    binary(&[&["status", "--cluster", "wc1"], flags].concat())
}

fn status_with(kubeconfig: Value, flags: &[&str]) -> Run {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("kubeconfig");
    fs::write(&file, kubeconfig.to_string()).unwrap();
    run(status(flags).env("KUBECONFIG", file), "")
}

fn as_user(server: &Proxy, user: Value) -> Run {
    status_with(
        edited(server.kubeconfig(), json!({"users.0.user": user})),
        &[],
    )
}

#[test]
fn a_missing_file_among_several_is_skipped_and_a_broken_one_is_not() {
    let (server, folder) = (answering("404 Not Found"), TempDir::new().unwrap());
    fs::write(folder.path().join("good"), server.kubeconfig().to_string()).unwrap();
    fs::write(folder.path().join("broken"), "users: [hunter2").unwrap();
    let with = |list: &str| run(status(&[]).current_dir(&folder).env("KUBECONFIG", list), "");
    with("good:missing").fails(2, REACHED);
    with("missing::good").fails(2, REACHED);
    with("good:broken").fails(2, "it is not a valid kubeconfig");
    with("missing:gone").fails(2, "missing");
}

#[test]
fn a_kubeconfig_that_cannot_be_read_is_an_error_in_a_pod_too() {
    let (own_cluster, home) = (answering("404 Not Found"), TempDir::new().unwrap());
    let (host, port) = own_cluster.address.split_once(':').unwrap();
    let in_pod = || {
        let mut command = status(&[]);
        command.env_remove("KUBECONFIG").env("HOME", home.path());
        command
            .env("KUBERNETES_SERVICE_HOST", host)
            .env("KUBERNETES_SERVICE_PORT", port);
        run(&mut command, "")
    };
    let file = home.path().join(".kube/config");
    fs::create_dir_all(&file).unwrap();
    in_pod().fails(2, "Is a directory");
    fs::remove_dir(&file).unwrap();
    fs::write(&file, "users: [hunter2").unwrap();
    in_pod().fails(2, "it is not a valid kubeconfig");
    assert_eq!(own_cluster.count(""), 0);
}

#[test]
fn a_token_may_end_in_a_line_break() {
    let server = Proxy::start(|request| {
        let is_known = request.header("authorization") == Some("Bearer opaque");
        Some(Message::answer(
            if is_known {
                "404 Not Found"
            } else {
                "401 Unauthorized"
            },
            "",
            "",
        ))
    });
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("token");
    for token in ["opaque", "opaque\n", "opaque\r\n"] {
        fs::write(&file, token).unwrap();
        let of_provider = json!({"auth-provider": {"name": "oidc", "config": {"id-token": token}}});
        for user in [
            json!({"tokenFile": file}),
            json!({"token": token}),
            of_provider,
        ] {
            as_user(&server, user).fails(2, REACHED);
        }
    }
    let credential = json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "hunter\n2"}});
    let plugin = json!({"apiVersion": credential["apiVersion"], "command": "printf", "args": ["%s", credential.to_string()]});
    for user in [json!({"token": "hunter\n2"}), json!({"exec": plugin})] {
        let refused = as_user(&server, user);
        assert!(!refused.stderr.contains("hunter"));
        refused.fails(2, "its token has a line break");
    }
    let expired = json!({"auth-provider": {"name": "oidc", "config": {"id-token": "old"}}});
    as_user(&server, expired).fails(2, "renewed by running kubectl");
}

#[test]
fn a_login_plugin_that_is_missing_is_named() {
    let plugin =
        json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "no-such-login"});
    as_user(&answering("404 Not Found"), json!({"exec": plugin})).fails(2, "\"no-such-login\"");
}

#[test]
fn a_socks_proxy_is_used() {
    let socks = TcpListener::bind("127.0.0.1:0").unwrap();
    let through = json!({"clusters.0.cluster.proxy-url": format!("socks5://{}", socks.local_addr().unwrap())});
    let greeting = std::thread::spawn(move || {
        let mut version = [0];
        socks.accept().unwrap().0.read_exact(&mut version).unwrap();
        version
    });
    let kubeconfig = edited(answering("404 Not Found").kubeconfig(), through);
    status_with(kubeconfig, &[]).fails(2, "cannot read clusters");
    assert_eq!(greeting.join().unwrap(), [5]);
}

#[test]
fn lasting_throttling_is_reported_as_such() {
    let server = answering("429 Too Many Requests");
    status_with(server.kubeconfig(), &[]).fails(2, "keeps answering 429 Too Many Requests");
    assert_eq!(server.count("/clusters"), 7);
}

#[test]
fn a_wait_ends_at_its_timeout_although_the_server_never_answers() {
    let server = Proxy::start(|_| None);
    let waited = status_with(server.kubeconfig(), &["--wait", "--timeout", "1s"]);
    waited.fails(1, "timed out waiting for the API server");
}

#[test]
fn a_full_name_that_is_too_long_for_a_pool_gets_the_right_one() {
    let delete = |name| {
        run(
            &mut binary(&["delete", "--cluster", "production", "--name", name]),
            "",
        )
    };
    delete("production-gpu-l4-large").fails(1, "name it gpu-l4-large");
    delete("GPU").fails(2, "--name");
}

#[test]
fn the_environments_proxy_is_not_used_for_a_server_on_loopback() {
    let (server, proxy) = (answering("404 Not Found"), answering("502 Bad Gateway"));
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("kubeconfig");
    fs::write(&file, server.kubeconfig().to_string()).unwrap();
    let mut command = status(&[]);
    command
        .env("KUBECONFIG", file)
        .env("HTTPS_PROXY", format!("http://{}", proxy.address));
    run(&mut command, "").fails(2, REACHED);
    assert_eq!(proxy.count(""), 0);
}

#[test]
fn a_server_that_says_when_to_retry_is_not_asked_sooner() {
    let first = OnceLock::new();
    let server = Proxy::start(move |_| {
        Some(
            match first.get_or_init(Instant::now).elapsed() < Duration::from_secs(2) {
                true => Message::answer("429 Too Many Requests", "Retry-After: 2\r\n", ""),
                false => Message::answer("404 Not Found", "", ""),
            },
        )
    });
    status_with(server.kubeconfig(), &[]).fails(2, REACHED);
    assert_eq!(server.count("/v1beta2/clusters"), 2);
}

#[test]
fn a_list_whose_page_token_has_expired_starts_over_once() {
    let list = |token: &str| json!({"apiVersion": "v1", "kind": "List", "metadata": {"continue": token}, "items": []});
    let expiring = |times: usize| {
        let expired = AtomicUsize::new(0);
        Proxy::start(move |request| {
            Some(match request.line().contains("continue=") {
                true if expired.fetch_add(1, Ordering::SeqCst) < times => {
                    Message::answer("410 Gone", "", "too old")
                }
                true => Message::answer("200 OK", "", list("").to_string()),
                false => Message::answer("200 OK", "", list("next").to_string()),
            })
        })
    };
    status_with(expiring(1).kubeconfig(), &[]).fails(1, "not-found");
    status_with(expiring(2).kubeconfig(), &[]).fails(2, "cannot read clusters");
}
