//! Which size a model gets, and what is said where it gets none.

use proptest::prelude::*;

use super::*;

fn large() -> Value {
    config(json!({"num_hidden_layers": 80, "hidden_size": 8192, "num_attention_heads": 64}))
}

fn answer(fit: &Fit) -> (&str, u32) {
    let name = fit.instance_type.as_deref();
    (name.unwrap_or_else(|| panic!("{fit:?}")), fit.gpus.unwrap())
}

#[test]
fn an_8b_takes_an_l4_for_a_short_context_and_an_l40s_for_its_own() {
    let short = fit(&config(json!({})), 15.0, json!({"model.context": 8192}));
    assert_eq!(
        json!(short),
        json!({
            "preset": "model", "cpu": "unset", "memory": "unset", "gpus": 1, "gpuMemoryGiB": 19.15,
            "size": "xlarge", "accelerator": "nvidia-l4", "instanceType": "g6.xlarge",
            "pricePerHourUSD": short.price_per_hour_usd.unwrap(), "cheapest": "g6.xlarge",
            "minComputeCapability": "8.0", "longestContext": 16_096,
            "estimate": {
                "accelerator": "nvidia-l4", "weightsGiB": 15.0, "cacheGiB": 1.0, "reserveGiB": 3.15,
                "availableGiB": 20.117, "weightsBytes": 15u64 << 30, "weightsFrom": "the stated figure",
                "context": 8192, "cacheBytesPerToken": 131_072,
            },
            "pool": {"accelerator": "nvidia-l4", "sizes": ["xlarge"], "maxGpus": 1},
        })
    );
    let own = fit(&config(json!({})), 15.0, json!({}));
    assert_eq!(answer(&own), ("g6e.xlarge", 1));
    assert_eq!(own.longest_context, Some(131_072));
}

#[test]
fn a_32b_in_fp8_takes_an_l40s_and_never_an_a10g() {
    let coder = config(json!({
        "model_type": "qwen3", "num_hidden_layers": 64, "hidden_size": 5120, "num_attention_heads": 64,
        "head_dim": 128, "max_position_embeddings": 40_960, "quantization_config.quant_method": "fp8",
    }));
    let short = fit(&coder, 32.0, json!({"model.context": 16_384}));
    assert_eq!(answer(&short), ("g6e.xlarge", 1));
    assert_eq!(short.estimate.unwrap().cache_gib, 4.0);
    // With 10 GiB of cache, four L4 cost less than two of the four L40S of a node.
    assert_eq!(answer(&fit(&coder, 32.0, json!({}))), ("g6.12xlarge", 4));

    let on_a10g = fit(&coder, 32.0, json!({"accelerator": "nvidia-a10g"}));
    assert_eq!(
        on_a10g.reason.unwrap(),
        "it needs compute capability 8.9 for FP8, and nvidia-a10g has 8.6"
    );
    let in_ireland = fit(
        &coder,
        32.0,
        json!({"region": "eu-west-1", "model.gpus": 1}),
    );
    assert!(in_ireland.size.is_none() && !in_ireland.reason.unwrap().contains("g5"));
}

#[test]
fn a_70b_is_spread_over_as_many_gpus_as_it_needs() {
    let short = fit(&large(), 131.5, json!({"model.context": 32_768}));
    assert_eq!(answer(&short), ("g6e.12xlarge", 4));
    assert_eq!(short.pool.unwrap().max_gpus, 4);
    assert_eq!(short.estimate.unwrap().cache_gib, 2.5);
    assert_eq!(
        answer(&fit(&large(), 131.5, json!({}))),
        ("g6e.48xlarge", 8)
    );

    let on_one = fit(
        &large(),
        131.5,
        json!({"model.context": 32_768, "model.gpus": 1}),
    );
    assert!(
        on_one
            .reason
            .unwrap()
            .ends_with("; on 4 GPUs, g6e.12xlarge would host it")
    );
}

#[test]
fn a_mixture_of_experts_holds_all_experts_and_a_small_cache() {
    let experts = config(json!({
        "model_type": "qwen3_moe", "num_hidden_layers": 48, "hidden_size": 2048, "head_dim": 128,
        "num_key_value_heads": 4, "num_experts": 128, "num_experts_per_tok": 8, "max_position_embeddings": 32_768,
    }));
    let fit = fit(&experts, 57.0, json!({}));
    assert_eq!(answer(&fit), ("g6.12xlarge", 4));
    let estimate = fit.estimate.unwrap();
    assert_eq!((estimate.weights_gib, estimate.cache_gib), (14.25, 0.75));
}

#[test]
fn a_multimodal_model_is_judged_by_its_language_model() {
    let whole = json!({
        "model_type": "llava", "torch_dtype": "bfloat16", "hidden_size": 64,
        "vision_config": {"num_hidden_layers": 24, "num_attention_heads": 16, "hidden_size": 1024},
        "text_config": config(json!({"torch_dtype": null, "max_position_embeddings": 4096})),
    });
    let fit = fit(&whole, 4.0, json!({}));
    assert_eq!(answer(&fit), ("g6.xlarge", 1));
    assert_eq!((fit.estimate.unwrap().cache_gib, fit.note), (0.5, None));
}

#[test]
fn the_gpus_divide_the_heads() {
    let with_heads = |heads: u32, kv_heads: u32, changes| {
        let model = config(
            json!({"num_attention_heads": heads, "num_key_value_heads": kv_heads, "head_dim": 128, "max_position_embeddings": 2048}),
        );
        fit(&model, 80.0, changes)
    };
    assert_eq!(answer(&with_heads(28, 4, json!({}))), ("g6e.12xlarge", 4));
    assert_eq!(answer(&with_heads(9, 3, json!({}))), ("g6e.12xlarge", 3));
    for (heads, kv_heads) in [(14, 2), (44, 22)] {
        let reason = with_heads(heads, kv_heads, json!({})).reason.unwrap();
        assert!(reason.contains("cannot be split over more"), "{reason}");
    }
    assert_eq!(
        with_heads(28, 4, json!({"model.gpus": 8})).reason.unwrap(),
        "its layers, with 28 attention heads and 4 KV heads, cannot be split evenly over 8 GPUs"
    );
}

#[test]
fn where_nothing_fits_it_says_which_context_would() {
    let too_long = fit(&large(), 131.5, json!({"maxPricePerHourUSD": 14}));
    assert_eq!(
        (too_long.longest_context, too_long.pool),
        (Some(55_152), None)
    );
    let reason = too_long.reason.unwrap();
    assert!(
        reason.ends_with("; at a context of 55152 tokens, g6e.12xlarge would host it"),
        "{reason}"
    );

    let pool = json!({"accelerator": "nvidia-l4", "sizes": ["xlarge"]});
    let reason = fit(&config(json!({})), 15.0, pool).reason.unwrap();
    let ways_out =
        "; 12xlarge would host it; at a context of 16096 tokens, g6.xlarge would host it";
    assert!(reason.ends_with(ways_out), "{reason}");

    let too_heavy = fit(&large(), 400.0, json!({}));
    assert_eq!(too_heavy.longest_context, None);
    assert!(
        too_heavy
            .reason
            .unwrap()
            .ends_with("no context is short enough")
    );
}

#[test]
fn weights_alone_get_a_modest_allowance() {
    let alone = |gib: f64| row_of(vec![], json!({"model.weightsGiB": gib}));
    for (gib, expected) in [
        (1.0, ("g4dn.xlarge", 1)),
        (15.0, ("g6.xlarge", 1)),
        (20.0, ("g6e.xlarge", 1)),
        (61.0, ("g6.12xlarge", 4)),
    ] {
        assert_eq!(answer(&alone(gib)), expected);
        assert_eq!(alone(gib).estimate.unwrap().cache_gib, 1.5);
    }
    assert!(alone(1.0).note.unwrap().contains("bfloat16"));
    assert_eq!(alone(15.0).note, None);
}

#[test]
fn a_context_needs_a_config_and_one_beyond_the_models_own_is_in_doubt() {
    let without = search(vec![], json!({"model": {"weightsGiB": 9, "context": 4096}}));
    assert_eq!(
        brief(&without.unwrap_err()),
        ["error conflict model.context"]
    );

    let with =
        |changes, model| search(vec![config_file(&config(changes))], json!({"model": model}));
    let beyond = with(json!({}), json!({"weightsGiB": 9, "context": 200_000}));
    assert_eq!(
        brief(&beyond.unwrap().findings),
        ["warning out-of-range model.context"]
    );
    let unsaid = with(json!({"max_position_embeddings": null}), json!({}));
    assert_eq!(
        brief(&unsaid.unwrap_err()),
        [
            "error missing-key model.context",
            "error missing-key model.weightsGiB"
        ]
    );
}

proptest! {
    #![proptest_config(generate::config(64))]

    #[test]
    fn the_longest_context_is_the_last_that_fits_and_its_pool_is_sound(
        layers in 1u32..100,
        (heads, kv_heads) in prop::sample::select(vec![(32, 8), (28, 4), (9, 3), (16, 16), (64, 1)]),
        weights in 0.1..320.0,
        context in 1u32..500_000,
    ) {
        let model = config(json!({
            "num_hidden_layers": layers, "num_attention_heads": heads, "num_key_value_heads": kv_heads,
            "head_dim": 128, "max_position_embeddings": 50_000_000,
        }));
        let first = fit(&model, weights, json!({"model.context": context}));
        let at = |tokens: u64| match &first.pool {
            Some(pool) => fit(&model, weights, json!({
                "model.context": tokens, "model.gpus": first.gpus, "accelerator": pool.accelerator, "sizes": pool.sizes,
            })),
            None => fit(&model, weights, json!({"model.context": tokens})),
        };
        let longest = first.longest_context.unwrap_or(0);
        prop_assert!(longest == 0 || at(longest).size.is_some());
        prop_assert!(longest == 50_000_000 || at(longest + 1).size.is_none());
        prop_assert_eq!(first.size.is_some(), longest >= context.into());

        if let Some(pool) = &first.pool {
            prop_assert_eq!(heads % first.gpus.unwrap(), 0);
            let keys = json!({"pools.0.accelerator": pool.accelerator, "pools.0.sizes": pool.sizes, "pools.0.maxGpus": pool.max_gpus});
            prop_assert_eq!(composed(&request(keys)).pools()[0].max_nodes, 1);
        }
    }
}
