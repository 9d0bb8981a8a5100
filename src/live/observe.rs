//! What has been read from the cluster, and how to ask for more.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::findings::{Code, Findings};
use crate::inspect::Manifest;

/// One GET: of an object, or without a name, of a list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Read {
    /// The group and version.
    pub api_version: String,
    /// The kind's plural, as in the URL.
    pub resource: String,
    /// Empty for a cluster-scoped kind, or a list across all namespaces.
    pub namespace: String,
    /// Empty for a list.
    pub name: String,
}

impl fmt::Display for Read {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&*self.namespace, &*self.name) {
            ("", "") => write!(f, "{} across namespaces", self.resource),
            (namespace, "") => write!(f, "{} in {namespace}", self.resource),
            ("", name) => write!(f, "{} {name}", self.resource),
            (namespace, name) => write!(f, "{} {namespace}/{name}", self.resource),
        }
    }
}

/// What a [`Read`] gave.
#[derive(Clone)]
#[non_exhaustive]
pub enum Answer {
    /// The object, or the list's items; none if the object, or the kind itself, does not exist.
    Objects(Vec<Value>),
    /// The account may not read it.
    Forbidden,
}

// The objects may be Secrets.
impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Objects(objects) => write!(f, "{} objects", objects.len()),
            Self::Forbidden => f.write_str("Forbidden"),
        }
    }
}

/// Why a decision is not made.
#[derive(Clone, Debug)]
pub enum Stop {
    /// It needs this first.
    Needs(Read),
    /// It is refused.
    Refused(Findings),
}

impl From<Findings> for Stop {
    fn from(findings: Findings) -> Self {
        Self::Refused(findings)
    }
}

pub(super) fn refusal(code: Code, message: impl Into<String>, help: impl Into<String>) -> Stop {
    Stop::Refused(Findings::refusal(code, message, help))
}

/// The answers so far. Start afresh for each decision, since they age.
#[derive(Clone, Default)]
pub struct Observations(BTreeMap<Read, Option<Vec<Manifest>>>);

impl fmt::Debug for Observations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// A kind, with the versions to try in turn.
#[derive(Clone, Copy)]
pub(super) struct Kind<'a> {
    pub name: &'a str,
    pub versions: &'a [&'a str],
}

impl Kind<'_> {
    pub const CLUSTER: Kind<'static> = Kind { name: "Cluster", versions: &crate::request::Cluster::OWNER_API_VERSIONS };
    pub const MACHINE_POOL: Kind<'static> = Kind { name: "MachinePool", ..Kind::CLUSTER };
    pub const HELM_RELEASE: Kind<'static> = Kind { name: "HelmRelease", versions: &["helm.toolkit.fluxcd.io/v2"] };
    pub const OCI_REPOSITORY: Kind<'static> =
        Kind { name: "OCIRepository", versions: &["source.toolkit.fluxcd.io/v1"] };
    pub const RELEASE: Kind<'static> = Kind { name: "Release", versions: &["release.giantswarm.io/v1alpha1"] };
    pub const APP: Kind<'static> = Kind { name: "App", versions: &["application.giantswarm.io/v1alpha1"] };

    pub const fn core(name: &str) -> Kind<'_> {
        Kind { name, versions: &["v1"] }
    }
}

pub(super) fn plural(kind: &str) -> String {
    let kind = kind.to_ascii_lowercase();
    kind.strip_suffix('y').map_or_else(|| format!("{kind}s"), |stem| format!("{stem}ies"))
}

/// What a read gave, unless it is forbidden.
pub(super) type Seen<T> = Result<T, Read>;

impl Observations {
    /// Records an answer.
    pub fn insert(&mut self, read: Read, answer: Answer) {
        let objects = if let Answer::Objects(objects) = answer {
            Some(objects.iter().map(Manifest::from_value).collect())
        } else {
            None
        };
        self.0.insert(read, objects);
    }

    fn look(&self, kind: Kind<'_>, namespace: &str, name: &str) -> Result<Seen<&[Manifest]>, Stop> {
        // Names come from other objects, and go into a URL.
        let is_safe = |text: &str| {
            !text.starts_with('.') && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-.".contains(&b))
        };
        for version in kind
            .versions
            .iter()
            .filter(|version| version.splitn(2, '/').chain([kind.name, namespace, name]).all(is_safe))
        {
            let read = Read {
                api_version: (*version).into(),
                resource: plural(kind.name),
                namespace: namespace.into(),
                name: name.into(),
            };
            match self.0.get(&read) {
                None => return Err(Stop::Needs(read)),
                Some(None) => return Ok(Err(read)),
                Some(Some(objects)) if !objects.is_empty() => return Ok(Ok(objects)),
                Some(Some(_)) => {}
            }
        }
        Ok(Ok(&[]))
    }

    /// For what a decision can do without.
    pub(super) fn try_get(&self, kind: Kind<'_>, namespace: &str, name: &str) -> Result<Seen<Option<&Manifest>>, Stop> {
        if name.is_empty() { Ok(Ok(None)) } else { Ok(self.look(kind, namespace, name)?.map(<[_]>::first)) }
    }

    /// For an object that counts as absent if the account may not read it.
    pub(super) fn get_if_allowed(
        &self,
        kind: Kind<'_>,
        namespace: &str,
        name: &str,
    ) -> Result<Option<&Manifest>, Stop> {
        Ok(self.try_get(kind, namespace, name)?.ok().flatten())
    }

    pub(super) fn try_list(&self, kind: Kind<'_>, namespace: &str) -> Result<Seen<&[Manifest]>, Stop> {
        self.look(kind, namespace, "")
    }

    pub(super) fn get(&self, kind: Kind<'_>, namespace: &str, name: &str) -> Result<Option<&Manifest>, Stop> {
        self.try_get(kind, namespace, name)?.map_err(forbidden)
    }

    pub(super) fn list(&self, kind: Kind<'_>, namespace: &str) -> Result<&[Manifest], Stop> {
        self.try_list(kind, namespace)?.map_err(forbidden)
    }

    /// The object behind one of a Cluster's references, which name a version in v1beta1 and a group in v1beta2.
    pub(super) fn follow(&self, cluster: &Manifest, path: &str) -> Result<Option<&Manifest>, Stop> {
        let field = |key: &str| cluster.text(&format!("{path}.{key}"));
        let group = field("apiVersion").split_once('/').map_or(field("apiGroup"), |(group, _)| group);
        let guesses = ["v1beta2", "v1beta1"].map(|version| format!("{group}/{version}"));
        let versions: Vec<&str> = [field("apiVersion"), &guesses[0], &guesses[1]]
            .into_iter()
            .filter(|version| !group.is_empty() && !version.is_empty())
            .collect();
        self.get_if_allowed(Kind { name: field("kind"), versions: &versions }, cluster.namespace(), field("name"))
    }
}

fn forbidden(read: Read) -> Stop {
    let help = if read.namespace.is_empty() && read.resource == "clusters" {
        "name the cluster's namespace, or grant that right"
    } else {
        "grant it that right"
    };
    refusal(Code::Forbidden, format!("the account is forbidden to read {read}"), help)
}
