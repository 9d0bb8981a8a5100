//! Makes a client from a kubeconfig.

use std::fmt::Display;
use std::path::Path;

use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};

use super::api::describe;
use crate::findings::{Code, Findings, Report};

pub(super) async fn client(
    kubeconfig: Option<&Path>,
    context: Option<&str>,
) -> Result<kube::Client, Findings> {
    let selection = KubeConfigOptions {
        context: context.map(String::from),
        ..KubeConfigOptions::default()
    };
    let config = match kubeconfig.map_or_else(Kubeconfig::read, Kubeconfig::read_from) {
        Ok(file) => kube::Config::from_custom_kubeconfig(file, &selection).await,
        Err(error) if kubeconfig.is_none() && context.is_none() => {
            kube::Config::incluster().map_err(|_| error)
        }
        Err(error) => Err(error),
    };
    match config {
        Ok(config) => kube::Client::try_from(config).map_err(|error| unusable(describe(&error))),
        // The parser's message quotes the file, tokens included.
        Err(KubeconfigError::Parse(_)) => Err(unusable("it is not a valid kubeconfig")),
        Err(error) => Err(unusable(error)),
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
