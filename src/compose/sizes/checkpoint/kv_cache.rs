//! What the KV cache of one sequence takes, by the formula of vLLM 0.23.

/// The cache is handed out in blocks of this many tokens.
const BLOCK_TOKENS: u64 = 16;
/// A prompt is read in pieces of this many tokens, on any GPU that a pool can have.
const PREFILL_TOKENS: u64 = 2048;

/// A layer that keeps something for each token.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layer {
    pub kv_heads: u64,
    /// How many numbers one head keeps for one token: its key and its value, or their latent.
    pub numbers: u64,
    /// How many tokens it looks back, unless that is the whole context.
    pub window: Option<u64>,
}

impl Layer {
    /// The same with whichever of the two is given.
    pub fn with(self, kv_heads: Option<u64>, head_size: Option<u64>) -> Self {
        Self {
            kv_heads: kv_heads.unwrap_or(self.kv_heads),
            numbers: head_size.map_or(self.numbers, |size| 2 * size),
            ..self
        }
    }

    /// How many tokens' room one sequence takes.
    fn tokens_held(&self, context: u64) -> u64 {
        let Some(window) = self.window else {
            return context.next_multiple_of(BLOCK_TOKENS);
        };
        // A window need not start where a block does, which takes one more.
        let seen = context.min(window - 1 + PREFILL_TOKENS);
        seen.next_multiple_of(BLOCK_TOKENS) + BLOCK_TOKENS
    }
}

#[derive(Clone, Debug)]
pub(crate) struct KvCache {
    pub(super) layers: Vec<Layer>,
    pub(super) bytes_per_number: u64,
}

impl KvCache {
    /// What each of `gpus` GPUs holds for one sequence.
    pub fn bytes_on_each(&self, gpus: u32, context: u64) -> u64 {
        self.sum(gpus, |layer| layer.tokens_held(context))
    }

    /// What one token takes in all layers, on a single GPU.
    pub fn bytes_per_token(&self) -> u64 {
        self.sum(1, |_| 1)
    }

    fn sum(&self, gpus: u32, tokens_in: impl Fn(&Layer) -> u64) -> u64 {
        let bytes_of = |layer: &Layer| {
            // GPUs share the heads out. Where there are too few, each keeps a copy of one.
            let heads = (layer.kv_heads / u64::from(gpus.max(1))).max(1);
            let factors = [heads, layer.numbers, tokens_in(layer)];
            factors
                .into_iter()
                .fold(self.bytes_per_number, u64::saturating_mul)
        };
        self.layers
            .iter()
            .map(bytes_of)
            .fold(0, u64::saturating_add)
    }
}
