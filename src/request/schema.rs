//! JSON Schemas, generated from the types and completed from the contract.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::{Request, Role};
use crate::contract::{AnyMap, Contract, GPU, Key, Literal, UNUSED_MAP_KEYS, UNUSED_TEXT_KEYS, Values};
use crate::names::ChartVersion;
use crate::yaml::{Lookup, child_path};

/// The JSON Schema of a request, for editors and forms, with the keys and defaults of one version of the pool's chart.
///
/// It holds the rules of single fields only: what it accepts may still be refused.
pub fn request_schema(chart_version: &ChartVersion) -> Value {
    let mut schema = schema_of::<Request>("GPU pool request");
    schema.put("required", ["cluster", "pools"].into());
    let contract = Contract::of(Some(chart_version));
    for &key in Key::ALL {
        let place = match key.path().split_once('.') {
            Some(("pool", path)) if !contract.offers(key) => {
                remove(&mut schema, "properties.pools.items.", path);
                continue;
            }
            Some(("pool", path)) => format!("properties.pools.items.{}", property(path)),
            Some(("cluster", _)) => property(key.path()),
            _ => format!("properties.cluster.{}", property(key.path())),
        };
        set_default(&mut schema, &place, contract.default(key));
        if let Some(description) =
            schema.text_at(&format!("{place}.description")).filter(|_| !Contract::oldest().offers(key))
        {
            let description = format!("{description} The chart has it {}.", Contract::versions_with(key));
            schema.put(&format!("{place}.description"), description.into());
        }
    }
    for role in [Role::Pool, Role::Operator, Role::Serving] {
        let items = if role == Role::Pool { ".items" } else { "" };
        let place = format!("properties.{}{items}.{}.default", role.key(), property("chart.url"));
        schema.put(&place, role.default_url().as_str().into());
    }
    schema
}

/// The JSON Schema of the values of one chart version. It is stricter than the chart's own.
pub fn values_schema(chart_version: &ChartVersion) -> Value {
    let mut schema = schema_of::<Values>(&format!("Values of gpu-node-pool {chart_version}"));
    let contract = Contract::of(Some(chart_version));
    for &key in Key::ALL {
        if contract.offers(key) {
            set_default(&mut schema, &property(key.path()), contract.default(key));
        } else {
            remove(&mut schema, "", key.path());
        }
    }
    let text = Value::from(String::json_schema(&mut Default::default()));
    let map = Value::from(AnyMap::json_schema(&mut Default::default()));
    UNUSED_TEXT_KEYS.iter().for_each(|key| schema.put(&property(key), text.clone()));
    UNUSED_MAP_KEYS.iter().for_each(|key| schema.put(&property(key), map.clone()));
    let limits = property(Key::MaxSize.path());
    schema.put(&format!("{limits}.additionalProperties.type"), ["string", "integer"].into());
    schema.put(&child_path(&format!("{limits}.properties"), GPU), text);
    schema
}

pub(crate) fn schema_of<T: JsonSchema>(title: &str) -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    schema.put("title", title.into());
    schema
}

/// Where a schema describes the key at a dotted path.
fn property(path: &str) -> String {
    format!("properties.{}", path.replace('.', ".properties."))
}

/// Removes a key, and its block if no other key is left in it.
fn remove(schema: &mut Value, base: &str, path: &str) {
    schema.take_at(&format!("{base}{}", property(path)));
    let block = path.rsplit_once('.').map(|(block, _)| format!("{base}{}", property(block)));
    if let Some(block) = block.filter(|block| schema.at(&format!("{block}.properties")).is_none()) {
        schema.take_at(&block);
    }
}

fn set_default(schema: &mut Value, place: &str, default: Option<Literal>) {
    let default = default.filter(|default| !matches!(default, Literal::Text("") | Literal::Map | Literal::Texts([])));
    if let Some(default) = default.filter(|_| schema.at(place).is_some()) {
        schema.put(&format!("{place}.default"), default.into());
    }
}
