//! What a config says about a model's layers, heads and context.

use super::config::{
    CONTEXT, Config, HEAD_SIZE, HEADS, HIDDEN_SIZE, KV_HEADS, ROTARY_SIZE, positive,
};
use super::kv_cache::{KvCache, Layer};
use super::layers;
use crate::base::findings::quoted;

/// The types whose config tells all that their layers keep.
const KNOWN_TYPES: &str = "cohere cohere2 gemma gemma2 gemma3 gemma4 gemma4_unified glm4 glm4_moe \
    gpt2 gpt_neox gpt_oss granite granitemoe granitemoehybrid internlm2 lfm2 llama ministral \
    mistral mixtral nemotron_h olmo2 olmo3 opt phi phi3 qwen2 qwen2_5_vl qwen2_moe qwen2_vl qwen3 \
    qwen3_5 qwen3_5_moe qwen3_moe qwen3_next qwen3_vl qwen3_vl_moe smollm3 starcoder2";
/// Those for which vLLM keeps one latent in the place of keys and values. Others have such keys in
/// their config too, and are cached in full.
const LATENT_TYPES: &str = "deepseek_v2 deepseek_v3 glm4_moe_lite kimi_k2";
/// vLLM pads the vocabulary to a multiple of this before it shares it out.
const VOCABULARY_STEP: u64 = 64;

#[derive(Clone, Debug)]
pub(crate) struct Architecture {
    pub cache: KvCache,
    /// Why the cache is only an upper bound, if it is.
    pub doubt: Option<String>,
    /// The longest context that it was made for.
    pub context: Option<u64>,
    pub heads: u64,
    pub kv_heads: u64,
    /// The other sizes that are shared out among GPUs.
    widths: Vec<u64>,
}

impl Architecture {
    /// `None` if the config has a fault.
    pub(super) fn read(config: &mut Config<'_>, bytes_per_number: u64) -> Option<Self> {
        let model_type = config.model_type();
        let is_known = is_among(KNOWN_TYPES, config) || is_among(LATENT_TYPES, config);
        let count = config.layer_count();
        let heads = match is_known {
            true => config.required(HEADS),
            // Without heads, a layer keeps at most what one head of its whole width would.
            false => config.number(HEADS).or(Some(1)),
        };
        let usual = usual_layer(config, heads);
        // Gemma 4's layers that see the whole context have heads of their own.
        let global_heads = config.number(&["num_global_key_value_heads"]);
        let global_head_size = config.number(&["global_head_dim"]);
        let (count, heads, usual) = (count?, heads?, usual?);
        let global = usual.with(global_heads, global_head_size);

        let exact = match model_type {
            _ if is_known => layers::exact(config, count, usual, global),
            "" => Err("the config names no `model_type`".into()),
            _ => Err(format!(
                "the architecture {} is not known",
                quoted(model_type)
            )),
        };
        let doubt = exact.as_ref().err().cloned();
        let layers = exact.unwrap_or_else(|_| layers::upper_bound(config, count, usual, global));
        let vocabulary = config.optional(&["vocab_size"]);
        let widths = [
            config.optional(&["intermediate_size"]),
            vocabulary.map(|size| size.next_multiple_of(VOCABULARY_STEP)),
        ];
        Some(Self {
            cache: KvCache {
                layers,
                bytes_per_number,
            },
            doubt,
            context: own_context(config),
            heads,
            kv_heads: usual.kv_heads,
            widths: widths.into_iter().flatten().collect(),
        })
    }

    /// Whether vLLM can share it out evenly. With fewer KV heads than GPUs, it copies each head to
    /// equally many.
    pub fn splits_over(&self, gpus: u32) -> bool {
        let gpus = u64::from(gpus);
        let mut sizes = self.widths.iter().chain([&self.heads]);
        sizes.all(|size| size.is_multiple_of(gpus))
            && (self.kv_heads.is_multiple_of(gpus) || gpus.is_multiple_of(self.kv_heads))
    }
}

fn is_among(types: &str, config: &Config<'_>) -> bool {
    types.split(' ').any(|name| name == config.model_type())
}

/// What a layer keeps, unless the config singles it out.
fn usual_layer(config: &mut Config<'_>, heads: Option<u64>) -> Option<Layer> {
    let kv_heads = config.number(KV_HEADS).or(heads);
    let (kv_heads, numbers) = match config.optional(&["kv_lora_rank"]) {
        Some(rank) if is_among(LATENT_TYPES, config) => {
            (Some(1), rank + config.required(ROTARY_SIZE)?)
        }
        Some(_) if let Some(rest) = config.optional(&["qk_nope_head_dim"]) => {
            let rotary_size = config.optional(ROTARY_SIZE).unwrap_or(0);
            let value_size = config.optional(&["v_head_dim"]).unwrap_or(0);
            (heads, 2 * value_size.max(rest + rotary_size))
        }
        _ if let Some(head_size) = config.number(HEAD_SIZE) => (kv_heads, 2 * head_size),
        _ => (
            kv_heads,
            2 * (config.required(HIDDEN_SIZE)? / heads?).max(1),
        ),
    };
    Some(Layer {
        kv_heads: kv_heads?,
        numbers,
        window: None,
    })
}

/// As vLLM derives it: most ways of scaling the rotary embedding lengthen it by their factor.
fn own_context(config: &Config<'_>) -> Option<u64> {
    let of_whole = || {
        config
            .whole
            .at("max_position_embeddings")
            .and_then(positive)
    };
    let trained = config.optional(CONTEXT).or_else(of_whole)?;
    let scaling = config.text.at("rope_scaling");
    let scaled = || {
        let scaling = scaling.or(config.text.at("rope_parameters"))?;
        let factor: f64 = scaling.text_at("factor")?.parse().ok()?;
        let base = match scaling.text_at("rope_type").or(scaling.text_at("type"))? {
            _ if config.model_type() == "gemma3" => return None,
            "llama3" | "longrope" | "su" => return None,
            "yarn" => scaling
                .at("original_max_position_embeddings")
                .and_then(positive),
            _ => None,
        };
        (1.0..=1024.0)
            .contains(&factor)
            .then(|| (base.unwrap_or(trained) as f64 * factor) as u64)
    };
    Some(scaled().unwrap_or(trained))
}
