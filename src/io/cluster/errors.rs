//! Sends a request within a time limit, and says why it failed in words that hold no credential.

use std::time::Duration;

use kube::client::AuthError;

const TIMEOUT: Duration = Duration::from_secs(30);
/// The pauses before a request is sent again to a server that is busy.
const PAUSES: [Duration; 6] = [
    Duration::from_millis(100),
    Duration::from_millis(400),
    Duration::from_secs(1),
    Duration::from_secs(1),
    Duration::from_secs(2),
    Duration::from_secs(4),
];

const UNAUTHORIZED: u16 = 401;
const TOO_MANY_REQUESTS: u16 = 429;
const UNAVAILABLE: u16 = 503;
const GATEWAY_TIMEOUT: u16 = 504;

pub(super) struct RequestError {
    /// `None` if the server gave no answer.
    pub status: Option<u16>,
    pub why: String,
}

impl RequestError {
    pub fn help(&self) -> &'static str {
        match self.status {
            Some(UNAUTHORIZED) => {
                "log in again; the token of an `oidc` auth-provider is renewed by running kubectl"
            }
            Some(TOO_MANY_REQUESTS) => "the server is throttling this account, so try again later",
            _ => "check the kubeconfig and the network",
        }
    }

    fn is_temporary(&self) -> bool {
        matches!(
            self.status,
            Some(TOO_MANY_REQUESTS | UNAVAILABLE | GATEWAY_TIMEOUT)
        )
    }
}

pub(super) async fn with_retries<T, F: Future<Output = kube::Result<T>>>(
    request: impl Fn() -> F,
) -> Result<T, RequestError> {
    let mut pauses = PAUSES.into_iter();
    loop {
        let mut error = match within_timeout(request()).await {
            Err(error) if error.is_temporary() => error,
            answer => return answer,
        };
        let Some(pause) = pauses.next() else {
            let status = match error.status {
                Some(TOO_MANY_REQUESTS) => "429 Too Many Requests",
                _ => "that it is unavailable",
            };
            error.why = format!("the server keeps answering {status}: {}", error.why);
            return Err(error);
        };
        tokio::time::sleep(pause).await;
    }
}

async fn within_timeout<T>(
    request: impl Future<Output = kube::Result<T>>,
) -> Result<T, RequestError> {
    let (status, why) = match tokio::time::timeout(TIMEOUT, request).await {
        Ok(Ok(answer)) => return Ok(answer),
        Ok(Err(kube::Error::Api(status))) => (Some(status.code), status.message),
        Ok(Err(error)) => (None, describe(&error)),
        Err(_) => (None, format!("no answer within {TIMEOUT:?}")),
    };
    Err(RequestError { status, why })
}

pub(super) fn describe(error: &kube::Error) -> String {
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| {
        error.source()
    });
    match error {
        kube::Error::Api(status) => status.message.clone(),
        kube::Error::Auth(AuthError::AuthExecStart(cause)) => {
            format!("the kubeconfig's login failed to start: {cause}")
        }
        kube::Error::Auth(cause @ AuthError::ReadTokenFile(..)) => cause.to_string(),
        // A login plugin's output, or a body that did not parse, may hold a credential.
        kube::Error::Auth(_) => "the kubeconfig's login failed".into(),
        kube::Error::SerdeError(_) => "the answer is not what Kubernetes sends".into(),
        _ => causes.last().map(ToString::to_string).unwrap_or_default(),
    }
}
