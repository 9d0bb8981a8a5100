//! Makes a client from a kubeconfig.

use std::fmt::Display;
use std::io::ErrorKind;
use std::net::IpAddr;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kube::client::ClientBuilder;
use kube::client::retry::RetryPolicy;
use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig, KubeconfigError};
use secrecy::ExposeSecret;
use tower::buffer::BufferLayer;
use tower::retry::RetryLayer;

use super::errors::describe;
use crate::base::findings::{Code, Findings, Report, quoted};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const RETRIES: u32 = 6;
const WAITING_REQUESTS: usize = 1024;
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
    // kube's default policy outlasts our timeout, which would turn a lasting 429 into "no answer".
    config.default_retry = false;
    let follows_retry_after = true;
    let retries = RetryPolicy::new(FIRST_PAUSE, LONGEST_PAUSE, RETRIES, follows_retry_after)
        .map_err(unusable)?;
    clean_tokens(&mut config.auth_info)?;
    let plugin = config.auth_info.exec.as_ref();
    let command = plugin.and_then(|plugin| plugin.command.clone());
    // kube runs a plugin in here, and panics if the token that it gives is no header value.
    let client = std::panic::catch_unwind(AssertUnwindSafe(|| ClientBuilder::try_from(config)));
    let client = client.map_err(|_| unusable(FAULTY_TOKEN))?;
    let builder = client.map_err(|error| match (&error, command) {
        (kube::Error::Auth(_), Some(command)) => unusable(format_args!(
            "{}; its command is {}",
            describe(&error),
            quoted(&command)
        )),
        _ => unusable(describe(&error)),
    })?;
    // A retry needs a service that can be cloned, which the buffer gives.
    let builder = builder.with_layer(&BufferLayer::new(WAITING_REQUESTS));
    Ok(builder.with_layer(&RetryLayer::new(retries)).build())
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
    let has_own_proxy = names_proxy(&file, context);
    let mut config = kube::Config::from_custom_kubeconfig(file, &selection).await?;
    // Like kubectl, this never takes the environment's proxy for a server on this machine.
    if !has_own_proxy && config.cluster_url.host().is_some_and(is_loopback) {
        config.proxy_url = None;
    }
    Ok(config)
}

fn names_proxy(file: &Kubeconfig, context: Option<&str>) -> bool {
    let proxy = || {
        let name = context.or(file.current_context.as_deref())?;
        let context = file
            .contexts
            .iter()
            .find(|named| named.name == name)?
            .context
            .as_ref()?;
        let cluster = file
            .clusters
            .iter()
            .find(|named| named.name == context.cluster)?;
        cluster.cluster.as_ref()?.proxy_url.as_deref()
    };
    proxy().is_some_and(|url| !url.is_empty())
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.to_canonical().is_loopback())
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
