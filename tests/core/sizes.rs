//! Which size hosts which model.

use gpu_pool_composer::contract::{Accelerator, Prices};
use gpu_pool_composer::sizes::{Fit, SizeQuery, Sizes, find_sizes};
use gpu_pool_composer::{Findings, Source};
use serde_json::{Value, from_value, json};

use crate::support::*;

fn preset(name: &str, resources: (u32, u32, &str), weights: u32, overhead: u32) -> Value {
    let (gpus, cpu, memory) = resources;
    json!({
        "apiVersion": "agent-platform.giantswarm.io/v1alpha1", "kind": "ServingPreset", "metadata": {"name": name},
        "spec": {
            "resources": {"gpus": gpus, "requests": {"cpu": cpu, "memory": memory}, "limits": {"cpu": 999}},
            "requirements": {"weightsGiB": weights, "overheadGiB": overhead},
        },
    })
}

fn gemma() -> Value {
    preset("gemma-4-31b", (1, 4, "32Gi"), 31, 13)
}

fn search(query: Value, files: &[Source]) -> Result<Sizes, Findings> {
    find_sizes(&from_value(query).unwrap(), files, &Prices::default())
}

fn fit(query: Value, preset: &Value) -> Fit {
    search(query, &source(preset))
        .unwrap()
        .preset_fit
        .presets
        .remove(0)
}

fn reason(query: Value, preset: &Value) -> String {
    let fit = fit(query, preset);
    assert_eq!(fit.size, None);
    fit.reason.unwrap()
}

#[test]
fn the_twenty_fits_of_cluster_managers_rule_hold() {
    let fp8 = json!({"spec.requirements.minComputeCapability": "8.9"});
    let table = [
        (
            preset("qwen3-5-4b", (1, 2, "10Gi"), 9, 6),
            ["xlarge", "xlarge", "xlarge", "xlarge"],
        ),
        (
            preset("gpt-oss-20b", (1, 2, "10Gi"), 13, 9),
            ["none", "xlarge", "xlarge", "xlarge"],
        ),
        (
            edited(preset("qwen3-5-9b-fp8", (1, 2, "10Gi"), 14, 9), fp8),
            ["none", "none", "xlarge", "xlarge"],
        ),
        (gemma(), ["none", "none", "none", "2xlarge"]),
        (
            preset("gpt-oss-120b", (4, 16, "96Gi"), 61, 40),
            ["none", "none", "none", "12xlarge"],
        ),
    ];
    for (preset, expected) in table {
        let sizes = [
            Accelerator::T4,
            Accelerator::A10g,
            Accelerator::L4,
            Accelerator::L40s,
        ]
        .map(|accelerator| {
            let fit = fit(json!({"accelerator": accelerator}), &preset);
            assert_ne!(fit.size.is_some(), fit.reason.is_some());
            fit.size.map_or("none", |size| size.as_str())
        });
        assert_eq!(sizes, expected, "{}", preset["metadata"]);
    }
}

#[test]
fn a_preset_has_cluster_managers_defaults() {
    let bare = json!({"spec": {"displayName": "Small", "model": {"id": "a/b"}, "requirements": {"weightsGiB": 0.1}}});
    assert_eq!(
        json!(fit(json!({}), &bare)),
        json!({
            "preset": "input", "displayName": "Small", "model": "a/b", "cpu": "unset", "memory": "unset", "gpus": 1,
            "gpuMemoryGiB": 30.1, "size": "xlarge", "accelerator": "nvidia-l40s", "instanceType": "g6e.xlarge",
        })
    );
}

#[test]
fn a_preset_without_gpus_needs_no_pool() {
    let on_cpu = preset("on-cpu", (0, 6, "8Gi"), 1, 1);
    let query = json!({"accelerator": "nvidia-l4", "sizes": ["xlarge"]});
    assert!(reason(query.clone(), &on_cpu).ends_with("needs no pool"));
    assert!(search(query, &source(on_cpu)).unwrap().findings.is_empty());
}

#[test]
fn under_a_stated_context_vllm_must_have_room_left_for_a_cache() {
    let on_l4 = |gpus, weights, arguments: Value| {
        let preset = edited(
            preset("long", (gpus, 2, "8Gi"), weights, 4),
            json!({"spec.args": arguments}),
        );
        fit(json!({"accelerator": "nvidia-l4"}), &preset)
    };
    assert_eq!(
        on_l4(1, 20, json!(["--max-model-len=131072"]))
            .reason
            .unwrap(),
        "on 1 GPU it needs 23.15 GiB before any KV cache (20.00 for weights, 3.15 in reserve), and vLLM gets 20.12 of one nvidia-l4; on 2 GPUs, g6.12xlarge would host it"
    );
    for (gpus, weights, arguments, is_hosted) in [
        (1, 16, json!(["--max-model-len", 4096]), true),
        (1, 17, json!(["--max_model_len 32K"]), false),
        (
            1,
            17,
            json!(["--max-model-len=auto", "--gpu-memory-utilization='0.95'"]),
            true,
        ),
        (
            1,
            12,
            json!(["--max-model-len=8k", "--gpu-memory-utilization", "0.5"]),
            false,
        ),
        (
            4,
            60,
            json!(["--max-model-len=8k", "--tensor-parallel-size=4"]),
            true,
        ),
        (
            4,
            60,
            json!(["--max-model-len=8k", "--pipeline-parallel-size=4"]),
            true,
        ),
        (4, 60, json!(["--max-model-len=8k"]), false),
    ] {
        assert_eq!(
            on_l4(gpus, weights, arguments.clone()).size.is_some(),
            is_hosted,
            "{arguments}"
        );
    }
    let unjudged = on_l4(1, 20, json!([]));
    assert!(unjudged.size.is_some() && unjudged.note.unwrap().contains("leave no KV cache"));
    for faulty in [
        json!("--dtype=half"),
        json!(["--dtype=bf16"]),
        json!(["--gpu-memory-utilization=90"]),
    ] {
        assert!(
            on_l4(1, 1, faulty)
                .reason
                .unwrap()
                .starts_with("it cannot be read: spec.args")
        );
    }
}

#[test]
fn a_t4_is_chosen_only_for_arguments_that_name_a_type_which_it_has() {
    let small = |arguments: Value| {
        edited(
            preset("small", (1, 2, "10Gi"), 9, 6),
            json!({"spec.args": arguments}),
        )
    };
    let chosen = |arguments| {
        fit(json!({"region": "eu-central-1"}), &small(arguments))
            .instance_type
            .unwrap()
    };
    assert_eq!(
        chosen(json!(["--dtype=half", "--max-model-len=32768"])),
        "g4dn.xlarge"
    );
    assert_eq!(chosen(json!(["--dtype", "bfloat16"])), "g6.xlarge");
    assert_eq!(chosen(json!(["--max-model-len=32768"])), "g6.xlarge");

    let on_t4 = json!({"accelerator": "nvidia-t4"});
    let heavy = edited(
        small(json!(["--dtype=bfloat16"])),
        json!({"spec.requirements.weightsGiB": 20}),
    );
    assert_eq!(
        reason(on_t4.clone(), &heavy),
        "it needs compute capability 8.0 for bfloat16, and nvidia-t4 has 7.5"
    );
    let hints_at_t4 = |arguments| {
        let heavy = edited(
            small(arguments),
            json!({"spec.requirements.weightsGiB": 20}),
        );
        reason(on_t4.clone(), &heavy).ends_with("g4dn.12xlarge would host it")
    };
    let arguments = [
        json!(["--dtype=half"]),
        json!(["--max-num-seqs=4"]),
        json!([]),
    ];
    assert_eq!(arguments.map(hints_at_t4), [true, false, false]);
    let asked_for = fit(on_t4, &small(json!(["--max-model-len=32768"])));
    assert!(asked_for.size.is_some() && asked_for.note.unwrap().contains("bfloat16"));
}

#[test]
fn a_request_for_storage_counts_against_the_root_volume() {
    let hungry = source(edited(
        gemma(),
        json!({"spec.resources.requests.ephemeral-storage": "50Gi"}),
    ));
    let with = |root| search(json!({"rootVolume": root}), &hungry).unwrap();
    let on_default = with(None);
    assert_eq!(brief(&on_default.findings), ["warning preset-too-large"]);
    assert!(
        on_default.findings[0]
            .help
            .as_ref()
            .unwrap()
            .contains("`57Gi`")
    );
    let is_hosted = |root| with(root).preset_fit.presets[0].size.is_some();
    assert_eq!(
        [None, Some("56Gi"), Some("57Gi")].map(is_hosted),
        [false, false, true]
    );
}

#[test]
fn the_reason_is_the_first_thing_that_the_largest_size_lacks() {
    let on_a10g = |changes| {
        let small = preset("small", (1, 2, "10Gi"), 9, 6);
        reason(
            json!({"accelerator": "nvidia-a10g"}),
            &edited(small, changes),
        )
    };
    let generation =
        json!({"spec.requirements.minComputeCapability": "10.0", "spec.resources.gpus": 9});
    assert_eq!(
        on_a10g(generation),
        "it needs compute capability 10.0, and nvidia-a10g has 8.6"
    );
    assert_eq!(
        on_a10g(json!({"spec.requirements.weightsGiB": 50})),
        "it needs 56 GiB of GPU memory (50 for weights, 6 overhead) on 1 GPU, and one nvidia-a10g has 24; on 4 GPUs, g5.12xlarge would host it"
    );
    assert_eq!(
        on_a10g(json!({"spec.resources.gpus": 9})),
        "it needs 9 GPUs, and g5.48xlarge has 8"
    );
    assert_eq!(
        on_a10g(json!({"spec.resources.requests.cpu": 192})),
        "it requests 192 vCPUs and 10 GiB of memory, and g5.48xlarge leaves 191 and 707.17"
    );
}

#[test]
fn a_pool_that_lacks_the_size_gets_a_warning_and_one_that_lacks_the_gpu_none() {
    let with = |accelerator| {
        search(
            json!({"accelerator": accelerator, "sizes": ["xlarge"]}),
            &source(gemma()),
        )
        .unwrap()
    };
    let too_small = with("nvidia-l40s");
    assert_eq!(brief(&too_small.findings), ["warning preset-too-large"]);
    assert!(
        too_small.preset_fit.presets[0]
            .reason
            .as_ref()
            .unwrap()
            .ends_with("; 2xlarge would host it")
    );
    assert!(with("nvidia-l4").findings.is_empty());
}

#[test]
fn rows_keep_the_order_of_the_pools_sizes() {
    let found = search(
        json!({"accelerator": "nvidia-t4", "sizes": ["metal", "xlarge"]}),
        &[],
    )
    .unwrap();
    let types: Vec<_> = found
        .sizes
        .iter()
        .map(|it| &it.instance.instance_type)
        .collect();
    assert_eq!(types, ["g4dn.metal", "g4dn.xlarge"]);
    assert_eq!(search(json!({}), &[]).unwrap().sizes.len(), 31);
}

#[test]
fn the_cheapest_size_is_found_across_accelerators_within_the_region_and_budget() {
    let small = preset("small", (1, 2, "10Gi"), 13, 9);
    let best = |region| fit(json!({"region": region}), &small).instance_type;
    assert_eq!(best("eu-central-1").unwrap(), "g6.xlarge");
    assert_eq!(best("eu-west-1").unwrap(), "g5.xlarge");

    assert_eq!(
        reason(
            json!({"region": "eu-west-1"}),
            &edited(
                gemma(),
                json!({"spec.requirements.minComputeCapability": "8.9"})
            )
        ),
        "g6e.2xlarge hosts it, but the region offers no size that does"
    );
    let budget = json!({"region": "eu-central-1", "maxPricePerHourUSD": 1.5});
    assert!(
        reason(budget.clone(), &gemma())
            .starts_with("the cheapest size that hosts it, g6e.2xlarge at $")
    );
    let sizes = search(budget, &[]).unwrap().sizes;
    assert!(!sizes.is_empty() && sizes.iter().all(|it| it.price_per_hour_usd.unwrap() <= 1.5));
}

#[test]
fn within_one_family_the_smallest_size_need_not_be_the_cheapest() {
    let busy = preset("busy", (1, 40, "10Gi"), 9, 6);
    let fit = fit(
        json!({"region": "eu-central-1", "accelerator": "nvidia-l4"}),
        &busy,
    );
    assert_eq!(
        [fit.instance_type.unwrap(), fit.cheapest.unwrap()],
        ["g6.12xlarge", "g6.16xlarge"]
    );
}

#[test]
fn without_prices_nothing_is_called_cheapest_or_within_a_budget() {
    let unpriced = fit(json!({"region": "mx-central-1"}), &gemma());
    assert!(unpriced.size.is_some() && unpriced.cheapest.is_none());
    for region in [json!(null), json!("mx-central-1")] {
        let refusal = search(json!({"region": region, "maxPricePerHourUSD": 9}), &[]).unwrap_err();
        assert_eq!(brief(&refusal), ["error no-price maxPricePerHourUSD"]);
    }
}

#[test]
fn a_faulty_query_is_refused_with_every_fault() {
    let query = json!({"accelerator": "nvidia-l4", "sizes": ["metal", "xlarge", "xlarge"], "model": {"weightsGiB": 0}});
    assert_eq!(
        brief(&search(query, &[]).unwrap_err()),
        [
            "error out-of-range model.weightsGiB",
            "error size-not-in-family sizes[0]",
            "error duplicate-item sizes[2]"
        ]
    );
    assert_eq!(
        brief(&search(json!({"sizes": ["xlarge"]}), &[]).unwrap_err()),
        ["error missing-key accelerator"]
    );
}

#[test]
fn presets_come_from_config_maps_and_one_that_cannot_be_read_spoils_no_other() {
    let config_map = |name: &str, labels: Value, text: Option<String>| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "labels": labels}, "data": {"preset.yaml": text}});
    let nameless = edited(gemma(), json!({"metadata": null})).to_string();
    let faulty = edited(
        gemma(),
        json!({"metadata.name": "faulty", "spec.resources.gpus": "many", "spec.requirements.weightsGiB": null}),
    );
    let items = [
        config_map("c", json!({}), Some(gemma().to_string())),
        config_map(
            "d",
            json!({"agent-platform.giantswarm.io/preset": "by-label"}),
            Some(nameless.clone()),
        ),
        config_map("by-name", json!({}), Some(nameless)),
        config_map(
            "empty",
            json!({"agent-platform.giantswarm.io/serving-preset": "true"}),
            None,
        ),
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "unrelated"}}),
        faulty,
    ];
    let list = json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
    let files = [
        Source::new("list.json", list),
        Source::new("a/broken.yaml", "a: ["),
        Source::new("other.yaml", "a: b"),
    ];
    let found = search(json!({}), &files).unwrap();
    let rows = found
        .preset_fit
        .presets
        .iter()
        .map(|it| (it.preset.as_str(), it.size.is_some()));
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [
            ("broken", false),
            ("by-label", true),
            ("by-name", true),
            ("empty", false),
            ("faulty", false),
            ("gemma-4-31b", true)
        ]
    );
    let faulty = json!(found.preset_fit.presets[4]);
    assert_eq!(faulty.as_object().unwrap().len(), 2, "{faulty}");
    assert!(
        !found.findings.has_errors() && found.findings.len() == 5,
        "{}",
        found.findings
    );
}

#[test]
fn a_misspelt_demand_is_not_taken_for_none() {
    let with = |key: &str| edited(gemma(), json!({format!("spec.requirements.{key}"): "9.0"}));
    assert!(reason(json!({}), &with("minComputeCapabilty")).contains("unknown key"));
    let other = search(json!({}), &source(with("driver"))).unwrap();
    assert!(other.findings.is_empty() && other.preset_fit.presets[0].size.is_some());
}

#[test]
fn a_block_that_is_misspelt_or_no_map_is_not_taken_for_no_demand() {
    for changes in [
        json!({"spec.resources": null, "spec.resorces.gpus": 8}),
        json!({"spec.resources": [{"gpus": 8}]}),
        json!({"spec.resources.requests": "cpu=64"}),
    ] {
        let reason = reason(json!({}), &edited(gemma(), changes));
        assert!(
            reason.starts_with("it cannot be read: spec.reso"),
            "{reason}"
        );
    }
}

#[test]
fn a_query_from_a_form_has_every_fault_at_its_key() {
    let faulty = json!({"accelerator": "h100", "region": "Frankfurt", "sizes": ["xlarge", "big"]});
    let findings = SizeQuery::try_from(&faulty).unwrap_err();
    let paths: Vec<&str> = findings.iter().map(|it| &*it.path).collect();
    assert_eq!(paths, ["accelerator", "region", "sizes[1]"]);

    let sound = json!({
        "accelerator": "nvidia-l4", "sizes": ["xlarge"], "region": "eu-central-1",
        "maxPricePerHourUSD": 2.5, "rootVolume": "20Gi", "model": {"weightsGiB": 9},
    });
    let keys = |object: &Value| {
        object
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
    };
    let schema = gpu_pool_composer::api_schema();
    assert_eq!(
        keys(&sound),
        keys(&schema["$defs"]["SizeQuery"]["properties"])
    );
    let by_serde: SizeQuery = serde_json::from_value(sound.clone()).unwrap();
    let by_form = SizeQuery::try_from(&sound).unwrap();
    assert_eq!(format!("{by_form:?}"), format!("{by_serde:?}"));
}
