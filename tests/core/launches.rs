//! What renders and yet launches no node, and what only looks as if it would not.

use gpu_pool_composer::check;
use gpu_pool_composer::contract::{Accelerator, Size, check_values};
use gpu_pool_composer::plan::{Impact, plan};
use gpu_pool_composer::request::Request;
use serde_json::{Value, json};

use crate::support::*;

/// Requires these findings of the request, and the same codes of its manifests and its values.
#[track_caller]
fn gives(changes: Value, expected: &[&str]) {
    let request = request(changes.clone());
    assert_eq!(brief(&findings_of(&request)), expected, "{changes}");
    if expected.iter().any(|it| it.starts_with("error")) {
        return;
    }
    let codes = |lines: &[String]| -> Vec<String> {
        let mut codes: Vec<_> = lines
            .iter()
            .map(|it| it.split(' ').nth(1).unwrap().into())
            .collect();
        codes.sort();
        codes
    };
    let wanted = codes(&brief(&findings_of(&request)));
    let composition = composed(&request);
    assert_eq!(
        codes(&brief(&check(&source(composition.to_yaml())))),
        wanted,
        "{changes}"
    );
    let objects = objects(&composition);
    if let [_, release] = &objects[..] {
        let version = request["pools"][0]["chart"]["version"]
            .as_str()
            .unwrap()
            .parse()
            .unwrap();
        let findings = check_values(&source(&release["spec"]["values"])[0], &version);
        assert_eq!(codes(&brief(&findings)), wanted, "{changes}");
    }
}

fn said(changes: Value) -> String {
    findings_of(&request(changes)).to_string()
}

fn proxy(key: &str, text: &str) -> Value {
    let on = json!({"enabled": true, "httpProxy": "http://p", "httpsProxy": "http://p"});
    json!({"cluster.proxy": edited(on, json!({key: text}))})
}

fn prewarm(settings: Value) -> Value {
    json!({"cluster.name": "gazelle", "pools.0.prewarm": edited(settings, json!({"enabled": true}))})
}

#[test]
fn a_release_before_34_is_told_by_its_kubernetes_version() {
    let on = |version: &str| json!({"cluster.controlPlaneVersion": version, "pools.0.machineImage": IMAGE.replace("1.34.10", version)});
    gives(
        on("1.33.6"),
        &["warning release-too-old cluster.controlPlaneVersion"],
    );
    gives(on("1.34.0"), &[]);
    assert!(said(on("1.33.6")).contains("going by Kubernetes 1.33.6"));
}

#[test]
fn kubeadm_is_warned_of_from_one_minor_behind_and_louder_at_the_last() {
    let under = |version| json!({"cluster.controlPlaneVersion": version});
    for version in ["1.35.0", "1.36.2", "1.37.0"] {
        let findings = findings_of(&request(under(version)));
        assert_eq!(
            brief(&findings),
            ["warning version-skew pools[0].machineImage"]
        );
        assert_eq!(
            findings[0].message.contains("strands the pool"),
            version == "1.37.0"
        );
    }
}

#[test]
fn iops_are_held_to_the_size_of_a_volume_that_exists() {
    let with =
        |volumes: Value| json!({"pools.0.volumes": edited(volumes, json!({"libSource": "ebs"}))});
    gives(
        with(json!({"lib": "31Gi", "libIops": 16000})),
        &["error out-of-range pools[0].volumes.libIops"],
    );
    gives(
        with(json!({"lib": "7Gi"})),
        &["error out-of-range pools[0].volumes.lib"],
    );
    gives(with(json!({"lib": "32Gi", "libIops": 16000})), &[]);
    // That is 31.7 GiB, which Karpenter rounds up.
    gives(with(json!({"lib": "34G", "libIops": 16000})), &[]);
    gives(with(json!({"lib": "1Gi", "libIops": 3000})), &[]);
    gives(
        json!({"pools.0.volumes": {"lib": "1Gi", "libIops": 16000}}),
        &[],
    );
    let always_on_ebs = json!({"pools.0.volumes.lib": "7Gi", "pools.0.chart.version": "0.6.0"});
    assert!(said(always_on_ebs).contains("EC2 refuses 4000 IOPS"));
}

#[test]
fn exactly_the_holes_of_the_crds_pattern_are_refused() {
    for key in ["root", "log", "lib"] {
        let is_refused = |tib: &u32| {
            let volumes = json!({"libSource": "ebs", key: format!("{tib}Ti")});
            findings_of(&request(json!({"pools.0.volumes": volumes}))).has_errors()
        };
        assert_eq!(
            (1..=58).filter(is_refused).collect::<Vec<_>>(),
            [18, 19, 28, 29, 38, 39, 48, 49]
        );
    }
    gives(
        json!({"pools.0.volumes": {"root": "18T", "log": "18432Gi", "lib": "18Ti"}}),
        &[],
    );
}

#[test]
fn a_limit_is_held_against_what_karpenter_counts_for_a_whole_node() {
    let with = |limits: Value| json!({"pools.0.sizes": ["xlarge"], "pools.0.limits": limits});
    let step = |key: &str| match key.contains('.') {
        true => format!("[{key:?}]"),
        false => format!(".{key}"),
    };
    for (resource, too_low, enough) in [
        ("memory", "15154Mi", "15155Mi"),
        ("pods", "57", "110"),
        ("ephemeral-storage", "14Gi", "250G"),
        ("vpc.amazonaws.com/pod-eni", "17", "18"),
        ("cpu", "3999m", "4"),
    ] {
        gives(
            with(json!({resource: too_low})),
            &[&format!(
                "error no-node-fits pools[0].limits{}",
                step(resource)
            )],
        );
        gives(with(json!({resource: enough})), &[]);
    }
    gives(
        with(json!({"pods": "58"})),
        &["warning size-exceeds-limit pools[0].limits.pods"],
    );
    gives(
        with(json!({"ephemeral-storage": "15Gi"})),
        &["warning size-exceeds-limit pools[0].limits.ephemeral-storage"],
    );
}

#[test]
fn each_known_fault_is_named_up_to_the_chart_that_mends_it() {
    let faults = [
        ("0.3.0", "0.3.1", "never become allocatable"),
        ("0.4.0", "0.4.1", "renders a PriorityClass"),
        ("0.7.0", "0.7.1", "locks its weights"),
        ("0.7.6", "0.7.7", "consolidated under a served model"),
        ("0.7.8", "0.7.9", "killed for lack of memory"),
    ];
    for (last, fixed, words) in faults {
        let on = |version: &str| {
            let mut changes = if version < "0.4.0" {
                json!({})
            } else {
                prewarm(json!({}))
            };
            changes["pools.0.chart.version"] = version.into();
            said(changes)
        };
        assert!(
            on(last).contains(words) && !on(fixed).contains(words),
            "{words}"
        );
    }
    gives(
        json!({"pools.0.chart.version": "0.7.6"}),
        &["warning chart-too-old pools[0].chart.version"],
    );
    gives(
        json!({"pools.0.chart.version": "0.7.6", "pools.0.consolidateAfter": "Never"}),
        &[],
    );
    gives(json!({"pools.0.chart.version": "0.7.8"}), &[]);
}

#[test]
fn a_prefetched_image_needs_its_whole_name() {
    let digest = format!("r.io/a@sha256:{}", "a".repeat(64));
    for image in [
        "busybox:1",
        "vllm/vllm-openai:v1",
        "r.io/a",
        "r.io:5000/a",
        "docker.io/busybox:1",
    ] {
        gives(
            json!({"pools.0.prefetchImages": [image]}),
            &["warning doubtful-value pools[0].prefetchImages[0]"],
        );
    }
    gives(
        json!({"pools.0.prefetchImages": ["r.io/a:1", "localhost/a:1", "r:5000/a/b:1", digest]}),
        &[],
    );
}

#[test]
fn a_proxy_that_is_on_holds_nothing_that_yaml_or_bash_would_change() {
    for text in ["fd00:: , a.test", "a: ", ": a"] {
        gives(
            proxy("noProxy", text),
            &["error unsafe-text cluster.proxy.noProxy"],
        );
    }
    gives(proxy("noProxy", "fd00::, a.test:80 ,b"), &[]);
    for url in ["~u:p@h", "http://u:~root:x@h"] {
        gives(
            proxy("httpsProxy", url),
            &["error unsafe-text cluster.proxy.httpsProxy"],
        );
    }
    for url in ["http://u:~p@h", "http://u:p~q@h"] {
        assert!(
            !findings_of(&request(proxy("httpProxy", url))).has_errors(),
            "{url}"
        );
    }
}

#[test]
fn a_proxy_that_is_off_may_hold_anything_until_it_is_turned_on() {
    let off =
        json!({"httpProxy": "http://u:hunter2%40@p;x", "httpsProxy": "a b", "noProxy": "a: $(b)"});
    gives(json!({"cluster.proxy": off}), &[]);
    let stored = request(json!({"cluster.proxy": edited(off.clone(), json!({"enabled": false}))}));
    let composition = composed(&stored);
    let release = find(&objects(&composition), "HelmRelease", "wc1-gpu-l4").to_string();
    assert!(!release.contains("hunter2") && !format!("{composition:?}").contains("hunter2"));

    let typed = Request::read(&source(stored)[0]).unwrap().remove(0);
    let on = typed.cluster().proxy().unwrap().clone().with_enabled(true);
    let turned_on = typed
        .clone()
        .with_cluster(typed.cluster().clone().with_proxy(on));
    assert_eq!(
        turned_on.check().iter().filter(|it| it.is_error()).count(),
        3
    );

    let secret = json!([{"kind": "Secret", "name": "may-turn-it-on"}]);
    assert!(
        findings_of(&request(
            json!({"cluster.proxy": off, "pools.0.valuesFrom": secret})
        ))
        .has_errors()
    );
}

#[test]
fn the_placeholder_can_be_rendered_and_evicted() {
    for (key, text) in [
        ("priorityClassName", "no"),
        ("priorityClassName", "1e3"),
        ("image", "123"),
        ("image", "true"),
    ] {
        gives(
            prewarm(json!({key: text})),
            &[&format!("error retyped-name pools[0].prewarm.{key}")],
        );
        gives(json!({"pools.0.prewarm": {key: text}}), &[]);
    }
    gives(
        prewarm(json!({"priorityClassName": "system-node-critical"})),
        &["warning doubtful-value pools[0].prewarm.priorityClassName"],
    );
}

#[test]
fn a_driver_url_is_for_the_images_own_flatcar() {
    let with =
        |path: &str| json!({"pools.0.nvidiaDriver.baseURL": format!("https://10.0.0.1/{path}")});
    for path in ["amd64-usr/4459.2.1", "flatcar-4459.2.1/", "a%204459.2.1"] {
        gives(
            with(path),
            &["warning driver-unavailable pools[0].nvidiaDriver.baseURL"],
        );
    }
    for path in [
        "4593.2.4/",
        "current",
        "570.86.15",
        "2026.1.1/4593.2.4",
        "a@b/c:d/e%20f",
    ] {
        gives(with(path), &[]);
    }
    gives(
        with("a%2"),
        &["error invalid-value pools[0].nvidiaDriver.baseURL"],
    );
    let login = json!({"pools.0.nvidiaDriver.baseURL": "https://u:hunter2/x@files.io/a"});
    assert!(said(login.clone()).contains("credential-exposed") && !said(login).contains("hunter2"));
}

#[test]
fn only_one_trailing_slash_of_a_driver_url_changes_nothing() {
    let at = |url: &str| source(request(json!({"pools.0.nvidiaDriver.baseURL": url})));
    let impact = |new| plan(&at("https://f.io/a"), &at(new)).unwrap().impact();
    assert_eq!(impact("https://f.io/a/"), Impact::None);
    assert_eq!(impact("https://f.io/a//"), Impact::MayReplaceNodes);
}

#[test]
fn an_empty_map_is_refused_where_the_chart_lacks_its_key() {
    let has_error = |extra: Value, version| {
        findings_of(&request(
            json!({"pools.0.extraValues": extra, "pools.0.chart.version": version}),
        ))
        .has_errors()
    };
    assert!(
        has_error(json!({"teleport": {}}), "0.8.0") && !has_error(json!({"teleport": {}}), "0.7.1")
    );
    let driver = json!({"pool": {"nvidiaDriver": {}}});
    assert!(has_error(driver.clone(), "0.5.0") && !has_error(driver, "0.6.0"));
}

#[test]
fn the_toolings_version_may_have_a_suffix() {
    let with = |suffix: &str| json!({"pools.0.machineImage": IMAGE.replace("-gs", &format!("{suffix}-gs"))});
    for suffix in ["-rc.1", "-3c80c838"] {
        gives(with(suffix), &[]);
    }
    for suffix in ["-", "-*", "-a b"] {
        gives(with(suffix), &["error invalid-value pools[0].machineImage"]);
    }
    gives(
        with("-rc.1-arm64"),
        &["error image-mismatch pools[0].machineImage"],
    );
}

#[test]
fn a_choice_that_is_another_thing_lists_the_choices() {
    let help = |text: &str| text.parse::<Accelerator>().unwrap_err().to_string();
    for other in ["h100", "a100", "v100", "a40", "p4", "l5", "b200"] {
        assert!(
            help(&format!("nvidia-{other}")).contains("use one of: nvidia-l4,"),
            "{other}"
        );
    }
    for (slip, meant) in [
        ("nvidia-a10", "a10g"),
        ("nvida-l4", "l4"),
        ("NVIDIA-L40S", "l40s"),
        ("nvidia-l40", "l40s"),
    ] {
        assert!(
            help(slip).ends_with(&format!("did you mean `nvidia-{meant}`?")),
            "{slip}"
        );
    }
    assert!(
        "32xlarge"
            .parse::<Size>()
            .unwrap_err()
            .to_string()
            .contains("use one of")
    );
}

#[test]
fn a_plan_names_the_moment_of_a_new_chart_with_old_values() {
    let old = request(json!({"pools.0.chart.version": "0.6.0"}));
    let new =
        request(json!({"pools.0.chart.version": "0.7.0", "pools.0.volumes.libSource": "ebs"}));
    let plan = plan(&source(old), &source(new)).unwrap();
    assert_eq!(plan.impact(), Impact::MayReplaceNodes);
    assert!(
        plan.to_string()
            .contains("for a moment, in which the chart's default for pool.volumes.libSource")
    );
}

#[test]
fn a_node_must_have_room_beside_its_own_pods() {
    let with = |pods: u32| json!({"cluster.kubelet.maxPods": pods});
    gives(with(8), &["error out-of-range cluster.kubelet.maxPods"]);
    gives(with(9), &["warning out-of-range cluster.kubelet.maxPods"]);
    gives(with(16), &[]);
}
