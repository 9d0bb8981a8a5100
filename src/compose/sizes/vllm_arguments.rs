//! Reads the arguments of a preset that decide where it fits.

use super::demand::{Cache, Demand, NumberType};
use crate::base::decode::InvalidValue;

/// Each name without its dashes, and its value.
pub(super) struct VllmArguments(Vec<(String, String)>);

impl VllmArguments {
    /// vLLM takes a value after `=` or as the next word, and `_` for `-` in a name. The platform
    /// passes the arguments through a shell, which splits words and drops quotes.
    pub fn new<'a>(items: impl IntoIterator<Item = &'a str>) -> Self {
        let mut words = items.into_iter().flat_map(str::split_whitespace).peekable();
        let mut named = Vec::new();
        while let Some(word) = words.next() {
            let Some(argument) = word.strip_prefix("--") else {
                continue;
            };
            let (name, value) = argument.split_once('=').unwrap_or_else(|| {
                let next = words.next_if(|next| !next.starts_with("--"));
                (argument, next.unwrap_or_default())
            });
            let value = value.trim_matches(['\'', '"']).to_ascii_lowercase();
            named.push((name.replace('_', "-"), value));
        }
        Self(named)
    }

    pub fn apply_to(&self, demand: &mut Demand) -> Result<(), InvalidValue> {
        match self.get("dtype") {
            Some("bfloat16") => *demand = demand.in_bfloat16(),
            Some("half" | "float16" | "float" | "float32") => {
                demand.number_type = NumberType::Known;
            }
            Some("auto") | None => {
                if !self.0.is_empty() && demand.number_type == NumberType::Unknown {
                    demand.number_type = NumberType::LikelyBfloat16;
                }
            }
            Some(other) => {
                let help = "use one of: auto, bfloat16, float16, float32";
                return Err(InvalidValue::not_a(other, "a `dtype` of vLLM", help));
            }
        }
        // model-manager judges the cache only under a stated context, and of layers that lie
        // together.
        let pipeline = self.number("pipeline-parallel-size", 1024.0)?;
        if self.get("max-model-len").is_some() && pipeline.is_none_or(|it| it == 1.0) {
            demand.cache = Cache::OfUnknownSize;
            let gpus = self.number("tensor-parallel-size", 1024.0)?;
            demand.tensor_parallel = Some(gpus.unwrap_or(1.0) as u32);
        }
        let share = self.number("gpu-memory-utilization", 1.0)?;
        demand.utilization = share.unwrap_or(demand.utilization);
        Ok(())
    }

    /// The last one counts.
    fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.0.iter().rfind(|argument| argument.0 == name)?;
        Some(value)
    }

    fn number(&self, name: &str, most: f64) -> Result<Option<f64>, InvalidValue> {
        let parse = |text: &str| {
            let number = text.parse().ok().filter(|it| *it > 0.0 && *it <= most);
            number.ok_or_else(|| {
                let help = format!("write a number above 0, up to {most}");
                InvalidValue::not_a(text, &format!("a `{name}`"), help)
            })
        };
        self.get(name).map(parse).transpose()
    }
}
