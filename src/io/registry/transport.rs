//! Logs in to a registry, and repeats a request while that may help.
//!
//! The OCI client pulls blobs. Manifests and tag lists come through a GET of our own, because the
//! client buffers those without a limit and hides the `Link` and `Retry-After` headers. The login
//! is our own too: the client ignores the scope that a registry asks for, and has no identity
//! tokens.

use std::time::Duration;

use oci_distribution::Reference;
use oci_distribution::secrets::RegistryAuth;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, RETRY_AFTER};
use reqwest::{RequestBuilder, StatusCode, Url};

use super::blob::{Blob, USER_AGENT};
use super::failure::{Failure, cause, unavailable};
use super::login::{self, Login};
use super::{Registry, challenge};
use crate::base::findings::{Code, Report};
use crate::compose::pin::ChartQuery;
use crate::model::names::Digest;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const MOST_TOKEN_BYTES: usize = 1 << 20;

pub(super) struct Transport<'a> {
    settings: &'a Registry,
    query: &'a ChartQuery,
    http: reqwest::Client,
    authorization: RegistryAuth,
}

pub(super) struct Response {
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

enum Wanted<'a> {
    /// With the media types to accept, and the most bytes to take.
    Document(&'a Url, &'a str, usize),
    Blob(Blob<'a>),
}

impl<'a> Transport<'a> {
    pub fn new(settings: &'a Registry, query: &'a ChartQuery) -> Result<Self, Report> {
        let certificates = match settings
            .ca_bundle
            .as_deref()
            .map(reqwest::Certificate::from_pem_bundle)
        {
            None => Vec::new(),
            Some(Ok(certificates)) if !certificates.is_empty() => certificates,
            Some(_) => {
                let message = "the CA bundle holds no usable certificate";
                return Err(Report::refusal(
                    Code::RegistryUnavailable,
                    message,
                    "give a PEM file",
                ));
            }
        };
        let http = reqwest::Client::builder()
            .timeout(settings.timeout)
            .https_only(!query.insecure)
            .user_agent(USER_AGENT)
            .tls_certs_merge(certificates);
        let http = http.build().map_err(|error| {
            Report::refusal(
                Code::RegistryUnavailable,
                cause(&error),
                "check the TLS and proxy settings",
            )
        })?;
        Ok(Self {
            settings,
            query,
            http,
            authorization: RegistryAuth::Anonymous,
        })
    }

    fn host(&self) -> &str {
        self.query.url.registry()
    }

    /// The address of `path` within the repository.
    pub fn url(&self, path: &str) -> Result<Url, Report> {
        let reference = self.reference();
        let scheme = if self.query.insecure { "http" } else { "https" };
        let url = format!(
            "{scheme}://{}/v2/{}/{path}",
            reference.resolve_registry(),
            reference.repository()
        );
        Url::parse(&url).map_err(|error| self.unavailable(error))
    }

    fn reference(&self) -> Reference {
        Reference::with_tag(
            self.host().into(),
            self.query.url.repository().into(),
            "latest".into(),
        )
    }

    pub fn unavailable(&self, what: impl std::fmt::Display) -> Report {
        unavailable(self.host(), what)
    }

    /// The answer, or `None` for a 404.
    pub async fn get(
        &mut self,
        url: &Url,
        accept: &str,
        most_bytes: usize,
    ) -> Result<Option<Response>, Report> {
        self.fetch(&Wanted::Document(url, accept, most_bytes)).await
    }

    /// `None` if the blob is missing, or does not match its digest.
    pub async fn blob(&mut self, digest: &Digest, size: usize) -> Result<Option<Vec<u8>>, Report> {
        let blob = Blob {
            repository: self.reference(),
            is_plain_http: self.query.insecure,
            digest,
            size,
        };
        Ok(self
            .fetch(&Wanted::Blob(blob))
            .await?
            .map(|answer| answer.body))
    }

    async fn fetch(&mut self, wanted: &Wanted<'_>) -> Result<Option<Response>, Report> {
        let (mut attempt, mut has_logged_in) = (0, false);
        // A broken Docker setup must not keep a public chart from being read.
        let mut login_failure = None;
        loop {
            let failure = match self.try_once(wanted).await {
                Ok(answer) => return Ok(answer),
                Err(Failure::Unauthorized(token_url)) if !has_logged_in => {
                    let login = login::find(self.settings, self.host()).await;
                    let login = login.map_err(|why| login_failure = Some(why));
                    match self.log_in(login.unwrap_or_default(), token_url).await {
                        Ok(authorization) => {
                            (self.authorization, has_logged_in) = (authorization, true);
                            continue;
                        }
                        Err(failure) => failure,
                    }
                }
                Err(failure) => failure,
            };
            match failure {
                Failure::Temporary(_, pause) if attempt < self.settings.retries => {
                    tokio::time::sleep(
                        pause
                            .unwrap_or(FIRST_PAUSE * (1 << attempt.min(8)))
                            .min(LONGEST_PAUSE),
                    )
                    .await;
                    attempt += 1;
                }
                Failure::Temporary(report, _) | Failure::Final(report) => return Err(report),
                Failure::TimedOut => {
                    let timeout = self.settings.timeout;
                    return Err(self.unavailable(format!("timed out after {timeout:?}")));
                }
                Failure::Unauthorized(_) => {
                    return Err(login_failure.unwrap_or_else(|| self.unauthorized()));
                }
            }
        }
    }

    fn unauthorized(&self) -> Report {
        let message = format!(
            "unauthorized: registry {} refuses access to {}",
            self.host(),
            self.query.url.repository()
        );
        Report::refusal(
            Code::RegistryUnauthorized,
            message,
            format!(
                "run `docker login {0}` or `helm registry login {0}`, or check the repository's \
                 name",
                self.host()
            ),
        )
    }

    async fn try_once(&self, wanted: &Wanted<'_>) -> Result<Option<Response>, Failure> {
        match wanted {
            Wanted::Document(url, accept, most_bytes) => {
                let request = self
                    .get_as(url, &self.authorization)
                    .header(ACCEPT, *accept);
                self.send(request, url, *most_bytes).await
            }
            Wanted::Blob(blob) => {
                let (headers, body) = (
                    HeaderMap::new(),
                    blob.pull(self.settings, &self.authorization).await?,
                );
                Ok(body.map(|body| Response { headers, body }))
            }
        }
    }

    fn get_as(&self, url: &Url, authorization: &RegistryAuth) -> RequestBuilder {
        let request = self.http.get(url.clone());
        match authorization {
            RegistryAuth::Anonymous => request,
            RegistryAuth::Basic(username, password) => request.basic_auth(username, Some(password)),
            RegistryAuth::Bearer(token) => request.bearer_auth(token),
        }
    }

    async fn send(
        &self,
        request: RequestBuilder,
        url: &Url,
        most_bytes: usize,
    ) -> Result<Option<Response>, Failure> {
        let response = request.send().await;
        let response = response.map_err(|error| Failure::of_request(self.host(), &error))?;
        match response.status() {
            StatusCode::OK => self.read_body(response, most_bytes).await.map(Some),
            StatusCode::NOT_FOUND => Ok(None),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                // A host that the registry has redirected to must not name where the login goes.
                let is_own_answer = response.url().origin() == url.origin();
                let token_url =
                    challenge::token_url(response.headers(), self.query.url.repository());
                Err(Failure::Unauthorized(token_url.filter(|_| is_own_answer)))
            }
            status => {
                let pause = response.headers().get(RETRY_AFTER);
                let pause = pause.and_then(|seconds| seconds.to_str().ok()?.parse().ok());
                Err(Failure::of_status(
                    self.host(),
                    status,
                    pause.map(Duration::from_secs),
                ))
            }
        }
    }

    async fn read_body(
        &self,
        mut response: reqwest::Response,
        most_bytes: usize,
    ) -> Result<Response, Failure> {
        let (headers, mut body) = (response.headers().clone(), Vec::new());
        loop {
            match response.chunk().await {
                Ok(None) => return Ok(Response { headers, body }),
                Ok(Some(chunk)) if body.len() + chunk.len() <= most_bytes => body.extend(chunk),
                Ok(Some(_)) => return Err(Failure::too_large(self.host(), most_bytes)),
                Err(error) if error.is_timeout() => return Err(Failure::TimedOut),
                Err(_) => return Err(Failure::cut_short(self.host())),
            }
        }
    }

    async fn log_in(
        &self,
        login: Option<Login>,
        token_url: Option<Url>,
    ) -> Result<RegistryAuth, Failure> {
        let Some(url) = token_url else {
            return login
                .map(Login::into_basic)
                .ok_or(Failure::Unauthorized(None));
        };
        let mut answer = None;
        if let Some(Login::IdentityToken(token)) = &login {
            let (address, form) = challenge::refresh_request(&url, token);
            let request = self.http.post(address).body(form);
            let request = request.header(CONTENT_TYPE, "application/x-www-form-urlencoded");
            answer = match self.send(request, &url, MOST_TOKEN_BYTES).await {
                // Not every token server takes this form, and some take the token as a password.
                Err(Failure::Final(_) | Failure::Unauthorized(_)) => None,
                answer => answer?,
            };
        }
        if answer.is_none() {
            let basic = login.map_or(RegistryAuth::Anonymous, Login::into_basic);
            answer = self
                .send(self.get_as(&url, &basic), &url, MOST_TOKEN_BYTES)
                .await?;
        }
        let token = answer.and_then(|answer| challenge::token_in(&answer.body));
        let no_token = || Failure::Final(self.unavailable("its token server gave no token"));
        token.map(RegistryAuth::Bearer).ok_or_else(no_token)
    }
}
