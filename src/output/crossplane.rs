use std::collections::BTreeMap;

use serde::Serialize;

use super::format::{Step, unique_name};
use crate::compose::SUBSTITUTE_ANNOTATION;
use crate::compose::objects::Object;
use crate::yaml::to_yaml_documents;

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
    let reference = |earlier: &&Object| Reference {
        depends_on: Dependency { api_version: API_VERSION, kind: "Object", name: unique_name(earlier, ".") },
    };
    let wrappers = steps.iter().map(|step| Wrapper {
        api_version: API_VERSION,
        kind: "Object",
        metadata: Metadata {
            name: unique_name(step.object, "."),
            // Flux looks for this on the wrapper, should it be the one to apply it.
            annotations: step.object.metadata().annotations.get_key_value(SUBSTITUTE_ANNOTATION).into_iter().collect(),
        },
        spec: Spec {
            for_provider: ForProvider { manifest: step.object },
            readiness: Readiness { policy: "DeriveFromObject" },
            references: step.after.iter().map(reference).collect(),
        },
    });
    to_yaml_documents(&wrappers.collect::<Vec<_>>())
}
