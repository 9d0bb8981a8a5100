//! What a change does to a pool.

use gpu_pool_composer::Source;
use gpu_pool_composer::plan::{Impact, Plan, plan};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::chart_keys::{chart_keys, place_in_request};
use crate::support::files::{pair, stream};
use crate::support::*;

pub fn planned(old: impl ToString, new: impl ToString) -> Plan {
    plan(&source(old), &source(new)).unwrap_or_else(|findings| panic!("{findings}"))
}

/// The plan from a request with `base` to the same with `change`.
fn change(base: &Value, change: &Value) -> Plan {
    planned(
        request(base.clone()),
        edited(request(base.clone()), change.clone()),
    )
}

/// For each key of the contract: where a request sets it, what else must hold, a new value, and the
/// impact.
fn table() -> Vec<(&'static str, Value, Value, Impact)> {
    use Impact::{
        DeletesPool, InPlace, MayReplaceNodes as May, None as Nothing, ReplacesNodes as Replaces,
    };
    let none = || json!({});
    let proxy = || json!({"cluster.proxy": {"enabled": true, "httpProxy": "http://a", "httpsProxy": "http://a"}});
    let (ebs, old) = (
        || json!({"pools.0.volumes.libSource": "ebs"}),
        || json!({"pools.0.chart.version": "0.7.0"}),
    );
    vec![
        ("cluster.name", none(), json!("wc2"), DeletesPool),
        (
            "cluster.organization",
            json!({"cluster.namespace": "org-acme"}),
            json!("other"),
            InPlace,
        ),
        ("cluster.baseDomain", none(), json!("b.io"), May),
        (
            "cluster.baseDomain",
            json!({"pools.0.chart.version": "0.7.0", "cluster.teleport.enabled": false}),
            json!("b.io"),
            Nothing,
        ),
        ("cluster.managementCluster", none(), json!("heron"), May),
        ("cluster.containerRegistry", none(), json!("r.io"), May),
        (
            "cluster.registryMirrors",
            json!({"cluster.registryMirrors.a": ["b", "c"]}),
            json!({"a": ["c", "b"]}),
            May,
        ),
        (
            "cluster.registryCredentials",
            none(),
            json!({"a.io": {"password": "x"}}),
            Nothing,
        ),
        ("cluster.proxy.enabled", proxy(), json!(false), May),
        (
            "cluster.proxy.httpProxy",
            proxy(),
            json!("http://u:p@b"),
            May,
        ),
        ("cluster.proxy.httpsProxy", proxy(), json!("http://b"), May),
        ("cluster.proxy.noProxy", proxy(), json!("svc"), May),
        ("cluster.proxy.noProxy", none(), json!("svc"), Nothing),
        ("cluster.cilium.ipamMode", none(), json!("eni"), May),
        ("cluster.kubelet.maxPods", none(), json!(50), May),
        ("cluster.kubelet.maxPods", none(), json!(110), Nothing),
        ("cluster.teleport.enabled", old(), json!(false), May),
        (
            "cluster.controlPlaneVersion",
            none(),
            json!("1.35.1"),
            Nothing,
        ),
        ("pools.0.name", none(), json!("other"), DeletesPool),
        (
            "pools.0.kubernetesVersion",
            none(),
            json!("1.34.10"),
            Nothing,
        ),
        (
            "pools.0.machineImage",
            none(),
            json!(IMAGE.replace("4593", "4628")),
            Replaces,
        ),
        ("pools.0.accelerator", none(), json!("nvidia-t4"), Replaces),
        (
            "pools.0.sizes",
            none(),
            json!(["8xlarge", "4xlarge", "2xlarge", "xlarge"]),
            InPlace,
        ),
        (
            "pools.0.sizes",
            none(),
            json!(["xlarge", "2xlarge", "4xlarge"]),
            Nothing,
        ),
        ("pools.0.sizes", none(), json!(["xlarge"]), May),
        ("pools.0.sizes", none(), json!(["8xlarge"]), Replaces),
        ("pools.0.zones", none(), json!(["us-east-1a"]), May),
        (
            "pools.0.zones",
            json!({"pools.0.zones": ["us-east-1a"]}),
            json!([]),
            InPlace,
        ),
        ("pools.0.minSize", none(), json!(0), Nothing),
        ("pools.0.maxGpus", none(), json!(1), InPlace),
        ("pools.0.consolidateAfter", none(), json!("1h"), InPlace),
        (
            "pools.0.consolidateAfter",
            json!({"pools.0.consolidationPolicy": "WhenEmptyOrUnderutilized"}),
            json!("5m"),
            May,
        ),
        (
            "pools.0.consolidationPolicy",
            none(),
            json!("WhenEmptyOrUnderutilized"),
            May,
        ),
        (
            "pools.0.consolidationPolicy",
            json!({"pools.0.consolidateAfter": "Never"}),
            json!("WhenEmptyOrUnderutilized"),
            InPlace,
        ),
        (
            "pools.0.consolidationPolicy",
            json!({"pools.0.consolidationPolicy": "WhenEmptyOrUnderutilized"}),
            json!("WhenEmpty"),
            InPlace,
        ),
        (
            "pools.0.consolidateAfter",
            json!({"pools.0.consolidateAfter": "Never", "pools.0.consolidationPolicy": "WhenEmptyOrUnderutilized"}),
            json!("1h"),
            May,
        ),
        ("pools.0.volumes.root", none(), json!("20Gi"), Replaces),
        ("pools.0.volumes.log", none(), json!("20Gi"), Replaces),
        ("pools.0.volumes.libSource", none(), json!("ebs"), Replaces),
        ("pools.0.volumes.lib", none(), json!("1Ti"), Nothing),
        (
            "pools.0.volumes.lib",
            json!({"pools.0.chart.version": "0.6.0"}),
            json!("1Ti"),
            Replaces,
        ),
        ("pools.0.volumes.libIops", ebs(), json!(5000), Replaces),
        ("pools.0.volumes.libThroughput", ebs(), json!(125), Replaces),
        (
            "pools.0.prewarm.enabled",
            json!({"cluster.name": "gazelle"}),
            json!(true),
            Nothing,
        ),
        ("pools.0.prewarm.holdMinutes", none(), json!(5), Nothing),
        ("pools.0.prewarm.image", none(), json!("busybox"), Nothing),
        (
            "pools.0.prewarm.priorityClassName",
            none(),
            json!("low"),
            Nothing,
        ),
        (
            "pools.0.nvidiaDriver.source",
            none(),
            json!("image-build"),
            May,
        ),
        ("pools.0.nvidiaDriver.branch", none(), json!("550"), May),
        (
            "pools.0.nvidiaDriver.branch",
            json!({"pools.0.nvidiaDriver.source": "image-build"}),
            json!("550"),
            Nothing,
        ),
        (
            "pools.0.nvidiaDriver.baseURL",
            json!({"pools.0.nvidiaDriver.baseURL": "https://a/b"}),
            json!("https://a/b/"),
            Nothing,
        ),
        ("pools.0.prefetchImages", none(), json!(["busybox"]), May),
        (
            "pools.0.chart.version",
            json!({"pools.0.chart.version": "0.7.7"}),
            json!("0.7.9"),
            May,
        ),
        (
            "pools.0.chart.version",
            json!({"pools.0.chart.version": "0.6.0"}),
            json!("0.7.0"),
            Replaces,
        ),
        (
            "pools.0.chart.version",
            json!({"pools.0.chart.version": "0.3.1"}),
            json!("0.4.0"),
            Replaces,
        ),
        (
            "pools.0.chart.digest",
            none(),
            json!(format!("sha256:{}", "a".repeat(64))),
            Nothing,
        ),
        (
            "pools.0.chart.digest",
            json!({"pools.0.chart.digest": format!("sha256:{}", "b".repeat(64))}),
            json!(format!("sha256:{}", "a".repeat(64))),
            May,
        ),
        ("pools.0.chart.url", none(), json!("oci://r.io/fork"), May),
        (
            "pools.0.extraValues.pool.spot",
            json!({"pools.0.chart.version": "0.9.0"}),
            json!(true),
            May,
        ),
        ("cluster.namespace", none(), json!("other"), DeletesPool),
    ]
}

#[test]
fn each_change_has_its_measured_impact() {
    for (path, base, value, impact) in table() {
        let plan = change(&base, &json!({path: value}));
        assert_eq!(plan.impact(), impact, "{path} = {value} on {base}:\n{plan}");
    }
}

#[test]
fn every_key_of_the_contract_is_in_the_table() {
    for key in chart_keys() {
        let key = place_in_request(&key).replace("maxSize", "maxGpus");
        assert!(
            table().iter().any(|(path, ..)| *path == key),
            "{key} has no impact on record"
        );
    }
}

#[test]
fn a_chart_bump_says_which_defaults_move() {
    let plan = change(
        &json!({"pools.0.chart.version": "0.6.0"}),
        &json!({"pools.0.chart.version": "0.8.0"}),
    )
    .to_string();
    assert!(
        plan.contains(
            "the chart's default for pool.volumes.libSource moves from \"ebs\" to \
             \"instance-store\""
        ),
        "{plan}"
    );
    assert!(
        plan.contains("pool.consolidateAfter moves from \"10m\" to a value that is not known"),
        "{plan}"
    );
    let held = json!({"pools.0.chart.version": "0.7.0", "pools.0.volumes.libSource": "ebs"});
    assert_eq!(
        change(&json!({"pools.0.chart.version": "0.6.0"}), &held).impact(),
        Impact::MayReplaceNodes
    );
}

#[test]
fn the_old_chart_with_the_new_values_counts_unless_its_schema_refuses_them() {
    let held = json!({"pools.0.chart.version": "0.7.0", "pools.0.volumes.libSource": "ebs"});
    let old = json!({"pools.0.chart.version": "0.6.0", "pools.0.volumes": null});
    let back = change(&held, &old).to_string();
    assert!(
        back.contains(
            "the old chart with the new values for a moment, in which pool.volumes.libSource"
        ),
        "{back}"
    );
    let forth = change(&old, &held).to_string();
    assert!(
        forth.contains("the new chart with the old values") && !forth.contains("the old chart"),
        "{forth}"
    );
}

#[test]
fn a_default_that_is_not_known_is_no_ground_to_call_a_change_harmless() {
    let busy = json!({"pools.0.consolidationPolicy": "WhenEmptyOrUnderutilized"});
    for after in ["10m", "30m"] {
        let spelt_out = json!({"pools.0.consolidateAfter": after});
        assert_eq!(change(&json!({}), &spelt_out).impact(), Impact::InPlace);
        assert_eq!(change(&busy, &spelt_out).impact(), Impact::MayReplaceNodes);
    }
    let known = edited(busy, json!({"pools~0~chart~version": "0.7.7"}));
    assert_eq!(
        change(&known, &json!({"pools.0.consolidateAfter": "10m"})).impact(),
        Impact::None
    );
}

#[test]
fn a_change_that_several_pools_share_is_shown_once_below_their_names() {
    let pools = |sizes: &[&str]| json!({"pools": (["gpu-a", "gpu-b"].map(|it| edited(pool(it), json!({"sizes": sizes}))))});
    let text = change(&pools(&["xlarge"]), &pools(&["2xlarge"])).to_string();
    assert!(
        text.starts_with("~ HelmRelease org-acme/wc1-gpu-a\n~ HelmRelease org-acme/wc1-gpu-b\n-  "),
        "{text}"
    );
    assert!(
        text.contains(
            "pool wc1-gpu-a: replaces-nodes\npool wc1-gpu-b: replaces-nodes\n  pool.sizes"
        ),
        "{text}"
    );
    assert_eq!(text.matches("2xlarge").count(), 2, "{text}");
}

#[test]
fn a_plan_reads_like_a_diff() {
    let expected = "\
~ HelmRelease org-acme/wc1-gpu-l4
-     spec.values.pool.maxSize[\"nvidia.com/gpu\"]: \"4\"
+     spec.values.pool.maxSize[\"nvidia.com/gpu\"]: \"2\"
+ OCIRepository org-acme/wc1-large
+ HelmRelease org-acme/wc1-large

pool wc1-gpu-l4: in-place
  pool.maxSize changes from {\"nvidia.com/gpu\":\"4\"} to {\"nvidia.com/gpu\":\"2\"}: a lower \
                    limit only stops growth, and removes no node; while the pool is over it, no \
                    busy node that has drifted is replaced
  ceiling    not known: the region is not known

pool wc1-large: creates-pool
  the release is new
  instances  g6.12xlarge (4 x nvidia-l4)
  at most    1 node, 4 GPUs
  label      giantswarm.io/machine-pool=wc1-large
  taint      nvidia.com/gpu:NoSchedule
  renders    MachinePool wc1-large, KubeadmConfig wc1-large-<hash>, KarpenterMachinePool wc1-large
  ceiling    not known: the region is not known
";
    let plan = change(
        &json!({}),
        &json!({"pools.0.maxGpus": 2, "pools.1": edited(pool("large"), json!({"sizes": ["12xlarge"]}))}),
    );
    assert_eq!(plan.to_string(), expected);
    assert!(format!("{plan:#}").contains("\x1b[32m+ HelmRelease"));
}

#[test]
fn a_changed_credential_shows_as_changed_and_never_as_text() {
    let with = |password: &str| {
        let proxy = json!({"enabled": true, "httpProxy": format!("http://u:{password}@p.io"), "httpsProxy": "http://p.io"});
        let composed = request(
            json!({"cluster.proxy": proxy, "cluster.registryCredentials.a.password": password}),
        );
        let inline = json!({"1.spec.values.cluster.proxy": proxy, "1.spec.values.cluster.registryCredentials.a.password": password});
        [composed.to_string(), stream(&pair(inline))]
    };
    for (old, new) in with("hunter2").into_iter().zip(with("hunter3")) {
        let plan = planned(old, new);
        assert_eq!(
            (plan.objects.len(), plan.impact()),
            (1, Impact::MayReplaceNodes)
        );
        assert!(
            !format!("{plan} {}", json!(plan)).contains("hunter"),
            "{plan}"
        );
    }
}

#[test]
fn faults_block_the_new_state_and_never_the_old() {
    let (faulty, sound) = (
        request(json!({"pools.0.accelerator": "nvidia-l5", "pools.0.colour": 1})),
        request(json!({})),
    );
    let fixing = planned(&faulty, &sound);
    assert_eq!(
        (
            &fixing.objects[0].changes[0][..],
            fixing.findings.len(),
            fixing.findings.has_errors()
        ),
        ("spec.values.pool.accelerator", 2, false)
    );
    assert_eq!(planned("a: [", &sound).impact(), Impact::CreatesPool);
    assert!(plan(&source(sound), &source(faulty)).is_err());
}

#[test]
fn pinning_a_range_changes_the_chart_unless_flux_runs_that_version() {
    let impact = |status: Value| {
        planned(
            stream(&pair(
                json!({"0.spec.ref": {"semver": "0.x"}, "1.status": status}),
            )),
            request(json!({})),
        )
        .impact()
    };
    let running = |version| json!({"history": [{"chartVersion": version}]});
    assert_eq!(
        [
            impact(json!({})),
            impact(running("0.8.0+0123456789ab")),
            impact(running("0.6.0"))
        ],
        [Impact::MayReplaceNodes, Impact::None, Impact::ReplacesNodes]
    );
}

#[test]
fn server_defaults_and_a_controllers_spelling_are_no_change() {
    let live = json!({
        "0.spec.provider": "generic", "0.spec.timeout": "1m0s", "1.spec.interval": "10m0s", "1.spec.uninstall.deletionPropagation": "background",
        "1.metadata.finalizers": ["finalizers.fluxcd.io"], "1.metadata.labels.kustomize~toolkit~fluxcd~io/name": "flux", "1.status": {"observedGeneration": 2},
    });
    assert!(planned(stream(&pair(live)), request(json!({}))).is_empty());
}

proptest! {
    #![proptest_config(generate::config(100))]

    #[test]
    fn a_state_does_not_differ_from_itself(request in generate::request()) {
        let request = edited(request, json!({"cluster.uid": null}));
        let composition = composed(&request);
        let folder: Vec<_> = composition.update_folder(&[], false).unwrap().write.into_iter().map(|(name, text)| Source::new(name, text)).collect();
        let forms = [source(&request).to_vec(), source(composition.to_yaml()).to_vec(), folder];
        for (old, new) in [(0, 0), (0, 1), (1, 1), (2, 0), (1, 2)] {
            let plan = plan(&forms[old], &forms[new]).unwrap();
            prop_assert!(plan.is_empty() && plan.pools.iter().all(|pool| pool.reasons.is_empty()), "{plan:?}");
        }
    }
}
