//! Says why a request has failed, in words that hold no credential.

use kube::client::AuthError;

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
