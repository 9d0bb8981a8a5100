//! Writing a composition for the tool that delivers it.

mod argocd;
mod crossplane;
mod folder;
mod format;
mod kustomization;
mod pulumi;
mod terraform;

use serde::Serialize;

pub use folder::FolderUpdate;
pub use format::{Format, Rendered};

use crate::compose::Composition;
use crate::compose::objects::Object;
use crate::findings::{Code, Findings};
use crate::yaml::{to_json, to_yaml_documents};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a, T> {
    api_version: &'static str,
    kind: &'static str,
    items: &'a [T],
}

impl Composition {
    /// The objects as YAML documents, Secrets included.
    pub fn to_yaml(&self) -> String {
        to_yaml_documents(self.objects())
    }

    /// The objects as a `v1` `List` in JSON, Secrets included.
    pub fn to_json(&self) -> String {
        to_json(&List { api_version: "v1", kind: "List", items: self.objects() })
    }

    /// The objects that may go into git or a tool's state, and a warning for each that may not.
    fn without_secrets(&self) -> (Vec<Object>, Findings) {
        let (secrets, others): (Vec<_>, Vec<_>) =
            self.objects.iter().cloned().partition(|object| matches!(object, Object::Secret(_)));
        let mut findings = Findings::default();
        for metadata in secrets.iter().map(Object::metadata) {
            let (namespace, name) = (&metadata.namespace, &metadata.name);
            let help = format!(
                "`gpu-pool compose --output secrets` prints it: apply that, or in a GitOps folder encrypt it with SOPS as {name}{}",
                folder::SECRET_ENDING
            );
            findings
                .warning(
                    Code::SecretWithheld,
                    "",
                    format!("Secret {namespace}/{name} is left out, and its release waits for it"),
                )
                .help(help);
        }
        (others, findings)
    }
}

/// Writes pairs as a map, in their own order.
fn in_order<S: serde::Serializer>(entries: &[(String, impl Serialize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
}
