//! The argument types and helpers that several commands use.

use std::time::Duration;

use gpu_pool_composer::InvalidValue;
use gpu_pool_composer::names::Interval;
use gpu_pool_composer::request::Request;

use crate::report::{Failure, Outcome};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum YamlOrJson {
    Yaml,
    Json,
}

impl YamlOrJson {
    pub fn write(self, requests: &[Request]) -> String {
        match self {
            Self::Yaml => requests
                .iter()
                .map(Request::to_yaml)
                .collect::<Vec<_>>()
                .join("---\n"),
            Self::Json => requests.iter().map(Request::to_json).collect(),
        }
    }
}

pub fn block_on<T>(work: impl Future<Output = T>) -> Outcome<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let runtime = runtime.map_err(|error| Failure::about("cannot start", error))?;
    let result = runtime.block_on(work);
    // A credential helper that hangs must not keep the command from ending.
    runtime.shutdown_background();
    Ok(result)
}

pub fn duration(text: &str) -> Result<Duration, InvalidValue> {
    text.parse()
        .map(|interval: Interval| interval.to_duration())
}
