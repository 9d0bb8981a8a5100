//! `pin` against Debian's docker-registry, with charts that Helm pushed.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use gpu_pool_composer::pin::ChartQuery;
use gpu_pool_composer::registry::Registry;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{Run, binary, gpu_pool, isolated, run};
use crate::proxy::{Message, Proxy};
use crate::rig::*;
use crate::support::*;

fn open(project: &str, changes: Value) -> Value {
    request_at(&setting("RIG_REGISTRY"), project, changes)
}

fn pin(request: &Value, flags: &[&str]) -> Run {
    gpu_pool(
        &[&["pin", "-", "--output", "json"], flags].concat(),
        request,
    )
}

/// Puts a manifest under a tag, as Helm would not.
fn put_manifest(project: &str, from_tag: &str, to_tag: &str, change: impl FnOnce(&mut Value)) {
    let url = |tag| {
        format!(
            "http://{}/v2/{project}/gpu-node-pool-stand-in/manifests/{tag}",
            setting("RIG_REGISTRY")
        )
    };
    let media_type = "application/vnd.oci.image.manifest.v1+json";
    let mut manifest = run(
        isolated("curl").args([
            "-fsS",
            "-H",
            &format!("Accept: {media_type}"),
            &url(from_tag),
        ]),
        "",
    )
    .json();
    change(&mut manifest);
    let put = [
        "-fsS",
        "-X",
        "PUT",
        "-H",
        &format!("Content-Type: {media_type}"),
        "--data-binary",
        "@-",
        &url(to_tag),
    ];
    run(isolated("curl").args(put), &manifest.to_string()).ok();
}

#[test]
#[ignore = "needs .ci/rig"]
fn pin_writes_the_registrys_own_digest_and_nothing_else() {
    let digest = push("write", "0.9.0+build.7");
    let url = chart_url(&setting("RIG_REGISTRY"), "write");
    let before = read("fixtures/requests/minimal.yaml").replace(
        "0.8.0\n",
        &format!("0.9.0+build.7 # why\n      url: {url}\n      insecure: true\n"),
    );
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("request.yaml");
    fs::write(&file, &before).unwrap();
    fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    let pinned = gpu_pool(&["pin", text(&file), "--write"], "");
    assert_eq!(
        (pinned.status, pinned.stderr.as_str()),
        (0, ""),
        "the chart's schema settles the doubt about its version"
    );
    assert_eq!(
        fs::read_to_string(&file).unwrap(),
        before.replace("# why\n", &format!("# why\n      digest: {digest}\n"))
    );
    assert_eq!(
        (
            fs::metadata(&file).unwrap().permissions().mode() & 0o777,
            folder.path().read_dir().unwrap().count()
        ),
        (0o640, 1)
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_folder_is_pinned_whole_or_not_at_all_with_one_download() {
    let digest = push("several", "0.9.0");
    let registry = Proxy::start(|request| Some(request.forward(&setting("RIG_REGISTRY"))));
    let of = |name: &str, version: &str| {
        let changes = json!({"pools.0.name": name, "pools.0.chart.version": version});
        request_at(&registry.address, "several", changes)
    };
    let folder = TempDir::new().unwrap();
    let requests = files::file("a.json", of("gpu-a", "0.9.0")).with("b.json", of("gpu-b", "0.8.0"));
    requests.write(folder.path());
    let pin = |flags: &[&str]| gpu_pool(&[&["pin", text(folder.path())], flags].concat(), "");
    let pinned = || ["a.json", "b.json"].map(|it| read(folder.path().join(it)).contains(&digest));

    pin(&["--write"]).fails(1, "no-such-version");
    pin(&["--write", "--to", "0.9.x", "--only", "gpu-c"]).fails(1, "there is no \"gpu-c\"");
    assert_eq!(pinned(), [false; 2]);
    assert_eq!(
        documents(&pin(&["--to", "0.9.x", "-o", "yaml"]).ok()).len(),
        2
    );
    let downloads = registry.count("/blobs/");
    pin(&["--write", "--to", "0.9.x", "--only", "gpu-b"]).ok();
    assert_eq!(
        (pinned(), registry.count("/blobs/") - downloads),
        ([true; 2], 1)
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn pin_works_over_tls_with_a_password_from_docker_or_its_helper() {
    let (registry, password, ca) = (
        setting("RIG_PRIVATE_REGISTRY"),
        setting("RIG_PASSWORD"),
        state("tls.crt"),
    );
    let digest = push_archive(
        &package("0.9.0").1,
        &registry,
        "tls",
        &[
            "--ca-file",
            &ca,
            "--username",
            "puller",
            "--password",
            &password,
        ],
    );
    let folder = TempDir::new().unwrap();
    let helper = folder.path().join("docker-credential-rig");
    fs::write(
        &helper,
        format!(
            "#!/bin/sh\nread -r host\necho '{}'\n",
            json!({"Username": "puller", "Secret": password})
        ),
    )
    .unwrap();
    fs::set_permissions(&helper, PermissionsExt::from_mode(0o755)).unwrap();
    let pin_with = |config: Value, flags: &[&str]| {
        fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
        let mut command = binary(&[&["pin", "-", "--output", "json"], flags].concat());
        command
            .env("DOCKER_CONFIG", folder.path())
            .env("PATH", folder.path());
        let run = run(
            &mut command,
            &request_at(&registry, "tls", json!({"pools.0.chart.insecure": null})).to_string(),
        );
        assert!(!run.stderr.contains(&password));
        run
    };
    let login = |password: &str| json!({"auths": {&registry: {"auth": base64(&format!("puller:{password}"))}}});
    for config in [login(&password), json!({"credHelpers": {&registry: "rig"}})] {
        assert_eq!(
            pin_with(config, &["--ca-file", &ca]).json()["pools"][0]["chart"]["digest"],
            digest
        );
    }
    pin_with(login(&format!("{password}x")), &["--ca-file", &ca]).fails(2, "registry-unauthorized");
    pin_with(json!({}), &["--ca-file", &ca]).fails(2, "registry-unauthorized");
    pin_with(login(&password), &[]).fails(2, "certificate");

    // Helm's own login comes before Docker's.
    fs::write(
        folder.path().join("config.json"),
        login("stale").to_string(),
    )
    .unwrap();
    let helm_home = folder.path().join("helm");
    let mut helm = crate::command::isolated("helm");
    helm.args([
        "registry",
        "login",
        &registry,
        "--ca-file",
        &ca,
        "--username",
        "puller",
        "--password-stdin",
    ]);
    run(
        helm.env_remove("HELM_REGISTRY_CONFIG")
            .env("HELM_CONFIG_HOME", &helm_home),
        &password,
    )
    .ok();
    let mut pin = binary(&["pin", "-", "--ca-file", &ca]);
    pin.env_remove("HELM_REGISTRY_CONFIG")
        .env_remove("HELM_CONFIG_HOME");
    pin.env("XDG_CONFIG_HOME", folder.path())
        .env("DOCKER_CONFIG", folder.path());
    let request = request_at(&registry, "tls", json!({"pools.0.chart.insecure": null}));
    assert!(run(&mut pin, &request.to_string()).ok().contains(&digest));
}

#[tokio::test]
#[ignore = "needs .ci/rig"]
async fn the_library_resolves_a_range_with_its_own_login_and_retries() {
    let (host, password, ca) = (
        setting("RIG_PRIVATE_REGISTRY"),
        setting("RIG_PASSWORD"),
        state("tls.crt"),
    );
    let flags = [
        "--ca-file",
        &ca,
        "--username",
        "puller",
        "--password",
        &password,
    ];
    let digest = push_archive(&package("0.9.0").1, &host, "library", &flags);
    let query_at = |host: &str| {
        ChartQuery::new(
            chart_url(host, "library").parse().unwrap(),
            "0.x".parse().unwrap(),
        )
    };
    let folder = TempDir::new().unwrap();
    let config = folder.path().join("config.json");
    let anonymous = Registry::default()
        .with_ca_bundle(fs::read(&ca).unwrap())
        .with_docker_config(config.clone());
    assert_eq!(
        brief(&anonymous.resolve(&query_at(&host)).await.unwrap_err()),
        ["error registry-unauthorized"]
    );

    let resolves = async |registry: Registry| {
        let (resolved, chart) = registry.resolve(&query_at(&host)).await.unwrap();
        assert_eq!(
            [
                resolved.version.as_str(),
                resolved.digest.as_str(),
                chart.name()
            ],
            ["0.9.0", &digest, "gpu-node-pool-stand-in"]
        );
    };
    resolves(
        anonymous
            .clone()
            .with_login("puller".parse().unwrap(), password.parse().unwrap()),
    )
    .await;
    fs::write(
        config,
        json!({"auths": {&host: {"auth": base64(&format!("puller:{password}"))}}}).to_string(),
    )
    .unwrap();
    resolves(anonymous.clone()).await;

    let failing = Proxy::start(|_| {
        Some(Message::answer(
            "503 Service Unavailable",
            "Retry-After: 0\r\n",
            "",
        ))
    });
    let mut query = query_at(&failing.address);
    query.insecure = true;
    assert_eq!(
        brief(&anonymous.with_retries(1).resolve(&query).await.unwrap_err()),
        ["error registry-unavailable"]
    );
    assert_eq!(failing.count("GET"), 2);
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_range_picks_what_helm_picks() {
    for version in [
        "0.8.0",
        "0.8.3",
        "0.9.0",
        "0.10.1+b.2",
        "1.0.0-rc.1",
        "1.2.0",
        "2.0.0-beta.1",
    ] {
        push("ranges", version);
    }
    put_manifest("ranges", "0.8.0", "latest", |_| {});
    let url = chart_url(&setting("RIG_REGISTRY"), "ranges");
    // Helm takes what looks like a version for a tag, so those have an `=`. The Go tests compare
    // the bare forms.
    let ranges = [
        "0.8.0",
        "=v0.8.0",
        "=0.8",
        "0.8.x",
        "*",
        ">=0.8.0 <1.0.0",
        ">= 0.8.0, < 0.9.0",
        "0.8.x || 0.9.x",
        "0.8.0 - 0.9",
        "~0.8.0",
        "~>0.9",
        "^0.8",
        "^1",
        ">=1.0.0-0",
        ">=0.9.0-0 <1.0.0",
        "!=1.2.0",
        "<=0.8",
        ">0.8 <1",
        "=0.10.1",
        "3.x",
    ];
    for range in ranges {
        let shown = tool(
            "helm",
            &["show", "chart", &url, "--plain-http", "--version", range],
            "",
        )
        .stdout;
        let of_helm = shown
            .lines()
            .find_map(|line| line.strip_prefix("version: "))
            .map(String::from);
        let ours = pin(&open("ranges", json!({})), &["--to", range]);
        let ours = (ours.status == 0).then(|| {
            ours.json()["pools"][0]["chart"]["version"]
                .as_str()
                .unwrap()
                .to_owned()
        });
        assert_eq!(ours, of_helm, "{range}");
        assert_eq!(ours.is_none(), range == "3.x");
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn each_failure_has_its_own_error_and_leaves_the_file_alone() {
    push("failures", "0.9.0");
    put_manifest("failures", "0.9.0", "0.9.5", |_| {});
    put_manifest("failures", "0.9.0", "0.9.6", |manifest| {
        manifest["layers"][0]["mediaType"] = "application/vnd.oci.image.layer.v1.tar+gzip".into()
    });
    let cases = [
        (open("nowhere", json!({})), 1, "no-such-repository"),
        (
            open("failures", json!({"pools.0.chart.version": "0.9.1"})),
            1,
            "the nearest are 0.9.0, 0.9.5, 0.9.6",
        ),
        (
            open("failures", json!({"pools.0.chart.version": "0.9.5"})),
            1,
            "chart-mismatch",
        ),
        (
            open("failures", json!({"pools.0.chart.version": "0.9.6"})),
            1,
            "not-a-chart",
        ),
        (
            open(
                "failures",
                json!({"pools.0.chart.digest": format!("sha256:{}", "0".repeat(64))}),
            ),
            1,
            "digest-moved",
        ),
        (
            open("failures", json!({"pools.0.chart.insecure": null})),
            2,
            "plain HTTP needs `chart.insecure`",
        ),
    ];
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("request.json");
    for (request, status, words) in cases {
        fs::write(&file, request.to_string()).unwrap();
        gpu_pool(&["pin", text(&file), "--write"], "").fails(status, words);
        assert_eq!(fs::read_to_string(&file).unwrap(), request.to_string());
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn the_chart_layer_is_found_behind_its_provenance() {
    let (_folder, archive) = package("0.9.0");
    fs::write(archive.with_extension("tgz.prov"), "a signature").unwrap();
    push_archive(
        &archive,
        &setting("RIG_REGISTRY"),
        "signed",
        &["--plain-http"],
    );
    put_manifest("signed", "0.9.0", "0.9.0", |manifest| {
        let layers = manifest["layers"].as_array_mut().unwrap();
        layers.sort_by_key(|layer| !layer["mediaType"].as_str().unwrap().contains("provenance"));
        assert_eq!(layers.len(), 2);
    });
    pin(&open("signed", json!({})), &[]).ok();
}

#[test]
#[ignore = "needs .ci/rig"]
fn the_charts_schema_decides_as_it_does_for_helm() {
    push("schema", "0.9.0");
    let (_folder, archive) = package("0.9.0");
    let cases = [
        (
            json!({"pools.0.extraValues.pool.capacityType": "spot"}),
            None,
        ),
        (
            json!({"pools.0.extraValues.pool.capacityType": "cheap"}),
            Some("pools[0].extraValues.pool.capacityType"),
        ),
        (
            json!({"pools.0.extraValues.pool": {"capacityType": null}}),
            Some("pools[0]"),
        ),
        (
            json!({"pools.0.extraValues.pool.colour": "red"}),
            Some("pools[0].extraValues.pool.colour"),
        ),
        (
            json!({"pools.0.sizes": ["xlarge", "8xlarge"]}),
            Some("pools[0].sizes[1]"),
        ),
        (json!({"pools.0.maxGpus": 100}), Some("pools[0].maxGpus")),
        (json!({"pools.0.minSize": 0}), Some("pools[0].minSize")),
    ];
    for (changes, refused_at) in cases {
        let request = open("schema", changes);
        let values = objects(&composed(&request))[1]["spec"]["values"].to_string();
        assert_eq!(
            tool("helm", &["template", text(&archive), "-f", "-"], &values).status == 0,
            refused_at.is_none(),
            "{request}"
        );
        let local = ["fixtures/stand-in-chart", text(&archive)]
            .map(|chart| gpu_pool(&["check", "-", "--chart", chart], &request));
        for run in local.into_iter().chain([pin(&request, &[])]) {
            let output = format!("{}{}", run.stdout, run.stderr);
            let is_expected = refused_at.map_or(!output.contains("warning["), |path| {
                output.contains(&format!("error[chart-schema]: {path}"))
            });
            assert!(
                is_expected && run.status == i32::from(refused_at.is_some()),
                "{output}"
            );
        }
    }
}
