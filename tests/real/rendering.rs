//! `plan --render` with the real Helm, on versions of the stand-in chart in the rig's registry.

use std::fs;

use gpu_pool_composer::plan::Impact;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command::{Run, assert_says, gpu_pool};
use crate::proxy::Proxy;
use crate::rig::*;
use crate::support::files::stream;
use crate::support::generate::Dice;
use crate::support::*;

const NODES: &str = "templates/nodes.yaml";
const SHARED: &str = "templates/_shared.tpl";
const PASSWORD: &str = "pr0xy-s3cret";

fn on(project: &str, version: &str, changes: Value) -> Value {
    let request = request_at(&setting("RIG_REGISTRY"), project, changes);
    edited(request, json!({"pools.0.chart.version": version}))
}

fn plan(old: impl ToString, new: impl ToString, flags: &[&str]) -> Run {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("old.yaml");
    fs::write(&file, old.to_string()).unwrap();
    gpu_pool(&[&["plan", text(&file), "-"], flags].concat(), new)
}

fn rendered(old: impl ToString, new: impl ToString) -> Value {
    let run = plan(old, new, &["--render", "-o", "json"]);
    assert_eq!(run.status, 0, "{run:?}");
    run.json()
}

/// The plan of the pool for a bump from the stand-in as it is to one with these edits.
fn bump(project: &str, edits: &[ChartEdit<'_>]) -> Value {
    push(project, "0.8.0");
    push_with(project, "0.8.1", edits);
    let [old, new] = ["0.8.0", "0.8.1"].map(|version| on(project, version, json!({})));
    let plan = rendered(old, new);
    assert_eq!(plan["findings"], json!([]));
    assert_eq!(plan["pools"][0]["rendered"], true);
    plan["pools"][0].clone()
}

#[track_caller]
fn assert_rated(pool: &Value, impact: &str, words: &str) {
    let worst = pool["reasons"][0]["message"].as_str().unwrap();
    assert!(
        pool["impact"] == impact && worst.contains(words),
        "{pool:#}"
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_bump_that_moves_only_the_version_labels_has_no_impact() {
    assert_rated(
        &bump("labels", &[]),
        "none",
        "only the chart's version labels",
    );
    let [old, new] = ["0.8.0", "0.8.1"].map(|version| on("labels", version, json!({})));
    let gate = ["--fail-on", "in-place"];
    assert_eq!(plan(&old, &new, &gate).status, 1);
    plan(&old, &new, &[&gate[..], &["--render"]].concat()).ok();
}

#[test]
#[ignore = "needs .ci/rig"]
fn limits_and_disruption_change_in_place_unless_busy_nodes_may_go() {
    let limit = (
        NODES,
        "toJson $pool.maxSize",
        r#"toJson (merge (dict "cpu" "64") $pool.maxSize)"#,
    );
    assert_rated(&bump("limits", &[limit]), "in-place", "only stops growth");
    let later = (
        "values.yaml",
        "consolidateAfter: 30m",
        "consolidateAfter: 1h",
    );
    assert_rated(
        &bump("later", &[later]),
        "in-place",
        r#"from "30m" to "1h""#,
    );
    let busy = ("values.yaml", "WhenEmpty", "WhenEmptyOrUnderutilized");
    assert_rated(
        &bump("busy", &[busy]),
        "may-replace-nodes",
        "evict workloads",
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn requirements_are_rated_by_whether_running_nodes_still_match() {
    let cases = [
        (
            "wider",
            "{{ $pool.capacityType }}",
            "on-demand, spot",
            "in-place",
            "still matches",
        ),
        (
            "narrower",
            "toJson $pool.sizes",
            "toJson (rest $pool.sizes)",
            "may-replace-nodes",
            "no longer match",
        ),
        (
            "disjoint",
            r#""g6" "g6e""#,
            r#""g7" "g6e""#,
            "replaces-nodes",
            r#"from ["g6"] to ["g7"]"#,
        ),
        (
            "negated",
            "operator: In",
            "operator: NotIn",
            "may-replace-nodes",
            "not known to be harmless",
        ),
    ];
    for (project, old, new, impact, words) in cases {
        assert_rated(&bump(project, &[(NODES, old, new)]), impact, words);
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn another_node_class_replaces_the_nodes() {
    let pool = bump("class", &[("values.yaml", "root: 15Gi", "root: 20Gi")]);
    let words = r#"blockDeviceMappings[0].ebs.volumeSize from "15Gi" to "20Gi""#;
    assert_rated(&pool, "replaces-nodes", words);
}

#[test]
#[ignore = "needs .ci/rig"]
fn another_bootstrap_may_replace_nodes_and_shows_its_files_and_commands_decoded() {
    let file = ("files/clock.conf", "time.example.io", "clock.example.io");
    let command = (SHARED, "  - start-runtime", "  - harden\n  - start-runtime");
    let pool = bump("bootstrap", &[file, command]);
    assert_rated(
        &pool,
        "may-replace-nodes",
        "file /etc/clock.conf, preKubeadmCommands",
    );
    let expected = json!([
        {"part": "file /etc/clock.conf", "lines": ["- NTP=time.example.io", "+ NTP=clock.example.io"]},
        {"part": "preKubeadmCommands", "lines": ["+ harden"]},
    ]);
    assert_eq!(pool["bootstrap"], expected);
}

#[test]
#[ignore = "needs .ci/rig"]
fn no_credential_leaves_a_bootstrap_or_a_failure_even_in_base64() {
    let logins = r#"{{- range $host, $login := $cluster.registryCredentials }}
{{- $_ := set $files "/etc/auth" (printf "auth = %s" (printf "%s:%s" $login.username $login.password | b64enc | quote)) }}
{{- end }}
{{- with $pool.prefetchImages }}"#;
    push("masked", "0.8.0");
    push_with(
        "masked",
        "0.8.1",
        &[(SHARED, "{{- with $pool.prefetchImages }}", logins)],
    );
    let failing = (
        "templates/guard.yaml",
        "",
        "{{ fail (toJson .Values.cluster) }}",
    );
    push_with("masked", "0.8.2", &[failing]);
    let with = |version, password: &str| {
        let url = format!("http://me:{password}@proxy.example.io:3128");
        let changes = json!({
            "cluster.proxy": {"enabled": true, "httpProxy": url, "httpsProxy": url},
            "cluster.registryCredentials.m~io": {"username": "puller", "password": format!("{password}-too")},
        });
        on("masked", version, changes)
    };
    let encoded = base64(&format!("puller:new-{PASSWORD}-too"));
    for (version, status, words) in [
        (
            "0.8.1",
            0,
            [
                "+ export HTTP_PROXY=http://<redacted>@proxy.example.io",
                r#"+ auth = "<redacted>"#,
            ],
        ),
        ("0.8.2", 1, ["render-failed", "registryCredentials"]),
    ] {
        for output in ["text", "json", "markdown"] {
            let new = with(version, &format!("new-{PASSWORD}"));
            let run = plan(with("0.8.0", PASSWORD), new, &["--render", "-o", output]);
            let all = format!("{}{}", run.stdout, run.stderr);
            assert!(
                run.status == status && !all.contains(PASSWORD) && !all.contains(&encoded[..16]),
                "{all}"
            );
            assert!(
                output != "text" || words.iter().all(|it| all.contains(it)),
                "{all}"
            );
        }
    }
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_taint_replaces_nodes_and_what_is_not_recognised_may() {
    let taint = (NODES, "effect: NoSchedule", "effect: NoExecute");
    assert_rated(
        &bump("taint", &[taint]),
        "replaces-nodes",
        "taints[0].effect",
    );
    let object = (
        "templates/more.yaml",
        "",
        "{apiVersion: v1, kind: Secret, metadata: {name: a}}",
    );
    assert_rated(
        &bump("more", &[object]),
        "may-replace-nodes",
        "Secret a is new",
    );
    let renamed = ("templates/machines.yaml", "  name: {{", "  name: new-{{");
    assert_rated(
        &bump("renamed", &[renamed]),
        "deletes-pool",
        "is no longer rendered",
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_chart_that_fails_to_render_refuses_the_plan_unless_it_is_the_old_one() {
    push("failing", "0.8.0");
    push_with(
        "failing",
        "0.8.1",
        &[(
            "templates/guard.yaml",
            "",
            r#"{{ fail "needs a newer cluster" }}"#,
        )],
    );
    let [sound, failing, absent] =
        ["0.8.0", "0.8.1", "0.8.2"].map(|it| on("failing", it, json!({})));
    plan(&sound, &failing, &["--render"]).fails(1, "needs a newer cluster");
    plan("", &failing, &["--render"]).fails(1, "error[render-failed]: pools[0]");
    plan(&sound, &absent, &["--render"]).fails(1, "error[no-such-version]");

    let fixed = rendered(&failing, &sound);
    assert_rated(&fixed["pools"][0], "may-replace-nodes", "");
    assert!(
        fixed["findings"]
            .to_string()
            .contains("needs a newer cluster"),
        "{fixed:#}"
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn an_unknown_newer_chart_checks_and_rates_its_new_key_itself() {
    push("newer", "0.8.0");
    let schema = (
        "values.schema.json",
        r#""zones""#,
        r#""tenancy": {"enum": ["host"]}, "zones""#,
    );
    let template = (
        NODES,
        "  nodePool:",
        "    {{- with $pool.tenancy }}\n    tenancy: {{ . }}\n    {{- end }}\n  nodePool:",
    );
    push_with("newer", "1.4.0", &[schema, template]);
    let old = on("newer", "0.8.0", json!({}));
    let with = |key: &str, value: &str| {
        on(
            "newer",
            "1.4.0",
            json!({format!("pools.0.extraValues.pool.{key}"): value}),
        )
    };

    let unrendered = plan(&old, with("tenancy", "host"), &["-o", "json"]).json();
    assert_eq!(unrendered["pools"][0]["impact"], "may-replace-nodes");
    assert!(unrendered["findings"].to_string().contains("chart-unknown"));
    let as_manifests = |request: &Value| composed(request).to_yaml();
    for new in [
        with("tenancy", "host").to_string(),
        as_manifests(&with("tenancy", "host")),
    ] {
        let plan = rendered(&old, new);
        assert_rated(
            &plan["pools"][0],
            "replaces-nodes",
            "spec.ec2NodeClass.tenancy",
        );
        assert_eq!(plan["findings"], json!([]));
    }
    plan(&old, with("tenancy", "shared"), &["--render"]).fails(1, "/pool/tenancy");
    plan(&old, with("tenncy", "host"), &["--render"]).fails(1, "tenncy");
}

#[test]
#[ignore = "needs .ci/rig"]
fn the_release_is_named_and_versioned_as_flux_does() {
    let stamp = (
        SHARED,
        "  - start-runtime",
        "  - {{ .Release.Namespace }} {{ .Release.Name }} {{ .Chart.Version }} {{ .Release.IsUpgrade }}",
    );
    let digests = ["first", "second"]
        .map(|it| push_with("stamped", "0.8.0+b.1", &[stamp, ("files/unused", "", it)]));
    let [old, new] = digests.each_ref().map(|digest| {
        on(
            "stamped",
            "0.8.0+b.1",
            json!({"pools.0.chart.digest": digest}),
        )
    });
    let line =
        |sign, digest: &str| format!("{sign} org-acme wc1-gpu-l4 0.8.0+{} true", &digest[7..19]);
    let lines = &rendered(old, new)["pools"][0]["bootstrap"][0]["lines"];
    assert_eq!(
        *lines,
        json!([line('-', &digests[0]), line('+', &digests[1])])
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn post_renderers_are_part_of_what_is_rendered() {
    push("patched", "0.8.0");
    push_with(
        "patched",
        "0.8.1",
        &[("values.yaml", "root: 15Gi", "root: 20Gi")],
    );
    let with = |version, path: &str, value: &str| {
        let patch = json!([{"op": "replace", "path": path, "value": value}]).to_string();
        let renderers = json!([{"kustomize": {"patches": [{"target": {"kind": "KarpenterMachinePool"}, "patch": patch}]}}]);
        let mut pair = objects(&composed(&on("patched", version, json!({}))));
        pair[1]["spec"]["postRenderers"] = renderers;
        stream(&pair)
    };
    let (root, after) = (
        "/spec/ec2NodeClass/blockDeviceMappings/0/ebs/volumeSize",
        "/spec/nodePool/disruption/consolidateAfter",
    );
    let plain = on("patched", "0.8.0", json!({}));
    assert_rated(
        &rendered(&plain, with("0.8.0", after, "2h"))["pools"][0],
        "in-place",
        "2h",
    );
    assert_rated(
        &rendered(&plain, with("0.8.0", root, "50Gi"))["pools"][0],
        "replaces-nodes",
        "volumeSize",
    );
    let overridden = rendered(with("0.8.0", root, "50Gi"), with("0.8.1", root, "50Gi"));
    assert_rated(&overridden["pools"][0], "none", "version labels");
    plan(&plain, with("0.8.0", "/spec/no/such", "a"), &["--render"]).fails(1, "kustomize fails");
}

#[test]
#[ignore = "needs .ci/rig"]
fn both_moments_between_the_two_states_count() {
    push("between", "0.8.0");
    push_with(
        "between",
        "0.8.1",
        &[("values.yaml", "root: 15Gi", "root: 20Gi")],
    );
    let held = on("between", "0.8.1", json!({"pools.0.volumes.root": "15Gi"}));
    let plain = on("between", "0.8.0", json!({}));
    let (forth, back) = (rendered(&plain, &held), rendered(&held, &plain));
    assert_rated(
        &forth["pools"][0],
        "may-replace-nodes",
        "the new chart with the old values",
    );
    assert_rated(
        &back["pools"][0],
        "may-replace-nodes",
        "the old chart with the new values",
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn what_only_flux_would_render_stops_the_gate() {
    push("unseen", "0.8.0");
    let unused = |text| ("templates/_more.tpl", "", text);
    for (version, edit) in [
        (
            "0.8.1",
            unused(r#"{{ define "a" }}{{ lookup "v1" "Secret" "a" "b" }}{{ end }}"#),
        ),
        (
            "0.8.2",
            unused(r#"{{ define "a" }}{{ .Release.Revision }}{{ end }}"#),
        ),
        (
            "0.8.3",
            ("crds/a.yaml", "", "kind: CustomResourceDefinition"),
        ),
        (
            "0.8.4",
            (
                "Chart.yaml",
                "version:",
                "kubeVersion: '>=1.99.0'\nversion:",
            ),
        ),
    ] {
        push_with("unseen", version, &[edit]);
        let [old, new] = ["0.8.0", version].map(|it| on("unseen", it, json!({})));
        assert_eq!(rendered(&old, &new)["needsReview"], true);
        let gate = plan(old, new, &["--render", "--fail-on", "deletes-pool"]);
        assert_says(&gate, 1, &["warning[cannot-tell]"]);
    }
    let [old, new] = ["0.8.0", "0.8.4"].map(|it| on("unseen", it, json!({})));
    plan(
        old,
        new,
        &[
            "--render",
            "--kube-version",
            "1.99.1",
            "--fail-on",
            "in-place",
        ],
    )
    .ok();
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_release_that_skips_the_schema_is_rendered_without_it() {
    push("unchecked", "0.8.0");
    push_with(
        "unchecked",
        "0.8.1",
        &[("values.schema.json", r#""nvidia-l4", "#, "")],
    );
    let with = |version, skips: bool| {
        let mut pair = objects(&composed(&on("unchecked", version, json!({}))));
        pair[1]["spec"]["upgrade"]["disableSchemaValidation"] = skips.into();
        stream(&pair)
    };
    plan(with("0.8.0", false), with("0.8.1", false), &["--render"]).fails(1, "render-failed");
    assert_eq!(
        rendered(with("0.8.0", true), with("0.8.1", true))["pools"][0]["impact"],
        "none"
    );
}

#[test]
#[ignore = "needs .ci/rig"]
fn each_distinct_chart_is_pulled_once_and_none_for_a_pool_that_stays() {
    push("once", "0.8.0");
    let digest = push("once", "0.8.1");
    let registry = Proxy::start(|request| Some(request.forward(&setting("RIG_REGISTRY"))));
    let with = |charts: [Value; 3]| {
        let pools = charts
            .into_iter()
            .zip(["gpu-a", "gpu-b", "gpu-c"])
            .map(|(chart, name)| {
                let chart = edited(
                    chart,
                    json!({"url": chart_url(&registry.address, "once"), "insecure": true}),
                );
                edited(pool(name), json!({"chart": chart}))
            });
        request(json!({"pools": pools.collect::<Vec<_>>()}))
    };
    let at = |version| json!({"version": version});
    let old = with([at("0.8.0"), at("0.8.0"), at("0.7.7")]);
    let new = with([
        at("0.8.1"),
        json!({"version": "0.8.1", "digest": digest}),
        at("0.7.7"),
    ]);
    let pools = &rendered(old, new)["pools"];
    assert!((0..3).all(|it| pools[it]["impact"] == "none"), "{pools:#}");
    assert_eq!(registry.count("/blobs/"), 2);
}

#[test]
#[ignore = "needs .ci/rig"]
fn charts_from_disk_are_matched_by_version_and_never_stand_in_for_another() {
    let at = |version, digest: Option<char>| {
        let digest = digest.map(|it| format!("sha256:{}", it.to_string().repeat(64)));
        on(
            "never-pushed",
            version,
            json!({"pools.0.chart.digest": digest}),
        )
    };
    let larger = ("values.yaml", "root: 15Gi", "root: 20Gi");
    let packages = [
        package("0.8.0"),
        package_with("0.8.0", &[larger]),
        package_with(
            "0.9.0",
            &[("Chart.yaml", "name: gpu-node-pool-stand-in", "name: other")],
        ),
    ];
    let [plain, repushed, renamed] = packages.each_ref().map(|(_, archive)| text(archive));
    let with = |old: &Value, new: &Value, charts: &[&str]| {
        let flags: Vec<&str> = charts.iter().flat_map(|it| ["--chart", it]).collect();
        plan(old, new, &[&["--render"], &flags[..]].concat())
    };
    let (old, new) = (at("0.8.0", None), at("0.9.0", None));
    assert!(
        with(&old, &new, &["fixtures/stand-in-chart", plain])
            .ok()
            .contains("wc1-gpu-l4: none")
    );
    assert!(
        with(&old, &new, &[plain, renamed])
            .ok()
            .contains("wc1-gpu-l4: deletes-pool")
    );
    with(&old, &at("0.9.1", None), &[plain, renamed])
        .fails(2, "no pool that changes has that chart");

    let (old, new) = (at("0.8.0", Some('a')), at("0.8.0", Some('b')));
    assert!(
        with(&old, &new, &[plain, repushed])
            .ok()
            .contains("wc1-gpu-l4: replaces-nodes")
    );
    with(&old, &new, &[repushed]).fails(2, "give --chart for both");
    with(&old, &old, &[plain, repushed]).fails(2, "no pool moves from one to the other");
}

#[test]
#[ignore = "needs .ci/rig"]
fn a_range_stands_for_its_newest_chart_and_not_for_the_one_that_is_pinned() {
    push_with(
        "floating",
        "0.8.9",
        &[("values.yaml", "root: 15Gi", "root: 20Gi")],
    );
    let pinned = on("floating", "0.8.0", json!({}));
    let floating = composed(&pinned)
        .to_yaml()
        .replace("tag: 0.8.0", "semver: 0.8.x");
    let (_folder, archive) = package("0.8.0");
    let shown = plan(floating, pinned, &["--render", "--chart", text(&archive)]).ok();
    assert!(shown.contains("wc1-gpu-l4: replaces-nodes"), "{shown}");
}

/// Each key with the values that it takes here. A null leaves it unset.
fn choices() -> Vec<(&'static str, Value)> {
    let proxy = |on, port| json!({"enabled": on, "httpProxy": format!("http://p.io:{port}"), "httpsProxy": "http://p.io"});
    vec![
        (
            "cluster.baseDomain",
            json!(["acme.example.io", "b.example.io"]),
        ),
        (
            "cluster.containerRegistry",
            json!([null, "gsoci.azurecr.io", "r.example.io"]),
        ),
        (
            "cluster.registryMirrors",
            json!([null, {"docker.io": ["a.io", "b.io"]}, {"docker.io": ["b.io", "a.io"]}]),
        ),
        (
            "cluster.proxy",
            json!([
                null,
                proxy(false, 1),
                proxy(false, 2),
                proxy(true, 1),
                proxy(true, 2)
            ]),
        ),
        (
            "cluster.cilium.ipamMode",
            json!([null, "kubernetes", "eni"]),
        ),
        ("cluster.kubelet.maxPods", json!([null, 110, 58])),
        (
            "pool.machineImage",
            json!([
                IMAGE,
                IMAGE.replace("4593.2.4", "4593.2.5"),
                IMAGE.replace("1.34.10", "1.34.9")
            ]),
        ),
        (
            "pool.accelerator",
            json!([null, "nvidia-l4", "nvidia-l40s"]),
        ),
        (
            "pool.sizes",
            json!([
                null,
                ["xlarge"],
                ["2xlarge"],
                ["xlarge", "2xlarge"],
                ["4xlarge", "2xlarge", "xlarge"]
            ]),
        ),
        (
            "pool.zones",
            json!([
                null,
                [],
                ["eu-central-1a"],
                ["eu-central-1b"],
                ["eu-central-1a", "eu-central-1b"]
            ]),
        ),
        ("pool.maxGpus", json!([null, 2, 8])),
        ("pool.limits", json!([null, {"cpu": "64"}])),
        (
            "pool.consolidateAfter",
            json!([null, "0s", "30m", "1h", "Never"]),
        ),
        (
            "pool.consolidationPolicy",
            json!([null, "WhenEmpty", "WhenEmptyOrUnderutilized"]),
        ),
        ("pool.volumes.root", json!([null, "15Gi", "20Gi"])),
        ("pool.volumes.log", json!([null, "40Gi"])),
        (
            "pool.volumes.libSource",
            json!([null, "instance-store", "ebs"]),
        ),
        ("pool.volumes.lib", json!([null, "300Gi"])),
        ("pool.volumes.libThroughput", json!([null, 250])),
        ("pool.volumes.libIops", json!([null, 5000])),
        (
            "pool.nvidiaDriver.source",
            json!([null, "flatcar-sysext", "image-build"]),
        ),
        ("pool.nvidiaDriver.branch", json!([null, "570", "550"])),
        (
            "pool.nvidiaDriver.baseURL",
            json!([null, "https://d.example.io/a", "https://d.example.io/a/"]),
        ),
        (
            "pool.prefetchImages",
            json!([
                null,
                [],
                ["a.io/b:1"],
                ["a.io/b:1", "a.io/c:1"],
                ["a.io/c:1", "a.io/b:1"]
            ]),
        ),
        ("pool.prewarm.holdMinutes", json!([null, 30])),
    ]
}

#[test]
#[ignore = "needs .ci/rig"]
fn at_one_chart_version_the_contract_is_never_milder_than_the_rendered_chart() {
    let (mut dice, choices) = (Dice::new(), choices());
    let (mut old, mut new) = (String::new(), String::new());
    let cases = Dice::cases(150);
    for case in 0..cases {
        let mut request = on(
            "property",
            "0.8.0",
            json!({"cluster.name": format!("c{case}")}),
        );
        let mut roll = |request: &mut Value, position: Option<usize>| {
            let (key, values) = &choices[position.unwrap_or_else(|| dice.below(choices.len()))];
            let value = dice.pick(values.as_array().unwrap());
            *request = edited(
                request.take(),
                json!({key.replace("pool.", "pools.0."): value}),
            );
        };
        (0..choices.len()).for_each(|position| roll(&mut request, Some(position)));
        old += &format!("{}\n", generate::without_nulls(request.clone()));
        let before = request.clone();
        while request == before {
            (0..=case % 2).for_each(|_| roll(&mut request, None));
        }
        new += &format!("{}\n", generate::without_nulls(request));
    }
    push("property", "0.8.0");
    let (by_contract, by_chart) = (
        plan(&old, &new, &["-o", "json"]).json(),
        rendered(&old, &new),
    );
    let impact = |pool: &Value| pool["impact"].as_str().unwrap().parse::<Impact>().unwrap();
    let mut seen = std::collections::BTreeSet::new();
    for case in 0..cases {
        let (claimed, real) = (&by_contract["pools"][case], &by_chart["pools"][case]);
        assert!(impact(claimed) >= impact(real), "{claimed:#}\n{real:#}");
        seen.extend((real["rendered"] == true).then(|| impact(real)));
    }
    assert_eq!(seen.len(), 4, "the cases reach only {seen:?}");
}
