//! The two tools as an MCP server lists them.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde_json::Value;

use super::schema::{generator, with_titles};
use super::wire::Refusal;
use crate::base::yaml::{JsonPaths, Path};
use crate::live::{CreateArguments, CreateResult, DeleteArguments, DeleteResult};

/// One tool with its JSON Schemas, in the form of an entry of MCP's `tools/list`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolSchema {
    /// `create_node_pool` or `delete_node_pool`.
    pub name: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// What it does.
    pub description: String,
    /// Its arguments. This schema has no `$ref`, which not every client follows.
    pub input_schema: Value,
    /// Its result.
    pub output_schema: Value,
    /// Its refusal, `{"findings": [...]}`. MCP itself has no key for this.
    pub refusal_schema: Value,
}

/// The schemas of `create_node_pool` and `delete_node_pool`.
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
    ]
}

fn tool<A: JsonSchema, R: JsonSchema>(name: &'static str, title: &'static str) -> ToolSchema {
    let inlined = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    let mut input_schema = generator(inlined).into_root_schema_for::<A>().to_value();
    let properties = input_schema
        .get_mut("properties")
        .and_then(Value::as_object_mut);
    for (key, property) in properties.into_iter().flatten() {
        property.put("title", title_of(key).into());
    }
    let description = input_schema
        .at(&Path::from("description"))
        .and_then(Value::as_str);
    ToolSchema {
        name,
        title,
        description: description.unwrap_or_default().into(),
        output_schema: result::<R>(),
        refusal_schema: result::<Refusal<'_>>(),
        input_schema,
    }
}

fn result<T: JsonSchema>() -> Value {
    let generator = generator(SchemaSettings::draft2020_12().for_serialize());
    with_titles(Schema::to_value(generator.into_root_schema_for::<T>()))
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
    let spellings = [
        (" gpus", " GPUs"),
        (" api crds", " API CRDs"),
        (" url", " URL"),
    ];
    spellings
        .iter()
        .fold(title, |title, (word, spelt)| title.replace(word, spelt))
}
