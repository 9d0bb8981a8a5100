//! The objects as a Pulumi YAML program.

use serde::Serialize;

use super::delivery::{Step, in_order, unique_name};
use crate::yaml::to_yaml;

#[derive(Serialize)]
struct Program {
    name: &'static str,
    runtime: &'static str,
    #[serde(serialize_with = "in_order")]
    resources: Vec<(String, Resource)>,
}

#[derive(Serialize)]
struct Resource {
    r#type: &'static str,
    properties: Properties,
    #[serde(skip_serializing_if = "Option::is_none")]
    options: Option<Options>,
}

#[derive(Serialize)]
struct Properties {
    /// Text rather than `objs`, where a key that starts with `fn::` would be a function.
    yaml: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    depends_on: Vec<String>,
}

pub(super) fn write(steps: &[Step<'_>]) -> String {
    let resources = steps.iter().map(|step| {
        let depends_on: Vec<_> = step
            .after()
            .map(|earlier| format!("${{{}}}", unique_name(earlier, "_")))
            .collect();
        // Pulumi reads any `$$` as `$`, wherever it stands.
        let properties = Properties {
            yaml: to_yaml(step.object).replace('$', "$$"),
        };
        let options = (!depends_on.is_empty()).then_some(Options { depends_on });
        (
            unique_name(step.object, "_"),
            Resource {
                r#type: "kubernetes:yaml/v2:ConfigGroup",
                properties,
                options,
            },
        )
    });
    to_yaml(&Program {
        name: "gpu-pools",
        runtime: "yaml",
        resources: resources.collect(),
    })
}
