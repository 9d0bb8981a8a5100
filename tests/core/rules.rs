//! Each rule, by one input that breaks it and nothing else.

use gpu_pool_composer::names::{ChartVersion, ClusterName, PoolName};
use gpu_pool_composer::request::MaxGpus;
use gpu_pool_composer::{Source, compose};
use serde_json::{Value, json};

use crate::support::*;

#[track_caller]
fn gives(changes: Value, expected: &[&str]) {
    assert_eq!(
        brief(&findings_of(&request(changes.clone()))),
        expected,
        "{changes}"
    );
}

/// A proxy's keys count only while it is on.
fn setting(path: &str, value: &Value) -> Value {
    let mut changes = json!({path: value});
    if path.starts_with("cluster.proxy.") {
        changes["cluster.proxy"] =
            json!({"enabled": true, "httpProxy": "http://p", "httpsProxy": "http://p"});
    }
    changes
}

/// Each value at the dotted `path` gives one error there.
#[track_caller]
fn refuses(path: &str, code: &str, values: Value) {
    let shown = path.replace(".0.", "[0].");
    for value in values.as_array().unwrap() {
        let findings = findings_of(&request(setting(path, value)));
        let is_expected = |f: &gpu_pool_composer::Finding| {
            f.code.as_str() == code && f.path.starts_with(&shown) && f.help.is_some()
        };
        assert!(
            findings.len() == 1 && findings.has_errors() && is_expected(&findings[0]),
            "{path}: {value} gave: {findings}"
        );
    }
}

#[track_caller]
fn accepts(path: &str, values: Value) {
    for value in values.as_array().unwrap() {
        gives(setting(path, value), &[]);
    }
}

#[test]
fn a_bad_single_field_cannot_be_constructed() {
    let pool = "\"gpu\" is not a pool name; use 5 to 20 lower-case letters, digits and `-`, with \
                no `-` at either end";
    assert_eq!("gpu".parse::<PoolName>().unwrap_err().to_string(), pool);
    let cluster = "the chart writes \"1e3\" unquoted, and YAML does not read that as text; choose \
                   a name that is no number, date, boolean or null";
    assert_eq!(
        "1e3".parse::<ClusterName>().unwrap_err().to_string(),
        cluster
    );
    let version =
        "\"v0.8.0\" is not an exact chart version; drop the `v`: the registry's tags have none";
    assert_eq!(
        "v0.8.0".parse::<ChartVersion>().unwrap_err().to_string(),
        version
    );
    assert_eq!(
        MaxGpus::new(0).unwrap_err().to_string(),
        "0 is out of range; write 1 to 999999"
    );
    assert!(serde_json::from_value::<PoolName>(json!("gpu")).is_err());
}

#[test]
fn names_fit_and_stay_text() {
    refuses(
        "cluster.name",
        "retyped-name",
        json!([
            "12345",
            "007",
            "1e3",
            "0x1f",
            "no",
            "on",
            "true",
            "null",
            "2026-01-01"
        ]),
    );
    refuses(
        "cluster.name",
        "invalid-value",
        json!(["", "a", "Wc1", "a".repeat(21), "wc-"]),
    );
    refuses(
        "pools.0.name",
        "name-collision",
        json!(["gpu-operator", "agent-platform", "agentgateway"]),
    );
    refuses(
        "cluster.organization",
        "invalid-value",
        json!(["", "Acme Inc", "a".repeat(60)]),
    );
    refuses(
        "cluster.baseDomain",
        "invalid-value",
        json!(["", "*.x.test", "a: b"]),
    );
    refuses("cluster.managementCluster", "invalid-value", json!([""]));
    refuses("cluster.uid", "invalid-value", json!(["", "abc"]));
    gives(
        json!({"cluster.name": "1e", "pools.0.name": "00001"}),
        &["error retyped-name pools[0].name"],
    );
    gives(
        json!({"cluster.namespace": "default"}),
        &["warning namespace-mismatch cluster.namespace"],
    );
}

#[test]
fn names_collide_across_files_but_not_across_namespaces() {
    let first = Source::new(
        "a.yaml",
        request(json!({"pools.0.name": "prod-gpu00"})).to_string(),
    );
    let second = |organization| {
        let changes = json!({"cluster.name": "wc1-prod", "pools.0.name": "gpu00", "cluster.organization": organization});
        Source::new("b.yaml", request(changes).to_string())
    };
    let findings = compose(&[first.clone(), second("acme")]).unwrap_err();
    assert_eq!(
        findings[0].message,
        "a release of cluster \"wc1\" is named \"wc1-prod-gpu00\" already, at a.yaml:1"
    );
    assert_eq!(findings[0].file.as_deref(), Some("b.yaml"));
    assert!(compose(&[first, second("other")]).is_ok());

    let operator = request(json!({"operator.chart.version": "1.3.0"}));
    let rival = request(json!({"cluster.name": "wc1-gpu", "pools.0.name": "operator"}));
    assert_eq!(
        brief(&findings_of(&format!("{operator}\n{rival}"))),
        ["error name-collision pools[0].name"]
    );
}

#[test]
fn a_pool_is_never_newer_than_the_control_plane_nor_four_minors_behind() {
    accepts(
        "cluster.controlPlaneVersion",
        json!(["1.34.10", "v1.34.11"]),
    );
    for version in ["1.34.9", "1.38.0"] {
        gives(
            json!({"cluster.controlPlaneVersion": version}),
            &["error version-skew pools[0].machineImage"],
        );
    }
    refuses(
        "pools.0.kubernetesVersion",
        "invalid-value",
        json!(["99.0.0", "01.033.1", "v1.31"]),
    );
    refuses(
        "pools.0.kubernetesVersion",
        "image-mismatch",
        json!(["1.34.1"]),
    );
}

#[test]
fn the_node_can_boot() {
    refuses(
        "pools.0.machineImage",
        "invalid-value",
        json!(["", "ami-123", "flatcar-stable-4459.2.1-kube-*"]),
    );
    refuses(
        "pools.0.machineImage",
        "image-mismatch",
        json!([IMAGE.replace("-gs", "-arm64-gs")]),
    );
    refuses(
        "pools.0.machineImage",
        "driver-unavailable",
        json!([IMAGE.replace("4593", "4343")]),
    );
    gives(
        json!({"pools.0.machineImage": IMAGE.replace("4593", "4081"), "pools.0.chart.version": "0.5.0"}),
        &["warning chart-too-old pools[0].chart.version"],
    );
    refuses(
        "pools.0.nvidiaDriver.branch",
        "driver-unavailable",
        json!(["999"]),
    );
    gives(
        json!({"pools.0.nvidiaDriver.branch": "580"}),
        &["warning driver-unavailable pools[0].nvidiaDriver.branch"],
    );
    refuses(
        "pools.0.volumes.root",
        "invalid-value",
        json!(["15", "15GB", "500Mi", "", "0Gi"]),
    );
    refuses(
        "pools.0.volumes.root",
        "out-of-range",
        json!(["1Gi", "59001Gi"]),
    );
    refuses(
        "pools.0.volumes.libThroughput",
        "out-of-range",
        json!([124, 1001]),
    );
    gives(
        json!({"pools.0.volumes": {"libIops": 3000, "libThroughput": 750}}),
        &[],
    );
    gives(
        json!({"pools.0.volumes": {"libIops": 3000, "libThroughput": 751}}),
        &["error throughput-exceeds-iops pools[0].volumes.libThroughput"],
    );
    refuses(
        "pools.0.zones",
        "invalid-value",
        json!([["nowhere"], ["eu-central-1"], ["é1a"]]),
    );
    refuses(
        "pools.0.zones",
        "conflict",
        json!([["eu-central-1a", "eu-west-1a"]]),
    );
    accepts(
        "pools.0.zones",
        json!([["us-gov-west-1a"], ["us-west-2a", "us-west-2-lax-1a"]]),
    );
    refuses(
        "cluster.kubelet.maxPods",
        "out-of-range",
        json!([0, -5, 1_000_000]),
    );
}

#[test]
fn text_cannot_break_out_of_the_bootstrap() {
    let unsafe_urls = [
        "p;reboot",
        "p\n- reboot",
        "u:a%40b@p",
        "p\"",
        "p$b",
        "u:a&b@p",
        "u:`id`@p",
        "p a",
        "u:~:x@p",
    ];
    refuses(
        "cluster.proxy.httpProxy",
        "unsafe-text",
        unsafe_urls.map(|url| format!("http://{url}")).into(),
    );
    refuses(
        "cluster.proxy.httpProxy",
        "invalid-value",
        json!(["http://", "ftp://p", "http://p:", "http://p:99999"]),
    );
    accepts(
        "cluster.proxy.httpProxy",
        json!(["http://[fd00::1]:3128/", "socks5://p:1080"]),
    );
    refuses(
        "cluster.proxy.noProxy",
        "unsafe-text",
        json!(["a #b", "a: b", "a\"", "$(id)"]),
    );
    refuses(
        "cluster.containerRegistry",
        "invalid-value",
        json!(["", "a\"b"]),
    );
    refuses(
        "cluster.registryMirrors",
        "invalid-value",
        json!([{"../../x": []}, {"a.io": ["https://m.test"]}, {"a.io": ["m\""]}]),
    );
    refuses(
        "cluster.registryMirrors",
        "wrong-type",
        json!([{"a.io": "m.io"}, {"a.io": [{"endpoint": "m.io"}]}]),
    );
    refuses(
        "pools.0.nvidiaDriver.baseURL",
        "invalid-value",
        json!(["not a url", "https://a/$(id)"]),
    );
    refuses(
        "pools.0.prefetchImages",
        "unsafe-text",
        json!([["a;b"], ["-a"]]),
    );
    refuses(
        "pools.0.prefetchImages",
        "invalid-value",
        json!([["https://a/b"], ["a@sha256:1"]]),
    );
    refuses(
        "release.annotations",
        "unsafe-text",
        json!([{"a": "\u{85}"}, {"a": "\u{7f}"}, {"1e3": "a"}, {"null": "a"}, {"true": "a"}]),
    );
    gives(
        json!({"cluster.registryMirrors": {"docker.io": ["m.io", "m.io"]}}),
        &["error duplicate-item cluster.registryMirrors[\"docker.io\"][1]"],
    );
}

#[test]
fn at_least_one_node_fits_the_limits() {
    gives(
        json!({"pools.0.sizes": ["48xlarge"]}),
        &["error no-node-fits pools[0].maxGpus"],
    );
    gives(
        json!({"pools.0.limits.cpu": "3500m"}),
        &["error no-node-fits pools[0].limits.cpu"],
    );
    gives(
        json!({"pools.0.limits.memory": "16Gi", "pools.0.accelerator": "nvidia-l40s"}),
        &["error no-node-fits pools[0].limits.memory"],
    );
    gives(
        json!({"pools.0.sizes": ["xlarge", "48xlarge"]}),
        &["warning size-exceeds-limit pools[0].sizes[1]"],
    );
    gives(
        json!({"pools.0.sizes": ["24xlarge"], "pools.0.accelerator": "nvidia-t4"}),
        &["error size-not-in-family pools[0].sizes[0]"],
    );
    refuses("pools.0.sizes", "no-node-fits", json!([[]]));
    refuses(
        "pools.0.sizes",
        "duplicate-item",
        json!([["xlarge", "xlarge"]]),
    );
    refuses(
        "pools.0.sizes",
        "invalid-value",
        json!([["g6.xlarge"], [""]]),
    );
    refuses(
        "pools.0.limits",
        "unknown-key",
        json!([{"nvidia.com/gpus": "8"}, {"gpu": "8"}, {"cpus": "8"}]),
    );
    refuses(
        "pools.0.limits",
        "conflict",
        json!([{"nvidia.com/gpu": "8"}]),
    );
    refuses(
        "pools.0.limits.cpu",
        "invalid-value",
        json!(["many", "-1", "1GB", "1e999"]),
    );
}

#[test]
fn keys_follow_the_pinned_chart() {
    let keys = [
        ("volumes.libIops", json!(4000), "0.3.9", "0.4.0"),
        ("prewarm", json!({}), "0.3.9", "0.4.0"),
        ("prewarm.priorityClassName", json!("low"), "0.4.0", "0.4.1"),
        ("zones", json!([]), "0.4.1", "0.5.0"),
        ("nvidiaDriver.branch", json!("570"), "0.5.9", "0.6.0"),
        ("volumes.libSource", json!("ebs"), "0.6.9", "0.7.0"),
        ("consolidationPolicy", json!("WhenEmpty"), "0.7.6", "0.7.7"),
        ("prefetchImages", json!([]), "0.7.9", "0.8.0"),
    ];
    for (key, value, before, since) in keys {
        let with = |version| {
            request(json!({format!("pools.0.{key}"): value, "pools.0.chart.version": version}))
        };
        let about_keys = |version| -> gpu_pool_composer::Findings {
            let findings = findings_of(&with(version)).into_iter();
            findings
                .filter(|it| it.code.as_str() != "chart-too-old")
                .collect()
        };
        let refused = about_keys(before);
        assert_eq!(
            brief(&refused),
            [format!("error key-not-in-chart pools[0].{key}")]
        );
        assert!(
            refused[0]
                .message
                .ends_with(&format!("it exists from {since} on")),
            "{refused}"
        );
        assert!(about_keys(since).is_empty());
    }
    let teleport = findings_of(&request(json!({"cluster.teleport.enabled": false})));
    assert_eq!(
        teleport[0].message,
        "chart 0.8.0 has no `teleport.enabled`; it exists before 0.7.2"
    );
    gives(
        json!({"pools.0.chart.version": "0.8.1"}),
        &["warning chart-unknown pools[0].chart.version"],
    );
    gives(
        json!({"pools.0.chart.version": "0.3.0"}),
        &[
            "error chart-too-old pools[0].chart.version",
            "warning chart-too-old pools[0].chart.version",
        ],
    );
    gives(
        json!({"pools.0.chart.version": "0.3.1"}),
        &["warning chart-too-old pools[0].chart.version"],
    );
}

#[test]
fn prewarm_needs_the_management_cluster_and_a_priority_class() {
    gives(
        json!({"pools.0.prewarm.enabled": true}),
        &["error prewarm-unavailable pools[0].prewarm.enabled"],
    );
    let own = json!({"cluster.name": "gazelle", "pools.0.prewarm": {"enabled": true, "priorityClassName": ""}});
    gives(
        own,
        &["error prewarm-unavailable pools[0].prewarm.priorityClassName"],
    );
    refuses("pools.0.prewarm.image", "unsafe-text", json!([""]));
}

#[test]
fn what_the_api_server_wrongly_accepts_is_refused() {
    refuses(
        "pools.0.chart.version",
        "floating-version",
        json!(["latest", "0.8", "1", "0.x", ">=0.8.0 <1.0.0"]),
    );
    refuses(
        "pools.0.chart.url",
        "invalid-value",
        json!([
            "oci://",
            "oci://r.io",
            "https://r.io/c",
            "oci://r.io/c:1.0.0"
        ]),
    );
    refuses(
        "pools.0.chart.url",
        "credential-exposed",
        json!(["oci://u:p@r.io/c"]),
    );
    refuses(
        "pools.0.chart.verify",
        "unverified-signer",
        json!([{}, {"matchOIDCIdentity": []}, {"provider": "notation"}]),
    );
    let unanchored =
        json!({"pools.0.chart.verify.matchOIDCIdentity": [{"issuer": "^a$", "subject": "b"}]});
    gives(
        unanchored,
        &["warning unverified-signer pools[0].chart.verify.matchOIDCIdentity[0].subject"],
    );
    refuses(
        "release.interval",
        "out-of-range",
        json!(["0s", "9999999h"]),
    );
    refuses(
        "release.interval",
        "invalid-value",
        json!(["1d", "10", "", "1.m"]),
    );
    refuses(
        "pools.0.consolidateAfter",
        "invalid-value",
        json!(["1d", "1.5h", "10", "", "5ms"]),
    );
    refuses("release.fluxVersion", "out-of-range", json!(["2.5"]));
    refuses(
        "release.labels",
        "conflict",
        json!([{"giantswarm.io/cluster": "other"}]),
    );
}

#[test]
fn extra_values_add_keys_and_never_override_typed_ones() {
    let newer =
        |extra: Value| json!({"pools.0.chart.version": "0.9.0", "pools.0.extraValues": extra});
    let unknown = "warning chart-unknown pools[0].chart.version";
    let added = newer(json!({"pool": {"spot": true, "volumes": {"scratch": "1Gi"}}}));
    gives(
        added.clone(),
        &[
            unknown,
            "warning extra-values-unchecked pools[0].extraValues",
        ],
    );
    let pool = &objects(&composed(&request(added)))[1]["spec"]["values"]["pool"];
    assert_eq!(
        (&pool["spot"], &pool["volumes"], &pool["name"]),
        (&json!(true), &json!({"scratch": "1Gi"}), &json!("gpu-l4"))
    );
    gives(
        newer(json!({"pool": {"sizes": ["huge"]}})),
        &[
            unknown,
            "error extra-values-override pools[0].extraValues.pool.sizes",
        ],
    );
    gives(
        newer(json!({"pool": "x"})),
        &[
            unknown,
            "error extra-values-override pools[0].extraValues.pool",
        ],
    );
    gives(
        json!({"pools.0.extraValues.pool.spot": true}),
        &["error key-not-in-chart pools[0].extraValues.pool.spot"],
    );
}

#[test]
fn a_refused_field_causes_no_second_finding_and_hides_no_other() {
    let changes = json!({"pools.0.accelerator": "nvidia-l5", "pools.0.maxGpus": "many", "pools.0.sizes": ["metal"]});
    gives(
        changes,
        &[
            "error invalid-value pools[0].accelerator",
            "error wrong-type pools[0].maxGpus",
        ],
    );
    let changes = json!({"cluster.controlPlaneVersion": "1.34.0", "cluster.organization": null, "pools.0.sizes": ["huge", "metal"]});
    let all = [
        "error missing-key cluster.organization",
        "error version-skew pools[0].machineImage",
        "error invalid-value pools[0].sizes[0]",
        "error size-not-in-family pools[0].sizes[1]",
    ];
    gives(changes, &all);
}
