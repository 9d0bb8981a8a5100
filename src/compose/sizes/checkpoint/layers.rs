//! What each layer of a model keeps in the KV cache.

use super::config::{Config, WINDOW, positive};
use super::kv_cache::Layer;
use crate::base::findings::quoted;

/// How far back a layer looks.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Context,
    Window,
    /// It has a state of fixed size, or none.
    Nothing,
}

/// The layers of a known architecture, like `global` where they see the whole context and like
/// `usual` elsewhere. The error says why the config does not tell.
pub(super) fn exact(
    config: &Config<'_>,
    count: usize,
    usual: Layer,
    global: Layer,
) -> Result<Vec<Layer>, String> {
    let mut reaches = reaches(config, count)?;
    // The last layers may read an earlier one's cache, and then keep none.
    let shared = config.optional(&["num_kv_shared_layers"]).unwrap_or(0);
    reaches.truncate(count.saturating_sub(shared as usize).max(1));
    let window = config.optional(WINDOW);
    let layer = |(index, reach)| match reach {
        Reach::Context => Some(as_stated(config, index, global)),
        Reach::Window => Some(as_stated(config, index, Layer { window, ..usual })),
        Reach::Nothing => None,
    };
    Ok(reaches.into_iter().enumerate().filter_map(layer).collect())
}

/// Every layer keeps every token, in the widest heads that the config names for it.
pub(super) fn upper_bound(
    config: &Config<'_>,
    count: usize,
    usual: Layer,
    global: Layer,
) -> Vec<Layer> {
    let widest = |index| {
        let other = as_stated(config, index, global);
        Layer {
            kv_heads: usual.kv_heads.max(other.kv_heads),
            numbers: usual.numbers.max(other.numbers),
            window: None,
        }
    };
    // A decoder keeps what its encoder has read as well.
    let has_encoder = config.word("is_encoder_decoder") == Some("true");
    let layers: Vec<Layer> = (0..count).map(widest).collect();
    layers.repeat(if has_encoder { 2 } else { 1 })
}

/// Newer configs give single layers other heads, by their number.
fn as_stated(config: &Config<'_>, index: usize, layer: Layer) -> Layer {
    let stated = config.text.at("per_layer_config");
    let mut entries = stated.into_iter().flat_map(|it| it.entries());
    let own = entries.find(|entry| entry.key.parse() == Ok(index));
    let number = |key| positive(own?.value.get(key)?);
    layer.with(number("num_key_value_heads"), number("head_dim"))
}

fn reaches(config: &Config<'_>, count: usize) -> Result<Vec<Reach>, String> {
    let has_window =
        config.optional(WINDOW).is_some() && config.word("use_sliding_window") != Some("false");
    let every = |period: u64, others| {
        let is_full = |number: usize| (number as u64).is_multiple_of(period);
        let reach = |number| {
            if is_full(number) {
                Reach::Context
            } else {
                others
            }
        };
        (1..=count).map(reach).collect()
    };
    let (listed, pattern) = (
        config.layer_types(),
        config.optional(&["sliding_window_pattern"]),
    );
    let reaches: Vec<Reach> = match config.model_type() {
        _ if !listed.is_empty() => {
            let reach = |kind| reach_of(kind, has_window);
            listed.into_iter().map(reach).collect::<Result<_, _>>()?
        }
        "gemma2" => every(2, Reach::Window),
        "gemma3" => every(pattern.unwrap_or(6), Reach::Window),
        "cohere2" => every(pattern.unwrap_or(4), Reach::Window),
        _ if let Some(period) = config.optional(&["full_attention_interval"]) => {
            every(period, Reach::Nothing)
        }
        _ if let Some(signs) = config.word("hybrid_override_pattern") => {
            let reach = |sign| {
                if sign == '*' {
                    Reach::Context
                } else {
                    Reach::Nothing
                }
            };
            signs.chars().map(reach).collect()
        }
        _ if has_window => return Err("it does not say which layers have its window".into()),
        _ => vec![Reach::Context; count],
    };
    if reaches.len() != count {
        return Err(format!("it lists {} of its {count} layers", reaches.len()));
    }
    Ok(reaches)
}

fn reach_of(layer_type: &str, has_window: bool) -> Result<Reach, String> {
    match layer_type {
        "full_attention" | "attention" => Ok(Reach::Context),
        "sliding_attention" if has_window => Ok(Reach::Window),
        "linear_attention" | "mamba" | "conv" | "mlp" | "moe" => Ok(Reach::Nothing),
        _ => Err(format!(
            "what its {} layers keep is not known",
            quoted(layer_type)
        )),
    }
}
