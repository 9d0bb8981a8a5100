//! How a decision looks an object up, and asks for it if it has not been read.

use std::collections::{BTreeMap, BTreeSet};

use super::observations::Objects;
use super::{Observations, Observed, Read, Stop};
use crate::base::findings::Code;
use crate::base::kubernetes::{Kind, resource_of};
use crate::model::request::ValuesKind;
use crate::rules::manifest::{HelmReleaseView, Manifest, ObjectReference, View};

/// The results of lookups that do not depend on each other. All of them are made before the first
/// stop counts, so that their reads come in one batch.
pub(crate) fn together<T>(
    lookups: impl IntoIterator<Item = Result<T, Stop>>,
) -> Result<Vec<T>, Stop> {
    let results: Vec<Result<T, Stop>> = lookups.into_iter().collect();
    results.into_iter().collect()
}

/// What to read. Without a namespace it is cluster-wide, and without a name it is a list.
#[derive(Clone, Copy)]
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

    fn reads(&self) -> impl Iterator<Item = Read> {
        let versions = self.api_versions.iter();
        versions.filter_map(|version| self.read(version))
    }

    fn read(&self, api_version: &str) -> Option<Read> {
        let resource = resource_of(self.kind);
        Read::of(api_version, resource, self.namespace, self.name)
    }
}

impl Read {
    /// Names come from other objects and go into a URL. So one that no object can have is not asked
    /// for.
    pub(crate) fn of(
        api_version: &str,
        resource: String,
        namespace: Option<&str>,
        name: Option<&str>,
    ) -> Option<Self> {
        let parts = api_version.splitn(2, '/').chain([&*resource]);
        let is_safe = parts.chain(namespace).chain(name).all(is_safe_in_url);
        is_safe.then(|| Self {
            api_version: api_version.into(),
            resource,
            namespace: namespace.unwrap_or_default().into(),
            name: name.unwrap_or_default().into(),
            workload: false,
            selectors: Default::default(),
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

    /// An object that has been read, or is in a list that has. This asks for nothing.
    pub(crate) fn already_read(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
    ) -> Option<&Manifest> {
        let found = self.answered_get(&Query::of(kind, Some(namespace), Some(name)));
        found.ok()?.if_readable()
    }

    /// Those of the objects with these namespaces and names that exist and may be read.
    ///
    /// Several in one namespace are listed. If the account may not list them, each is asked for.
    /// Afterwards, [`get`](Self::get) needs no read for any of them.
    pub(crate) fn get_all<'a>(
        &self,
        kind: Kind,
        wanted: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Vec<Manifest>, Stop> {
        let mut by_namespace = BTreeMap::<&str, BTreeSet<&str>>::new();
        for (namespace, name) in wanted {
            by_namespace.entry(namespace).or_default().insert(name);
        }
        let found = together(by_namespace.into_iter().map(|(namespace, names)| {
            if names.len() > 1 {
                self.list_kind(kind, Some(namespace))?;
            }
            let get = |name| self.get_kind(kind, Some(namespace), name);
            together(names.into_iter().map(get))
        }))?;
        let found = found.into_iter().flatten();
        Ok(found.filter_map(Observed::if_readable).collect())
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
        let listed = self.list_kind(V::KIND, namespace)?;
        Ok(listed.map(|objects| objects.all.iter().cloned().map(V::of).collect()))
    }

    /// The object that one of a Cluster's references names.
    pub(crate) fn follow(
        &self,
        namespace: &str,
        reference: Option<ObjectReference<'_>>,
    ) -> Result<Observed<Manifest>, Stop> {
        with_query_for(reference, Some(namespace), |query| self.first(&query))
    }

    /// Like [`follow`](Self::follow), from the list of all such objects in one namespace or in all.
    /// So a fleet takes one read for each kind.
    pub(crate) fn follow_in_list(
        &self,
        scope: Option<&str>,
        namespace: &str,
        reference: Option<ObjectReference<'_>>,
    ) -> Result<Observed<Manifest>, Stop> {
        with_query_for(reference, scope, |query| {
            let list = Query {
                name: None,
                ..query
            };
            let name = query.name.unwrap_or_default();
            Ok(find_in_list(self.look_up(&list)?, namespace, name))
        })
    }

    /// Like [`get`](Self::get), from such a list.
    pub(crate) fn get_in_list<V: View>(
        &self,
        scope: Option<&str>,
        namespace: &str,
        name: &str,
    ) -> Result<Observed<V>, Stop> {
        let found = find_in_list(self.list_kind(V::KIND, scope)?, namespace, name);
        Ok(found.map(V::of))
    }

    /// A kind that is not served has no objects only if an installation can do without it, and its
    /// CRD is not there.
    fn list_kind(&self, kind: Kind, namespace: Option<&str>) -> Result<Observed<&Objects>, Stop> {
        let read = match self.look_up(&Query::of(kind, namespace, None))? {
            Observed::Forbidden(read) if self.is_unserved(&read) => read,
            listed => return Ok(listed),
        };
        // Few accounts may read CRDs, so the 404 is believed unless one is seen.
        let definition = || self.get_kind(Kind::CustomResourceDefinition, None, &kind.definition());
        if kind == Kind::App && definition()?.if_readable().is_none() {
            return Ok(Observed::Absent);
        }
        Err(Stop::refusal(
            Code::ClusterUnavailable,
            self.why_unread(&read),
            "check that this is the management cluster, and that the kind's CRD is installed",
        ))
    }

    /// The objects of these kinds that the releases take values from, as far as they exist and may
    /// be read.
    pub(crate) fn values_objects(
        &self,
        releases: &[&HelmReleaseView],
        kinds: &[ValuesKind],
    ) -> Result<Vec<Manifest>, Stop> {
        let of_kind = |&kind: &ValuesKind| {
            let wanted = releases.iter().flat_map(|release| {
                let entries = release.values_from().filter(|it| it.kind() == Some(kind));
                entries.filter_map(|entry| Some((release.namespace()?, entry.name()?)))
            });
            self.get_all(kind.object_kind(), wanted)
        };
        Ok(together(kinds.iter().map(of_kind))?.concat())
    }

    /// The objects of exactly this read.
    pub(crate) fn objects_of(&self, read: Read) -> Result<Observed<&[Manifest]>, Stop> {
        match self.answer_to(&read) {
            None => Err(self.ask_for(read)),
            Some(Observed::Found(objects)) => Ok(Observed::Found(&objects.all)),
            Some(Observed::Absent) => Ok(Observed::Absent),
            Some(Observed::Forbidden(_)) => Ok(Observed::Forbidden(read)),
        }
    }

    fn first(&self, query: &Query<'_>) -> Result<Observed<Manifest>, Stop> {
        let found = self
            .answered_get(query)
            .map_err(|read| self.ask_for(read))?;
        Ok(found.map(Manifest::clone))
    }

    fn look_up(&self, query: &Query<'_>) -> Result<Observed<&Objects>, Stop> {
        self.answered(query).map_err(|read| self.ask_for(read))
    }

    /// The list of the object's namespace answers for it, if that has been read.
    fn answered_get(&self, query: &Query<'_>) -> Result<Observed<&Manifest>, Read> {
        let list = Query {
            name: None,
            ..*query
        };
        let object = match self.answered(&list) {
            Ok(Observed::Found(list)) => {
                let namespace = query.namespace.unwrap_or_default();
                query.name.and_then(|name| list.named(namespace, name))
            }
            Ok(Observed::Absent) => None,
            Ok(Observed::Forbidden(_)) | Err(_) => match self.answered(query)? {
                Observed::Found(objects) => objects.all.first(),
                Observed::Absent => None,
                Observed::Forbidden(read) => return Ok(Observed::Forbidden(read)),
            },
        };
        Ok(object.map_or(Observed::Absent, Observed::Found))
    }

    /// The error is the read that is missing.
    fn answered(&self, query: &Query<'_>) -> Result<Observed<&Objects>, Read> {
        let mut outcome = None;
        for read in query.reads() {
            match self.answer_to(&read) {
                None => return Err(read),
                Some(Observed::Found(objects)) => return Ok(Observed::Found(objects)),
                // Another version may be served.
                Some(Observed::Forbidden(_)) if self.is_unserved(&read) => {
                    outcome.get_or_insert(Observed::Forbidden(read));
                }
                Some(Observed::Forbidden(_)) => return Ok(Observed::Forbidden(read)),
                Some(Observed::Absent) => outcome = Some(Observed::Absent),
            }
        }
        Ok(outcome.unwrap_or(Observed::Absent))
    }
}

fn find_in_list(list: Observed<&Objects>, namespace: &str, name: &str) -> Observed<Manifest> {
    match list.map(|objects| objects.named(namespace, name).cloned()) {
        Observed::Found(Some(object)) => Observed::Found(object),
        Observed::Found(None) | Observed::Absent => Observed::Absent,
        Observed::Forbidden(read) => Observed::Forbidden(read),
    }
}

/// Calls `read` with the query for what a reference names. An incomplete one names nothing.
fn with_query_for(
    reference: Option<ObjectReference<'_>>,
    namespace: Option<&str>,
    read: impl FnOnce(Query<'_>) -> Result<Observed<Manifest>, Stop>,
) -> Result<Observed<Manifest>, Stop> {
    let Some(reference) = reference else {
        return Ok(Observed::Absent);
    };
    let (Some(kind), Some(name)) = (reference.kind(), reference.name()) else {
        return Ok(Observed::Absent);
    };
    let api_versions = reference.api_versions();
    let api_versions: Vec<&str> = api_versions.iter().map(String::as_str).collect();
    read(Query {
        kind,
        api_versions: &api_versions,
        namespace,
        name: Some(name),
    })
}
