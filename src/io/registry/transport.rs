//! One bounded, authenticated GET.
//!
//! The OCI client is not used for this. It buffers manifests and tag lists without a limit, hides
//! the `Link` and `Retry-After` headers, and ignores the scope that a registry asks for.

use std::time::Duration;

use oci_distribution::Reference;
use reqwest::header::{ACCEPT, HeaderMap, RETRY_AFTER};
use reqwest::{StatusCode, Url};

use super::login::{self, Login};
use super::{Registry, challenge};
use crate::base::findings::{Code, Report};
use crate::compose::pin::ChartQuery;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const MOST_TOKEN_BYTES: usize = 1 << 20;

pub(super) struct Transport<'a> {
    settings: &'a Registry,
    query: &'a ChartQuery,
    http: reqwest::Client,
    authorization: Authorization,
}

enum Authorization {
    None,
    Basic(Login),
    Bearer(String),
}

pub(super) struct Response {
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

enum Failure {
    /// With the address of a token, if the registry wants one.
    Unauthorized(Option<Url>),
    /// It is worth another try, after the pause that the server names, if it names one.
    Temporary(Report, Option<Duration>),
    Final(Report),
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
            .user_agent(concat!(
                env!("CARGO_PKG_NAME"),
                "/",
                env!("CARGO_PKG_VERSION")
            ))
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
            authorization: Authorization::None,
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
        Report::refusal(
            Code::RegistryUnavailable,
            format!("registry {}: {what}", self.host()),
            "check the address and the network, and try again",
        )
    }

    /// The answer, or `None` for a 404.
    pub async fn get(
        &mut self,
        url: &Url,
        accept: &str,
        most_bytes: usize,
    ) -> Result<Option<Response>, Report> {
        let (mut attempt, mut has_logged_in) = (0, false);
        // A broken Docker setup must not keep a public chart from being read.
        let mut login_failure = None;
        loop {
            let failure = match self
                .try_get(url, accept, &self.authorization, most_bytes)
                .await
            {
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

    async fn try_get(
        &self,
        url: &Url,
        accept: &str,
        authorization: &Authorization,
        most_bytes: usize,
    ) -> Result<Option<Response>, Failure> {
        let request = self.http.get(url.clone()).header(ACCEPT, accept);
        let request = match authorization {
            Authorization::None => request,
            Authorization::Basic((username, password)) => {
                request.basic_auth(username, Some(password))
            }
            Authorization::Bearer(token) => request.bearer_auth(token),
        };
        let response = request
            .send()
            .await
            .map_err(|error| self.failure_of(&error))?;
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
            status if status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() => {
                let pause = response
                    .headers()
                    .get(RETRY_AFTER)
                    .and_then(|seconds| seconds.to_str().ok()?.parse().ok());
                let report = self.unavailable(format!("keeps answering {status}"));
                Err(Failure::Temporary(report, pause.map(Duration::from_secs)))
            }
            status => Err(Failure::Final(
                self.unavailable(format!("answered {status}")),
            )),
        }
    }

    async fn read_body(
        &self,
        mut response: reqwest::Response,
        most_bytes: usize,
    ) -> Result<Response, Failure> {
        let mut body = Vec::new();
        loop {
            match response.chunk().await {
                Ok(None) => {
                    return Ok(Response {
                        headers: response.headers().clone(),
                        body,
                    });
                }
                Ok(Some(chunk)) if body.len() + chunk.len() <= most_bytes => body.extend(chunk),
                Ok(Some(_)) => {
                    let message = format!(
                        "registry {} sent more than the {most_bytes} bytes that it may",
                        self.host()
                    );
                    return Err(Failure::Final(Report::refusal(
                        Code::CorruptArtifact,
                        message,
                        "push the chart again",
                    )));
                }
                Err(error) if error.is_timeout() => return Err(self.failure_of(&error)),
                Err(_) => {
                    let message =
                        format!("registry {} keeps cutting its answer short", self.host());
                    return Err(Failure::Temporary(
                        Report::refusal(Code::CorruptArtifact, message, "try again later"),
                        None,
                    ));
                }
            }
        }
    }

    fn timed_out(&self) -> Failure {
        Failure::Final(self.unavailable(format!("timed out after {:?}", self.settings.timeout)))
    }

    fn failure_of(&self, error: &reqwest::Error) -> Failure {
        if error.is_timeout() {
            self.timed_out()
        } else if error.is_connect() {
            let help = "check the address; plain HTTP needs `chart.insecure`, and a private CA \
                        its certificate";
            Failure::Final(Report::refusal(
                Code::RegistryUnavailable,
                format!("registry {}: {}", self.host(), cause(error)),
                help,
            ))
        } else {
            Failure::Temporary(self.unavailable(cause(error)), None)
        }
    }

    async fn log_in(
        &self,
        login: Option<Login>,
        token_url: Option<Url>,
    ) -> Result<Authorization, Failure> {
        let basic = login.map_or(Authorization::None, Authorization::Basic);
        match (token_url, &basic) {
            (None, Authorization::None) => Err(Failure::Unauthorized(None)),
            (None, _) => Ok(basic),
            (Some(url), _) => {
                let answer = self.try_get(&url, "application/json", &basic, MOST_TOKEN_BYTES);
                let token = answer.await?.and_then(|it| challenge::token_in(&it.body));
                let no_token =
                    || Failure::Final(self.unavailable("its token server gave no token"));
                token.map(Authorization::Bearer).ok_or_else(no_token)
            }
        }
    }
}

/// The innermost reason. The outer ones name URLs, which may be signed.
fn cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes
        .last()
        .map_or_else(|| "the request failed".into(), ToString::to_string)
}
