//! Single requests to the API server.

use std::time::Duration;

use kube::api::{
    Api as Resource, ApiResource, DeleteParams, DynamicObject, ListParams, PostParams,
    Preconditions,
};

use super::errors::describe;
use crate::base::kubernetes::{Kind, resource_of};
use crate::base::yaml::to_value;
use crate::gitops::plan::Action;
use crate::live::{Answer, Read, Write};
use crate::rules::manifest::Manifest;

/// The limit for one request, with all of the client's retries.
const TIMEOUT: Duration = Duration::from_secs(30);
/// How many objects are listed in one request, as with kubectl.
const PAGE: u32 = 500;
/// Helm keeps each revision of each release in a large Secret, from which no values come.
const WITHOUT_HELMS_RECORDS: &str = "type!=helm.sh/release.v1";

/// The status for a page token that has expired.
const GONE: u16 = 410;

#[derive(Clone)]
pub(super) struct Api(pub kube::Client);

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

    pub async fn read(&self, read: &Read) -> Answer {
        let resource = self.resource(&read.api_version, &read.resource, &read.namespace);
        let objects = match &*read.name {
            "" => match list(&resource, read).await {
                // As client-go does, start over once.
                Err(Answer::Status(GONE, _)) => list(&resource, read).await,
                listed => listed,
            },
            name => in_time(resource.get(name)).await.map(|object| vec![object]),
        };
        match objects {
            Ok(objects) => Answer::Objects(objects.iter().map(to_value).collect()),
            Err(failure) => failure,
        }
    }

    pub async fn write(&self, write: &Write, dry_run: bool) -> Answer {
        let failure = in_time(self.send(write, dry_run)).await.err();
        failure.unwrap_or(Answer::Objects(Vec::new()))
    }

    async fn send(&self, write: &Write, dry_run: bool) -> kube::Result<()> {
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
            Action::Create | Action::Update => {
                let name = (write.action == Action::Update).then_some(name);
                self.put_strictly(&resource, name, &post, write).await
            }
            Action::Delete => {
                let text = |path| manifest.node.text_at(path).map(String::from);
                let as_read = Preconditions {
                    resource_version: text("metadata.resourceVersion"),
                    uid: text("metadata.uid"),
                };
                let delete = DeleteParams {
                    dry_run,
                    ..DeleteParams::background().preconditions(as_read)
                };
                resource.delete(name, &delete).await.map(drop)
            }
        }
    }

    /// Creates an object, or with a name, replaces it. Unless it is told to be strict, the server
    /// drops any field that its CRD lacks, and kube has no parameter for that.
    async fn put_strictly(
        &self,
        resource: &Resource<DynamicObject>,
        name: Option<&str>,
        parameters: &PostParams,
        write: &Write,
    ) -> kube::Result<()> {
        let requests = kube::core::Request::new(resource.resource_url());
        let body = write.object.to_string().into_bytes();
        let request = match name {
            Some(name) => requests.replace(name, parameters, body),
            None => requests.create(parameters, body),
        };
        let mut request = request.map_err(kube::Error::BuildRequest)?;
        let address = format!("{}&fieldValidation=Strict", request.uri()).parse();
        *request.uri_mut() = address.map_err(|it| kube::Error::Service(Box::new(it)))?;
        self.0.request::<DynamicObject>(request).await.map(drop)
    }
}

async fn list(
    resource: &Resource<DynamicObject>,
    read: &Read,
) -> Result<Vec<DynamicObject>, Answer> {
    let mut query = ListParams::default().limit(PAGE);
    if read.resource == resource_of(Kind::Secret.name()) {
        query = query.fields(WITHOUT_HELMS_RECORDS);
    }
    if !read.selectors.label.is_empty() {
        query = query.labels(&read.selectors.label);
    }
    if !read.selectors.field.is_empty() {
        query = query.fields(&read.selectors.field);
    }
    let mut objects = Vec::new();
    loop {
        let page = in_time(resource.list(&query)).await?;
        objects.extend(page.items);
        match page.metadata.continue_.filter(|token| !token.is_empty()) {
            Some(token) => query = query.continue_token(&token),
            None => return Ok(objects),
        }
    }
}

async fn in_time<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T, Answer> {
    match tokio::time::timeout(TIMEOUT, request).await {
        Ok(Ok(answer)) => Ok(answer),
        Ok(Err(kube::Error::Api(status))) => Err(Answer::Status(status.code, status.message)),
        Ok(Err(error)) => Err(Answer::Failed(describe(&error))),
        Err(_) => Err(Answer::Failed(format!("no answer within {TIMEOUT:?}"))),
    }
}
