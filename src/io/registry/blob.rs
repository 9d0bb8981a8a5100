//! Streams a blob through the OCI client, which checks it against its digest.

use futures_util::StreamExt;
use oci_distribution::client::{Certificate, CertificateEncoding, ClientConfig, ClientProtocol};
use oci_distribution::errors::{OciDistributionError as Error, OciErrorCode};
use oci_distribution::secrets::RegistryAuth;
use oci_distribution::{Client, Reference};
use reqwest::StatusCode;

use super::Registry;
use super::failure::{Failure, unavailable};
use crate::model::names::Digest;

pub(super) const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));

pub(super) struct Blob<'a> {
    pub repository: Reference,
    pub is_plain_http: bool,
    pub digest: &'a Digest,
    /// What the manifest says. Nothing past it is read.
    pub size: usize,
}

impl Blob<'_> {
    /// `None` if the blob is missing, or does not match its digest.
    pub async fn pull(
        &self,
        settings: &Registry,
        login: &RegistryAuth,
    ) -> Result<Option<Vec<u8>>, Failure> {
        let pulled = tokio::time::timeout(settings.timeout, self.stream(settings, login)).await;
        pulled.unwrap_or(Err(Failure::TimedOut))
    }

    async fn stream(
        &self,
        settings: &Registry,
        login: &RegistryAuth,
    ) -> Result<Option<Vec<u8>>, Failure> {
        let (repository, host) = (&self.repository, self.repository.registry());
        let client = self
            .client(settings)
            .map_err(|_| Failure::Final(unavailable(host, "the TLS settings cannot be used")))?;
        client
            .store_auth_if_needed(repository.resolve_registry(), login)
            .await;
        let mut chunks = match client
            .pull_blob_stream(repository, self.digest.as_str())
            .await
        {
            Ok(chunks) => chunks,
            Err(error) => return failure_of(host, error).map_or(Ok(None), Err),
        };
        let mut content = Vec::new();
        while let Some(chunk) = chunks.next().await {
            match chunk {
                Ok(chunk) if content.len() + chunk.len() <= self.size => content.extend(chunk),
                Ok(_) => return Err(Failure::too_large(host, self.size)),
                Err(error)
                    if error
                        .get_ref()
                        .is_some_and(|cause| cause.is::<reqwest::Error>()) =>
                {
                    return Err(Failure::cut_short(host));
                }
                Err(_) => return Ok(None),
            }
        }
        Ok(Some(content))
    }

    fn client(&self, settings: &Registry) -> Result<Client, Error> {
        // The client takes only the first certificate of a bundle.
        let bundle = String::from_utf8_lossy(settings.ca_bundle.as_deref().unwrap_or_default());
        let certificates = bundle.split_inclusive("-----END CERTIFICATE-----");
        let certificates = certificates.filter(|pem| pem.contains("-----BEGIN CERTIFICATE-----"));
        let as_pem = |pem: &str| Certificate {
            encoding: CertificateEncoding::Pem,
            data: pem.into(),
        };
        Client::try_from(ClientConfig {
            protocol: if self.is_plain_http {
                ClientProtocol::Http
            } else {
                ClientProtocol::Https
            },
            extra_root_certificates: certificates.map(as_pem).collect(),
            user_agent: USER_AGENT,
            ..ClientConfig::default()
        })
    }
}

/// `None` if the registry has no such blob. The client's own messages quote URLs and answers, so
/// none is passed on.
fn failure_of(host: &str, error: Error) -> Option<Failure> {
    let status = match error {
        Error::RequestError(error) => return Some(Failure::of_request(host, &error)),
        Error::UnauthorizedError { .. } => StatusCode::UNAUTHORIZED,
        Error::ServerError { code, .. } => StatusCode::from_u16(code).ok()?,
        Error::RegistryError { envelope, .. } => match envelope.errors.first()?.code {
            OciErrorCode::Denied | OciErrorCode::Unauthorized => StatusCode::FORBIDDEN,
            OciErrorCode::Toomanyrequests => StatusCode::TOO_MANY_REQUESTS,
            _ => StatusCode::NOT_FOUND,
        },
        _ => return None,
    };
    match status {
        StatusCode::NOT_FOUND => None,
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Some(Failure::Unauthorized(None)),
        status => Some(Failure::of_status(host, status, None)),
    }
}
