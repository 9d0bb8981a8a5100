//! The objects, each wrapped in an `Object` of Crossplane's provider-kubernetes.

use std::collections::BTreeMap;

use serde::Serialize;

use super::delivery::{DeliveryStep, shortened, unique_name};
use crate::base::kubernetes::flux::SUBSTITUTE_ANNOTATION;
use crate::base::kubernetes::labels;
use crate::base::yaml::to_yaml_documents;
use crate::compose::objects::Object;

const API_VERSION: &str = "kubernetes.crossplane.io/v1alpha2";
/// Without server-side apply, the provider never removes a field.
const HEADER: &str = "# This needs provider-kubernetes 1.2.0 or later, with server-side apply.\n";
/// The provider writes as the field manager `provider-kubernetes/<name>`, which may have 128 bytes.
const LONGEST_NAME: usize = 128 - "provider-kubernetes/".len();

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Wrapper<'a> {
    api_version: &'static str,
    kind: &'static str,
    metadata: WrapperMetadata<'a>,
    spec: WrapperSpec,
}

#[derive(Serialize)]
struct WrapperMetadata<'a> {
    name: String,
    labels: BTreeMap<&'static str, &'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    annotations: BTreeMap<&'a String, &'a String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WrapperSpec {
    for_provider: ForProvider,
    readiness: WrapperReadiness,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    references: Vec<WrapperReference>,
}

#[derive(Serialize)]
struct ForProvider {
    manifest: Object,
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
            name: name_of(step.object),
            labels: labels_of(step.object),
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
                manifest: step.object.for_merging(),
            },
            readiness: WrapperReadiness {
                policy: "DeriveFromObject",
            },
            // Crossplane puts a finalizer on what is referred to, until the referrer is deleted. A
            // reference from the operator would keep a removed pool alive.
            references: step.source.map(reference_to).into_iter().collect(),
        },
    });
    HEADER.to_owned() + &to_yaml_documents(&wrappers.collect::<Vec<_>>())
}

fn name_of(object: &Object) -> String {
    shortened(unique_name(object, "."), LONGEST_NAME)
}

/// What a selector needs to prune one cluster's wrappers. They have no namespace of their own, and
/// two namespaces may each have a cluster of one name.
fn labels_of(object: &Object) -> BTreeMap<&'static str, &str> {
    let metadata = object.metadata();
    let own = labels::OWN.into_iter();
    own.filter_map(|key| Some((key, metadata.labels.get(key)?.as_str())))
        .chain([(labels::NAMESPACE, metadata.namespace.as_str())])
        .collect()
}

fn reference_to(earlier: &Object) -> WrapperReference {
    let depends_on = WrapperDependency {
        api_version: API_VERSION,
        kind: "Object",
        name: name_of(earlier),
    };
    WrapperReference { depends_on }
}
