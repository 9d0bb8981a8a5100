//! How to talk to registries.

use std::path::PathBuf;
use std::time::Duration;

use crate::model::names::Credential;

/// A client of OCI registries, with its settings. [`pin`](Self::pin) has an example.
///
/// Proxies come from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`.
#[derive(Clone, Debug)]
pub struct Registry {
    pub(super) timeout: Duration,
    pub(super) retries: u32,
    pub(super) ca_bundle: Option<Vec<u8>>,
    pub(super) login: Option<(Credential, Credential)>,
    pub(super) docker_config: Option<PathBuf>,
}

impl Default for Registry {
    /// Trusts the system's CAs, logs in as Helm would, allows each request 20 seconds and retries
    /// three times.
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(20),
            retries: 3,
            ca_bundle: None,
            login: None,
            docker_config: None,
        }
    }
}

impl Registry {
    /// Limits each request, from connecting to its last byte. The default is 20 seconds.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how often a request is repeated after a 429, a 5xx or a cut-off answer. The default is
    /// three times.
    #[must_use]
    pub fn with_retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Also trusts these PEM certificates.
    #[must_use]
    pub fn with_ca_bundle(self, pem: Vec<u8>) -> Self {
        Self {
            ca_bundle: Some(pem),
            ..self
        }
    }

    /// Answers every registry that asks for a login with this one, instead of Helm's or Docker's.
    #[must_use]
    pub fn with_login(self, username: Credential, password: Credential) -> Self {
        Self {
            login: Some((username, password)),
            ..self
        }
    }

    /// Reads logins from this `config.json` instead of Helm's and Docker's own.
    #[must_use]
    pub fn with_docker_config(self, file: PathBuf) -> Self {
        Self {
            docker_config: Some(file),
            ..self
        }
    }
}
