//! Validating values as Helm does: merged over the chart's defaults, against the chart's own JSON Schema.

use jsonschema::Validator;
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use super::ChartPackage;
use crate::findings::{Code, Findings, quoted};
use crate::inspect::Subject;
use crate::yaml::{Lookup, Source, child_path};

#[derive(Debug)]
pub(super) struct ValuesSchema {
    validator: Validator,
    defaults: Value,
}

/// Another crate in the build may turn on the validator's own resolvers, so they are ruled out here.
struct NoRetrieval;

impl jsonschema::Retrieve for NoRetrieval {
    fn retrieve(&self, _: &jsonschema::Uri<String>) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        Err("a `$ref` to another document is never followed".into())
    }
}

impl ValuesSchema {
    pub fn new(schema: &[u8], defaults: Value) -> Result<Self, String> {
        let mut schema: Value =
            serde_json::from_slice(schema).map_err(|error| format!("its values.schema.json is not JSON: {error}"))?;
        // Helm reads this address, which has no version, as the newest draft.
        if schema.text_at("$schema").is_some_and(|draft| draft.contains("json-schema.org/schema")) {
            schema.take_at("$schema");
        }
        let validator = jsonschema::options().with_retriever(NoRetrieval).build(&schema);
        Ok(Self {
            validator: validator
                .map_err(|error| format!("its values.schema.json cannot be used: {}", error.masked()))?,
            defaults,
        })
    }

    /// Paths start at the root of the values. No message shows a value, which may be a credential.
    fn check(&self, values: &Value, is_partial: bool) -> Findings {
        let mut merged = self.defaults.clone();
        coalesce(&mut merged, values);
        let mut findings = Findings::default();
        for error in self.validator.iter_errors(&merged) {
            let path = path_of(&merged, error.instance_path().as_str());
            match error.kind() {
                ValidationErrorKind::AdditionalProperties { unexpected }
                | ValidationErrorKind::UnevaluatedProperties { unexpected } => {
                    for key in unexpected {
                        let message = format!("the chart's schema has no key {}", quoted(key));
                        findings
                            .error(Code::ChartSchema, child_path(&path, key), message)
                            .help("remove it, or pin a chart that has it");
                    }
                }
                kind => {
                    let (path, is_missing) = match kind {
                        ValidationErrorKind::Required { property: Value::String(key) } => {
                            (child_path(&path, key), true)
                        }
                        _ => (path, false),
                    };
                    let message = format!("the chart's schema refuses `{path}`: {}", error.masked());
                    let is_unset = is_missing || values.at(&path).is_none();
                    findings
                        .error(Code::ChartSchema, path, message)
                        .help("see the chart's values.schema.json")
                        .soften_if(is_unset && is_partial);
                }
            }
        }
        findings
    }
}

/// Helm's merge: maps merge, a null removes a default, anything else replaces it.
fn coalesce(defaults: &mut Value, values: &Value) {
    let (Value::Object(defaults), Value::Object(values)) = (&mut *defaults, values) else {
        return *defaults = values.clone();
    };
    for (key, value) in values {
        match defaults.get_mut(key) {
            Some(_) if value.is_null() => _ = defaults.remove(key),
            Some(default) => coalesce(default, value),
            None => _ = defaults.insert(key.clone(), value.clone()),
        }
    }
}

fn path_of(root: &Value, pointer: &str) -> String {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")).fold(
        String::new(),
        |path, step| {
            if root.at(&path).is_some_and(Value::is_array) {
                format!("{path}[{step}]")
            } else {
                child_path(&path, &step)
            }
        },
    )
}

/// Adds the schemas' verdicts to the finished `findings`, whose doubts about unchecked values they settle.
pub(super) fn check_all<'a>(
    releases: impl Iterator<Item = (Subject, &'a ChartPackage)>,
    mut findings: Findings,
    sources: &[Source],
) -> Findings {
    let (mut verdicts, mut settled) = (Findings::default(), std::collections::BTreeSet::new());
    for (release, package) in releases {
        match &package.schema {
            Ok(schema) => {
                verdicts.append(release.locate(schema.check(&release.values, release.is_partial)));
                for path in [release.version_path.clone(), release.version_path.replace("chart.version", "extraValues")]
                {
                    let span = release.document.locate(&path);
                    settled.insert((sources.get(span.file as usize).map(Source::name), span.line, path));
                }
            }
            Err(why) => {
                let mut found = Findings::default();
                found.warning(
                    Code::ChartSchema,
                    &release.version_path,
                    format!("the values were not checked against the chart: {why}"),
                );
                verdicts.append(found.located(&release.document));
            }
        }
    }
    findings.retain(|finding| {
        let place = (finding.file.as_deref(), finding.line.unwrap_or(0), finding.path.clone());
        !matches!(finding.code, Code::ExtraValuesUnchecked | Code::ChartUnknown) || !settled.contains(&place)
    });
    findings.append(verdicts.finished(sources));
    findings
}
