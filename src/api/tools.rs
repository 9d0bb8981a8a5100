//! The five tools as an MCP server lists them.
//!
//! A language model reads all of this in every conversation. So the arguments are described in
//! full, and a result has only its shape.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::schema::generator;
use super::wire::Refusal;
use crate::base::yaml::JsonPaths;
use crate::live::{
    CreateArguments, CreateResult, DeleteArguments, DeleteResult, DisableArguments, DisableResult,
    EnableArguments, EnableResult, ListArguments, ListResult,
};

/// The keys of a result whose inside is not described. `api_schema` has it.
const OPAQUE: [&str; 7] = [
    "checked",
    "commit",
    "companions",
    "details",
    "pending",
    "previousCost",
    "request",
];

/// Keys that a result's types have for other uses, such as a place in a file.
const LEFT_OUT: [&str; 10] = [
    "bootstrap",
    "column",
    "estimate",
    "file",
    "line",
    "longestContext",
    "minComputeCapability",
    "rendered",
    "root",
    "summary",
];

/// One tool with its JSON Schemas, in the form of an entry of MCP's `tools/list`. No schema has a
/// `$ref` or a `format`, which not every client knows.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolSchema {
    /// Such as `create_node_pool`.
    pub name: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// What it does.
    pub description: String,
    /// MCP's hints on whether it only reads, and whether it may destroy something.
    pub annotations: Value,
    /// Its arguments.
    pub input_schema: Value,
    /// Its result.
    pub output_schema: Value,
    /// Its refusal, `{"findings": [...]}`. Send that as text with `isError`: a client holds any
    /// structured content to the output schema, and would show its own error instead.
    pub refusal_schema: Value,
}

/// The schemas of `create_node_pool`, `delete_node_pool`, `list_node_pools`, `enable_model_serving`
/// and `disable_model_serving`.
///
/// # Examples
///
/// ```
/// let create = &gpu_pool_composer::tool_schemas()[0];
/// assert_eq!(create.input_schema["required"], serde_json::json!(["cluster", "name"]));
/// assert_eq!(create.input_schema["properties"]["maxGpus"]["title"], "Max GPUs");
/// ```
pub fn tool_schemas() -> Vec<ToolSchema> {
    vec![
        tool::<CreateArguments, CreateResult>("create_node_pool", "Create a GPU node pool"),
        tool::<DeleteArguments, DeleteResult>("delete_node_pool", "Delete a GPU node pool"),
        ToolSchema {
            annotations: json!({"readOnlyHint": true, "destructiveHint": false}),
            ..tool::<ListArguments, ListResult>("list_node_pools", "List GPU node pools")
        },
        tool::<EnableArguments, EnableResult>("enable_model_serving", "Enable model serving"),
        tool::<DisableArguments, DisableResult>("disable_model_serving", "Disable model serving"),
    ]
}

fn tool<A: JsonSchema, R: JsonSchema>(name: &'static str, title: &'static str) -> ToolSchema {
    let arguments = inlined::<A>(SchemaSettings::draft2020_12());
    let description = arguments.get("description").and_then(Value::as_str);
    let result = SchemaSettings::draft2020_12().for_serialize();
    ToolSchema {
        name,
        title,
        description: description.unwrap_or_default().into(),
        // Even a creation may replace nodes.
        annotations: json!({
            "readOnlyHint": false, "destructiveHint": true, "idempotentHint": true,
        }),
        input_schema: input_schema(&arguments),
        output_schema: shape(&inlined::<R>(result.clone())),
        refusal_schema: shape(&inlined::<Refusal<'_>>(result)),
    }
}

fn inlined<T: JsonSchema>(settings: SchemaSettings) -> Value {
    let settings = settings.with(|it| it.inline_subschemas = true);
    generator(settings).into_root_schema_for::<T>().to_value()
}

fn input_schema(arguments: &Value) -> Value {
    let mut schema = only(arguments, &["type", "required", "additionalProperties"]);
    let required = arguments["required"].as_array();
    for (key, property) in properties(arguments) {
        // An optional argument may be empty, which a pattern or a least length would refuse.
        let keywords: &[&str] = match required.is_some_and(|keys| keys.contains(&json!(key))) {
            true => &["type", "description", "pattern"],
            false => &[
                "type",
                "description",
                "enum",
                "default",
                "minimum",
                "maximum",
            ],
        };
        let mut described = only(property, keywords);
        if let Some(items) = property.get("items") {
            described.put("items", only(items, &["type", "enum"]));
        }
        described.put("title", title_of(key).into());
        schema["properties"][key] = described;
    }
    schema
}

/// The keys and types of a result, at every depth.
fn shape(schema: &Value) -> Value {
    // A result leaves out what it does not have, and has no null.
    if let Some([value, _null]) = schema["anyOf"].as_array().map(Vec::as_slice) {
        return shape(value);
    }
    let mut shape = match &schema["type"] {
        Value::Array(types) => json!({"type": types.first()}),
        _ => only(schema, &["type"]),
    };
    if let Some(items) = schema.get("items") {
        shape.put("items", self::shape(items));
    }
    for (key, property) in properties(schema).filter(|(key, _)| !LEFT_OUT.contains(&key.as_str())) {
        let whole = self::shape(property);
        shape["properties"][key] = match OPAQUE.contains(&key.as_str()) {
            true => only(&whole, &["type"]),
            false => whole,
        };
    }
    shape
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn only(schema: &Value, keywords: &[&str]) -> Value {
    let kept = keywords
        .iter()
        .filter_map(|it| Some((it.to_string(), schema.get(it)?.clone())));
    kept.collect::<Map<_, _>>().into()
}

/// `maxGpus` becomes `Max GPUs`.
fn title_of(key: &str) -> String {
    let mut title = String::new();
    for letter in key.chars() {
        match letter {
            _ if title.is_empty() => title.push(letter.to_ascii_uppercase()),
            'A'..='Z' => title.extend([' ', letter.to_ascii_lowercase()]),
            _ => title.push(letter),
        }
    }
    let spellings = [(" gpus", " GPUs"), (" api crds", " API CRDs")];
    spellings
        .iter()
        .fold(title, |title, (word, spelt)| title.replace(word, spelt))
}
