//! A form's preview, held to the tool itself.

use std::collections::BTreeSet;

use gpu_pool_composer::live::{Facts, Preview, preview_node_pool, read_facts};
use gpu_pool_composer::{Code, Finding, Findings, Source};
use serde_json::{Value, json};

use super::installation::*;
use crate::support::generate::Dice;
use crate::support::*;

fn preview(arguments: Value, facts: &Facts) -> Preview {
    preview_node_pool(&call(arguments), facts, &[], &Default::default())
}

/// The facts of `wc1`, which has the pool `gpu-l4`.
fn facts(changes: Value) -> Facts {
    let in_frankfurt = request(json!({"cluster.region": "eu-central-1"}));
    Facts::from(&edited(in_frankfurt, changes))
}

fn another(changes: Value) -> Value {
    edited(json!({"name": "gpu-new"}), changes)
}

/// Without the warnings about what one side has not seen, such as the nodes, or that a pool exists,
/// and without an allowed replacement, which the tool tells in its plan.
fn comparable(findings: &Findings) -> BTreeSet<String> {
    let one_sided = [Code::NotSeen, Code::AlreadyInstalled, Code::MayReplaceNodes];
    let is_shared = |it: &&Finding| {
        !one_sided.contains(&it.code) && (it.is_error() || it.code != Code::ReplacesNodes)
    };
    let line = |it: &Finding| format!("{} {} {}: {}", it.severity, it.code, it.path, it.message);
    findings.iter().filter(is_shared).map(line).collect()
}

fn random_arguments(dice: &mut Dice) -> Value {
    let mut pick = |values: Value| dice.pick(values.as_array().unwrap());
    json!({
        "name": pick(json!(["gpu-new", "gpu-new", "gpu-new", "gpu-l4", "gpu-l4", "GPU", "gpu-operator"])),
        "accelerator": pick(json!([null, null, "nvidia-l4", "nvidia-t4", "nvidia-l40s", "nvidia-a10g", "h100"])),
        "sizes": pick(json!([null, null, null, ["xlarge"], ["12xlarge", "2xlarge"], ["48xlarge"], ["metal"], ["xlarge", "xlarge"], []])),
        "maxGpus": pick(json!([null, null, 1, 2, 8, 16, 0])),
        "zones": pick(json!([null, null, null, [], ["eu-central-1a"], ["eu-central-1c", "eu-central-1b"], ["here"]])),
        "chartVersion": pick(json!([null, null, null, null, "0.8.0", "0.7.2", "0.9.0", "^0.8"])),
        "prewarm": pick(json!([null, null, null, null, false, true])),
        "fluxVersion": pick(json!([null, null, "2.7"])),
        "allowNodeReplacement": pick(json!([null, true])),
    })
}

#[test]
fn on_a_snapshot_it_gives_the_findings_the_pair_and_the_cost_of_the_tools_dry_run() {
    let mut it = Installation::with_pools(&["gpu-l4"]);
    let sharing =
        json!({"operator": {"chart": {"version": "1.3.0"}, "timeSlicing": {"replicas": 2}}});
    let snapshot = json!(it.management.snapshot().unwrap().requests()[0]);
    let plain = it.clone();
    it.management.apply(&edited(snapshot, sharing)).unwrap();

    let (mut dice, mut codes, mut accepted) = (Dice::new(), BTreeSet::new(), 0);
    let installations = [plain, it].map(|it| {
        let snapshot = it.management.snapshot().unwrap().to_yaml();
        (it, read_facts(&Source::new("wc1.yaml", snapshot)).unwrap())
    });
    for case in 0..Dice::cases(200) {
        let (it, facts) = &installations[case % 2];
        let arguments = random_arguments(&mut dice);
        let ours = preview(arguments.clone(), facts);
        let theirs =
            match it.try_create(&call(edited(arguments.clone(), json!({"manifests": true})))) {
                Ok(decided) => {
                    let (result, pool) = (decided.result, ours.pool.as_ref());
                    let pool = pool.unwrap_or_else(|| panic!("{arguments}: {}", ours.findings));
                    assert_eq!(
                        json!(pool.manifests),
                        json!(result.manifests[..2]),
                        "{arguments}"
                    );
                    assert_eq!(json!(ours.sizes), json!(result.sizes));
                    assert_eq!(json!(pool.summary.cost), json!(result.plan.pools[0].cost));
                    accepted += 1;
                    result.plan.findings
                }
                Err(findings) => {
                    assert!(ours.pool.is_none(), "{arguments}: {findings}");
                    findings
                }
            };
        // Whether a faulty change would replace nodes shows only once it is fixed.
        let is_faulty = errors(&theirs)
            .iter()
            .any(|it| !it.starts_with("replaces-nodes"));
        let mut expected = comparable(&theirs);
        expected.retain(|it| !(is_faulty && it.contains("replaces-nodes")));
        assert_eq!(comparable(&ours.findings), expected, "{arguments}");
        codes.extend(ours.findings.iter().map(|it| it.code.as_str()));
    }
    assert!(accepted > 10, "{accepted}");
    for code in [
        "no-node-fits",
        "replaces-nodes",
        "sharing-uses-limit",
        "size-not-in-family",
    ] {
        assert!(codes.contains(code), "{codes:?}");
    }
}

#[test]
fn the_faults_of_arguments_and_facts_come_together_each_at_its_field() {
    let faulty = facts(json!({"cluster.baseDomain": "no domain", "machineImage": "flatcar"}));
    let arguments =
        json!({"name": "GPU", "sizes": ["12xlarge"], "maxGpus": 2, "zones": ["us-east-1a"]});
    let seen = preview(arguments, &faulty);
    let paths: Vec<&str> = seen.findings.iter().map(|it| &*it.path).collect();
    assert_eq!(
        paths,
        [
            "facts.cluster.baseDomain",
            "facts.machineImage",
            "maxGpus",
            "name",
            "zones[0]"
        ]
    );
    assert!(seen.pool.is_none());
    assert_eq!(seen.sizes[0].instance.instance_type, "g6.12xlarge");

    let behind = facts(json!({"cluster.controlPlaneVersion": "1.33.5"}));
    let skew = preview(another(json!({})), &behind).findings;
    assert!(
        errors(&skew).contains(&"version-skew facts.machineImage".into()),
        "{skew}"
    );
}

#[test]
fn the_facts_of_another_cluster_or_none_at_all_give_no_pool() {
    let elsewhere = another(json!({"cluster": "wc2", "namespace": "org-other"}));
    let seen = preview(elsewhere, &facts(json!({})));
    assert_eq!(
        errors(&seen.findings),
        ["conflict cluster", "conflict namespace"]
    );
    assert!(seen.pool.is_none());

    for nothing in [
        json!(null),
        json!({}),
        json!([1]),
        json!({"cluster": 7, "pools": [7]}),
    ] {
        let seen = preview(another(json!({})), &Facts::from(&nothing));
        assert!(
            seen.pool.is_none() && seen.findings.has_errors(),
            "{nothing}"
        );
    }
}

#[test]
fn without_an_image_the_arguments_are_checked_and_no_pair_is_made_up() {
    let fresh = facts(json!({"pools": []}));
    let seen = preview(json!({"chartVersion": "0.8.0"}), &fresh);
    assert_eq!(
        brief(&seen.findings),
        ["warning not-seen facts.machineImage"]
    );
    assert!(seen.pool.is_none());

    let seen = preview(json!({}), &fresh.with_machine_image(IMAGE.parse().unwrap()));
    assert_eq!(seen.pool.unwrap().machine_image.as_str(), IMAGE);
}

#[test]
fn no_fault_of_an_argument_is_explained_in_the_words_of_a_file() {
    let values = json!([4, -1, 1.5, "4", "true", "x y", true, [], [null], [4], {"a": 1},
                        ["xlarge", "xlarge"], ["eu-central-1a", "eu-central-1a"], "0.8.0@sha256:aa"]);
    let keys = [
        "name",
        "accelerator",
        "sizes",
        "maxGpus",
        "zones",
        "prewarm",
        "chartVersion",
        "allow",
    ];
    let mut calls = vec![json!({"prewarm": true, "chartVersion": "0.3.1"})];
    for key in keys {
        calls.extend(values.as_array().unwrap().iter().map(|it| json!({key: it})));
    }
    let mut said = BTreeSet::new();
    for changes in calls {
        let seen = preview(another(changes), &facts(json!({})));
        said.extend(
            seen.findings
                .iter()
                .map(|it| format!("{}; {:?}", it.message, it.help)),
        );
    }
    assert!(said.len() > 40, "{said:#?}");
    said.retain(|it| {
        ["key", "quote", "item", " line", "file"]
            .iter()
            .any(|word| it.contains(word))
    });
    assert_eq!(said, BTreeSet::new());
}

#[test]
fn a_replacement_that_is_allowed_stays_as_a_warning() {
    let change = |is_allowed: bool| {
        let arguments = json!({"accelerator": "nvidia-t4", "allowNodeReplacement": is_allowed});
        let seen = preview(arguments, &facts(json!({})));
        let mut findings = brief(&seen.findings);
        findings.retain(|it| it.contains("replaces-nodes"));
        (findings, seen.pool.is_some())
    };
    assert_eq!(
        change(false),
        (vec!["error replaces-nodes name".into()], false)
    );
    assert_eq!(
        change(true),
        (vec!["warning replaces-nodes name".into()], true)
    );
}

#[test]
fn it_tells_the_zones_that_a_pool_keeps_and_the_sizes_that_can_launch() {
    let pinned = facts(json!({"pools.0.zones": ["eu-central-1b"]}));
    let seen = preview(
        json!({"sizes": ["48xlarge", "xlarge"], "zones": []}),
        &pinned,
    );
    assert_eq!(json!(seen.launchable), json!(["xlarge"]));
    assert_eq!(json!(seen.pool.unwrap().zones), json!(["eu-central-1b"]));
}

#[test]
fn a_files_facts_have_the_region_that_its_pools_tell() {
    let region = |changes| {
        let facts = read_facts(&source(request(changes))[0]).unwrap();
        json!(facts)["cluster"]["region"].clone()
    };
    assert_eq!(
        region(json!({"pools.0.zones": ["eu-west-1a"]})),
        "eu-west-1"
    );
    assert_eq!(region(json!({})), json!(null));
}

#[test]
fn a_name_that_is_taken_is_said_to_change_that_pool() {
    let seen = preview(json!({}), &facts(json!({})));
    assert_eq!(brief(&seen.findings), ["warning already-installed name"]);
}

#[test]
fn the_region_comes_from_the_cluster_or_its_pools_or_the_zones() {
    let region = |changes, zones: &[&str]| {
        let seen = preview(
            another(json!({"zones": zones})),
            &Facts::from(&request(changes)),
        );
        (seen.region.map(|it| it.to_string()), errors(&seen.findings))
    };
    let (ireland, oregon) = (Some("eu-west-1".into()), Some("us-west-2".into()));
    assert_eq!(region(json!({}), &[]), (None, vec![]));
    assert_eq!(region(json!({}), &["us-west-2a"]), (oregon, vec![]));
    assert_eq!(
        region(json!({"pools.0.zones": ["eu-west-1a"]}), &["us-west-2a"]),
        (
            ireland,
            vec!["not-offered accelerator".into(), "conflict zones[0]".into()]
        )
    );

    let seen = preview(
        another(json!({})),
        &facts(json!({"cluster.region": "eu-west-1"})),
    );
    assert_eq!(brief(&seen.findings), ["error not-offered accelerator"]);
    assert!(seen.pool.is_none());
    let seen = preview(
        another(json!({"sizes": ["48xlarge"]})),
        &facts(json!({"cluster.region": "eu-west-1"})),
    );
    assert_eq!(
        errors(&seen.findings),
        ["not-offered accelerator", "no-node-fits maxGpus"]
    );
    let seen = preview(
        another(json!({"allow": ["not-offered"]})),
        &facts(json!({"cluster.region": "eu-west-1"})),
    );
    assert_eq!(seen.pool.unwrap().summary.cost.ceiling_per_month_usd, None);
}

#[test]
fn a_region_that_is_missing_or_unknown_is_said_to_be_unchecked() {
    for region in [json!(null), json!("eu-centrl-1")] {
        let seen = preview(
            another(json!({})),
            &facts(json!({"cluster.region": region})),
        );
        assert_eq!(
            brief(&seen.findings),
            ["warning not-seen facts.cluster.region"]
        );
    }
}

#[test]
fn a_preset_is_hosted_only_by_a_size_that_can_launch() {
    let preset = json!({
        "apiVersion": "agent-platform.giantswarm.io/v1alpha1", "kind": "ServingPreset",
        "metadata": {"name": "wide"},
        "spec": {"resources": {"gpus": 4}, "requirements": {"weightsGiB": 40}},
    });
    let fit = |sizes: &[&str], most: u32| {
        let arguments = call(another(json!({"sizes": sizes, "maxGpus": most})));
        let (presets, prices) = (source(&preset), Default::default());
        let seen = preview_node_pool(&arguments, &facts(json!({})), &presets, &prices);
        let is_pending = brief(&seen.findings).contains(&"warning preset-too-large sizes".into());
        let hosts = seen
            .preset_fit
            .presets
            .into_iter()
            .filter_map(|it| it.instance_type);
        (hosts.collect::<Vec<_>>(), is_pending)
    };
    assert_eq!(
        fit(&["xlarge", "12xlarge"], 4),
        (vec!["g6.12xlarge".into()], false)
    );
    assert_eq!(fit(&["xlarge", "12xlarge"], 2), (vec![], true));
    assert_eq!(fit(&["12xlarge"], 2), (vec![], false));
}

#[test]
fn a_presets_storage_is_held_against_the_pools_own_root_volume() {
    let preset = source(json!({"spec": {
        "resources": {"requests": {"ephemeral-storage": "50Gi"}},
        "requirements": {"weightsGiB": 9, "overheadGiB": 6},
    }}));
    let is_hosted = |root| {
        let facts = facts(json!({"pools.0.volumes.root": root}));
        let arguments = call(json!({"name": "gpu-l4"}));
        let seen = preview_node_pool(&arguments, &facts, &preset, &Default::default());
        seen.preset_fit.presets[0].size.is_some()
    };
    assert_eq!(["15Gi", "100Gi"].map(is_hosted), [false, true]);
}

#[test]
fn credentials_stay_out_and_the_pair_is_the_one_that_refers_to_them() {
    let login = json!({"registry.example.io": {"username": "robot", "password": "hunter2"}});
    let with_login = json!({
        "cluster.registryCredentials": login,
        "pools.0.valuesFrom": [{"kind": "ConfigMap", "name": "more"}],
    });
    let file = request(with_login);
    let read = read_facts(&source(&file)[0]).unwrap();
    assert!(!json!(read).to_string().contains("hunter2"));

    let added = edited(file.clone(), json!({"pools": [pool("gpu-new")]}));
    for (name, request) in [("gpu-l4", &file), ("gpu-new", &added)] {
        let mut pair = objects(&composed(request));
        pair.retain(|it| it["kind"] != "Secret");
        for facts in [&read, &Facts::from(&json!(read)), &Facts::from(&file)] {
            let seen = preview(json!({"name": name}), facts);
            assert!(!json!(seen).to_string().contains("hunter2"));
            assert!(
                brief(&seen.findings).contains(&"warning secret-withheld facts.cluster".into())
            );
            assert_eq!(json!(seen.pool.unwrap().manifests), json!(pair));
        }
    }
}

#[test]
fn a_file_gives_the_facts_of_one_cluster_whatever_its_pools_have_against_them() {
    let read = |text: String| read_facts(&source(text)[0]).map(|facts| json!(facts));
    let bare = json!({"cluster": request(json!({}))["cluster"]});
    assert_eq!(read(bare.to_string()).unwrap(), bare);

    let newer = IMAGE.replace("1.34.10", "1.35.1");
    let first = request(json!({"pools.0.sizes": ["metal"]}));
    let second = request(json!({"pools.0.name": "gpu-next", "pools.0.machineImage": newer}));
    let both = read(format!("{first}\n---\n{second}")).unwrap();
    assert_eq!(both["pools"].as_array().unwrap().len(), 2);
    assert_eq!(both["machineImage"], newer);

    let other = request(json!({"cluster.name": "wc2"}));
    let findings = read(format!("{first}\n---\n{other}")).unwrap_err();
    assert_eq!(
        (errors(&findings), findings[0].line),
        (vec!["conflict cluster".into()], Some(3))
    );
    let mistyped = request(json!({"pools.0.maxGpus": "many"})).to_string();
    assert_eq!(
        errors(&read(mistyped).unwrap_err()),
        ["wrong-type pools[0].maxGpus"]
    );
    assert_eq!(errors(&read(String::new()).unwrap_err()), ["empty-input "]);
}
