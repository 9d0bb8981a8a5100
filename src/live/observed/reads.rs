//! The answers to reads, and how a decision asks for one.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use super::{Read, Stop};
use crate::findings::Code;
use crate::kubernetes::{Kind, resource_of};
use crate::manifest::{HelmReleaseView, Manifest, ObjectReference, View};
use crate::request::ValuesKind;

/// What a [`Read`] gave.
#[derive(Clone)]
#[non_exhaustive]
pub enum Answer {
    /// The object, or the items of the list. It is empty if the object, or the kind itself, does
    /// not exist.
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

/// What is known of an object or a list, once it has been asked for.
#[derive(Clone)]
pub(crate) enum Observed<T> {
    Found(T),
    /// It does not exist, or the list is empty.
    Absent,
    /// The account may not make this read, so it may or may not exist.
    Forbidden(Read),
}

impl<T> Observed<T> {
    /// For a decision that cannot be made without knowing.
    pub fn or_refuse(self) -> Result<Option<T>, Stop> {
        match self {
            Self::Found(found) => Ok(Some(found)),
            Self::Absent => Ok(None),
            Self::Forbidden(read) => Err(forbidden(&read)),
        }
    }

    /// For a decision that does the same whether the object is absent or unreadable.
    pub fn if_readable(self) -> Option<T> {
        match self {
            Self::Found(found) => Some(found),
            Self::Absent | Self::Forbidden(_) => None,
        }
    }

    /// Whether it is known not to exist.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Observed<U> {
        match self {
            Self::Found(found) => Observed::Found(convert(found)),
            Self::Absent => Observed::Absent,
            Self::Forbidden(read) => Observed::Forbidden(read),
        }
    }
}

fn forbidden(read: &Read) -> Stop {
    let is_search = read.namespace.is_empty() && read.resource == resource_of(Kind::Cluster.name());
    let help = if is_search {
        "name the cluster's namespace, or grant that right"
    } else {
        "grant it that right"
    };
    Stop::refusal(
        Code::Forbidden,
        format!("the account is forbidden to read {read}"),
        help,
    )
}

/// The answers so far. They go out of date, so start with new ones for each decision.
#[derive(Clone, Default)]
pub struct Observations(BTreeMap<Read, Observed<Vec<Manifest>>>);

impl fmt::Debug for Observations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// What to read. Without a namespace it is cluster-wide, and without a name it is a list.
struct Query<'a> {
    kind: &'a str,
    /// They are tried in turn, until one has an object.
    api_versions: &'a [&'a str],
    namespace: Option<&'a str>,
    name: Option<&'a str>,
}

impl<'a> Query<'a> {
    fn of(kind: Kind, namespace: Option<&'a str>, name: Option<&'a str>) -> Self {
        Self {
            kind: kind.name(),
            api_versions: kind.api_versions(),
            namespace,
            name,
        }
    }

    /// Names come from other objects and go into a URL. So one that no object can have is not asked
    /// for.
    fn read(&self, api_version: &str) -> Option<Read> {
        let mut parts = api_version
            .splitn(2, '/')
            .chain([self.kind])
            .chain(self.namespace)
            .chain(self.name);
        parts.all(is_safe_in_url).then(|| Read {
            api_version: api_version.into(),
            resource: resource_of(self.kind),
            namespace: self.namespace.unwrap_or_default().into(),
            name: self.name.unwrap_or_default().into(),
        })
    }
}

fn is_safe_in_url(part: &str) -> bool {
    !part.is_empty()
        && !part.starts_with('.')
        && part
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"-.".contains(&b))
}

impl Observations {
    /// Records an answer.
    pub fn insert(&mut self, read: Read, answer: Answer) {
        let observed = match answer {
            Answer::Objects(objects) if objects.is_empty() => Observed::Absent,
            Answer::Objects(objects) => {
                Observed::Found(objects.iter().map(Manifest::from_value).collect())
            }
            Answer::Forbidden => Observed::Forbidden(read.clone()),
        };
        self.0.insert(read, observed);
    }

    /// An object of a view's kind. A cluster-scoped one has no namespace.
    pub(crate) fn get<V: View>(
        &self,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Observed<V>, Stop> {
        Ok(self.get_kind(V::KIND, namespace, name)?.map(V::of))
    }

    pub(crate) fn get_kind(
        &self,
        kind: Kind,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Observed<Manifest>, Stop> {
        self.first(&Query::of(kind, namespace, Some(name)))
    }

    /// An object under one API version only, to find out whether the server serves that.
    pub(crate) fn get_version(
        &self,
        kind: Kind,
        api_version: &str,
        namespace: &str,
        name: &str,
    ) -> Result<Observed<Manifest>, Stop> {
        self.first(&Query {
            api_versions: &[api_version],
            ..Query::of(kind, Some(namespace), Some(name))
        })
    }

    /// The objects of a view's kind in one namespace, or in all.
    pub(crate) fn list<V: View>(&self, namespace: Option<&str>) -> Result<Observed<Vec<V>>, Stop> {
        let listed = self.look_up(&Query::of(V::KIND, namespace, None))?;
        Ok(listed.map(|objects| objects.iter().cloned().map(V::of).collect()))
    }

    /// The object that one of a Cluster's references names.
    pub(crate) fn follow(
        &self,
        namespace: &str,
        reference: Option<ObjectReference<'_>>,
    ) -> Result<Observed<Manifest>, Stop> {
        let Some(reference) = reference else {
            return Ok(Observed::Absent);
        };
        let (Some(kind), Some(name)) = (reference.kind(), reference.name()) else {
            return Ok(Observed::Absent);
        };
        let api_versions = reference.api_versions();
        let api_versions: Vec<&str> = api_versions.iter().map(String::as_str).collect();
        self.first(&Query {
            kind,
            api_versions: &api_versions,
            namespace: Some(namespace),
            name: Some(name),
        })
    }

    /// The objects of these kinds that a release takes values from, as far as they exist and may be
    /// read.
    pub(crate) fn values_objects(
        &self,
        release: &HelmReleaseView,
        kinds: &[ValuesKind],
    ) -> Result<Vec<Manifest>, Stop> {
        let mut objects = Vec::new();
        for entry in release.values_from() {
            if let (Some(kind), Some(name)) = (entry.kind(), entry.name())
                && kinds.contains(&kind)
            {
                objects.extend(
                    self.get_kind(kind.object_kind(), release.namespace(), name)?
                        .if_readable(),
                );
            }
        }
        Ok(objects)
    }

    fn first(&self, query: &Query<'_>) -> Result<Observed<Manifest>, Stop> {
        Ok(match self.look_up(query)? {
            Observed::Found([first, ..]) => Observed::Found(first.clone()),
            Observed::Found([]) | Observed::Absent => Observed::Absent,
            Observed::Forbidden(read) => Observed::Forbidden(read),
        })
    }

    fn look_up(&self, query: &Query<'_>) -> Result<Observed<&[Manifest]>, Stop> {
        for read in query
            .api_versions
            .iter()
            .filter_map(|version| query.read(version))
        {
            match self.0.get(&read) {
                None => return Err(Stop::Needs(read)),
                Some(Observed::Found(objects)) => return Ok(Observed::Found(objects)),
                Some(Observed::Forbidden(_)) => return Ok(Observed::Forbidden(read)),
                Some(Observed::Absent) => {}
            }
        }
        Ok(Observed::Absent)
    }
}
