//! The real registry behind a proxy that misbehaves as registries do.

use std::fs;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::command::{Run, binary, gpu_pool, run};
use crate::proxy::{Message, Proxy};
use crate::rig::*;
use crate::support::*;

static DIGEST: LazyLock<String> = LazyLock::new(|| push("faults", "0.9.0"));

fn real(request: &Message) -> Message {
    LazyLock::force(&DIGEST);
    request.forward(&setting("RIG_REGISTRY"))
}

fn pin_through(proxy: &Proxy, flags: &[&str]) -> Run {
    LazyLock::force(&DIGEST);
    gpu_pool(
        &[&["pin", "-", "--output", "json"], flags].concat(),
        request_at(&proxy.address, "faults", json!({})),
    )
}

/// A proxy that changes the answers to requests for `part`.
fn altering(part: &'static str, change: fn(&mut Message)) -> Proxy {
    Proxy::start(move |request| {
        let mut answer = real(request);
        if request.line().contains(part) {
            change(&mut answer);
        }
        Some(answer)
    })
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_stalled_registry_times_out_once() {
    let proxy =
        Proxy::start(|request| (!request.line().contains("/blobs/")).then(|| real(request)));
    pin_through(&proxy, &["--timeout", "2s"]).fails(2, "timed out after 2s");
    assert_eq!(proxy.count("/blobs/"), 1);
}

#[test]
#[ignore = "needs .ci/rig"]
fn throttling_and_server_errors_are_retried_a_few_times() {
    let seen = AtomicUsize::new(0);
    let recovering = Proxy::start(move |request| match seen.fetch_add(1, Ordering::SeqCst) {
        0 => Some(Message::answer(
            "429 Too Many Requests",
            "Retry-After: 0\r\n",
            "",
        )),
        1 => Some(Message::answer("503 Service Unavailable", "", "")),
        _ => Some(real(request)),
    });
    assert_eq!(
        pin_through(&recovering, &[]).json()["pools"][0]["chart"]["digest"],
        *DIGEST
    );
    let throttling = Proxy::start(|_| Some(Message::answer("429 Too Many Requests", "", "")));
    pin_through(&throttling, &[]).fails(2, "keeps answering 429");
    assert_eq!(throttling.count("GET"), 4);
}

#[test]
#[ignore = "needs .ci/rig"]
fn truncated_tampered_and_oversized_answers_are_corrupt() {
    pin_through(
        &altering("/blobs/", |answer| answer.body.truncate(100)),
        &[],
    )
    .fails(2, "cutting its answer short");
    pin_through(&altering("/blobs/", |answer| answer.body[100] ^= 1), &[])
        .fails(2, "the chart blob in");
    pin_through(&altering("/manifests/", |answer| answer.body[20] ^= 1), &[])
        .fails(2, "the manifest in");
    pin_through(
        &altering("/manifests/", |answer| {
            *answer = Message::answer("200 OK", "", vec![b' '; 5 << 20])
        }),
        &[],
    )
    .fails(2, "sent more than");
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_bearer_token_is_fetched_and_tag_pages_are_followed() {
    let proxy = Proxy::start(|request| {
        let challenge = format!(
            "WWW-Authenticate: Bearer realm=\"http://{}/token\",service=\"rig\"\r\n",
            request.header("host")?
        );
        Some(match request.line() {
            line if line.contains("/token?") => {
                Message::answer("200 OK", "", r#"{"token": "opaque"}"#)
            }
            _ if request.header("authorization") != Some("Bearer opaque") => {
                Message::answer("401 Unauthorized", &challenge, "")
            }
            line if line.contains("/tags/list ") => Message::answer(
                "200 OK",
                "Link: <list?cursor=a1>; rel=\"next\"\r\n",
                r#"{"tags": ["0.1.0", "main"]}"#,
            ),
            _ => real(request),
        })
    });
    assert_eq!(
        pin_through(&proxy, &["--to", "0.x"]).json()["pools"][0]["chart"]["version"],
        "0.9.0"
    );
    assert_eq!([proxy.count("/token?"), proxy.count("cursor=a1")], [1, 1]);
}

#[test]
#[ignore = "needs .ci/rig"]
fn pools_that_share_a_chart_fetch_it_once_and_through_the_environments_proxy() {
    let (proxy, registry) = (
        Proxy::start(|request| Some(real(request))),
        setting("RIG_REGISTRY"),
    );
    let one = request_at(&registry, "faults", json!({}));
    let two = edited(
        one.clone(),
        json!({"pools.1": edited(one["pools"][0].clone(), json!({"name": "second"}))}),
    );
    run(
        binary(&["pin", "-"]).env("HTTP_PROXY", format!("http://{}", proxy.address)),
        &two.to_string(),
    )
    .ok();
    assert_eq!([proxy.count("/manifests/"), proxy.count("/blobs/")], [1, 1]);
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_remote_ref_is_never_followed_and_an_archive_bomb_is_refused() {
    let server = Proxy::start(|_| Some(Message::answer("200 OK", "", "{}")));
    let check = |chart: &std::path::Path| {
        gpu_pool(
            &["check", "-", "--chart", text(chart)],
            request(json!({"pools.0.chart.version": "0.9.0"})),
        )
    };
    let (folder, _) = package("0.9.0");
    let chart = folder.path().join("chart");
    fs::write(
        chart.join("values.schema.json"),
        json!({"$ref": format!("http://{}/schema.json", server.address)}).to_string(),
    )
    .unwrap();
    assert!(
        check(&chart)
            .ok()
            .contains("the values were not checked against the chart")
    );
    assert_eq!(server.count("GET"), 0);

    fs::File::create(chart.join("zeros"))
        .unwrap()
        .set_len(101 << 20)
        .unwrap();
    run(
        crate::command::isolated("tar")
            .current_dir(folder.path())
            .args(["-czf", "bomb.tgz", "chart"]),
        "",
    )
    .ok();
    check(&folder.path().join("bomb.tgz")).fails(2, "unpacks to over 100 MiB");
}

/// A registry that wants a token for each scope, as Azure's does. `grant` answers for a token.
fn with_scopes(grant: fn(&str) -> Message) -> Proxy {
    Proxy::start(move |request| {
        let line = request.line();
        let action = if line.contains("/tags/list") || line.contains("metadata_read") {
            "metadata_read"
        } else {
            "pull"
        };
        let challenge = format!(
            "WWW-Authenticate: Bearer realm=\"http://{}/token\",scope=\"repository:faults:{action}\"\r\n",
            request.header("host")?
        );
        Some(if line.contains("/token?") {
            grant(action)
        } else if request.header("authorization") == Some(&format!("Bearer {action}")) {
            real(request)
        } else {
            Message::answer("401 Unauthorized", &challenge, "")
        })
    })
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_token_has_the_scope_that_the_refusal_names() {
    let proxy = with_scopes(|action| {
        Message::answer("200 OK", "", json!({"access_token": action}).to_string())
    });
    let pinned = pin_through(&proxy, &["--to", "0.x"]).json();
    assert_eq!(pinned["pools"][0]["chart"]["digest"], *DIGEST);
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_token_servers_refusal_is_final_and_blames_no_missing_file() {
    let proxy = with_scopes(|_| {
        Message::answer("403 Forbidden", "", r#"{"errors": [{"code": "DENIED"}]}"#)
    });
    pin_through(&proxy, &[]).fails(2, "refuses access to faults");
    assert_eq!(proxy.count("/token?"), 1);
}

#[test]
#[ignore = "needs .ci/rig"]
fn an_identity_token_is_traded_by_a_post_or_else_sent_as_azures_password() {
    for takes_post in [true, false] {
        let proxy = Proxy::start(move |request| {
            let challenge = format!(
                "WWW-Authenticate: Bearer realm=\"http://{}/token\",service=\"rig\"\r\n",
                request.header("host")?
            );
            let form = String::from_utf8_lossy(&request.body);
            let is_trade = [
                "grant_type=refresh_token",
                "refresh_token=a%26b",
                "service=rig",
                "scope=repository",
            ]
            .iter()
            .all(|part| form.contains(part));
            let as_azure = format!(
                "Basic {}",
                base64("00000000-0000-0000-0000-000000000000:a&b")
            );
            let token = Message::answer("200 OK", "", r#"{"access_token": "opaque"}"#);
            Some(match (request.line(), request.header("authorization")) {
                (line, None) if line.starts_with("POST /token ") && takes_post && is_trade => token,
                (line, _) if line.starts_with("POST") => {
                    Message::answer("405 Method Not Allowed", "", "")
                }
                (_, Some(login)) if login == as_azure && !takes_post => token,
                (_, Some("Bearer opaque")) => real(request),
                _ => Message::answer("401 Unauthorized", &challenge, ""),
            })
        });
        let docker = tempfile::tempdir().unwrap();
        let logins = json!({"auths": {&proxy.address: {"identitytoken": "a&b"}}});
        fs::write(docker.path().join("config.json"), logins.to_string()).unwrap();
        let request = request_at(&proxy.address, "faults", json!({}));
        let pinned = run(
            binary(&["pin", "-"]).env("DOCKER_CONFIG", docker.path()),
            &request.to_string(),
        );
        assert!(pinned.ok().contains(&*DIGEST));
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_blob_is_pulled_under_its_size_and_again_after_a_server_error() {
    let longer = altering("/blobs/", |answer| {
        *answer = Message::answer("200 OK", "", vec![0; 1 << 20])
    });
    pin_through(&longer, &[]).fails(2, "sent more than");
    let missing = altering("/blobs/", |answer| {
        *answer = Message::answer("404 Not Found", "", "")
    });
    pin_through(&missing, &[]).fails(2, "the chart blob in");
    let failing = altering("/blobs/", |answer| {
        *answer = Message::answer("503 Service Unavailable", "", "a secret")
    });
    let failed = pin_through(&failing, &[]);
    assert!(!format!("{failed:?}").contains("a secret"));
    failed.fails(2, "keeps answering 503");
    assert_eq!(failing.count("/blobs/"), 4);
}
