//! What is asked of Helm, and what is made of its output. `tests/real` has the real Helm.

use gpu_pool_composer::plan::{
    Impact, Plan, RenderJob, RenderOutput, RenderOutputs, plan_rendered, render_jobs,
};
use gpu_pool_composer::repository::Repository;
use gpu_pool_composer::{Source, Verdict};
use serde_json::{Value, json};

use crate::memory_cluster::{assert_refused, assert_warns};
use crate::support::files::pool_file;
use crate::support::*;
use crate::workload_objects::karpenter_pool;

const JOB: &str = "{apiVersion: batch/v1, kind: Job, metadata: {name: a}}";

fn state(changes: Value) -> Repository {
    Repository::new(source(pool_file(changes)))
}

fn bumped(changes: Value) -> Value {
    edited(changes, json!({"0~spec~ref~tag": "0.8.1"}))
}

fn jobs(old: Value, new: Value) -> Vec<RenderJob> {
    render_jobs(&state(old), &state(new), &[]).unwrap()
}

/// The plan if chart 0.8.0 prints the first text and any other the second.
fn planned(old: Value, new: Value, printed: [Result<&str, &str>; 2]) -> Result<Plan, Verdict> {
    let mut outputs = RenderOutputs::default();
    for job in jobs(old.clone(), new.clone()) {
        let answer = printed[usize::from(!job.chart.admits("0.8.0"))];
        outputs.add(
            &job.id,
            answer.map(|it| RenderOutput::new("pool", true, it.as_bytes()).with_files(&[])),
        );
    }
    plan_rendered(&state(old), &state(new), &[], &outputs)
}

pub fn bump_between(before: Value, after: Value) -> Plan {
    let printed = [before.to_string(), after.to_string()];
    planned(
        json!({}),
        bumped(json!({})),
        [Ok(&printed[0]), Ok(&printed[1])],
    )
    .unwrap()
}

#[test]
fn a_job_without_an_answer_leaves_the_contracts_verdict_and_says_so() {
    let (old, new) = (state(json!({})), state(bumped(json!({}))));
    let plan = plan_rendered(&old, &new, &[], &RenderOutputs::default()).unwrap();
    assert_eq!(
        (plan.impact(), plan.pools[0].rendered),
        (Impact::MayReplaceNodes, false)
    );
    assert_warns(&plan.findings, "not-seen", "its chart was not available");
}

#[test]
fn an_output_without_objects_is_a_failure_and_not_an_equal_render() {
    for printed in ["", "# Source: a\n", "a: ["] {
        let refused = planned(json!({}), bumped(json!({})), [Ok(printed); 2]).unwrap_err();
        assert_refused(
            Err::<(), _>(refused.findings),
            "render-failed",
            "wc1-gpu-l4",
        );
    }
}

#[test]
fn equal_renders_prove_nothing_where_flux_has_other_values() {
    let doubts = [
        json!({"1.spec.valuesFrom": [{"kind": "Secret", "name": "wc1-gpu-l4-values"}]}),
        json!({"1.spec.values.cluster.baseDomain": "${DOMAIN}"}),
        json!({"1.spec.upgrade.preserveValues": true}),
    ];
    for doubt in doubts {
        let plan = planned(doubt.clone(), bumped(doubt.clone()), [Ok(JOB); 2]).unwrap();
        assert_eq!(plan.impact(), Impact::MayReplaceNodes, "{doubt}");
        assert_warns(&plan.findings, "not-seen", "rests on the contract");
        let failing = planned(doubt.clone(), bumped(doubt), [Ok(JOB), Err("no")]).unwrap();
        assert_warns(&failing.findings, "render-failed", "perhaps only because");
    }
}

#[test]
fn equal_renders_prove_nothing_if_a_part_of_a_post_renderer_was_left_out() {
    let renderers = [
        json!({"kustomize": {"patchesStrategicMerge": [{"kind": "Job"}]}}),
        json!({"kustomize": {"patches": [{"patch": "[]", "options": {}}]}}),
        json!({"script": "a"}),
    ];
    for renderer in renderers {
        let old = json!({"1.spec.postRenderers": [renderer]});
        let plan = planned(old, bumped(json!({})), [Ok(JOB); 2]).unwrap();
        assert_eq!(plan.impact(), Impact::MayReplaceNodes, "{renderer}");
        assert_warns(&plan.findings, "not-seen", "a post-renderer has a key");
    }
}

#[test]
fn a_field_that_no_render_shows_keeps_its_impact() {
    let forced = bumped(json!({"1.spec.upgrade.force": true}));
    assert_eq!(
        planned(json!({}), forced, [Ok(JOB); 2]).unwrap().impact(),
        Impact::MayReplaceNodes
    );
}

#[test]
fn the_chart_to_render_is_the_one_that_flux_would_take() {
    let digest = |digit: &str| format!("sha256:{}", digit.repeat(64));
    let charts = |old, new| {
        let pins = jobs(old, new)
            .into_iter()
            .map(|it| json!([it.chart.version, it.chart.digest]));
        let mut pins: Vec<Value> = pins.collect();
        pins.sort_by_key(Value::to_string);
        pins.dedup();
        json!(pins)
    };
    let limit = json!({"1.spec.values.pool.maxSize.nvidia~com/gpu": "8"});
    let pinned = json!({"0.spec.ref.digest": digest("a")});
    let stale = bumped(edited(limit, json!({"0~spec~ref~digest": digest("a")})));
    assert_eq!(charts(pinned, stale), json!([["0.8.0", digest("a")]]));

    // A dump that was edited still has the status of the old chart.
    let fetched = json!({"0.status.artifact.revision": format!("0.8.0@{}", digest("a"))});
    assert_eq!(
        charts(fetched.clone(), bumped(fetched)),
        json!([["0.8.0", digest("a")], ["0.8.1", null]])
    );
    assert_eq!(
        charts(json!({}), json!({"1.spec.interval": "1h"})),
        json!([])
    );
}

#[test]
fn a_long_release_name_is_shortened_as_flux_does() {
    let namespace = "a-namespace-whose-name-is-as-long-as-this-one";
    let unnamed = json!({"1.spec.releaseName": null, "1.spec.targetNamespace": namespace});
    let job = jobs(unnamed.clone(), bumped(unnamed)).remove(0);
    assert_eq!(
        job.release_name,
        "a-namespace-whose-name-is-as-long-as-thi-6a7fb8f3c30a"
    );
    assert_eq!(job.namespace, namespace);
}

#[test]
fn a_job_shows_no_values_in_debug() {
    let secret = json!({"1.spec.values.global.token": "hunter22"});
    let jobs = jobs(secret.clone(), bumped(secret));
    assert!(jobs[0].values.contains("hunter22") && !format!("{jobs:?}").contains("hunter22"));
}

#[test]
fn any_difference_in_the_bootstrap_counts_even_if_it_has_no_line_to_show() {
    let with = |files: Value| json!({"apiVersion": "bootstrap.cluster.x-k8s.io/v1beta2", "kind": "KubeadmConfig", "metadata": {"name": "a"}, "spec": {"files": files}});
    let file = |path, content| json!({"path": path, "encoding": "gzip+base64", "content": content});
    let cases = [
        (
            json!([file("/a", "1"), file("/b", "1")]),
            json!({"part": "the list of files", "lines": []}),
        ),
        (
            json!([file("/b", "2"), file("/a", "1")]),
            json!({"part": "file /b", "lines": []}),
        ),
        (
            json!([
                edited(file("/b", "1"), json!({"permissions": "0755"})),
                file("/a", "1")
            ]),
            json!({"part": "file /b", "lines": ["+ (permissions: \"0755\")"]}),
        ),
    ];
    for (files, change) in cases {
        let plan = bump_between(with(json!([file("/b", "1"), file("/a", "1")])), with(files));
        assert_eq!(plan.impact(), Impact::MayReplaceNodes);
        assert_eq!(json!(plan.pools[0].bootstrap), json!([change]));
    }
}

#[test]
fn only_known_places_of_known_kinds_are_harmless_and_an_unknown_value_is_not_shown() {
    let object = |api_version, kind, changes| {
        edited(
            json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}}),
            changes,
        )
    };
    let karpenter = (
        "infrastructure.cluster.x-k8s.io/v1alpha1",
        "KarpenterMachinePool",
    );
    let cases = [
        (karpenter, "metadata.labels.helm~sh/chart", Impact::None),
        (
            karpenter,
            "metadata.labels.giantswarm~io/organization",
            Impact::InPlace,
        ),
        (
            karpenter,
            "metadata.labels.cluster~x-k8s~io/watch-filter",
            Impact::MayReplaceNodes,
        ),
        (
            karpenter,
            "metadata.labels.example~io/team",
            Impact::InPlace,
        ),
        (karpenter, "metadata.annotations.a", Impact::MayReplaceNodes),
        (
            karpenter,
            "spec.nodePool.template.spec.requirements",
            Impact::MayReplaceNodes,
        ),
        (
            ("other.io/v1", karpenter.1),
            "spec.nodePool.limits.cpu",
            Impact::MayReplaceNodes,
        ),
        (
            ("v1", "Secret"),
            "stringData.token",
            Impact::MayReplaceNodes,
        ),
    ];
    for ((api_version, kind), path, impact) in cases {
        let [before, after] =
            ["old-text", "new-text"].map(|it| object(api_version, kind, json!({path: it})));
        let plan = bump_between(before, after);
        assert_eq!(plan.impact(), impact, "{path}");
        assert!(
            impact == Impact::InPlace || !plan.to_string().contains("new-text"),
            "{plan}"
        );
    }
}

#[test]
fn what_karpenter_hashes_alike_replaces_no_node() {
    let before = karpenter_pool("org-acme", "wc1-gpu-l4", IMAGE);
    let taints = before["spec"]["nodePool"]["template"]["spec"]["startupTaints"].clone();
    let with_disk = |size| {
        edited(
            before.clone(),
            json!({"spec.ec2NodeClass.blockDeviceMappings.0.ebs.volumeSize": size}),
        )
    };
    assert_eq!(
        bump_between(with_disk("1024Gi"), with_disk("1Ti")).impact(),
        Impact::InPlace
    );
    for (path, value, impact) in [
        (
            "nodePool.template.spec.startupTaints",
            json!([taints[1], taints[0]]),
            Impact::InPlace,
        ),
        (
            "nodePool.template.spec.taints.0.value",
            json!(""),
            Impact::InPlace,
        ),
        (
            "nodePool.template.spec.terminationGracePeriod",
            json!("1800s"),
            Impact::InPlace,
        ),
        (
            "ec2NodeClass.metadataOptions.httpEndpoint",
            json!("enabled"),
            Impact::InPlace,
        ),
        (
            "nodePool.template.metadata.labels.empty",
            json!(""),
            Impact::ReplacesNodes,
        ),
        (
            "nodePool.template.metadata.labels.helm~sh/chart",
            json!("a"),
            Impact::ReplacesNodes,
        ),
        (
            "nodePool.template.metadata.annotations.a",
            json!("a"),
            Impact::MayReplaceNodes,
        ),
        (
            "ec2NodeClass.amiSelectorTerms.0.name",
            json!("another"),
            Impact::ReplacesNodes,
        ),
        (
            "ec2NodeClass.amiSelectorTerms.1",
            json!({"name": "another"}),
            Impact::MayReplaceNodes,
        ),
    ] {
        let after = edited(before.clone(), json!({format!("spec.{path}"): value}));
        assert_eq!(
            bump_between(before.clone(), after).impact(),
            impact,
            "{path}"
        );
    }
}

#[test]
fn a_machine_pool_that_is_a_hook_is_deleted() {
    let plain = json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "MachinePool", "metadata": {"name": "a"}});
    let hook = edited(
        plain.clone(),
        json!({"metadata.annotations": {"helm.sh/hook": "post-upgrade"}}),
    );
    for before in [plain, hook.clone()] {
        assert_eq!(
            bump_between(before, hook.clone()).impact(),
            Impact::DeletesPool
        );
    }
}

#[test]
fn the_ceiling_goes_by_the_limits_that_are_rendered() {
    let before = karpenter_pool("org-acme", "wc1-gpu-l4", IMAGE);
    let zoned = json!({"1.spec.values.pool.zones": ["eu-central-1a"]});
    let costs = |change: Value| {
        let printed = [
            before.to_string(),
            edited(before.clone(), change).to_string(),
        ];
        let plan = planned(
            zoned.clone(),
            bumped(zoned.clone()),
            [Ok(&printed[0]), Ok(&printed[1])],
        );
        let pool = plan.unwrap().pools.remove(0);
        (
            pool.previous_cost.unwrap().ceiling_per_month_usd.unwrap(),
            pool.cost.unwrap(),
        )
    };
    let (old, new) = costs(json!({"spec.nodePool.limits.nvidia~com/gpu": "8"}));
    assert!((new.ceiling_per_month_usd.unwrap() - 2.0 * old).abs() < 0.02);
    let (_, new) = costs(json!({"spec.nodePool.limits": null}));
    assert_eq!(
        (new.ceiling_per_month_usd, &*new.note),
        (None, "the chart renders no GPU limit")
    );
    let (_, new) = costs(json!({"spec.nodePool.template.spec.requirements.0.values": ["p5"]}));
    assert_eq!(new.ceiling_per_month_usd, None);
}

#[test]
fn a_chart_that_asks_the_cluster_or_has_a_new_crd_cannot_be_told() {
    let with = |file: Option<(&str, &str)>| {
        let (old, new) = (state(json!({})), state(bumped(json!({}))));
        let mut outputs = RenderOutputs::default();
        for job in render_jobs(&old, &new, &[]).unwrap() {
            let mut files = vec![Source::new("crds/old.yaml", "kind: A")];
            files.extend(
                file.filter(|_| job.chart.admits("0.8.1"))
                    .map(|(name, text)| Source::new(name, text)),
            );
            let output = RenderOutput::new("pool", true, JOB.as_bytes());
            outputs.add(
                &job.id,
                Ok(if file.is_some() {
                    output.with_files(&files)
                } else {
                    output
                }),
            );
        }
        let plan = plan_rendered(&old, &new, &[], &outputs).unwrap();
        (plan.needs_review, plan.impact())
    };
    for file in [
        (
            "templates/a.yaml",
            r#"{{ (lookup "v1" "Secret" "a" "b").data }}"#,
        ),
        (
            "templates/_a.tpl",
            r#"{{- if $.Capabilities.APIVersions.Has "}}" }}"#,
        ),
        ("templates/a.yaml", "{{/* why */}}{{ .Release.Revision }}"),
        (
            "templates/a.yaml",
            "{{ with .Release }}{{\n .Revision }}{{ end }}",
        ),
        (
            "templates/a.yaml",
            r#"{{ printf "}}\"" (index .Release "Revision") }}"#,
        ),
        (
            "templates/a.yaml",
            r#"{{ tpl "{{ .Capabilities.KubeVersion }}" . }}"#,
        ),
        ("files/boot.conf", "{{ .Release.Revision }}"),
        (
            "charts/sub/templates/a.yaml",
            r#"{{ $a := lookup "" "" "" "" }}"#,
        ),
        ("crds/new.yaml", "kind: B"),
        ("crds/old.yaml", "kind: B"),
        ("charts/sub/crds/a.yaml", "kind: B"),
    ] {
        assert_eq!(
            with(Some(file)),
            (true, Impact::MayReplaceNodes),
            "{file:?}"
        );
    }
    for file in [
        (
            "templates/a.yaml",
            "# no lookup of .Capabilities here\n{{- /* nor a lookup */ -}}",
        ),
        (
            "templates/a.yaml",
            r#"{{ fail "the lookup failed" }}{{ .Values.lookup }}{{ .Values.a.Revision }}{{ $lookup := 1 }}"#,
        ),
        ("templates/NOTES.txt", "{{ .Release.Revision }}"),
        ("README.md", "{{ lookup }}"),
        ("files/crds/a.yaml", "{{ \"é"),
    ] {
        assert_eq!(with(Some(file)), (false, Impact::None), "{file:?}");
    }
    assert!(
        with(None).0,
        "files that were not given are not known to be harmless"
    );
}
