//! Looks numbers up in a `config.json`, under whichever name a family of models gives them.

use crate::base::findings::{Code, Report};
use crate::base::yaml::{Node, Path};

/// Where a multimodal model keeps the config of its language model.
const NESTED: [&str; 4] = [
    "text_config",
    "llm_config",
    "language_config",
    "thinker_config.text_config",
];
const LARGEST_NUMBER: f64 = 1e9;
const MOST_LAYERS: u64 = 1000;

/// One number under its names, the most common first.
pub(super) type Names = &'static [&'static str];

const LAYERS: Names = &[
    "num_hidden_layers",
    "n_layer",
    "n_layers",
    "num_layers",
    "decoder_layers",
];
pub(super) const HEADS: Names = &[
    "num_attention_heads",
    "n_head",
    "n_heads",
    "num_heads",
    "decoder_attention_heads",
];
pub(super) const KV_HEADS: Names = &[
    "num_key_value_heads",
    "num_kv_heads",
    "n_head_kv",
    "multi_query_group_num",
];
pub(super) const HIDDEN_SIZE: Names = &["hidden_size", "n_embd", "d_model", "dim"];
pub(super) const HEAD_SIZE: Names = &["head_dim", "kv_channels", "d_kv"];
pub(super) const CONTEXT: Names = &[
    "max_position_embeddings",
    "n_positions",
    "max_seq_len",
    "seq_length",
    "max_target_positions",
    "max_sequence_length",
];
pub(super) const ROTARY_SIZE: Names = &["qk_rope_head_dim"];
pub(super) const WINDOW: Names = &["sliding_window"];

/// A nested config often leaves out what equals the defaults of its class in transformers. These
/// are the ones in the columns' order, with 0 for none.
const DEFAULT_COLUMNS: [Names; 7] = [
    LAYERS,
    HEADS,
    KV_HEADS,
    HIDDEN_SIZE,
    HEAD_SIZE,
    CONTEXT,
    WINDOW,
];
const DEFAULTS: [(&str, [u32; 7]); 6] = [
    ("llama", [32, 32, 0, 4096, 0, 2048, 0]),
    ("mistral", [32, 32, 8, 4096, 0, 131_072, 0]),
    ("qwen2", [32, 32, 32, 4096, 0, 32_768, 0]),
    ("gemma", [28, 16, 16, 3072, 256, 8192, 0]),
    ("gemma2", [26, 8, 4, 2304, 256, 8192, 4096]),
    ("gemma3", [26, 8, 4, 2304, 256, 131_072, 4096]),
];

/// A config, with the faults of the numbers that were looked up in it.
pub(super) struct Config<'a> {
    pub whole: &'a Node,
    /// The part that describes the language model, which may be the whole.
    pub text: &'a Node,
    text_path: Path,
    pub faults: Report,
}

impl<'a> Config<'a> {
    pub fn new(whole: &'a Node) -> Self {
        let nested = |path: &&'static str| {
            let text = whole.at(*path).filter(|node| !node.entries().is_empty())?;
            Some((text, Path::from(*path)))
        };
        let (text, text_path) = NESTED
            .iter()
            .find_map(nested)
            .unwrap_or((whole, Path::ROOT));
        Self {
            whole,
            text,
            text_path,
            faults: Report::default(),
        }
    }

    /// The language model's type, such as `llama`.
    pub fn model_type(&self) -> &'a str {
        let name = self.word("model_type").unwrap_or_default();
        name.strip_suffix("_text").unwrap_or(name)
    }

    /// The text under a key of the language model, or else of the whole.
    pub fn word(&self, key: &'static str) -> Option<&'a str> {
        self.text.text_at(key).or(self.whole.text_at(key))
    }

    /// A whole number above zero. Anything else under its name is a fault.
    pub fn number(&mut self, names: Names) -> Option<u64> {
        let written = |name: &&'static str| Some((*name, self.text.at(*name)?));
        let Some((name, node)) = names.iter().find_map(written) else {
            return self.default(names);
        };
        let number = positive(node);
        if number.is_none() {
            let message = format!("`{name}` is not a whole number from 1 to a billion");
            self.faults
                .error(Code::InvalidValue, self.text_path.key(name), message)
                .help("take the config as it was published");
        }
        number
    }

    /// The same, where its absence is a fault too.
    pub fn required(&mut self, names: Names) -> Option<u64> {
        let number = self.number(names);
        if number.is_none() && names.iter().all(|name| self.text.at(*name).is_none()) {
            let name = names.first().unwrap_or(&"");
            let message = format!("the config has no `{name}`, so the KV cache cannot be told");
            self.faults
                .error(Code::MissingKey, self.text_path.key(name), message)
                .help("add it, or leave the config out and state only the weights");
        }
        number
    }

    /// The kind of each layer, if the config lists them.
    pub fn layer_types(&self) -> Vec<&'a str> {
        let listed = self
            .text
            .at("layer_types")
            .or(self.text.at("layers_block_type"));
        let kinds = listed.into_iter().flat_map(Node::items);
        kinds.filter_map(Node::text).collect()
    }

    pub fn layer_count(&mut self) -> Option<usize> {
        let count = match self.layer_types().len() as u64 {
            0 => self.required(LAYERS)?,
            listed => self.number(LAYERS).unwrap_or(listed),
        };
        if count > MOST_LAYERS {
            let message = format!("the model has more than {MOST_LAYERS} layers");
            self.faults
                .error(Code::InputLimit, self.text_path.key(LAYERS[0]), message)
                .help("take the config as it was published");
            return None;
        }
        Some(count as usize)
    }

    /// A number that many models lack, or switch off with 0 or -1.
    pub fn optional(&self, names: Names) -> Option<u64> {
        let written = names.iter().find_map(|name| self.text.get(name));
        written.map_or_else(|| self.default(names), positive)
    }

    fn default(&self, names: Names) -> Option<u64> {
        let column = DEFAULT_COLUMNS.iter().position(|it| *it == names)?;
        let (_, row) = DEFAULTS.iter().find(|it| it.0 == self.model_type())?;
        (!self.text_path.is_root() && row[column] > 0).then_some(row[column].into())
    }
}

/// Of a list with a number for each layer, it is the largest.
pub(super) fn positive(node: &Node) -> Option<u64> {
    let Some(text) = node.text() else {
        return node.items().iter().filter_map(positive).max();
    };
    let number: f64 = text.trim().parse().ok()?;
    (number.fract() == 0.0 && (1.0..=LARGEST_NUMBER).contains(&number)).then_some(number as u64)
}
