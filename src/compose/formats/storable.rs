//! What may end up in git, or in a tool's state.

use crate::base::findings::{Code, Remedy, Report};
use crate::base::yaml::Path;
use crate::compose::objects::Object;

/// cluster-manager's name for the file of a SOPS-encrypted Secret.
pub(crate) fn secret_file(secret: &str) -> String {
    format!("{secret}-secret.enc.yaml")
}

/// The objects other than Secrets, without their owners. The report gets a warning for each Secret.
///
/// A cluster that is made again has another uid, so the objects would be collected at once. And Argo
/// CD does not track an object that has an owner, so it would never delete a pool.
pub(crate) fn storable(objects: &[Object], report: &mut Report) -> Vec<Object> {
    let mut others = Vec::new();
    for object in objects {
        let Object::Secret(secret) = object else {
            let stored: &mut Object = others.push_mut(object.clone());
            stored.metadata_mut().owner_references.clear();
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
