//! Finds the config among a model's files, and puts together what they tell.

use super::architecture::Architecture;
use super::config::Config;
use super::file::{CONFIG, ModelFile, QUANTIZATION};
use super::precision::Precision;
use super::weights::{WeightFiles, Weights};
use crate::base::decode::InvalidValue;
use crate::base::findings::{Code, Findings, Report};
use crate::base::yaml::{Node, Path, Source, Span};
use crate::compose::sizes::generation::Generation;

const GIVE_CONFIG: &str = "give a model's folder as Hugging Face lays it out, or its `config.json`";

/// What a model's files tell.
pub(crate) struct Checkpoint {
    /// An error here counts only if the caller has not stated the weights.
    pub weights: Result<Weights, InvalidValue>,
    pub architecture: Architecture,
    pub generation: Option<Generation>,
    pub is_type_known: bool,
    /// What was assumed, in words.
    pub notes: Vec<String>,
}

impl Checkpoint {
    pub fn read(files: &[ModelFile]) -> Result<Self, Findings> {
        let Some(config_file) = config_among(files) else {
            let message = format!("the model's files have no `{CONFIG}`");
            let help = format!("{GIVE_CONFIG}; without one, state only the GiB of the weights");
            return Err(Report::refusal(Code::EmptyInput, message, help).finish(&[]));
        };
        let counts = |file: &&ModelFile| {
            file.folder() == config_file.folder() && ModelFile::bytes_to_read(&file.name, &[]) > 0
        };
        let folder: Vec<&ModelFile> = files.iter().filter(counts).collect();
        let (source, whole) = document(config_file)?;
        let quantization = folder.iter().find(|it| it.base_name() == QUANTIZATION);
        let quantization = quantization.map(|file| document(file)).transpose()?;
        let WeightFiles { weights, types } = WeightFiles::read(&folder);

        let mut config = Config::new(&whole);
        let precision = Precision::read(&config, quantization.as_ref().map(|it| &it.1), &types);
        let architecture = Architecture::read(&mut config, precision.cache_bytes);
        let faults = config.faults.located(&whole).finish(&[source]);
        let architecture = architecture.filter(|_| faults.is_empty()).ok_or(faults)?;
        let bound = architecture.doubt.as_ref().map(|doubt| {
            format!("the cache is an upper bound, with all tokens in every layer, since {doubt}")
        });
        Ok(Self {
            weights,
            architecture,
            generation: precision.generation,
            is_type_known: precision.is_known,
            notes: bound.into_iter().chain(precision.doubt).collect(),
        })
    }
}

/// Subfolders have configs of their own. A file that comes alone may have any name.
fn config_among(files: &[ModelFile]) -> Option<&ModelFile> {
    match files {
        [only] if ModelFile::bytes_to_read(&only.name, &[]) == 0 => Some(only),
        _ => files
            .iter()
            .filter(|file| file.base_name() == CONFIG)
            .min_by_key(|file| file.name.len()),
    }
}

/// The one object that a JSON file holds.
fn document(file: &ModelFile) -> Result<(Source, Node), Findings> {
    let source = match file.size > Source::MAX_BYTES as u64 {
        true => Source::too_large(&file.name),
        false => Source::new(&file.name, &file.content),
    };
    let mut report = Report::default();
    match source.documents(0).as_deref() {
        Ok([only]) if only.is_map() => return Ok((source, only.clone())),
        Ok(_) => report
            .error(
                Code::WrongType,
                Path::ROOT,
                "the file is not one JSON object",
            )
            .help(GIVE_CONFIG)
            .at(Span::of_file(0)),
        Err(error) => report.push(error.clone().into()),
    };
    Err(report.finish(&[source]))
}
