//! Sound requests with awkward text, from a fixed seed.

use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

/// Part of every generated credential.
pub const MARK: &str = "S3CR3T";
pub const VERSIONS: [&str; 10] = [
    "0.3.1",
    "0.4.0",
    "0.4.1",
    "0.5.0",
    "0.6.0",
    "0.7.0",
    "0.7.2",
    "0.7.7",
    "0.8.0",
    "0.8.0+b.1",
];

#[rustfmt::skip]
pub const AWKWARD: &[&str] = &[
    "", " ", "yes", "No", "on", "OFF", "y", "n", "True", "null", "~", "0123", "0189", "012345678901", "0o17", "0b11",
    "0x1F", "1e3", "1_000", "1234e56", "1.30", "1.", ".5", "+1", "-1", "9007199254740993", "2026-01-01", ".inf", ".nan",
    "2001-12-14t21:59:43.10-05:00", "1:30", "=", "<<", "1.30.2", "a: b", "a #b", "a:", "- a", "? a", "*a", "&a", "!a",
    "|", ">", "%a", "@a", "`a`", "'", "\"", "\\", "a\\/b", "{a}", "[a]", "---", "...", "a\n", "a\nb", "a\n\nb\n", "a\n\n",
    "\na\n", " a\n", "a\n b\n", "a\n---\n# b\n", "a \n", "\t", "a\r\n", "\u{1}", "\u{1b}[0m", "\u{a0}", "\u{2028}", "a\u{feff}", "é", "🧪",
    "${HOME}", "$$", "$${a}", "$a", "%{a}", "%%{a}", "{{ a }}", "fn::join", "//",
];

pub fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0x6770_7500),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn sample<T: std::fmt::Debug>(strategy: impl Strategy<Value = T>, count: usize) -> Vec<T> {
    let mut runner = TestRunner::new(config(1));
    (0..count)
        .map(|_| strategy.new_tree(&mut runner).unwrap().current())
        .collect()
}

pub fn text() -> impl Strategy<Value = String> {
    prop_oneof![
        3 => select(AWKWARD).prop_map(String::from),
        1 => vec(select(AWKWARD), 2..4).prop_map(|parts| parts.concat()),
        1 => "[ -~]{1,8}",
        1 => "[0-9][-+._:0-9a-fxoTZ]{0,6}",
    ]
}

fn label_word() -> impl Strategy<Value = &'static str> {
    select(
        &[
            "on",
            "no",
            "y",
            "null",
            "1.30",
            "010",
            "1e3",
            "0x1f",
            "2026-01-01",
            "1_000",
            "team-a",
        ][..],
    )
}

pub fn without_nulls(mut value: Value) -> Value {
    if let Value::Object(map) = &mut value {
        map.retain(|_, value| !value.is_null());
        for value in map.values_mut() {
            *value = without_nulls(value.take());
        }
    }
    for item in value.as_array_mut().into_iter().flatten() {
        *item = without_nulls(item.take());
    }
    value
}

prop_compose! {
    fn cluster()(
        name in "c[a-z0-9]{1,8}",
        uid in option::of(Just(super::UID)),
        mirrors in option::of(btree_map("[a-z]{2,5}\\.io", subsequence(vec!["m.io", "no", "10.0.0.1:5000"], 1..=3), 0..3)),
        login in option::weighted(0.4, (text(), text())),
        proxy in option::weighted(0.4, (any::<bool>(), any::<bool>(), option::of(select(&["", "on", "*.a.io, 10.0.0.0/8"][..])))),
        ipam in option::of(select(&["eni", "kubernetes"][..])),
        max_pods in option::of(16..999u32),
        teleport in option::of(Just(true)),
    ) -> Value {
        let proxy = proxy.map(|(enabled, has_login, no_proxy)| {
            let url = format!("http://{}proxy.example.io:3128", if has_login { format!("u:{MARK}!@") } else { String::new() });
            json!({"enabled": enabled, "httpProxy": url, "httpsProxy": "http://proxy.example.io", "noProxy": no_proxy})
        });
        json!({
            "name": name, "organization": "acme", "baseDomain": "acme.example.io", "managementCluster": "gazelle",
            "controlPlaneVersion": "v1.34.12", "uid": uid, "registryMirrors": mirrors, "proxy": proxy,
            "registryCredentials": login.map(|(user, password)| json!({"m.io": {"username": user, "password": password + MARK}})),
            "cilium": ipam.map(|mode| json!({"ipamMode": mode})), "kubelet": max_pods.map(|pods| json!({"maxPods": pods})),
            "teleport": teleport.map(|enabled| json!({"enabled": enabled})),
        })
    }
}

prop_compose! {
    fn pool(versions: &'static [&'static str])(
        version in select(versions),
        (digest, signer) in (option::of("sha256:[0-9a-f]{64}"), option::weighted(0.2, text())),
        accelerator in option::of(select(&["nvidia-l4", "nvidia-a10g", "nvidia-t4", "nvidia-l40s"][..])),
        (gpus, cpu) in (option::of(4..64u32), option::of(select(&["64", "1e3", "96000m"][..]))),
        sizes in option::of(subsequence(vec!["xlarge", "2xlarge", "8xlarge", "12xlarge"], 1..=4)),
        zones in option::of(subsequence(vec!["eu-central-1a", "eu-central-1b"], 0..=2)),
        after in option::of(select(&["0s", "10m", "1h30m", "Never"][..])),
        (root, throughput, source) in (option::of(15..99u32), option::of(125..=1000u32), option::of(select(&["ebs", "instance-store"][..]))),
        driver in option::of((select(&["flatcar-sysext", "image-build"][..]), select(&["535", "570-open"][..]))),
        (minutes, policy, images) in (option::of(1..=1440u32), option::of(Just("WhenEmpty")), option::of(Just(["a.io/b:1.30", "docker.io/library/busybox:1"]))),
        global in option::weighted(0.3, btree_map(text().prop_filter("a merge key", |key| key != "<<"), text(), 1..4)),
    ) -> Value {
        let since = |first: &str, value: Value| if version >= first { value } else { Value::Null };
        let verify = signer.map(|signer| json!({"provider": "cosign", "matchOIDCIdentity": [{"issuer": "^a$", "subject": format!("^{signer}$")}]}));
        json!({
            "machineImage": super::IMAGE, "chart": {"version": version, "digest": digest, "verify": verify},
            "accelerator": accelerator, "maxGpus": gpus, "limits": cpu.map(|cpu| json!({"cpu": cpu})), "sizes": sizes,
            "consolidateAfter": after, "zones": since("0.5.0", json!(zones)),
            "volumes": root.map(|root| json!({
                "root": format!("{root}Gi"), "libThroughput": since("0.4.0", json!(throughput)), "libSource": since("0.7.0", json!(source)),
            })),
            "nvidiaDriver": since("0.6.0", json!(driver.map(|(source, branch)| json!({"source": source, "branch": branch})))),
            "prewarm": since("0.4.0", json!(minutes.map(|minutes| json!({"holdMinutes": minutes})))),
            "consolidationPolicy": since("0.7.7", json!(policy)), "prefetchImages": since("0.8.0", json!(images)),
            "extraValues": global.map(|global| json!({"global": global})),
        })
    }
}

prop_compose! {
    fn release()(
        labels in option::of(btree_map(label_word(), label_word(), 0..3)),
        annotations in option::of(btree_map(select(&["on", "no", "y", "note", "a.io/1e3"][..]), text(), 0..4)),
        account in option::of(select(&["", "on", "1e3"][..])),
        flux in option::of(select(&["2.6", "2.7", "v2.8.1"][..])),
        (interval, timeout) in (option::of(Just("1h30m")), option::of(Just("1.5m"))),
        drift in option::of(select(&["enabled", "warn", "disabled"][..])),
        depends_on in option::of(any::<bool>()),
    ) -> Value {
        json!({
            "labels": labels, "annotations": annotations, "serviceAccountName": account, "fluxVersion": flux,
            "interval": interval, "timeout": timeout, "driftDetection": drift.map(|mode| json!({"mode": mode})), "dependsOn": depends_on,
        })
    }
}

prop_compose! {
    fn companions()(
        operator in option::weighted(0.4, (select(&["flatcar", "preinstalled"][..]), option::of((select(&["timeSlicing", "mps"][..]), 2..=48u32)))),
        serving in option::weighted(0.4, (text(), any::<bool>(), option::of(label_word()))),
    ) -> (Value, Value) {
        let operator = operator.map(|(shape, sharing)| {
            let (mode, replicas) = sharing.map_or(("mps", Value::Null), |(mode, replicas)| (mode, json!({"replicas": replicas})));
            json!({"chart": {"version": "1.3.0"}, "shape": shape, mode: replicas})
        });
        let serving = serving.map(|(client, cache, generation)| super::edited(super::serving(), json!({
            "identity.clientId": if client.is_empty() { "models" } else { &client }, "cache": cache,
            "gpuPool": generation.map(|value| json!({"nodeSelector": {"nvidia.com/generation": value}})),
        })));
        (json!(operator), json!(serving))
    }
}

prop_compose! {
    /// A sound request whose pools pin one of `versions`.
    pub fn request_for(versions: &'static [&'static str])(
        cluster in cluster(), pools in vec(pool(versions), 1..4), release in option::of(release()), (operator, serving) in companions(),
    ) -> Value {
        let named = |(index, pool)| without_nulls(super::edited(pool, json!({"name": format!("gpu-0{index}")})));
        let pools: Vec<Value> = pools.into_iter().enumerate().map(named).collect();
        without_nulls(json!({"cluster": cluster, "pools": pools, "release": release, "operator": operator, "serving": serving}))
    }
}

pub fn request() -> impl Strategy<Value = Value> {
    request_for(&VERSIONS)
}

/// Seeded choices, for tests whose cases are too slow to shrink. `CASES` and `SEED` vary a run.
pub struct Dice(TestRunner);

impl Dice {
    pub fn new() -> Self {
        let mut config = config(1);
        if let Ok(seed) = std::env::var("SEED") {
            config.rng_seed = RngSeed::Fixed(seed.parse().unwrap());
        }
        Self(TestRunner::new(config))
    }

    pub fn cases(usual: usize) -> usize {
        std::env::var("CASES").map_or(usual, |cases| cases.parse().unwrap())
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (0..limit).new_tree(&mut self.0).unwrap().current()
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
