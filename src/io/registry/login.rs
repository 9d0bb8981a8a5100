//! Finds the login for a registry.

use std::env::{home_dir, var_os};
use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use docker_credential::{CredentialRetrievalError as Error, DockerCredential};
use oci_distribution::secrets::RegistryAuth;

use super::Registry;
use crate::base::findings::{Code, Report};

/// The user that Azure's registry takes an identity token as the password of.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

pub(super) enum Login {
    /// A user and a password.
    Password(String, String),
    IdentityToken(String),
}

impl Login {
    pub fn into_basic(self) -> RegistryAuth {
        match self {
            Self::Password(user, password) => RegistryAuth::Basic(user, password),
            Self::IdentityToken(token) => RegistryAuth::Basic(TOKEN_USER.into(), token),
        }
    }
}

/// Like Helm, this reads Helm's own logins and then Docker's. Errors say nothing of what a file or
/// a helper holds.
pub(super) async fn find(settings: &Registry, host: &str) -> Result<Option<Login>, Report> {
    if let Some((username, password)) = &settings.login {
        return Ok(Some(Login::Password(
            username.expose().into(),
            password.expose().into(),
        )));
    }
    let files = match &settings.docker_config {
        Some(file) => vec![("Docker", Some(file.clone()))],
        None => vec![("Helm", helm_config()), ("Docker", docker_config())],
    };
    let mut failure = None;
    for (tool, file) in files {
        let (Some(file), server) = (file, host.to_owned()) else {
            continue;
        };
        let lookup = tokio::task::spawn_blocking(move || login_in(&file, &server));
        let problem = match tokio::time::timeout(settings.timeout, lookup).await {
            Ok(Ok(Ok(Some(login)))) => return Ok(Some(login)),
            Ok(Ok(Ok(None))) => continue,
            Ok(Ok(Err(problem))) => problem,
            _ => "its credential helper did not answer in time",
        };
        failure.get_or_insert(Report::refusal(
            Code::RegistryUnauthorized,
            format!("cannot get {tool}'s login for {host}: {problem}"),
            format!("check {tool}'s config.json"),
        ));
    }
    failure.map_or(Ok(None), Err)
}

fn login_in(file: &Path, server: &str) -> Result<Option<Login>, &'static str> {
    const UNREADABLE: &str = "its config.json is unreadable";
    let file = match File::open(file) {
        Ok(file) => BufReader::new(file),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(_) => return Err(UNREADABLE),
    };
    match docker_credential::get_credential_from_reader(file, server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            Ok(Some(Login::Password(user, password)))
        }
        Ok(DockerCredential::IdentityToken(token)) => Ok(Some(Login::IdentityToken(token))),
        // A helper also fails when it has no login for this registry.
        Err(Error::NoCredentialConfigured | Error::HelperFailure { .. }) => Ok(None),
        Err(Error::HelperCommunicationError | Error::MalformedHelperResponse) => {
            Err("its credential helper is missing or broken")
        }
        Err(_) => Err(UNREADABLE),
    }
}

fn helm_config() -> Option<PathBuf> {
    let usual = if cfg!(target_os = "macos") {
        home_dir().map(|home| home.join("Library/Preferences"))
    } else if cfg!(windows) {
        path_in("APPDATA")
    } else {
        home_dir().map(|home| home.join(".config"))
    };
    let folder = path_in("HELM_CONFIG_HOME")
        .or_else(|| Some(path_in("XDG_CONFIG_HOME").or(usual)?.join("helm")));
    path_in("HELM_REGISTRY_CONFIG").or_else(|| Some(folder?.join("registry/config.json")))
}

fn docker_config() -> Option<PathBuf> {
    let folder = path_in("DOCKER_CONFIG").or_else(|| Some(home_dir()?.join(".docker")));
    Some(folder?.join("config.json"))
}

fn path_in(variable: &str) -> Option<PathBuf> {
    var_os(variable)
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
}
