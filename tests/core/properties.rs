//! Promises over generated requests.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use gpu_pool_composer::contract::check_values;
use gpu_pool_composer::names::ChartVersion;
use gpu_pool_composer::request::{Request, request_schema, values_schema};
use gpu_pool_composer::{Source, compose};
use jsonschema::{Validator, validator_for};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::support::generate::{self, MARK, VERSIONS};
use crate::support::*;

static VALUES_SCHEMAS: LazyLock<BTreeMap<&str, Validator>> = LazyLock::new(|| {
    VERSIONS
        .map(|version| {
            (
                version,
                validator_for(&values_schema(&version.parse().unwrap())).unwrap(),
            )
        })
        .into()
});
static REQUEST_SCHEMA: LazyLock<Validator> =
    LazyLock::new(|| validator_for(&request_schema(&ChartVersion::newest_known())).unwrap());

/// The JSON pointer and the finding path of every typed scalar.
fn leaves(value: &Value, pointer: String, path: String, found: &mut Vec<(String, String)>) {
    match value {
        Value::Object(map) => {
            for (key, child) in map.iter().filter(|(key, _)| *key != "extraValues") {
                let step = if key.contains(['.', '/']) {
                    format!("[\"{key}\"]")
                } else {
                    format!(".{key}")
                };
                leaves(
                    child,
                    format!("{pointer}/{}", key.replace('/', "~1")),
                    format!("{path}{step}"),
                    found,
                );
            }
        }
        Value::Array(items) => {
            for (i, item) in items.iter().enumerate() {
                leaves(
                    item,
                    format!("{pointer}/{i}"),
                    format!("{path}[{i}]"),
                    found,
                )
            }
        }
        _ => found.push((pointer, path[1..].to_owned())),
    }
}

/// `text` with pieces of itself and of YAML's syntax spliced in.
pub fn mangled(text: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<u8>> {
    let splices = proptest::collection::vec((any::<Index>(), 0..12usize, generate::text()), 1..5);
    (text, splices).prop_map(|(text, splices)| {
        let mut bytes = text.into_bytes();
        for (place, length, insert) in splices {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + length), insert.bytes());
        }
        bytes
    })
}

proptest! {
    #![proptest_config(generate::config(200))]

    #[test]
    fn a_valid_request_composes_to_values_that_fit_the_schema(request in generate::request()) {
        prop_assert!(REQUEST_SCHEMA.is_valid(&request));
        let objects = objects(&composed(&request));
        let releases = objects.iter().filter(|object| object["kind"] == "HelmRelease");
        for (pool, release) in request["pools"].as_array().unwrap().iter().zip(releases) {
            let (version, values) = (pool["chart"]["version"].as_str().unwrap(), &release["spec"]["values"]);
            prop_assert_eq!(VALUES_SCHEMAS[version].validate(values).map_err(|error| error.to_string()), Ok(()));
            let findings = check_values(&source(values)[0], &version.parse().unwrap());
            prop_assert!(!findings.has_errors(), "{findings}");
        }
    }

    #[test]
    fn output_reads_back_equal(request in generate::request()) {
        let composition = composed(&request);
        prop_assert_eq!(documents(&composition.to_yaml()), objects(&composition));
        prop_assert_eq!(&documents(&composition.to_json())[0]["items"], &json!(objects(&composition)));
        let typed = Request::read(&source(&request)[0]).unwrap();
        prop_assert_eq!(&Request::read(&source(typed[0].to_yaml())[0]).unwrap(), &typed);
    }

    #[test]
    fn one_broken_field_gives_an_error_there_and_nowhere_else(mut request in generate::request(), leaf in any::<Index>()) {
        let mut found = Vec::new();
        leaves(&request, String::new(), String::new(), &mut found);
        let (pointer, path) = leaf.get(&found);
        *request.pointer_mut(pointer).unwrap() = json!([[]]);
        let errors: Vec<_> = findings_of(&request).into_iter().filter(|finding| finding.is_error()).map(|finding| finding.path).collect();
        prop_assert_eq!(errors, [path.clone()]);
    }

    #[test]
    fn no_credential_appears_outside_the_secret(request in generate::request()) {
        let sources = source(format!("{request:#}"));
        let composition = compose(&sources).unwrap();
        let (secrets, others): (Vec<_>, Vec<_>) = objects(&composition).into_iter().partition(|object| object["kind"] == "Secret");
        let shown = format!("{others:?} {composition:?} {:?} {:?}", Request::read(&sources[0]), composition.warnings().excerpts(&sources));
        prop_assert!(!shown.contains(MARK), "{shown}");
        prop_assert_eq!(json!(secrets).to_string().contains(MARK), request.to_string().contains(MARK));
    }
}

proptest! {
    #![proptest_config(generate::config(3000))]

    #[test]
    fn no_input_panics_and_every_refusal_says_where(bytes in mangled(select(fixtures()).prop_map(read))) {
        let sources = [Source::new("f", bytes)];
        if let Err(findings) = compose(&sources) {
            prop_assert!(findings.has_errors() && findings.iter().all(|finding| finding.line.is_some()), "{findings}");
            prop_assert_eq!(findings.excerpts(&sources).len(), findings.len());
        }
    }
}
