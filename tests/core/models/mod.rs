//! From a model's own files to a size. The configs are made up, in the shapes of common models.

mod answers;
mod configs;
mod weights;

use gpu_pool_composer::Findings;
use gpu_pool_composer::contract::Prices;
use gpu_pool_composer::sizes::{Fit, ModelFile, SizeQuery, Sizes, find_sizes};
use serde_json::{Value, json};

use crate::support::*;

/// An 8B with grouped attention, then `changes`.
fn config(changes: Value) -> Value {
    let config = serde_json::from_str(&read("fixtures/models/chat-8b/config.json")).unwrap();
    edited(config, changes)
}

fn config_file(config: &Value) -> ModelFile {
    ModelFile::new("config.json", config.to_string())
}

/// In Frankfurt, unless `changes` to the query say otherwise.
fn search(files: Vec<ModelFile>, changes: Value) -> Result<Sizes, Findings> {
    let query = edited(json!({"region": "eu-central-1"}), changes);
    let mut query = SizeQuery::try_from(&query)?;
    query.model_files = files;
    find_sizes(&query, &[], &Prices::default())
}

fn row_of(files: Vec<ModelFile>, changes: Value) -> Fit {
    let found = search(files, changes).unwrap_or_else(|findings| panic!("{findings}"));
    found.preset_fit.presets[0].clone()
}

fn fit(config: &Value, weights_gib: f64, changes: Value) -> Fit {
    let changes = edited(changes, json!({"model~weightsGiB": weights_gib}));
    row_of(vec![config_file(config)], changes)
}
