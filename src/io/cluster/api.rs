//! Single requests to the API server.

use kube::api::{
    Api as Resource, ApiResource, DeleteParams, DynamicObject, ListParams, PostParams,
    Preconditions,
};

use super::errors::{RequestError, with_retries};
use crate::base::findings::{Code, Findings, Report};
use crate::base::kubernetes::{Kind, resource_of};
use crate::base::yaml::to_value;
use crate::gitops::plan::Action;
use crate::live::{Answer, Read, Write};
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::Manifest;

/// How many objects are listed in one request, as with kubectl.
const PAGE: u32 = 500;
/// Helm keeps each revision of each release in a large Secret, from which no values come.
const WITHOUT_HELMS_RECORDS: &str = "type!=helm.sh/release.v1";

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
        self.try_read(read).await.map_err(|error| {
            let why = MaskedValues::of_objects([]).removed_from(&error.why);
            let message = format!("cannot read {read}: {why}");
            Report::refusal(Code::ClusterUnavailable, message, error.help()).finish(&[])
        })
    }

    /// For a read that a decision can do without. `outage` keeps why the server gave no answer, and
    /// then nothing more is asked.
    pub async fn read_or_say_why(&self, read: &Read, outage: &mut Option<String>) -> Answer {
        if let Some(why) = outage {
            return Answer::Failed(why.clone());
        }
        self.try_read(read).await.unwrap_or_else(|error| {
            *outage = error.status.is_none().then(|| error.why.clone());
            Answer::Failed(error.why)
        })
    }

    async fn try_read(&self, read: &Read) -> Result<Answer, RequestError> {
        let resource = self.resource(&read.api_version, &read.resource, &read.namespace);
        let objects = match &*read.name {
            "" => list(&resource, read).await,
            name => with_retries(|| resource.get(name))
                .await
                .map(|object| vec![object]),
        };
        match objects {
            Ok(objects) => Ok(Answer::Objects(objects.iter().map(to_value).collect())),
            Err(RequestError {
                status: Some(NOT_FOUND),
                ..
            }) => Ok(Answer::NotFound),
            Err(RequestError {
                status: Some(FORBIDDEN),
                ..
            }) => Ok(Answer::Forbidden),
            Err(error) => Err(error),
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
            Action::Create | Action::Update => {
                let name = (write.action == Action::Update).then_some(name);
                with_retries(|| self.put_strictly(&resource, name, &post, write)).await
            }
            Action::Delete => {
                let as_read = Preconditions {
                    resource_version: object.metadata.resource_version,
                    uid: object.metadata.uid,
                };
                let delete = DeleteParams {
                    dry_run,
                    ..DeleteParams::background().preconditions(as_read)
                };
                with_retries(|| resource.delete(name, &delete))
                    .await
                    .map(drop)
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
) -> Result<Vec<DynamicObject>, RequestError> {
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
        let page = with_retries(|| resource.list(&query)).await?;
        objects.extend(page.items);
        match page.metadata.continue_.filter(|token| !token.is_empty()) {
            Some(token) => query = query.continue_token(&token),
            None => return Ok(objects),
        }
    }
}
