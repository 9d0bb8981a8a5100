//! Single requests to the API server.

use std::time::Duration;

use kube::api::{Api as Resource, ApiResource, DeleteParams, DynamicObject, ListParams, PostParams, Preconditions};

use crate::findings::{Code, Findings};
use crate::live::{Answer, Read, Write};
use crate::plan::Action;
use crate::yaml::Lookup;

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) struct Api(pub kube::Client);

pub(super) enum Failure {
    /// Someone else wrote first.
    Conflict,
    Other(Code, String),
}

/// The error in words that hold no credential.
pub(super) fn describe(error: &kube::Error) -> String {
    let innermost = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source()).last();
    match error {
        kube::Error::Api(status) => status.message.clone(),
        // A login plugin's output, or a body that did not parse, may hold one.
        kube::Error::Auth(_) => "the kubeconfig's login failed".into(),
        kube::Error::SerdeError(_) => "the answer is not what Kubernetes sends".into(),
        _ => innermost.map(ToString::to_string).unwrap_or_default(),
    }
}

/// An HTTP status, or 0, and what it was about.
async fn bounded<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T, (u16, String)> {
    let answer =
        tokio::time::timeout(TIMEOUT, request).await.map_err(|_| (0, format!("no answer within {TIMEOUT:?}")))?;
    answer.map_err(|error| (if let kube::Error::Api(status) = &error { status.code } else { 0 }, describe(&error)))
}

impl Api {
    fn resource(&self, api_version: &str, plural: &str, namespace: &str) -> Resource<DynamicObject> {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let kind = ApiResource {
            group: group.into(),
            version: version.into(),
            api_version: api_version.into(),
            kind: String::new(),
            plural: plural.into(),
        };
        if namespace.is_empty() {
            Resource::all_with(self.0.clone(), &kind)
        } else {
            Resource::namespaced_with(self.0.clone(), namespace, &kind)
        }
    }

    pub async fn read(&self, read: &Read) -> Result<Answer, Findings> {
        let resource = self.resource(&read.api_version, &read.resource, &read.namespace);
        let objects = match &*read.name {
            "" => bounded(resource.list(&ListParams::default())).await.map(|list| list.items),
            name => bounded(resource.get(name)).await.map(|object| vec![object]),
        };
        match objects {
            Ok(objects) => {
                Ok(Answer::Objects(objects.iter().filter_map(|object| serde_json::to_value(object).ok()).collect()))
            }
            Err((404, _)) => Ok(Answer::Objects(Vec::new())),
            Err((403, _)) => Ok(Answer::Forbidden),
            Err((_, why)) => Err(Findings::refusal(
                Code::ClusterUnavailable,
                format!("cannot read {read}: {why}"),
                "check the kubeconfig and the network",
            )),
        }
    }

    pub async fn write(&self, write: &Write, dry_run: bool) -> Result<(), Failure> {
        let text = |path| write.object.text_at(path).unwrap_or_default();
        let (resource, name) =
            (self.resource(text("apiVersion"), &write.resource, text("metadata.namespace")), text("metadata.name"));
        let object: DynamicObject = serde_json::from_value(write.object.clone())
            .map_err(|_| Failure::Other(Code::InvalidValue, "it is no object".into()))?;
        let post = PostParams { dry_run, field_manager: Some(Write::FIELD_MANAGER.into()) };
        let result =
            match write.action {
                Action::Create => bounded(resource.create(&post, &object)).await.map(drop),
                Action::Update => bounded(resource.replace(name, &post, &object)).await.map(drop),
                Action::Delete => {
                    let preconditions =
                        Preconditions { resource_version: object.metadata.resource_version, uid: object.metadata.uid };
                    bounded(resource.delete(
                        name,
                        &DeleteParams { dry_run, ..DeleteParams::background().preconditions(preconditions) },
                    ))
                    .await
                    .map(drop)
                }
            };
        result.map_err(|(status, why)| match status {
            409 => Failure::Conflict,
            404 if write.action != Action::Create => Failure::Conflict,
            403 => Failure::Other(Code::Forbidden, why),
            404 => Failure::Other(Code::NotFound, why),
            400 | 422 => Failure::Other(Code::InvalidValue, why),
            _ => Failure::Other(Code::ClusterUnavailable, why),
        })
    }
}
