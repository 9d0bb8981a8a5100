//! What a config tells: the cache, the context and the oldest GPU.

use super::*;

/// The cache of one token and of 32,768 tokens on one GPU, in KiB and MiB, and whether that is only
/// an upper bound.
fn cache_of(config: &Value) -> (u64, f64, bool) {
    let fit = fit(
        config,
        1.0,
        json!({"model.context": 32_768, "model.gpus": 1}),
    );
    let estimate = fit.estimate.unwrap();
    (
        estimate.cache_bytes_per_token.unwrap() / 1024,
        (estimate.cache_gib * 1024.0).round(),
        fit.note.is_some_and(|note| note.contains("upper bound")),
    )
}

fn alternating(first: &str, second: &str) -> Vec<String> {
    [first, second]
        .repeat(16)
        .into_iter()
        .map(String::from)
        .collect()
}

#[test]
fn each_kind_of_attention_keeps_what_vllm_keeps() {
    let windows = alternating("sliding_attention", "full_attention");
    for (changes, per_token, mib) in [
        (json!({}), 128, 4096.0),
        (json!({"num_key_value_heads": null}), 512, 16_384.0),
        (json!({"head_dim": 256}), 256, 8192.0),
        (json!({"torch_dtype": "float32"}), 128, 4096.0),
        (
            json!({"model_type": "deepseek_v3", "kv_lora_rank": 512, "qk_rope_head_dim": 64, "qk_nope_head_dim": 128}),
            36,
            1152.0,
        ),
        (
            json!({"model_type": "qwen2", "sliding_window": 1024, "use_sliding_window": false}),
            128,
            4096.0,
        ),
        // A window holds itself, a piece of the prompt and one more block: 3,088 tokens.
        (
            json!({"model_type": "gpt_oss", "sliding_window": 1024, "layer_types": windows}),
            128,
            2048.0 + 193.0,
        ),
        (
            json!({"model_type": "gemma2", "sliding_window": 1024}),
            128,
            2048.0 + 193.0,
        ),
        (
            json!({"model_type": "gemma4_text", "sliding_window": 1024, "layer_types": windows, "global_head_dim": 512, "num_global_key_value_heads": 1}),
            96,
            1024.0 + 193.0,
        ),
        (
            json!({"per_layer_config": {"05": {"head_dim": 256}}}),
            132,
            4224.0,
        ),
        (
            json!({"model_type": "qwen3_5_text", "layer_types": alternating("linear_attention", "full_attention")}),
            64,
            2048.0,
        ),
        (
            json!({"model_type": "qwen3_next", "full_attention_interval": 4}),
            32,
            1024.0,
        ),
        (
            json!({"model_type": "nemotron_h", "hybrid_override_pattern": "MEM*MEM-".repeat(4)}),
            16,
            512.0,
        ),
        (
            json!({"quantization_config": {"quant_method": "modelopt", "quant_algo": "FP8", "kv_cache_scheme": {"type": "float", "num_bits": 8}}}),
            64,
            2048.0,
        ),
    ] {
        assert_eq!(
            cache_of(&config(changes.clone())),
            (per_token, mib, false),
            "{changes}"
        );
    }
}

#[test]
fn what_is_not_known_gets_an_upper_bound_that_says_so() {
    for (changes, per_token) in [
        (
            json!({"model_type": "novel", "sliding_window": 64, "layer_types": alternating("sliding_attention", "mamba")}),
            128,
        ),
        (json!({"model_type": null}), 128),
        (
            json!({"model_type": "novel", "num_attention_heads": null, "num_key_value_heads": null}),
            512,
        ),
        (
            json!({"model_type": "novel", "kv_lora_rank": 512, "qk_rope_head_dim": 64, "qk_nope_head_dim": 128}),
            768,
        ),
        (
            json!({"model_type": "novel", "is_encoder_decoder": true}),
            256,
        ),
        (
            json!({"model_type": "mistral", "sliding_window": 4096}),
            128,
        ),
        (
            json!({"layer_types": alternating("chunked_attention", "mamba")}),
            128,
        ),
        (json!({"layer_types": ["mamba"]}), 128),
    ] {
        let bound = (per_token, per_token as f64 * 32.0, true);
        assert_eq!(cache_of(&config(changes.clone())), bound, "{changes}");
    }
}

#[test]
fn a_nested_config_has_the_defaults_of_its_class() {
    let nested = |key: &str, text: Value| cache_of(&edited(json!({}), json!({key: text}))).0;
    assert_eq!(nested("text_config", json!({"model_type": "llama"})), 512);
    let gemma = json!({"model_type": "gemma3_text", "hidden_size": 3840, "num_hidden_layers": 48, "num_attention_heads": 16});
    assert_eq!(nested("text_config", gemma), 48 * 4);
    for key in ["llm_config", "thinker_config.text_config"] {
        assert_eq!(nested(key, config(json!({}))), 128);
    }
}

#[test]
fn a_models_own_context_is_the_one_that_vllm_derives() {
    for (scaling, context) in [
        (json!({"rope_type": "llama3", "factor": 8.0}), 4096),
        (json!({"type": "linear", "factor": 2}), 8192),
        (
            json!({"type": "yarn", "factor": 4.0, "original_max_position_embeddings": 3000}),
            12_000,
        ),
        (json!({"type": "mrope"}), 4096),
    ] {
        let model = config(json!({"max_position_embeddings": 4096, "rope_scaling": scaling}));
        assert_eq!(
            fit(&model, 1.0, json!({})).estimate.unwrap().context,
            Some(context)
        );
    }
}

#[test]
fn the_type_and_the_quantisation_set_the_oldest_gpu() {
    let group = |weights: (&str, u32), activations: Value| {
        let weights = json!({"type": weights.0, "num_bits": weights.1, "group_size": 32});
        json!({"quant_method": "compressed-tensors", "config_groups": {"a": {"weights": weights, "input_activations": activations}}})
    };
    let fp8 = json!({"type": "float", "num_bits": 8});
    for (dtype, quantization, least) in [
        ("float16", json!(null), None),
        ("float32", json!(null), None),
        ("bfloat16", json!(null), Some("8.0")),
        ("float16", json!({"quant_method": "awq"}), None),
        ("bfloat16", json!({"quant_method": "gptq"}), Some("8.0")),
        ("float16", json!({"quant_method": "mxfp4"}), Some("8.0")),
        (
            "float16",
            json!({"quant_method": "fbgemm_fp8"}),
            Some("8.9"),
        ),
        (
            "float16",
            json!({"quant_method": "modelopt", "quant_algo": "FP8"}),
            Some("8.9"),
        ),
        ("float16", json!({"quant_method": "novel"}), Some("8.9")),
        ("float16", group(("int", 4), json!(null)), None),
        ("float16", group(("float", 4), json!(null)), Some("8.0")),
        ("float16", group(("float", 8), fp8.clone()), Some("8.9")),
        ("float16", group(("int", 4), fp8), Some("9.0")),
    ] {
        let text = config(
            json!({"torch_dtype": null, "dtype": dtype, "quantization_config": quantization}),
        );
        for model in [json!({"text_config": text}), text] {
            let fit = fit(
                &model,
                1.0,
                json!({"model.context": 1024, "model.minComputeCapability": "7.0"}),
            );
            assert_eq!(
                fit.min_compute_capability.unwrap().as_str(),
                least.unwrap_or("7.0"),
                "{model}"
            );
            assert_eq!(
                fit.instance_type.as_deref() == Some("g4dn.xlarge"),
                least.is_none(),
                "{model}"
            );
        }
    }
}

#[test]
fn a_config_as_editors_and_python_save_it_gives_the_same_answer() {
    let clean = format!("{:#}", config(json!({})));
    let utf16 = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let saved: [(&str, Vec<u8>); 6] = [
        (
            "config.json",
            format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        ),
        ("C:\\models\\CONFIG.JSON", utf16),
        ("config (1).json", clean.replace("  ", "\t").into()),
        (
            "config.json",
            clean
                .replacen(
                    '{',
                    "{\"limit\": [0.0, Infinity, NaN], \"head_dim\": null,",
                    1,
                )
                .into(),
        ),
        (
            "config.json",
            clean
                .replace(": 32", ": 32.0")
                .replace(": 8", ": \"8\"")
                .into(),
        ),
        ("", clean.replace("\n}", ",\n}").into()),
    ];
    let answer = |file| row_of(vec![file], json!({"model.weightsGiB": 15}));
    for (name, content) in saved {
        assert_eq!(
            answer(ModelFile::new(name, content)),
            answer(ModelFile::new("config.json", &*clean))
        );
    }
}

#[test]
fn a_faulty_config_is_refused_with_every_fault_at_its_line() {
    let refusal = |text: String| {
        let file = ModelFile::new("config.json", text);
        search(vec![file], json!({"model.weightsGiB": 1})).unwrap_err()
    };
    let faulty =
        config(json!({"num_hidden_layers": null, "num_attention_heads": 0, "hidden_size": "wide"}));
    let findings = refusal(format!("{faulty:#}"));
    assert_eq!(
        brief(&findings),
        [
            "error missing-key num_hidden_layers",
            "error invalid-value hidden_size",
            "error invalid-value num_attention_heads"
        ]
    );
    assert_eq!(
        (findings[1].file.as_deref(), findings[1].line),
        (Some("config.json"), Some(2))
    );
    for (text, first) in [
        (
            config(json!({"global_head_dim": "wide"})).to_string(),
            "error invalid-value global_head_dim",
        ),
        (
            config(json!({"model_type": "deepseek_v3", "kv_lora_rank": 512})).to_string(),
            "error missing-key qk_rope_head_dim",
        ),
        (
            config(json!({"num_hidden_layers": 1001})).to_string(),
            "error input-limit num_hidden_layers",
        ),
        (
            config(json!({"head_dim": 1e30})).to_string(),
            "error invalid-value head_dim",
        ),
        ("{\"model_type\": ".into(), "error syntax"),
        ("Entry not found".into(), "error wrong-type"),
        (String::new(), "error wrong-type"),
    ] {
        assert_eq!(brief(&refusal(text))[0], first);
    }
}

#[test]
fn the_largest_numbers_fit_nowhere_and_overflow_nothing() {
    let most = 1_000_000_000;
    let huge = config(json!({
        "num_hidden_layers": 1000, "num_attention_heads": most, "num_key_value_heads": most, "head_dim": most,
        "max_position_embeddings": most, "rope_scaling": {"type": "linear", "factor": 1024},
    }));
    let fit = fit(&huge, 1e6, json!({}));
    assert_eq!((fit.size, fit.longest_context), (None, None));
}
