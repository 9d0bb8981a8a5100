//! How large the weights of a folder are.

use super::*;

const GIB: u64 = 1 << 30;

/// The header of a file with two tensors of this many GiB together, and none of their bytes.
fn shard(name: &str, dtype: &str, gib: u64) -> ModelFile {
    let tensor =
        |from: u64, to: u64| json!({"dtype": dtype, "shape": [1], "data_offsets": [from, to]});
    let header =
        json!({"__metadata__": {"format": "pt"}, "a": tensor(0, 7), "b": tensor(7, gib * GIB)});
    let header = format!("{header}   ");
    let start = [&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat();
    assert_eq!(
        ModelFile::bytes_to_read("a.safetensors", &start[..8]),
        start.len() as u64
    );
    ModelFile::new(name, start)
}

fn part(number: u32, gib: u64) -> ModelFile {
    shard(
        &format!("model-0000{number}-of-00002.safetensors"),
        "F16",
        gib,
    )
}

fn index(total_gib: Option<u64>) -> ModelFile {
    let index = json!({
        "metadata": {"total_size": total_gib.map(|gib| gib * GIB)},
        "weight_map": {"a": "model-00001-of-00002.safetensors", "b": "model-00002-of-00002.safetensors"},
    });
    ModelFile::new("model.safetensors.index.json", index.to_string())
}

fn sized(name: &str, gib: u64) -> ModelFile {
    ModelFile::new(name, []).with_size(gib * GIB)
}

fn pointer(name: &str, gib: u64) -> ModelFile {
    let text = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize {}\n",
        gib * GIB
    );
    ModelFile::new(name, text)
}

fn beside_config(mut files: Vec<ModelFile>) -> Vec<ModelFile> {
    files.push(config_file(&config(
        json!({"torch_dtype": null, "max_position_embeddings": 1024}),
    )));
    files
}

#[test]
fn the_index_counts_first_then_the_headers_and_then_one_other_format() {
    let (of_index, of_headers, of_sizes) = ("index", "headers", "sizes of the files");
    let whole = |name| shard(name, "F16", 5);
    for (files, gib, origin) in [
        (
            vec![index(Some(1)), whole("model.safetensors")],
            5,
            of_headers,
        ),
        (vec![index(Some(5))], 5, of_index),
        (
            vec![index(Some(5)), part(1, 2), sized("pytorch_model.bin", 9)],
            5,
            of_index,
        ),
        (
            vec![
                index(Some(5)),
                part(1, 2),
                part(2, 3),
                whole("consolidated.safetensors"),
            ],
            5,
            of_index,
        ),
        (vec![index(Some(1)), part(1, 2), part(2, 3)], 5, of_headers),
        (
            vec![
                index(None),
                part(1, 2),
                part(2, 3),
                whole("other.safetensors"),
            ],
            5,
            of_headers,
        ),
        (
            vec![
                part(1, 2),
                part(2, 3),
                whole("consolidated.safetensors"),
                sized("pytorch_model.bin", 9),
            ],
            5,
            of_headers,
        ),
        (
            vec![
                whole("consolidated.safetensors"),
                whole("original/model.safetensors"),
            ],
            5,
            of_headers,
        ),
        (
            vec![
                whole("model.safetensors"),
                sized("._model.safetensors", 1),
                ModelFile::new("1_Pooling/config.json", "{}"),
            ],
            5,
            of_headers,
        ),
        (vec![pointer("model.safetensors", 5)], 5, of_headers),
        (
            vec![
                sized("pytorch_model.bin", 5),
                sized("tf_model.h5", 5),
                sized("training_args.bin", 1),
            ],
            5,
            of_sizes,
        ),
        (
            vec![pointer("pytorch_model.bin", 5), sized("optimizer.pt", 9)],
            5,
            of_sizes,
        ),
        (
            vec![
                sized("q4-00001-of-00002.gguf", 2),
                sized("q4-00002-of-00002.gguf", 3),
            ],
            5,
            of_sizes,
        ),
    ] {
        let names = format!("{files:?}");
        let estimate = row_of(beside_config(files), json!({})).estimate.unwrap();
        assert_eq!(estimate.weights_bytes, gib * GIB, "{names}");
        assert!(estimate.weights_from.ends_with(origin), "{names}");
    }
}

#[test]
fn weights_that_cannot_be_told_are_refused_unless_they_are_stated() {
    let broken_index = ModelFile::new("model.safetensors.index.json", "{\"metadata\":");
    for (files, words) in [
        (vec![], "no file of them is given"),
        (vec![part(1, 2)], "only 1 of the 2 files"),
        (vec![index(None), part(2, 2)], "only 1 of the 2 files"),
        (
            vec![sized("pytorch_model-00001-of-00003.bin", 2)],
            "only 1 of the 3 files",
        ),
        (vec![broken_index], "is no JSON"),
        (
            vec![
                ModelFile::new("model.safetensors", "<html>Not found"),
                sized("pytorch_model.bin", 9),
            ],
            "safetensors header",
        ),
        (vec![sized("pytorch_model.bin", 0)], "holds no weights"),
        (vec![sized("q4.gguf", 4), sized("q8.gguf", 8)], "2 variants"),
    ] {
        let files = beside_config(files);
        let findings = search(files.clone(), json!({})).unwrap_err();
        assert!(
            findings.len() == 1 && findings[0].message.contains(words),
            "{findings}"
        );
        assert!(row_of(files, json!({"model.weightsGiB": 5})).size.is_some());
    }
    let without_config = search(vec![sized("q4.gguf", 4)], json!({})).unwrap_err();
    assert_eq!(brief(&without_config), ["error empty-input"]);
}

#[test]
fn the_other_files_tell_the_type_where_the_config_does_not() {
    let weights = |dtype| shard("model.safetensors", dtype, 1);
    let beside = json!({"producer": {"name": "modelopt"}, "quantization": {"quant_algo": "FP8"}});
    for (files, gpu, is_in_doubt) in [
        (vec![weights("F16")], "nvidia-t4", false),
        (vec![index(Some(1))], "nvidia-t4", true),
        (vec![weights("BF16")], "nvidia-a10g", false),
    ] {
        let row = row_of(beside_config(files), json!({"region": "eu-west-1"}));
        assert_eq!(
            (row.accelerator.unwrap().as_str(), row.note.is_some()),
            (gpu, is_in_doubt)
        );
    }
    let described = vec![
        weights("F16"),
        ModelFile::new("hf_quant_config.json", beside.to_string()),
    ];
    for files in [vec![weights("F8_E4M3")], described] {
        let row = row_of(beside_config(files), json!({}));
        assert_eq!(row.min_compute_capability.unwrap().as_str(), "8.9");
    }
}

#[test]
fn a_type_that_is_not_understood_counts_as_not_known() {
    let config = config_file(&config(
        json!({"torch_dtype": "auto", "max_position_embeddings": 1024}),
    ));
    let with = |weights| row_of(vec![config.clone(), weights], json!({}));
    assert!(
        with(index(Some(1)))
            .note
            .unwrap()
            .contains("its type is not known")
    );
    let by_header = with(shard("model.safetensors", "BF16", 1));
    assert_eq!(by_header.min_compute_capability.unwrap().as_str(), "8.0");
}
