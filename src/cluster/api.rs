//! Single requests to the API server.

use std::time::Duration;

use kube::api::{
    Api as Resource, ApiResource, DeleteParams, DynamicObject, ListParams, PostParams,
    Preconditions,
};

use crate::disclosure::MaskedValues;
use crate::findings::{Code, Findings, Report};
use crate::live::{Answer, Read, Write};
use crate::manifest::Manifest;
use crate::plan::Action;
use crate::yaml::to_value;

const TIMEOUT: Duration = Duration::from_secs(30);

const BAD_REQUEST: u16 = 400;
const FORBIDDEN: u16 = 403;
const NOT_FOUND: u16 = 404;
const CONFLICT: u16 = 409;
const UNPROCESSABLE: u16 = 422;

#[derive(Clone)]
pub(super) struct Api(pub kube::Client);

pub(super) enum WriteFailure {
    /// Someone else wrote first.
    Conflict,
    Other(Code, String),
}

struct RequestError {
    /// `None` if the server gave no answer.
    status: Option<u16>,
    why: String,
}

/// The error in words that hold no credential.
pub(super) fn describe(error: &kube::Error) -> String {
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| {
        error.source()
    });
    match error {
        kube::Error::Api(status) => status.message.clone(),
        // A login plugin's output, or a body that did not parse, may hold one.
        kube::Error::Auth(_) => "the kubeconfig's login failed".into(),
        kube::Error::SerdeError(_) => "the answer is not what Kubernetes sends".into(),
        _ => causes.last().map(ToString::to_string).unwrap_or_default(),
    }
}

async fn within_timeout<T>(
    request: impl Future<Output = kube::Result<T>>,
) -> Result<T, RequestError> {
    match tokio::time::timeout(TIMEOUT, request).await {
        Ok(Ok(answer)) => Ok(answer),
        Ok(Err(kube::Error::Api(status))) => Err(RequestError {
            status: Some(status.code),
            why: status.message,
        }),
        Ok(Err(error)) => Err(RequestError {
            status: None,
            why: describe(&error),
        }),
        Err(_) => Err(RequestError {
            status: None,
            why: format!("no answer within {TIMEOUT:?}"),
        }),
    }
}

impl Api {
    fn resource(
        &self,
        api_version: &str,
        plural: &str,
        namespace: &str,
    ) -> Resource<DynamicObject> {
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
            "" => within_timeout(resource.list(&ListParams::default()))
                .await
                .map(|list| list.items),
            name => within_timeout(resource.get(name))
                .await
                .map(|object| vec![object]),
        };
        match objects {
            Ok(objects) => Ok(Answer::Objects(objects.iter().map(to_value).collect())),
            Err(RequestError {
                status: Some(NOT_FOUND),
                ..
            }) => Ok(Answer::Objects(Vec::new())),
            Err(RequestError {
                status: Some(FORBIDDEN),
                ..
            }) => Ok(Answer::Forbidden),
            Err(RequestError { why, .. }) => {
                let why = MaskedValues::of_objects([]).removed_from(&why);
                let message = format!("cannot read {read}: {why}");
                Err(Report::refusal(
                    Code::ClusterUnavailable,
                    message,
                    "check the kubeconfig and the network",
                )
                .finish(&[]))
            }
        }
    }

    pub async fn write(&self, write: &Write, dry_run: bool) -> Result<(), WriteFailure> {
        let Ok(object) = serde_json::from_value(write.object.clone()) else {
            return Err(WriteFailure::Other(
                Code::InvalidValue,
                "it is not an object".into(),
            ));
        };
        let Err(RequestError { status, why }) = self.send(write, object, dry_run).await else {
            return Ok(());
        };
        // The server and its webhooks quote what they refuse.
        let why =
            MaskedValues::of_objects([&Manifest::from_value(&write.object)]).removed_from(&why);
        Err(match status {
            Some(CONFLICT) => WriteFailure::Conflict,
            Some(NOT_FOUND) if write.action != Action::Create => WriteFailure::Conflict,
            Some(NOT_FOUND) => WriteFailure::Other(Code::NotFound, why),
            Some(FORBIDDEN) => WriteFailure::Other(Code::Forbidden, why),
            Some(BAD_REQUEST | UNPROCESSABLE) => WriteFailure::Other(Code::InvalidValue, why),
            _ => WriteFailure::Other(Code::ClusterUnavailable, why),
        })
    }

    async fn send(
        &self,
        write: &Write,
        object: DynamicObject,
        dry_run: bool,
    ) -> Result<(), RequestError> {
        let manifest = Manifest::from_value(&write.object);
        let name = manifest.shown_name();
        let resource = self.resource(
            manifest.api_version().unwrap_or_default(),
            &write.resource,
            manifest.shown_namespace(),
        );
        let post = PostParams {
            dry_run,
            field_manager: Some(Write::FIELD_MANAGER.into()),
        };
        match write.action {
            Action::Create => within_timeout(resource.create(&post, &object))
                .await
                .map(drop),
            Action::Update => within_timeout(resource.replace(name, &post, &object))
                .await
                .map(drop),
            Action::Delete => {
                let as_read = Preconditions {
                    resource_version: object.metadata.resource_version,
                    uid: object.metadata.uid,
                };
                let delete = DeleteParams {
                    dry_run,
                    ..DeleteParams::background().preconditions(as_read)
                };
                within_timeout(resource.delete(name, &delete))
                    .await
                    .map(drop)
            }
        }
    }
}
