//! Files that follow from the code. `UPDATE=1 cargo test` rewrites them.

use gpu_pool_composer::Code;
use gpu_pool_composer::names::ChartVersion;
use gpu_pool_composer::request::{request_schema, values_schema};
use serde_json::Value;

use crate::support::{assert_current, composed, documents, fixtures, read};

#[test]
fn the_schemas_are_current() {
    let newest = ChartVersion::newest_known();
    for (name, schema) in [
        ("request", request_schema(&newest)),
        ("values", values_schema(&newest)),
        ("api", gpu_pool_composer::api_schema()),
    ] {
        assert_current(
            &format!("schemas/{name}.schema.json"),
            &format!("{schema:#}\n"),
        );
    }
    let tools = serde_json::json!(gpu_pool_composer::tool_schemas());
    assert_current("schemas/tools.json", &format!("{tools:#}\n"));
}

#[test]
fn every_fixture_gives_its_expected_output() {
    for path in fixtures() {
        let expected = format!(
            "fixtures/expected/{}.yaml",
            path.file_stem().unwrap().display()
        );
        assert_current(&expected, &composed(&read(&path)).to_yaml());
    }
}

#[test]
fn the_minimal_fixture_fits_the_request_schema_and_a_misspelt_key_does_not() {
    let schema = jsonschema::validator_for(&request_schema(&ChartVersion::newest_known())).unwrap();
    let text = read("fixtures/requests/minimal.yaml");
    assert!(schema.is_valid(&documents(&text)[0]));
    assert!(!schema.is_valid(&documents(&text.replace("version:", "verson:"))[0]));
}

fn assert_table_current(path: &str, rows: &str) {
    let page = read(path);
    let (before, rest) = page.split_once("<!-- generated -->\n").unwrap();
    let after = rest.split_once("<!-- end -->\n").unwrap().1;
    assert_current(
        path,
        &format!("{before}<!-- generated -->\n{rows}<!-- end -->\n{after}"),
    );
}

#[test]
fn the_docs_list_every_finding_code() {
    let rows: String = Code::ALL
        .iter()
        .map(|code| format!("| `{code}` | {} |\n", code.meaning()))
        .collect();
    assert_table_current(
        "docs/findings.md",
        &format!("| Code | Meaning |\n|---|---|\n{rows}"),
    );
}

fn key_rows(schema: &Value, prefix: &str, rows: &mut String) {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let mut keys: Vec<_> = schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .collect();
    keys.sort_by_key(|(key, _)| !required.contains(&key.as_str().into()));
    for (key, property) in keys {
        let (inner, suffix) = match property["type"].as_str() {
            Some("array") => (&property["items"], "[]"),
            _ if property["additionalProperties"].is_object() => {
                (&property["additionalProperties"], ".*")
            }
            _ => (property, ""),
        };
        let default = match &property["default"] {
            _ if required.contains(&key.as_str().into()) => "required".to_owned(),
            Value::Null => String::new(),
            default => format!(
                "`{}`",
                default
                    .as_str()
                    .filter(|text| !text.is_empty())
                    .map_or(default.to_string(), String::from)
            ),
        };
        let choices = inner["enum"].as_array().map(|choices| {
            format!(
                " One of `{}`.",
                choices
                    .iter()
                    .map(|c| c.to_string().replace("\"\"", "''").replace('"', ""))
                    .collect::<Vec<_>>()
                    .join("`, `")
            )
        });
        let range = inner
            .get("maximum")
            .filter(|max| **max != 0)
            .map(|max| format!(" From {} to {max}.", inner["minimum"]));
        let description = property["description"].as_str().unwrap();
        *rows += &format!(
            "| `{prefix}{key}{suffix}` | {default} | {description}{} |\n",
            choices.or(range).unwrap_or_default()
        );
        if key != "chart" || prefix == "pools[]." {
            key_rows(inner, &format!("{prefix}{key}{suffix}."), rows);
        }
    }
}

#[test]
fn the_docs_list_every_key_of_a_request() {
    let mut rows = "| Key | Default | Meaning |\n|---|---|---|\n".to_owned();
    key_rows(
        &request_schema(&ChartVersion::newest_known()),
        "",
        &mut rows,
    );
    assert_table_current("docs/request.md", &rows);
}

#[test]
fn every_released_finding_code_still_exists() {
    for released in read("fixtures/released/finding-codes.txt").lines() {
        assert!(
            Code::ALL.iter().any(|code| code.as_str() == released),
            "{released} is gone"
        );
    }
}
