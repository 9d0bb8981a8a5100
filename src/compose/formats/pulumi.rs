//! The objects as a Pulumi YAML program.

use serde::Serialize;

use super::delivery::{DeliveryStep, in_order, unique_name};
use crate::base::findings::{Code, Report};
use crate::base::yaml::{EXACT_IN_A_FLOAT, Node, Path, Span, to_yaml};
use crate::compose::objects::Object;

#[derive(Serialize)]
struct Program {
    name: &'static str,
    runtime: &'static str,
    #[serde(serialize_with = "in_order")]
    resources: Vec<(String, PulumiResource)>,
}

#[derive(Serialize)]
struct PulumiResource {
    r#type: &'static str,
    properties: Properties,
    #[serde(skip_serializing_if = "Option::is_none")]
    options: Option<ResourceOptions>,
}

#[derive(Serialize)]
struct Properties {
    /// Text rather than `objs`, where a key that starts with `fn::` would be a function.
    yaml: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ResourceOptions {
    depends_on: Vec<String>,
}

/// Pulumi keeps every number as a float.
fn refuse_large_integers(object: &Object, report: &mut Report) {
    let tree = Node::from_value(&object.to_value(), Span::NOWHERE);
    let is_too_large = |node: &&Node| {
        let number = node.text().and_then(|_| node.to_value().as_i64());
        number.is_some_and(|it| it.unsigned_abs() > EXACT_IN_A_FLOAT)
    };
    if tree.descendants().iter().any(is_too_large) {
        let name = &object.metadata().name;
        let message = format!("Pulumi would round a whole number among the values of {name}");
        report
            .error(Code::OutOfRange, Path::ROOT, message)
            .help("put each number beyond 2^53 in double quotes");
    }
}

pub(super) fn write(steps: &[DeliveryStep<'_>], report: &mut Report) -> String {
    for step in steps {
        refuse_large_integers(step.object, report);
    }
    let resources = steps.iter().map(|step| {
        let depends_on: Vec<_> = step
            .after()
            .map(|earlier| format!("${{{}}}", unique_name(earlier, "_")))
            .collect();
        // Pulumi reads any `$$` as `$`, wherever it stands.
        let properties = Properties {
            yaml: to_yaml(step.object).replace('$', "$$"),
        };
        let options = (!depends_on.is_empty()).then_some(ResourceOptions { depends_on });
        (
            unique_name(step.object, "_"),
            PulumiResource {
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
