//! JSON Schemas, generated from the types and completed from the contract.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::{Request, Role};
use crate::base::yaml::{JsonPaths, Path, PathStep, Steps};
use crate::model::contract::{Contract, Key, Literal, UNUSED_MAP_KEYS, UNUSED_TEXT_KEYS, Values};
use crate::model::names::ChartVersion;

/// What a request must have. Its type lets `pools` be unset, so that a check can report that beside
/// other faults.
pub(crate) const REQUIRED_KEYS: [&str; 2] = ["cluster", "pools"];

/// The JSON Schema of a request, for editors and forms.
///
/// It has the keys and defaults of one version of the pool's chart. It holds only the rules of
/// single fields, so what it accepts may still be refused.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::names::ChartVersion;
/// use gpu_pool_composer::request::request_schema;
///
/// let schema = request_schema(&ChartVersion::newest_known());
/// let pool = &schema["properties"]["pools"]["items"];
/// assert_eq!(pool["properties"]["maxGpus"]["default"], 4);
/// ```
pub fn request_schema(chart_version: &ChartVersion) -> Value {
    let mut schema = inline_schema_of::<Request>("GPU pool request");
    schema.put("required", REQUIRED_KEYS.into());
    let contract = Contract::of(Some(chart_version));
    for &key in Key::ALL {
        let path = path_in_request(key);
        // The cluster's keys are shared by pools on any chart version, so they always stay.
        if path.starts_with("pools") && !contract.offers(key) {
            remove(&mut schema, &path);
        } else {
            set_default(&mut schema, &path, contract.default(key));
            describe_versions(&mut schema, &path, key);
        }
    }
    for role in Role::all() {
        let block = match role {
            Role::Pool => Path::from("pools[0]"),
            Role::Companion(companion) => Path::from(companion.key()),
        };
        let default = place_in_schema(&block.join("chart.url")).key("default");
        schema.put(&default, role.default_url().as_str().into());
    }
    schema
}

/// The JSON Schema of the values of one chart version. It is stricter than the chart's own.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::request::values_schema;
///
/// let schema = values_schema(&"0.4.1".parse()?);
/// let keys = &schema["properties"]["pool"]["properties"];
/// assert!(keys.get("sizes").is_some() && keys.get("zones").is_none());
/// # Ok::<(), gpu_pool_composer::InvalidValue>(())
/// ```
pub fn values_schema(chart_version: &ChartVersion) -> Value {
    let mut schema =
        inline_schema_of::<Values>(&format!("Values of gpu-node-pool {chart_version}"));
    let contract = Contract::of(Some(chart_version));
    for &key in Key::ALL {
        if contract.offers(key) {
            set_default(&mut schema, &key.path().into(), contract.default(key));
        } else {
            remove(&mut schema, &key.path().into());
        }
    }
    for key in UNUSED_TEXT_KEYS {
        schema.put(&place_in_schema(key), json!({"type": "string"}));
    }
    for key in UNUSED_MAP_KEYS {
        schema.put(&place_in_schema(key), json!({"type": "object"}));
    }
    let other_limits = place_in_schema(Key::MaxSize.path()).join("additionalProperties.type");
    schema.put(&other_limits, ["string", "integer"].into());
    schema.put(
        &place_in_schema(&Key::gpu_limit()),
        json!({"type": "string"}),
    );
    schema
}

fn inline_schema_of<T: JsonSchema>(title: &str) -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    schema.put("title", title.into());
    schema
}

fn path_in_request(key: Key) -> Path {
    let path = Path::from(key.path());
    match path.strip_prefix("pool") {
        Some(in_pool) => Path::from("pools[0]").join(&in_pool),
        None if path.starts_with("cluster") => path,
        None => Path::from("cluster").join(&path),
    }
}

/// Where a schema describes the value at `path` of a document.
fn place_in_schema(path: impl Steps) -> Path {
    let mut place = Path::ROOT;
    for step in path.steps() {
        place = match step {
            PathStep::Key(key) => place.key("properties").key(key),
            PathStep::Index(_) => place.key("items"),
        };
    }
    place
}

/// Removes a key, and also its block if no other key is left in that.
fn remove(schema: &mut Value, path: &Path) {
    schema.take_at(&place_in_schema(path));
    if let Some((block, _)) = path.split_key() {
        let block = place_in_schema(&block);
        if schema.at(&block.key("properties")).is_none() {
            schema.take_at(&block);
        }
    }
}

fn set_default(schema: &mut Value, path: &Path, default: Option<Literal>) {
    let place = place_in_schema(path);
    if let Some(default) = default
        && !default.is_empty()
        && schema.at(&place).is_some()
    {
        schema.put(&place.key("default"), default.into());
    }
}

/// Says which chart versions have a key that the oldest one lacks.
fn describe_versions(schema: &mut Value, path: &Path, key: Key) {
    let place = place_in_schema(path).key("description");
    if !Contract::oldest().offers(key)
        && let Some(Value::String(description)) = schema.at(&place)
    {
        let description = format!(
            "{description} The chart has it {}.",
            Contract::versions_with(key)
        );
        schema.put(&place, description.into());
    }
}
