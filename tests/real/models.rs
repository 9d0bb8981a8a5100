//! Two public models as Hugging Face's own client has downloaded them. The makers' `safetensors`
//! crate reads their tensors.

use std::fs;
use std::path::PathBuf;

use safetensors::SafeTensors;
use serde_json::Value;

use crate::command::gpu_pool;
use crate::rig::text;

/// The bytes of a model's tensors, and how many numbers its layers compute as keys and values for
/// one token. `kv_numbers` tells those from a tensor's name and shape.
fn measured(cached: &str, kv_numbers: fn(&str, &[usize]) -> usize) -> (Value, usize, usize) {
    let models =
        std::env::var("GPU_POOL_MODELS").expect("set it to what `.ci/tools models` prints");
    let folder = PathBuf::from(models).join("hub").join(cached);
    let revision = fs::read_to_string(folder.join("refs/main")).unwrap();
    let snapshot = folder.join("snapshots").join(revision);
    let row = |path| {
        let arguments = [
            "sizes",
            "--region",
            "eu-central-1",
            "--model",
            path,
            "-o",
            "json",
        ];
        gpu_pool(&arguments, "").json()["presetFit"]["presets"][0].clone()
    };
    assert_eq!(row(text(&folder)), row(text(&snapshot)));

    let content = fs::read(snapshot.join("model.safetensors")).unwrap();
    let tensors = SafeTensors::deserialize(&content).unwrap().tensors();
    let bytes = tensors.iter().map(|(_, tensor)| tensor.data().len());
    let numbers = tensors
        .iter()
        .map(|(name, it)| kv_numbers(name, it.shape()));
    (row(text(&folder)), bytes.sum(), numbers.sum())
}

/// A page of vLLM's `AttentionSpec` for one token, in every layer. It runs both models in 16 bits.
fn by_vllms_formula(layers: usize, kv_heads: usize, head_size: usize) -> usize {
    layers * 2 * kv_heads * head_size * size_of::<u16>()
}

#[test]
#[ignore = "needs the models of .ci/tools models"]
fn smollm2_has_grouped_attention_in_bfloat16() {
    let (row, bytes, numbers) = measured(
        "models--HuggingFaceTB--SmolLM2-135M-Instruct",
        |name, shape| {
            let is_kv = name.ends_with("k_proj.weight") || name.ends_with("v_proj.weight");
            if is_kv { shape[0] } else { 0 }
        },
    );
    assert_eq!(row["estimate"]["weightsBytes"], bytes);
    assert_eq!(
        row["estimate"]["cacheBytesPerToken"],
        by_vllms_formula(30, 3, 64)
    );
    assert_eq!(
        row["estimate"]["cacheBytesPerToken"],
        numbers * size_of::<u16>()
    );
    assert_eq!(
        (&row["instanceType"], &row["longestContext"]),
        (&"g6.xlarge".into(), &8192.into())
    );
}

#[test]
#[ignore = "needs the models of .ci/tools models"]
fn distilgpt2_has_older_names_and_float32() {
    // One tensor computes the queries, the keys and the values.
    let (row, bytes, numbers) = measured("models--distilbert--distilgpt2", |name, shape| {
        if name.ends_with("c_attn.weight") {
            shape[1] / 3 * 2
        } else {
            0
        }
    });
    assert_eq!(row["estimate"]["weightsBytes"], bytes);
    assert_eq!(
        row["estimate"]["cacheBytesPerToken"],
        by_vllms_formula(6, 12, 64)
    );
    assert_eq!(
        row["estimate"]["cacheBytesPerToken"],
        numbers * size_of::<u16>()
    );
    assert_eq!(
        (&row["instanceType"], &row["longestContext"]),
        (&"g4dn.xlarge".into(), &1024.into())
    );
}
