//! Makes a client from a kubeconfig.

use std::fmt::Display;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig, KubeconfigError};

use super::errors::describe;
use crate::findings::{Code, Findings, Report, quoted};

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
    trim_token_file(&mut config.auth_info);
    let plugin = config.auth_info.exec.as_ref();
    let command = plugin.and_then(|plugin| plugin.command.clone());
    kube::Client::try_from(config).map_err(|error| match (&error, command) {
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

/// kube would put the file's last line break into the header. A file without one stays with kube,
/// which reads it again when it rotates.
fn trim_token_file(login: &mut AuthInfo) {
    if login.token.is_none()
        && let Some(Ok(token)) = login.token_file.as_ref().map(std::fs::read_to_string)
        && token != token.trim()
    {
        login.token = Some(token.trim().into());
    }
}

fn unusable(why: impl Display) -> Findings {
    Report::refusal(
        Code::ClusterUnavailable,
        format!("cannot use the kubeconfig: {why}"),
        "check it with kubectl",
    )
    .finish(&[])
}
