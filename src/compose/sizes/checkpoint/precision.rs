//! What a model's type and quantisation ask of a GPU, by the documentation and source of vLLM 0.23.

use std::collections::BTreeSet;

use super::config::Config;
use crate::base::findings::quoted;
use crate::base::yaml::Node;
use crate::compose::sizes::generation::Generation;

/// vLLM refuses to run these in float16, which is all that an older GPU has.
const UNSTABLE_IN_FLOAT16: [&str; 4] = ["gemma2", "gemma3", "glm4", "plamo2"];

pub(super) struct Precision {
    pub generation: Option<Generation>,
    /// False if neither the config nor a header names the type.
    pub is_known: bool,
    /// What was assumed of a quantisation that is not known.
    pub doubt: Option<String>,
    /// The size of one number in the KV cache.
    pub cache_bytes: u64,
}

impl Precision {
    /// `beside` is the content of `hf_quant_config.json`, and `tensor_types` are the headers'.
    pub fn read(
        config: &Config<'_>,
        beside: Option<&Node>,
        tensor_types: &BTreeSet<String>,
    ) -> Self {
        let parts = [config.whole, config.text];
        let in_parts = |keys: [&'static str; 2]| {
            let pairs = parts
                .into_iter()
                .flat_map(move |part| keys.map(|key| part.at(key)));
            pairs.flatten()
        };
        let named: Vec<&str> = in_parts(["dtype", "torch_dtype"])
            .filter_map(Node::text)
            // Any other word, such as `auto`, tells nothing.
            .filter(|name| name.to_ascii_lowercase().contains("float"))
            .collect();
        let is_named = |word: &str| {
            named
                .iter()
                .any(|it| it.to_ascii_lowercase().contains(word))
        };
        let is_bfloat16 = is_named("bfloat16")
            || (named.is_empty() && tensor_types.contains("BF16"))
            || UNSTABLE_IN_FLOAT16.contains(&config.model_type());

        let quantization = in_parts(["quantization_config", "compression_config"])
            .chain(beside)
            .find(|node| !node.is_blank());
        let has_fp8 = is_named("float8") || tensor_types.iter().any(|it| it.starts_with("F8"));
        let (of_quantization, doubt) = match quantization.map(generation_for) {
            Some(Ok(generation)) => (generation, None),
            Some(Err(name)) => (
                Some(Generation::because_of("its quantisation", "8.9")),
                Some(format!(
                    "its quantisation {} is not known, so only the newest GPUs were tried",
                    quoted(&name)
                )),
            ),
            None => (has_fp8.then(Generation::for_fp8), None),
        };
        Self {
            generation: Generation::newer(
                of_quantization,
                is_bfloat16.then(Generation::for_bfloat16),
            ),
            is_known: !named.is_empty() || !tensor_types.is_empty(),
            doubt,
            // vLLM runs a float32 model in 16 bits too.
            cache_bytes: if quantization.is_some_and(has_fp8_cache) {
                1
            } else {
                2
            },
        }
    }
}

/// `None` if every GPU of a pool runs it. The error is the name of one that is not known.
fn generation_for(quantization: &Node) -> Result<Option<Generation>, String> {
    let name = setting(quantization, "quant_algo").or(quantization.at("quant_method"));
    let name = name.and_then(Node::text).unwrap_or_default();
    match name.to_ascii_lowercase().replace('_', "-").as_str() {
        "awq" | "gptq" | "bitsandbytes" | "gguf" | "auto-round" | "nvfp4" => Ok(None),
        "mxfp4" => Ok(Some(for_mxfp4())),
        "fp-quant" => Ok(Some(Generation::because_of("FP-Quant", "10.0"))),
        "compressed-tensors" => {
            let groups = quantization
                .at("config_groups")
                .map_or(&[][..], Node::entries);
            let generations = groups.iter().map(|it| generation_for_group(&it.value));
            generations.reduce(Generation::newer).ok_or(name.into())
        }
        other if other.contains("fp8") => Ok(Some(Generation::for_fp8())),
        _ => Err(name.into()),
    }
}

/// One group of layers of a checkpoint from llm-compressor.
fn generation_for_group(group: &Node) -> Option<Generation> {
    let weights = group.get("weights");
    let (weights_format, activations) = (
        format_of(weights),
        format_of(group.get("input_activations")),
    );
    match (weights_format, activations) {
        (("int", "4"), ("float", "8")) => Some(Generation::because_of("INT4 with FP8", "9.0")),
        (("float", "8"), _) | (_, ("float", "8")) => Some(Generation::for_fp8()),
        // NVFP4 has groups of 16.
        (("float", "4"), _) if weights?.text_at("group_size") == Some("32") => Some(for_mxfp4()),
        _ => None,
    }
}

fn for_mxfp4() -> Generation {
    Generation::because_of("MXFP4", "8.0")
}

/// Such as `("float", "8")`.
fn format_of(scheme: Option<&Node>) -> (&str, &str) {
    let part = |key| scheme.and_then(|it| it.text_at(key)).unwrap_or_default();
    (part("type"), part("num_bits"))
}

/// Of the checkpoints that quantise their cache, model-manager counts on only those of ModelOpt.
fn has_fp8_cache(quantization: &Node) -> bool {
    let maker = quantization.text_at("quant_method");
    let maker = maker.or(quantization.text_at("producer.name"));
    let algorithm = setting(quantization, "kv_cache_quant_algo").and_then(Node::text);
    maker.is_some_and(|it| it.starts_with("modelopt"))
        && (algorithm.is_some_and(|it| it.eq_ignore_ascii_case("fp8"))
            || format_of(quantization.get("kv_cache_scheme")) == ("float", "8"))
}

/// ModelOpt writes its settings at the top, or one level down.
fn setting<'a>(quantization: &'a Node, key: &'static str) -> Option<&'a Node> {
    quantization
        .at("quantization")
        .unwrap_or(quantization)
        .at(key)
}
