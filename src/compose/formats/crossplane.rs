//! The objects, each wrapped in an `Object` of Crossplane's provider-kubernetes.

use std::collections::BTreeMap;

use serde::Serialize;

use super::delivery::{DeliveryStep, unique_name};
use crate::base::kubernetes::flux::SUBSTITUTE_ANNOTATION;
use crate::base::yaml::to_yaml_documents;
use crate::compose::objects::Object;

const API_VERSION: &str = "kubernetes.crossplane.io/v1alpha2";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Wrapper<'a> {
    api_version: &'static str,
    kind: &'static str,
    metadata: WrapperMetadata<'a>,
    spec: WrapperSpec<'a>,
}

#[derive(Serialize)]
struct WrapperMetadata<'a> {
    name: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    annotations: BTreeMap<&'a String, &'a String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WrapperSpec<'a> {
    for_provider: ForProvider<'a>,
    readiness: WrapperReadiness,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    references: Vec<WrapperReference>,
}

#[derive(Serialize)]
struct ForProvider<'a> {
    manifest: &'a Object,
}

#[derive(Serialize)]
struct WrapperReadiness {
    policy: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WrapperReference {
    depends_on: WrapperDependency,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WrapperDependency {
    api_version: &'static str,
    kind: &'static str,
    name: String,
}

pub(super) fn write(steps: &[DeliveryStep<'_>]) -> String {
    let wrappers = steps.iter().map(|step| Wrapper {
        api_version: API_VERSION,
        kind: "Object",
        metadata: WrapperMetadata {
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
        spec: WrapperSpec {
            for_provider: ForProvider {
                manifest: step.object,
            },
            readiness: WrapperReadiness {
                policy: "DeriveFromObject",
            },
            // Crossplane puts a finalizer on what is referred to, until the referrer is deleted. A
            // reference from the operator would keep a removed pool alive.
            references: step.source.map(reference_to).into_iter().collect(),
        },
    });
    to_yaml_documents(&wrappers.collect::<Vec<_>>())
}

fn reference_to(earlier: &Object) -> WrapperReference {
    let depends_on = WrapperDependency {
        api_version: API_VERSION,
        kind: "Object",
        name: unique_name(earlier, "."),
    };
    WrapperReference { depends_on }
}
