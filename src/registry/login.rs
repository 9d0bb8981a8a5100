//! Finds the login for a registry.

use docker_credential::{CredentialRetrievalError as Error, DockerCredential};

use super::Registry;
use crate::findings::{Code, Report};

/// The user that Azure's registry takes an identity token as the password of.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

/// User and password, or none. Errors say nothing of what the file or a helper holds.
pub(super) async fn find(
    settings: &Registry,
    host: &str,
) -> Result<Option<(String, String)>, Report> {
    if let Some((username, password)) = &settings.login {
        return Ok(Some((username.expose().into(), password.expose().into())));
    }
    let (file, server) = (settings.docker_config.clone(), host.to_owned());
    let lookup = tokio::task::spawn_blocking(move || match file {
        Some(file) => {
            let file = std::fs::File::open(file).map_err(|_| Error::ConfigNotFound)?;
            docker_credential::get_credential_from_reader(std::io::BufReader::new(file), &server)
        }
        None => docker_credential::get_credential(&server),
    });
    let problem = match tokio::time::timeout(settings.timeout, lookup).await {
        Ok(Ok(Ok(DockerCredential::UsernamePassword(username, password)))) => {
            return Ok(Some((username, password)));
        }
        Ok(Ok(Ok(DockerCredential::IdentityToken(token)))) => {
            return Ok(Some((TOKEN_USER.into(), token)));
        }
        // A helper also fails when it has no login for this registry.
        Ok(Ok(Err(
            Error::NoCredentialConfigured | Error::ConfigNotFound | Error::HelperFailure { .. },
        ))) => {
            return Ok(None);
        }
        Ok(Ok(Err(Error::HelperCommunicationError | Error::MalformedHelperResponse))) => {
            "its credential helper is missing or broken"
        }
        Ok(Ok(Err(_))) => "its config.json is missing or unreadable",
        _ => "its credential helper did not answer in time",
    };
    Err(Report::refusal(
        Code::RegistryUnauthorized,
        format!("cannot get Docker's login for {host}: {problem}"),
        "check Docker's config.json",
    ))
}
