//! How many bytes a model's weights take.

use std::collections::BTreeSet;

use serde_json::Value;

use super::file::{INDEX, ModelFile, OTHER_FORMATS, SAFETENSORS};
use crate::base::decode::InvalidValue;
use crate::base::findings::{Code, quoted};

/// What PyTorch's trainers and llama.cpp keep beside the weights.
const NOT_WEIGHTS: [&str; 6] = [
    "optimizer",
    "scheduler",
    "scaler",
    "rng_state",
    "training_args",
    "mmproj",
];
const DOWNLOAD_AGAIN: &str = "download the model again, or state the GiB of its weights";

#[derive(Clone, Debug)]
pub(crate) struct Weights {
    pub bytes: u64,
    /// Where the figure comes from, such as `the safetensors index`.
    pub origin: &'static str,
}

/// What the files of weights tell.
pub(super) struct WeightFiles {
    pub weights: Result<Weights, InvalidValue>,
    /// The tensors' types in the headers that could be read, such as `BF16`.
    pub types: BTreeSet<String>,
}

impl WeightFiles {
    /// `folder` holds the files beside the config.
    pub fn read(folder: &[&ModelFile]) -> Self {
        let index_file = without_copies(ending_in(INDEX, folder)).pop();
        let index = index_file.and_then(|file| json(&file.content));
        let listed = listed_shards(index.as_ref());
        let mut shards = without_copies(ending_in(SAFETENSORS, folder));
        let is_listed = |file: &&ModelFile| listed.contains(&file.base_name());
        let present = shards.iter().copied().filter(is_listed).count();
        if present > 0 {
            shards.retain(is_listed);
        }

        let mut types = BTreeSet::new();
        let in_headers = sum(&shards, |shard| tensor_bytes(shard, &mut types));
        let from_headers = |bytes| Weights {
            bytes,
            origin: "the safetensors headers",
        };
        let weights = match (index.as_ref().and_then(total_size), in_headers) {
            // An index may be left over from other weights.
            (Some(total), Ok(bytes)) if bytes > total => Ok(from_headers(bytes)),
            (Some(bytes), _) => Ok(Weights {
                bytes,
                origin: "the safetensors index",
            }),
            (None, _) if present < listed.len() => Err(incomplete(present, listed.len())),
            (None, in_headers) if !shards.is_empty() => in_headers.map(from_headers),
            (None, _) => match index_file {
                Some(file) => Err(unreadable(file, "states no `total_size`, or is no JSON")),
                None => other_format(folder),
            },
        };
        Self { weights, types }
    }
}

fn ending_in<'a>(ending: &str, folder: &[&'a ModelFile]) -> Vec<&'a ModelFile> {
    let holds_weights = |file: &&ModelFile| {
        let name = file.base_name();
        name.ends_with(ending) && !NOT_WEIGHTS.iter().any(|start| name.starts_with(start))
    };
    folder.iter().copied().filter(holds_weights).collect()
}

/// Mistral publishes its weights a second time, in a layout of its own.
fn without_copies(mut files: Vec<&ModelFile>) -> Vec<&ModelFile> {
    let is_copy = |file: &&ModelFile| file.base_name().starts_with("consolidated");
    if !files.iter().all(is_copy) {
        files.retain(|file| !is_copy(file));
    }
    files
}

/// An index can be far larger than a document that the YAML reader takes.
fn json(bytes: &[u8]) -> Option<Value> {
    serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0).ok()
}

fn total_size(index: &Value) -> Option<u64> {
    let total = &index["metadata"]["total_size"];
    let bytes = total.as_f64().or_else(|| total.as_str()?.parse().ok())?;
    (bytes >= 1.0).then_some(bytes as u64)
}

fn listed_shards(index: Option<&Value>) -> BTreeSet<String> {
    let tensors = index.and_then(|index| index["weight_map"].as_object());
    let files = tensors.into_iter().flatten();
    files
        .filter_map(|(_, file)| Some(file.as_str()?.to_ascii_lowercase()))
        .collect()
}

fn tensor_bytes(shard: &ModelFile, types: &mut BTreeSet<String>) -> Result<u64, InvalidValue> {
    if let Some(size) = shard.size_in_pointer() {
        return Ok(size);
    }
    let no_header = || unreadable(shard, "does not begin with a safetensors header");
    let header = shard.header().and_then(json).ok_or_else(no_header)?;
    let mut bytes: u64 = 0;
    for (name, tensor) in header.as_object().ok_or_else(no_header)? {
        if name != "__metadata__" {
            let offset = |index: usize| tensor["data_offsets"][index].as_u64();
            let length = || offset(1)?.checked_sub(offset(0)?);
            bytes = bytes.saturating_add(length().ok_or_else(no_header)?);
            types.extend(tensor["dtype"].as_str().map(String::from));
        }
    }
    Ok(bytes)
}

fn other_format(folder: &[&ModelFile]) -> Result<Weights, InvalidValue> {
    let mut formats = OTHER_FORMATS.iter().map(|it| (*it, ending_in(it, folder)));
    let Some((format, files)) = formats.find(|(_, files)| !files.is_empty()) else {
        let (message, help) = (
            "a config does not tell the size of the weights, and no file of them is given",
            "give the model's whole folder, or state the GiB of its weights",
        );
        return Err(InvalidValue::new(Code::MissingKey, message, help));
    };
    let sets: BTreeSet<String> = files.iter().map(|file| set_of(file).0).collect();
    if format == ".gguf" && sets.len() > 1 {
        let message = format!("the folder has {} variants of the weights", sets.len());
        let help = "state the GiB of the one that you will serve";
        return Err(InvalidValue::new(Code::Conflict, message, help));
    }
    let bytes = sum(&files, |file| {
        Ok(file.size_in_pointer().unwrap_or(file.size))
    })?;
    Ok(Weights {
        bytes,
        origin: "the sizes of the files",
    })
}

/// Half of a download must not pass for a model of half the size.
fn sum(
    files: &[&ModelFile],
    mut bytes_of: impl FnMut(&ModelFile) -> Result<u64, InvalidValue>,
) -> Result<u64, InvalidValue> {
    let sets: Vec<(String, usize)> = files.iter().map(|file| set_of(file)).collect();
    let mut total: u64 = 0;
    for (file, set) in files.iter().zip(&sets) {
        let present = sets.iter().filter(|other| *other == set).count();
        if present < set.1 {
            return Err(incomplete(present, set.1));
        }
        match bytes_of(file)? {
            0 => return Err(unreadable(file, "holds no weights")),
            bytes => total = total.saturating_add(bytes),
        }
    }
    Ok(total)
}

/// `model-00002-of-00004.bin` is one of the 4 files of `model`.
fn set_of(file: &ModelFile) -> (String, usize) {
    let name = file.base_name();
    let numbered = || {
        let (start, end) = name.rsplit_once("-of-")?;
        let count = end.split('.').next()?.parse().ok()?;
        Some((start.rsplit_once('-')?.0.to_owned(), count))
    };
    numbered().unwrap_or((name, 1))
}

fn incomplete(present: usize, expected: usize) -> InvalidValue {
    let message = format!("only {present} of the {expected} files of weights are there");
    InvalidValue::new(Code::InvalidValue, message, DOWNLOAD_AGAIN)
}

fn unreadable(file: &ModelFile, fault: &str) -> InvalidValue {
    let message = format!("{} {fault}", quoted(&file.base_name()));
    InvalidValue::new(Code::InvalidValue, message, DOWNLOAD_AGAIN)
}
