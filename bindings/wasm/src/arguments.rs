//! The arguments of a call, each read only when its operation asks for it.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gpu_pool_composer::live::{Answer, Observations, Read, Stop};
use gpu_pool_composer::{Findings, Source};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// Every answer but `{"result": ...}`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Failure {
    Refused(Findings),
    Needs(Read),
    /// The call itself is wrong.
    Invalid(String),
}

impl From<Findings> for Failure {
    fn from(findings: Findings) -> Self {
        Self::Refused(findings)
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Needs(read) => Self::Needs(read),
            Stop::Refused(findings) => Self::Refused(findings),
        }
    }
}

#[derive(Deserialize)]
struct File {
    name: String,
    /// In base64.
    content: Option<String>,
    #[serde(default)]
    discovered: bool,
}

#[derive(Deserialize)]
struct Observation {
    read: Read,
    /// `None` if it is forbidden.
    objects: Option<Vec<serde_json::Value>>,
}

pub struct Arguments<'a>(BTreeMap<&'a str, &'a RawValue>);

impl<'a> Arguments<'a> {
    pub fn parse(call: &'a [u8]) -> Result<Self, Failure> {
        let arguments = std::str::from_utf8(call).ok().and_then(|call| serde_json::from_str(call).ok());
        arguments.map(Self).ok_or_else(|| Failure::Invalid("a call is one JSON object".into()))
    }

    /// An absent argument reads as null.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T, Failure> {
        let text = self.0.get(name).map_or("null", |raw| raw.get());
        // Reading every type from one kind of tree keeps the module small.
        let value = serde_json::from_str::<serde_json::Value>(text).and_then(serde_json::from_value);
        value.map_err(|error| Failure::Invalid(format!("{name}: {error}")))
    }

    pub fn files(&self, name: &str) -> Result<Vec<Source>, Failure> {
        let source = |file: File| {
            let content = STANDARD
                .decode(file.content.unwrap_or_default())
                .map_err(|_| Failure::Invalid(format!("{name}: the content is not base64")))?;
            let source = Source::new(file.name, content);
            Ok(if file.discovered { source.discovered() } else { source })
        };
        self.get::<Option<Vec<File>>>(name)?.into_iter().flatten().map(source).collect()
    }

    pub fn file(&self) -> Result<Source, Failure> {
        self.files("files")?.pop().ok_or_else(|| Failure::Invalid("files: one is needed".into()))
    }

    /// `request`, which is one request as JSON, or else `files`.
    pub fn requests(&self) -> Result<Vec<Source>, Failure> {
        self.0.get("request").map_or_else(|| self.files("files"), |request| Ok(vec![Source::new("", request.get())]))
    }

    pub fn observations(&self) -> Result<Observations, Failure> {
        let mut seen = Observations::default();
        for Observation { read, objects } in self.get::<Option<Vec<_>>>("observations")?.into_iter().flatten() {
            seen.insert(read, objects.map_or(Answer::Forbidden, Answer::Objects));
        }
        Ok(seen)
    }
}
