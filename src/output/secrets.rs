//! Keeps Secrets out of what ends up in git, or in a tool's state.

use super::layout::secret_file;
use crate::compose::objects::Object;
use crate::findings::{Code, Remedy, Report};
use crate::yaml::Path;

/// The objects other than Secrets. The report gets a warning for each Secret.
pub(super) fn without_secrets(objects: &[Object], report: &mut Report) -> Vec<Object> {
    let mut others = Vec::new();
    for object in objects {
        let Object::Secret(secret) = object else {
            others.push(object.clone());
            continue;
        };
        let (namespace, name) = (&secret.metadata.namespace, &secret.metadata.name);
        let message =
            format!("Secret {namespace}/{name} is left out, and its release waits for it");
        let help = format!(
            "apply it yourself, or in a GitOps folder encrypt it with SOPS as {}; the format \
             `secrets` gives it",
            secret_file(name)
        );
        report
            .warning(Code::SecretWithheld, Path::ROOT, message)
            .help(help)
            .remedy(Remedy::ComposeSecrets);
    }
    others
}
