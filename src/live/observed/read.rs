//! One read that a decision asks for.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One GET: of an object, or of a list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Read {
    /// The group and version.
    pub api_version: String,
    /// The kind's plural, as in the URL.
    pub resource: String,
    /// The namespace. It is empty for a cluster-scoped kind, and for a list across all namespaces.
    pub namespace: String,
    /// The object's name. It is empty for a list.
    pub name: String,
    /// Whether it is for the cluster that the pools' nodes join, and not for the management
    /// cluster as such. Without a second connection, the two are the same.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub workload: bool,
    /// They narrow a list on the workload cluster. To ignore them only costs time.
    // The box keeps a `Read` small enough to be an error.
    #[serde(default, skip_serializing_if = "Selectors::are_empty")]
    pub selectors: Box<Selectors>,
}

/// The selectors of a list, as the API server takes them. One that is empty selects everything.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Selectors {
    /// The label selector.
    pub label: String,
    /// The field selector.
    pub field: String,
}

impl Selectors {
    fn are_empty(&self) -> bool {
        self.label.is_empty() && self.field.is_empty()
    }
}

impl fmt::Display for Read {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&*self.namespace, &*self.name) {
            ("", "") if self.workload => f.write_str(&self.resource),
            ("", "") => write!(f, "{} across namespaces", self.resource),
            (namespace, "") => write!(f, "{} in {namespace}", self.resource),
            ("", name) => write!(f, "{} {name}", self.resource),
            (namespace, name) => write!(f, "{} {namespace}/{name}", self.resource),
        }
    }
}
