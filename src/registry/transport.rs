//! One bounded, authenticated GET.
//!
//! The OCI client does the token handshake. The reads are made here, because that client buffers
//! manifests and tag lists without a limit, and hides the `Link` and `Retry-After` headers.

use std::time::Duration;

use oci_distribution::client::{Certificate, CertificateEncoding, ClientConfig, ClientProtocol};
use oci_distribution::errors::OciDistributionError;
use oci_distribution::secrets::RegistryAuth;
use oci_distribution::{Client, Reference, RegistryOperation};
use reqwest::header::{ACCEPT, HeaderMap, RETRY_AFTER};
use reqwest::{StatusCode, Url};

use super::{Registry, login};
use crate::findings::{Code, Report};
use crate::pin::ChartQuery;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub(super) struct Transport<'a> {
    settings: &'a Registry,
    query: &'a ChartQuery,
    http: reqwest::Client,
    authorization: Authorization,
}

enum Authorization {
    None,
    Basic(String, String),
    Bearer(String),
}

pub(super) struct Response {
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

enum Failure {
    Unauthorized,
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
        loop {
            let failure = match self.try_get(url, accept, most_bytes).await {
                Ok(answer) => return Ok(answer),
                Err(Failure::Unauthorized) if !has_logged_in => match self.log_in().await {
                    Ok(()) => {
                        has_logged_in = true;
                        continue;
                    }
                    Err(failure) => failure,
                },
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
                Failure::Unauthorized => return Err(self.unauthorized()),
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
                "run `docker login {}`, or check the repository's name",
                self.host()
            ),
        )
    }

    async fn try_get(
        &self,
        url: &Url,
        accept: &str,
        most_bytes: usize,
    ) -> Result<Option<Response>, Failure> {
        let request = self.http.get(url.clone()).header(ACCEPT, accept);
        let request = match &self.authorization {
            Authorization::None => request,
            Authorization::Basic(username, password) => {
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
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Err(Failure::Unauthorized),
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

    fn token_client(&self) -> Result<Client, Failure> {
        let pem = self
            .settings
            .ca_bundle
            .as_deref()
            .map(String::from_utf8_lossy)
            .unwrap_or_default();
        let certificates = pem
            .split_inclusive("-----END CERTIFICATE-----")
            .filter(|part| part.contains("-----BEGIN"));
        let client = Client::try_from(ClientConfig {
            protocol: if self.query.insecure {
                ClientProtocol::Http
            } else {
                ClientProtocol::Https
            },
            extra_root_certificates: certificates
                .map(|pem| Certificate {
                    encoding: CertificateEncoding::Pem,
                    data: pem.into(),
                })
                .collect(),
            ..ClientConfig::default()
        });
        client.map_err(|_| Failure::Final(self.unavailable("cannot set up TLS for the login")))
    }

    async fn log_in(&mut self) -> Result<(), Failure> {
        // A broken Docker setup must not keep a public chart from being read.
        let (login, login_failure) = match login::find(self.settings, self.host()).await {
            Ok(login) => (login, None),
            Err(failure) => (None, Some(failure)),
        };
        let client = self.token_client()?;
        let auth = login
            .clone()
            .map_or(RegistryAuth::Anonymous, |(username, password)| {
                RegistryAuth::Basic(username, password)
            });
        let handshake = tokio::time::timeout(
            self.settings.timeout,
            client.auth(&self.reference(), &auth, RegistryOperation::Pull),
        )
        .await;
        self.authorization = match (handshake.map_err(|_| self.timed_out())?, login) {
            (Ok(Some(token)), _) => Authorization::Bearer(token),
            (Ok(None), Some((username, password))) => Authorization::Basic(username, password),
            (Err(OciDistributionError::RequestError(error)), _) => {
                return Err(self.failure_of(&error));
            }
            // The client drops the token server's status, so only the body tells a refusal from a
            // temporary failure.
            (Err(OciDistributionError::AuthenticationFailure(body)), _)
                if !body.to_uppercase().contains("UNAUTHORIZED") =>
            {
                return Err(Failure::Temporary(
                    login_failure.unwrap_or_else(|| self.unauthorized()),
                    None,
                ));
            }
            _ => return Err(login_failure.map_or(Failure::Unauthorized, Failure::Final)),
        };
        Ok(())
    }
}

/// The innermost reason. The outer ones name URLs, which may be signed.
fn cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes
        .last()
        .map_or_else(|| "the request failed".into(), ToString::to_string)
}
