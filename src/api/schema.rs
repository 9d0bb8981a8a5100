//! One JSON Schema of every argument and result.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::wire;
use crate::base::yaml::JsonPaths;
use crate::compose::formats::{Format, Rendered};
use crate::compose::pin::{ChartQuery, PinOptions, ResolvedChart};
use crate::compose::sizes::{SizeQuery, Sizes};
use crate::gitops::folder::FolderUpdate;
use crate::gitops::import::ImportOptions;
use crate::gitops::plan::{Plan, RenderJob};
use crate::gitops::review::Verdict;
use crate::live::{
    ApplyResult, ClusterAccess, ClusterFacts, ClusterStatus, CreateArguments, CreateResult,
    DeleteArguments, DeleteResult, DisableArguments, DisableResult, EnableArguments, EnableResult,
    FleetStatus, FoundCluster, ListArguments, ListResult, LiveOptions, PortalFields, Preview, Read,
    Reconciled, Removal, Target, Write,
};
use crate::model::request::{REQUIRED_KEYS, Request, Scheduling};
use crate::model::vultr::NewVultrPool;

/// One JSON Schema whose `$defs` hold every request, argument and result type.
///
/// The types for Go and TypeScript are generated from it. A type that occurs only in results is
/// marked `readOnly`. For the keys and defaults of one chart version, see
/// [`request_schema`](crate::request::request_schema).
///
/// # Examples
///
/// ```
/// let schema = gpu_pool_composer::api_schema();
/// assert_eq!(schema["$defs"]["CreateArguments"]["required"][1], "name");
/// assert_eq!(schema["$defs"]["Finding"]["readOnly"], true);
/// ```
pub fn api_schema() -> Value {
    let mut definitions = Map::new();
    for (name, mut definition) in results() {
        if definition.get("properties").is_some() {
            definition.put("readOnly", true.into());
        }
        definitions.insert(name, definition);
    }
    // A type that is both keeps the form of an argument, which accepts all that a result can be.
    definitions.extend(arguments());
    let mut schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "The arguments and results of gpu-pool-composer",
        "$defs": definitions,
    });
    schema.put("$defs.Request.required", REQUIRED_KEYS.into());
    with_titles(schema)
}

/// Gives each of a schema's definitions its name as a title.
fn with_titles(mut schema: Value) -> Value {
    let definitions = schema.get_mut("$defs").and_then(Value::as_object_mut);
    for (name, definition) in definitions.into_iter().flatten() {
        definition.put("title", name.as_str().into());
    }
    schema
}

fn arguments() -> Map<String, Value> {
    let mut generator = generator(SchemaSettings::draft2020_12().for_deserialize());
    generator.subschema_for::<Request>();
    generator.subschema_for::<wire::FileJson>();
    generator.subschema_for::<wire::RepositoryJson>();
    generator.subschema_for::<wire::RenderedChart>();
    generator.subschema_for::<Format>();
    generator.subschema_for::<ImportOptions>();
    generator.subschema_for::<PinOptions>();
    generator.subschema_for::<ResolvedChart>();
    generator.subschema_for::<Scheduling>();
    generator.subschema_for::<SizeQuery>();
    generator.subschema_for::<wire::ModelFileJson>();
    generator.subschema_for::<NewVultrPool>();
    generator.subschema_for::<Target>();
    generator.subschema_for::<LiveOptions>();
    generator.subschema_for::<ClusterAccess>();
    generator.subschema_for::<CreateArguments>();
    generator.subschema_for::<DeleteArguments>();
    generator.subschema_for::<EnableArguments>();
    generator.subschema_for::<DisableArguments>();
    generator.subschema_for::<ListArguments>();
    generator.subschema_for::<ClusterFacts>();
    generator.take_definitions(true)
}

fn results() -> Map<String, Value> {
    let mut generator = generator(SchemaSettings::draft2020_12().for_serialize());
    generator.subschema_for::<wire::CompositionJson<'_>>();
    generator.subschema_for::<Rendered>();
    generator.subschema_for::<FolderUpdate>();
    generator.subschema_for::<wire::RequestsJson<'_>>();
    generator.subschema_for::<wire::NeedsJson>();
    generator.subschema_for::<Verdict>();
    generator.subschema_for::<Plan>();
    generator.subschema_for::<wire::PlanResult<'_>>();
    generator.subschema_for::<RenderJob>();
    generator.subschema_for::<ChartQuery>();
    generator.subschema_for::<wire::AcceleratorOffer>();
    generator.subschema_for::<Sizes>();
    generator.subschema_for::<wire::PlacementJson>();
    generator.subschema_for::<wire::AddedVultrPool<'_>>();
    generator.subschema_for::<ApplyResult>();
    generator.subschema_for::<ClusterStatus>();
    generator.subschema_for::<FleetStatus>();
    generator.subschema_for::<Removal>();
    generator.subschema_for::<Preview>();
    generator.subschema_for::<Reconciled>();
    generator.subschema_for::<CreateResult>();
    generator.subschema_for::<Read>();
    generator.subschema_for::<Write>();
    generator.subschema_for::<DeleteResult>();
    generator.subschema_for::<ListResult>();
    generator.subschema_for::<EnableResult>();
    generator.subschema_for::<DisableResult>();
    generator.subschema_for::<PortalFields>();
    generator.subschema_for::<FoundCluster>();
    generator.subschema_for::<wire::Refusal<'_>>();
    generator.take_definitions(true)
}

pub(super) fn generator(settings: SchemaSettings) -> SchemaGenerator {
    settings
        .with_transform(RecursiveTransform(keep_summary))
        .into_generator()
}

/// After its first paragraph, a doc comment has links and examples that are only for Rust.
fn keep_summary(schema: &mut Schema) {
    if let Some(Value::String(description)) = schema.get_mut("description") {
        let summary = description.split("\n\n").next().unwrap_or_default();
        *description = summary.replace('\n', " ");
    }
}
