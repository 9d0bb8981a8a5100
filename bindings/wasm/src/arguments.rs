//! The arguments of a call, each read only when its operation asks for it.

use std::collections::BTreeMap;

use gpu_pool_composer::contract::Prices;
use gpu_pool_composer::internal::wire::{self, FileJson, ModelFileJson};
use gpu_pool_composer::live::{self, ToolInputs};
use gpu_pool_composer::repository::Repository;
use gpu_pool_composer::sizes::ModelFile;
use gpu_pool_composer::{Code, Source};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::answer::Failure;

pub struct Arguments<'a>(BTreeMap<&'a str, &'a RawValue>);

impl<'a> Arguments<'a> {
    pub fn parse(call: &'a [u8]) -> Result<Self, Failure> {
        let arguments = std::str::from_utf8(call)
            .ok()
            .and_then(|call| serde_json::from_str(call).ok());
        arguments
            .map(Self)
            .ok_or_else(|| Failure::Invalid("a call is one JSON object".into()))
    }

    /// An absent argument reads as null.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T, Failure> {
        let text = self.0.get(name).map_or("null", |raw| raw.get());
        // Reading every type from one kind of tree keeps the module small.
        let value =
            serde_json::from_str::<serde_json::Value>(text).and_then(serde_json::from_value);
        value.map_err(|error| Failure::Invalid(format!("{name}: {error}")))
    }

    pub fn files(&self, name: &str) -> Result<Vec<Source>, Failure> {
        let files = self.get::<Option<Vec<FileJson>>>(name)?.unwrap_or_default();
        let sources: Option<Vec<Source>> = files.into_iter().map(FileJson::into_source).collect();
        sources.ok_or_else(|| Failure::Invalid(format!("{name}: the content is not base64")))
    }

    pub fn model_files(&self) -> Result<Option<Vec<ModelFile>>, Failure> {
        let decode = |files: Vec<ModelFileJson>| {
            let files: Option<_> = files.into_iter().map(ModelFileJson::into_file).collect();
            files.ok_or_else(|| Failure::Invalid("modelFiles: the content is not base64".into()))
        };
        self.get::<Option<_>>("modelFiles")?.map(decode).transpose()
    }

    pub fn repository(&self, name: &str) -> Result<Repository, Failure> {
        let repository = self.get::<wire::RepositoryJson>(name)?.into_repository();
        let not_base64 = || Failure::Invalid(format!("{name}: some content is not base64"));
        let mut repository = repository.ok_or_else(not_base64)?;
        repository.set_prices(&self.prices()?.unwrap_or_default());
        Ok(repository)
    }

    /// The caller's own prices, if it gave a file of them.
    pub fn prices(&self) -> Result<Option<Prices>, Failure> {
        let Some(file) = self.get::<Option<FileJson>>("prices")? else {
            return Ok(None);
        };
        let not_base64 = || Failure::Invalid("prices: the content is not base64".into());
        Ok(Some(Prices::read(
            &file.into_source().ok_or_else(not_base64)?,
        )?))
    }

    pub fn allowed(&self) -> Result<Vec<Code>, Failure> {
        Ok(self.get::<Option<_>>("allow")?.unwrap_or_default())
    }

    pub fn file(&self) -> Result<Source, Failure> {
        let file = self.files("files")?.pop();
        file.ok_or_else(|| Failure::Invalid("files: one is needed".into()))
    }

    /// `request`, which is one request as JSON, or else `files`.
    pub fn requests(&self) -> Result<Vec<Source>, Failure> {
        match self.0.get("request") {
            Some(request) => Ok(vec![Source::new("", request.get())]),
            None => self.files("files"),
        }
    }

    /// The tool's own arguments, as they came.
    pub fn of_tool(&self) -> Result<live::Arguments, Failure> {
        Ok(live::Arguments::from(&self.get("arguments")?))
    }

    pub fn tool_inputs(&self) -> Result<ToolInputs, Failure> {
        let mut inputs = ToolInputs::default();
        inputs.prices = self.prices()?.unwrap_or_default();
        if self.0.get("folder").is_some_and(|raw| raw.get() != "null") {
            inputs.folder = Some(self.files("folder")?);
        }
        inputs.charts = (self.get::<Option<bool>>("pullsCharts")? == Some(true)).then(Vec::new);
        Ok(inputs)
    }
}
