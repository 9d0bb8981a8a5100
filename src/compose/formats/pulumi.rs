//! The objects as a Pulumi YAML program.

use std::collections::BTreeSet;

use serde::Serialize;

use super::delivery::{DeliveryStep, in_order, shortened, unique_name};
use crate::base::decode::text_type;
use crate::base::findings::{Code, Report};
use crate::base::yaml::{EXACT_IN_A_FLOAT, Node, Path, Span, to_yaml};
use crate::compose::objects::Object;
use crate::model::names::{is_made_of, require};
use crate::model::request::ClusterIdentity;

const LONGEST_PROJECT: usize = 100;

text_type! {
    /// The name of a Pulumi project: 1 to 100 letters, digits, `-`, `_` and `.`.
    pub struct PulumiProject;
    check = |text: &str| require(
        (1..=LONGEST_PROJECT).contains(&text.len()) && is_made_of(text, b"-_."),
        text,
        "a Pulumi project's name",
        "use 1 to 100 letters, digits, `-`, `_` and `.`",
    );
    schema = {"pattern": "^[-_.A-Za-z0-9]{1,100}$"};
}

/// Two programs of one name share their stacks, so each would delete the other's pools. Clusters of
/// one name may lie in several namespaces, and on several management clusters.
pub(super) fn project_of(clusters: &BTreeSet<ClusterIdentity>) -> String {
    let mut project = String::from("gpu-pools");
    for (namespace, name, management_cluster) in clusters {
        project += &format!("_{name}_{namespace}_{management_cluster}");
    }
    shortened(project, LONGEST_PROJECT)
}

#[derive(Serialize)]
struct Program<'a> {
    name: &'a str,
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

pub(super) fn write(project: &str, steps: &[DeliveryStep<'_>], report: &mut Report) -> String {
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
        name: project,
        runtime: "yaml",
        resources: resources.collect(),
    })
}
