//! The slim serving runtime, which a slice gets while its cluster has no T4 pool.

use serde_json::Value;

use crate::base::yaml::{JsonPaths, Node, Path};
use crate::model::names::ImageReference;

const RUNTIMES: &str = "kserve-runtime-configs.kserve.llmisvcConfigs";
const FULL: &str = "gsoci.azurecr.io/giantswarm/llm-d-fast";
const SLIM: &str = "gsoci.azurecr.io/giantswarm/llm-d-slim";
const PREPULLED: &str = "modelServing.prepull.images";

/// Whether a slice's models run on the slim images. Merely pulling them ahead does no harm.
pub(super) fn is_set_in(values: &Node) -> bool {
    let values = values.at(RUNTIMES).map(Node::descendants);
    let mut texts = values.into_iter().flatten().filter_map(Node::text);
    texts.any(is_slim)
}

/// Puts the slim twins of the images in a chart's `defaults` into `values`. Returns the images that
/// are then pulled ahead, if the defaults name any, or else why nothing was changed.
pub(crate) fn set(
    values: &mut Value,
    defaults: &Node,
) -> Result<Option<Vec<String>>, &'static str> {
    let defaults = defaults.to_value();
    let registry = defaults.at(&Path::from(RUNTIMES).key("imageRegistry"));
    let registry = registry.and_then(Value::as_str).unwrap_or_default();
    if registry.trim_end_matches('/') != FULL {
        return Err("the chart's runtime images have no known slim twins");
    }
    let paths = image_paths(&defaults);
    let is_the_users = |path| values.at(path).is_some_and(|it| !names_slim_image(it));
    if paths.iter().any(is_the_users) {
        return Err("the slice names runtime images of its own");
    }
    // The images of another version of the chart go.
    undo(values);
    for path in &paths {
        if let Some(twin) = defaults.at(path).map(slim_twin).filter(names_slim_image) {
            values.put(path, twin);
        }
    }
    let prepulled = values.at(PREPULLED).and_then(Value::as_array);
    Ok(prepulled.map(|images| {
        images
            .iter()
            .filter_map(Value::as_str)
            .map(String::from)
            .collect()
    }))
}

fn slim_twin(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(slim_twin).collect(),
        Value::String(address) => match address.strip_prefix(FULL) {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => [SLIM, rest].concat().into(),
            _ => value.clone(),
        },
        other => other.clone(),
    }
}

/// Where these values may name a runtime's images.
fn image_paths(values: &Value) -> Vec<Path> {
    let images = Path::from(RUNTIMES).key("images");
    let runtimes = values.at(&images).and_then(Value::as_object);
    let runtimes = runtimes.into_iter().flat_map(|runtimes| runtimes.keys());
    let mut paths: Vec<Path> = runtimes
        .map(|runtime| images.key(runtime).key("main"))
        .collect();
    paths.extend([Path::from(RUNTIMES).key("imageRegistry"), PREPULLED.into()]);
    paths
}

/// Removes the values that name slim images, so that the chart's own apply again. Returns whether
/// there were any.
pub(crate) fn undo(values: &mut Value) -> bool {
    let mut paths = image_paths(values);
    paths.retain(|path| values.at(path).is_some_and(names_slim_image));
    for path in &paths {
        values.take_at(path);
    }
    !paths.is_empty()
}

fn names_slim_image(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(names_slim_image),
        other => other.as_str().is_some_and(is_slim),
    }
}

/// A registry may be written without its last slash.
fn is_slim(address: &str) -> bool {
    [address, "/"]
        .concat()
        .contains(ImageReference::SLIM_RUNTIME)
}
