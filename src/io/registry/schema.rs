//! Validates values as Helm does: merged over the chart's defaults, against the chart's own JSON
//! Schema.

use std::sync::Arc;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use crate::base::findings::{Code, Findings, Report, quoted};
use crate::base::yaml::{JsonPaths, Path, Source};
use crate::rules::check::ValuesToValidate;

#[derive(Debug)]
struct Compiled {
    validator: Validator,
    defaults: Value,
}

/// A chart's schema, or the reason why it has none that can be used.
#[derive(Clone, Debug)]
pub(super) struct ChartSchema(Result<Arc<Compiled>, String>);

impl ChartSchema {
    pub fn parse(schema: &[u8], defaults: Value) -> Self {
        Self(Compiled::parse(schema, defaults))
    }

    pub fn missing(why: impl Into<String>) -> Self {
        Self(Err(why.into()))
    }

    /// What the schema refuses, at the places that the user wrote.
    pub fn check(&self, release: &ValuesToValidate<'_>) -> Report {
        match &self.0 {
            Ok(schema) => release.locate(schema.check(release)),
            Err(why) => {
                let mut report = Report::default();
                let message = format!("the values were not checked against the chart: {why}");
                report.warning(Code::ChartSchema, &release.version_path, message);
                report.located(release.document)
            }
        }
    }

    pub fn is_usable(&self) -> bool {
        self.0.is_ok()
    }
}

/// Another crate in the build may turn on the validator's own resolvers, so they are ruled out
/// here.
struct NoRetrieval;

impl jsonschema::Retrieve for NoRetrieval {
    fn retrieve(
        &self,
        _: &jsonschema::Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        Err("a `$ref` to another document is never followed".into())
    }
}

impl Compiled {
    fn parse(schema: &[u8], defaults: Value) -> Result<Arc<Self>, String> {
        let mut schema: Value = serde_json::from_slice(schema)
            .map_err(|error| format!("its values.schema.json is not JSON: {error}"))?;
        // Helm reads this address, which has no version, as the newest draft.
        if schema["$schema"]
            .as_str()
            .is_some_and(|draft| draft.contains("json-schema.org/schema"))
        {
            schema.take_at("$schema");
        }
        match jsonschema::options()
            .with_retriever(NoRetrieval)
            .build(&schema)
        {
            Ok(validator) => Ok(Arc::new(Self {
                validator,
                defaults,
            })),
            Err(error) => Err(format!(
                "its values.schema.json cannot be used: {}",
                error.masked()
            )),
        }
    }

    /// The paths in the report start at the values. No message shows a value, which may be a
    /// credential.
    fn check(&self, release: &ValuesToValidate<'_>) -> Report {
        let mut merged = self.defaults.clone();
        coalesce(&mut merged, &release.values);
        let mut report = Report::default();
        for error in self.validator.iter_errors(&merged) {
            report_error(
                &error,
                path_of(&merged, error.instance_path().as_str()),
                release,
                &mut report,
            );
        }
        report
    }
}

fn report_error(
    error: &ValidationError<'_>,
    path: Path,
    release: &ValuesToValidate<'_>,
    report: &mut Report,
) {
    let (path, is_unset) = match error.kind() {
        ValidationErrorKind::AdditionalProperties { unexpected }
        | ValidationErrorKind::UnevaluatedProperties { unexpected } => {
            for key in unexpected {
                let message = format!("the chart's schema has no key {}", quoted(key));
                report
                    .error(Code::ChartSchema, path.key(key), message)
                    .help("remove it, or pin a chart that has it");
            }
            return;
        }
        ValidationErrorKind::Required {
            property: Value::String(key),
        } => (path.key(key), true),
        _ => (path.clone(), release.values.at(&path).is_none()),
    };
    let message = format!("the chart's schema refuses this: {}", error.masked());
    // Values that were not seen may set what is unset here.
    report
        .error(Code::ChartSchema, path, message)
        .help("see the chart's values.schema.json")
        .warn_only_if(is_unset && release.is_partial);
}

/// Helm's merge: maps merge, a null removes a default, and anything else replaces it.
fn coalesce(defaults: &mut Value, values: &Value) {
    let (Value::Object(merged), Value::Object(values)) = (&mut *defaults, values) else {
        *defaults = values.clone();
        return;
    };
    for (key, value) in values {
        match merged.get_mut(key) {
            Some(_) if value.is_null() => {
                merged.remove(key);
            }
            Some(default) => coalesce(default, value),
            None => {
                merged.insert(key.clone(), value.clone());
            }
        }
    }
}

/// In a JSON pointer an index looks like a key, so only the document tells them apart.
fn path_of(root: &Value, pointer: &str) -> Path {
    let mut path = Path::ROOT;
    for escaped in pointer.split('/').skip(1) {
        let step = escaped.replace("~1", "/").replace("~0", "~");
        path = match (root.at(&path), step.parse()) {
            (Some(Value::Array(_)), Ok(index)) => path.index(index),
            _ => path.key(&step),
        };
    }
    path
}

/// The verdict of each release's schema.
pub(super) fn check_against_schemas<'a>(
    releases: impl IntoIterator<Item = (ValuesToValidate<'a>, &'a ChartSchema)>,
    sources: &[Source],
) -> Findings {
    let mut verdicts = Report::default();
    for (release, schema) in releases {
        verdicts.append(schema.check(&release));
    }
    verdicts.finish(sources)
}
