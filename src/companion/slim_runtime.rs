//! The slim serving runtime, which cluster-manager sets while a cluster has no T4 pool.

use serde_json::Value;

use crate::names::ImageReference;
use crate::yaml::{JsonPaths, Node, Path};

const RUNTIMES: &str = "kserve-runtime-configs.kserve.llmisvcConfigs";
const PREPULLED: &str = "modelServing.prepull.images";

/// Whether a slice's models run on the slim images. Merely pulling them ahead does no harm.
pub(super) fn is_set_in(values: &Node) -> bool {
    let values = values.at(RUNTIMES).map(Node::descendants);
    let mut texts = values.into_iter().flatten().filter_map(Node::text);
    texts.any(is_slim)
}

/// Removes the values that name slim images, so that the chart's own apply again. Returns whether
/// there were any.
pub(crate) fn undo(values: &mut Value) -> bool {
    let images = Path::from(RUNTIMES).key("images");
    let runtimes = values.at(&images).and_then(Value::as_object);
    let runtimes = runtimes.into_iter().flat_map(|runtimes| runtimes.keys());
    let mut paths: Vec<Path> = runtimes.map(|it| images.key(it).key("main")).collect();
    paths.extend([Path::from(RUNTIMES).key("imageRegistry"), PREPULLED.into()]);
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
