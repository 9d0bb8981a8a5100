//! Makes a client from a kubeconfig.

use std::fmt::Display;
use std::io::ErrorKind;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};

use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig, KubeconfigError};
use secrecy::ExposeSecret;

use super::errors::describe;
use crate::base::findings::{Code, Findings, Report, quoted};

const FAULTY_TOKEN: &str = "its token has a line break or a control character in it";

pub(super) async fn client(
    kubeconfig: Option<&Path>,
    context: Option<&str>,
) -> Result<kube::Client, Findings> {
    let mut config = match configuration(kubeconfig, context).await {
        Ok(config) => config,
        // The parser's message quotes the file, tokens included.
        Err(KubeconfigError::Parse(_)) => return Err(unusable("it is not a valid kubeconfig")),
        Err(error) => return Err(unusable(error)),
    };
    // kube's own retries outlast our timeout, which would turn a lasting 429 into "no answer".
    config.default_retry = false;
    clean_tokens(&mut config.auth_info)?;
    let plugin = config.auth_info.exec.as_ref();
    let command = plugin.and_then(|plugin| plugin.command.clone());
    // kube runs a plugin in here, and panics if the token that it gives is no header value.
    let client = std::panic::catch_unwind(AssertUnwindSafe(|| kube::Client::try_from(config)));
    let client = client.map_err(|_| unusable(FAULTY_TOKEN))?;
    client.map_err(|error| match (&error, command) {
        (kube::Error::Auth(_), Some(command)) => unusable(format_args!(
            "{}; its command is {}",
            describe(&error),
            quoted(&command)
        )),
        _ => unusable(describe(&error)),
    })
}

async fn configuration(
    kubeconfig: Option<&Path>,
    context: Option<&str>,
) -> Result<kube::Config, KubeconfigError> {
    let listed = std::env::var_os("KUBECONFIG").unwrap_or_default();
    let listed = std::env::split_paths(&listed).filter(|path| !path.as_os_str().is_empty());
    let listed: Vec<PathBuf> = listed.collect();
    let file = match (kubeconfig, listed.first()) {
        (Some(path), _) => Kubeconfig::read_from(path)?,
        (None, Some(_)) => merged(&listed)?,
        // The pod's own cluster counts only where nothing at all names another.
        (None, None) => match Kubeconfig::read() {
            Err(error) if context.is_none() && is_missing(&error) => {
                return kube::Config::incluster().map_err(|_| error);
            }
            file => file?,
        },
    };
    let selection = KubeConfigOptions {
        context: context.map(String::from),
        ..KubeConfigOptions::default()
    };
    kube::Config::from_custom_kubeconfig(file, &selection).await
}

/// Like kubectl, this skips a file that does not exist. Unlike it, it wants one that does.
fn merged(paths: &[PathBuf]) -> Result<Kubeconfig, KubeconfigError> {
    let (missing, present): (Vec<_>, Vec<_>) = paths
        .iter()
        .map(Kubeconfig::read_from)
        .partition(|file| file.as_ref().is_err_and(is_missing));
    let files = if present.is_empty() { missing } else { present };
    let mut files = files.into_iter();
    files.try_fold(Kubeconfig::default(), |all, file| all.merge(file?))
}

/// A link whose target is gone counts as a file that cannot be read.
fn is_missing(error: &KubeconfigError) -> bool {
    match error {
        KubeconfigError::ReadConfig(cause, path) => {
            cause.kind() == ErrorKind::NotFound && !path.is_symlink()
        }
        other => matches!(other, KubeconfigError::FindPath),
    }
}

/// kube would put a token's last line break into the header, and panic on that. A file without one
/// stays with kube, which reads it again when it rotates.
fn clean_tokens(login: &mut AuthInfo) -> Result<(), Findings> {
    let clean = |token: &str| match token.trim() {
        token if token.contains(char::is_control) => Err(unusable(FAULTY_TOKEN)),
        token => Ok(token.to_owned()),
    };
    if let Some(token) = &login.token {
        login.token = Some(clean(token.expose_secret())?.into());
    } else if let Some(Ok(token)) = login.token_file.as_ref().map(std::fs::read_to_string)
        && token != clean(&token)?
    {
        login.token = Some(token.trim().into());
    }
    let of_provider = login.auth_provider.iter_mut().flat_map(|it| &mut it.config);
    for (_, token) in of_provider.filter(|(key, _)| key.ends_with("-token")) {
        *token = clean(token)?;
    }
    Ok(())
}

fn unusable(why: impl Display) -> Findings {
    Report::refusal(
        Code::ClusterUnavailable,
        format!("cannot use the kubeconfig: {why}"),
        "check it with kubectl",
    )
    .finish(&[])
}
