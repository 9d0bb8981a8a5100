//! The objects, each wrapped in an `Object` of Crossplane's provider-kubernetes.

use std::collections::BTreeMap;

use serde::Serialize;

use super::delivery::{Step, unique_name};
use crate::base::kubernetes::flux::SUBSTITUTE_ANNOTATION;
use crate::base::yaml::to_yaml_documents;
use crate::compose::objects::Object;

const API_VERSION: &str = "kubernetes.crossplane.io/v1alpha2";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Wrapper<'a> {
    api_version: &'static str,
    kind: &'static str,
    metadata: Metadata<'a>,
    spec: Spec<'a>,
}

#[derive(Serialize)]
struct Metadata<'a> {
    name: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    annotations: BTreeMap<&'a String, &'a String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Spec<'a> {
    for_provider: ForProvider<'a>,
    readiness: Readiness,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    references: Vec<Reference>,
}

#[derive(Serialize)]
struct ForProvider<'a> {
    manifest: &'a Object,
}

#[derive(Serialize)]
struct Readiness {
    policy: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    depends_on: Dependency,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Dependency {
    api_version: &'static str,
    kind: &'static str,
    name: String,
}

pub(super) fn write(steps: &[Step<'_>]) -> String {
    let wrappers = steps.iter().map(|step| Wrapper {
        api_version: API_VERSION,
        kind: "Object",
        metadata: Metadata {
            name: unique_name(step.object, "."),
            // If Flux applies the wrapper, that is where it looks for this annotation.
            annotations: step
                .object
                .metadata()
                .annotations
                .get_key_value(SUBSTITUTE_ANNOTATION)
                .into_iter()
                .collect(),
        },
        spec: Spec {
            for_provider: ForProvider {
                manifest: step.object,
            },
            readiness: Readiness {
                policy: "DeriveFromObject",
            },
            // Crossplane puts a finalizer on what is referred to, until the referrer is deleted. A
            // reference from the operator would keep a removed pool alive.
            references: step.source.map(reference_to).into_iter().collect(),
        },
    });
    to_yaml_documents(&wrappers.collect::<Vec<_>>())
}

fn reference_to(earlier: &Object) -> Reference {
    let depends_on = Dependency {
        api_version: API_VERSION,
        kind: "Object",
        name: unique_name(earlier, "."),
    };
    Reference { depends_on }
}
