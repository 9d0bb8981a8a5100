//! Why a request to a registry has failed, and whether another try may help.

use std::time::Duration;

use reqwest::{StatusCode, Url};

use crate::base::findings::{Code, Report};

pub(super) enum Failure {
    /// With the address of a token, if the registry wants one.
    Unauthorized(Option<Url>),
    /// It is worth another try, after the pause that the server names, if it names one.
    Temporary(Report, Option<Duration>),
    TimedOut,
    Final(Report),
}

impl Failure {
    pub fn of_status(host: &str, status: StatusCode, pause: Option<Duration>) -> Self {
        if status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() {
            Self::Temporary(
                unavailable(host, format!("keeps answering {status}")),
                pause,
            )
        } else {
            Self::Final(unavailable(host, format!("answered {status}")))
        }
    }

    pub fn of_request(host: &str, error: &reqwest::Error) -> Self {
        if error.is_timeout() {
            Self::TimedOut
        } else if error.is_connect() {
            let message = format!("registry {host}: {}", cause(error));
            let help = "check the address; plain HTTP needs `chart.insecure`, and a private CA its \
                        certificate";
            Self::Final(Report::refusal(Code::RegistryUnavailable, message, help))
        } else {
            Self::Temporary(unavailable(host, cause(error)), None)
        }
    }

    pub fn too_large(host: &str, most_bytes: usize) -> Self {
        let message = format!("registry {host} sent more than the {most_bytes} bytes that it may");
        Self::Final(Report::refusal(
            Code::CorruptArtifact,
            message,
            "push the chart again",
        ))
    }

    pub fn cut_short(host: &str) -> Self {
        let message = format!("registry {host} keeps cutting its answer short");
        Self::Temporary(
            Report::refusal(Code::CorruptArtifact, message, "try again later"),
            None,
        )
    }
}

pub(super) fn unavailable(host: &str, what: impl std::fmt::Display) -> Report {
    let help = "check the address and the network, and try again";
    Report::refusal(
        Code::RegistryUnavailable,
        format!("registry {host}: {what}"),
        help,
    )
}

/// The innermost reason. The outer ones name URLs, which may be signed.
pub(super) fn cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes
        .last()
        .map_or_else(|| "the request failed".into(), ToString::to_string)
}
