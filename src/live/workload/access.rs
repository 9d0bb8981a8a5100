//! Looks objects up on the workload cluster. What cannot be read comes back as [`Unread`], never
//! as an empty list.

use std::fmt;
use std::time::Duration;

use crate::base::findings::{Code, Draft, Remedy, Report, quoted};
use crate::base::kubernetes::{Kind, resource_of};
use crate::base::yaml::Path;
use crate::live::observed::{ClusterState, Observations, Observed, Stop, is_management_cluster};
use crate::live::views::{DefinitionView, NodeView};
use crate::live::{FoundCluster, LiveOptions, Read, WorkloadAccess};
use crate::rules::manifest::{Manifest, View};

/// Why something was not read.
#[derive(Clone)]
pub(crate) struct Unread(pub String);

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The outer error stops the decision. With the inner one it goes on.
pub(crate) type Lookup<T> = Result<Result<T, Unread>, Stop>;

/// Narrows a list.
#[derive(Clone, Copy)]
pub(crate) enum Selector<'a> {
    All,
    Label(&'a str, &'a str),
    Field(&'static str, &'a str),
}

impl Selector<'_> {
    fn matches(self, object: &Manifest) -> bool {
        match self {
            Self::All => true,
            Self::Label(key, value) => object.label(key) == Some(value),
            Self::Field(path, value) => object.node.text_at(path) == Some(value),
        }
    }

    fn narrow(self, mut read: Read) -> Read {
        match self {
            Self::All => {}
            Self::Label(key, value) => read.selectors.label = format!("{key}={value}"),
            Self::Field(path, value) => read.selectors.field = format!("{path}={value}"),
        }
        read
    }
}

fn on_workload(read: Read) -> Read {
    Read {
        workload: true,
        ..read
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Workload<'a> {
    seen: &'a Observations,
    /// `None` if the caller cannot reach this cluster.
    access: Option<WorkloadAccess>,
}

impl<'a> Workload<'a> {
    pub fn of(state: &ClusterState<'a>, options: &LiveOptions) -> Result<Self, Stop> {
        let workload = Self::unverified(state, options)?;
        if workload.is_connected() {
            workload.refuse_another_cluster(state)?;
        }
        Ok(workload)
    }

    /// Only for reading ahead: the connection may lead to another cluster.
    pub fn unverified(state: &ClusterState<'a>, options: &LiveOptions) -> Result<Self, Stop> {
        let (seen, offered) = (state.seen, state.seen.access);
        let kubeconfig = (offered == WorkloadAccess::OnDemand).then(|| state.kubeconfig());
        let access = match kubeconfig {
            _ if offered == WorkloadAccess::Connected => Some(offered),
            _ if is_management_cluster(state, options)? => Some(WorkloadAccess::ManagementCluster),
            Some(secret) if state.cluster.is_some() => {
                let found = FoundCluster::new(&state.name, &state.namespace, secret?.as_ref());
                seen.workload_cluster.get_or_init(|| found);
                Some(WorkloadAccess::Connected)
            }
            _ => None,
        };
        Ok(Self { seen, access })
    }

    /// In the wrong cluster, every pool would seem idle.
    fn refuse_another_cluster(&self, state: &ClusterState<'_>) -> Result<(), Stop> {
        let nodes = self.all::<NodeView>()?.unwrap_or_default();
        let clusters: Vec<&str> = nodes.iter().filter_map(NodeView::cluster).collect();
        match clusters.first() {
            Some(other) if !clusters.contains(&state.name.as_str()) => Err(Stop::refusal(
                Code::Conflict,
                format!(
                    "the workload cluster's nodes belong to {}, not to {}",
                    quoted(other),
                    state.name
                ),
                "connect to the cluster that is named",
            )),
            _ => Ok(()),
        }
    }

    /// Whether a time that the cluster has written lies more than `age` back. Without the caller's
    /// clock, that is not known.
    pub fn is_older_than(&self, time: &str, age: Duration) -> bool {
        let times = self.seen.now.zip(humantime::parse_rfc3339(time).ok());
        times.is_some_and(|(now, then)| now.duration_since(then).is_ok_and(|it| it > age))
    }

    pub fn has_access(&self) -> bool {
        self.access.is_some()
    }

    /// Whether the caller has connected to it on purpose. Then a gap in a guard is an error.
    pub fn is_connected(&self) -> bool {
        self.access == Some(WorkloadAccess::Connected)
    }

    /// Warns that something was not read, and of what follows. Without any access the command says
    /// so once, and this says nothing.
    pub fn warn(&self, unread: &Unread, path: impl Into<Path>, so: &str, report: &mut Report) {
        if self.has_access() {
            report.warning(Code::NotSeen, path, format!("{unread}, so {so}"));
        }
    }

    /// The same for the model cache's claim or its volume. Returns the warning's words.
    pub fn warn_of_cache_zone(&self, unread: &Unread, report: &mut Report) -> String {
        let consequence = "a node may come up outside the zone of the cache";
        self.warn(unread, "serving.cache", consequence, report);
        format!("{unread}, so {consequence}")
    }

    /// Refuses a deletion for which something was not read, and says what follows.
    pub fn refuse_deletion<'r>(
        &self,
        unread: &Unread,
        so: &str,
        report: &'r mut Report,
    ) -> &'r mut Draft {
        let finding = report.error(Code::NotSeen, Path::ROOT, format!("{unread}, so {so}"));
        if self.has_access() {
            finding
                .help("fix that, or allow `not-seen`")
                .remedy(Remedy::AllowNotSeen)
        } else {
            finding
                .help("allow `not-seen`, or better, give access to that cluster")
                .remedy(Remedy::GiveWorkloadAccess)
        }
    }

    /// A cluster-scoped object.
    pub fn get<V: View>(&self, name: &str) -> Lookup<Option<V>> {
        Ok(self.get_kind(V::KIND, name)?.map(|it| it.map(V::of)))
    }

    pub fn get_kind(&self, kind: Kind, name: &str) -> Lookup<Option<Manifest>> {
        let read = Read::of(
            kind.api_version(),
            resource_of(kind.name()),
            None,
            Some(name),
        );
        let found = self.look_up(read, Selector::All)?;
        Ok(found.map(|objects| objects.into_iter().next()))
    }

    pub fn all<V: View>(&self) -> Lookup<Vec<V>> {
        self.list(None, Selector::All)
    }

    pub fn list<V: View>(&self, namespace: Option<&str>, selector: Selector<'_>) -> Lookup<Vec<V>> {
        let found = self.list_kind(V::KIND, namespace, selector)?;
        Ok(found.map(|objects| objects.into_iter().map(V::of).collect()))
    }

    pub fn list_kind(
        &self,
        kind: Kind,
        namespace: Option<&str>,
        selector: Selector<'_>,
    ) -> Lookup<Vec<Manifest>> {
        // A kind of several versions converts through its controller, which may be gone.
        if kind.api_versions().len() > 1
            && let Ok(Some(definition)) = self.get(&kind.definition())?
        {
            return self.list_defined(&definition, namespace);
        }
        let (mut is_served, mut unserved) = (false, None);
        for version in kind.api_versions() {
            let read = Read::of(version, resource_of(kind.name()), namespace, None);
            let asked = read.clone().map(|read| selector.narrow(on_workload(read)));
            match self.look_up(read, selector)? {
                Ok(none) if none.is_empty() => is_served = true,
                Err(unread) if asked.is_some_and(|it| self.seen.is_unserved(&it)) => {
                    unserved = Some(unread);
                }
                found => return Ok(found),
            }
        }
        Ok(match unserved {
            Some(unread) if !is_served && self.is_installed(kind)? => Err(unread),
            _ => Ok(Vec::new()),
        })
    }

    /// Whether the kind is known to exist. A workload cluster can do without any custom one.
    fn is_installed(&self, kind: Kind) -> Result<bool, Stop> {
        if Kind::built_in(&resource_of(kind.name())).is_some() {
            return Ok(true);
        }
        let definition = self.get::<DefinitionView>(&kind.definition())?;
        Ok(matches!(definition, Ok(Some(_))))
    }

    /// The objects of a custom kind, in the version in which they are stored.
    pub fn list_defined(
        &self,
        definition: &DefinitionView,
        namespace: Option<&str>,
    ) -> Lookup<Vec<Manifest>> {
        let version = definition.stored_api_version().unwrap_or_default();
        let read = Read::of(&version, definition.plural().into(), namespace, None);
        self.look_up(read, Selector::All)
    }

    fn look_up(&self, read: Option<Read>, selector: Selector<'_>) -> Lookup<Vec<Manifest>> {
        if !self.has_access() {
            return Ok(Err(Unread("the workload cluster was not read".into())));
        }
        let Some(read) = read.map(on_workload) else {
            return Ok(Err(Unread(
                "an object has a name that cannot be read".into(),
            )));
        };
        Ok(match self.seen.objects_of(selector.narrow(read))? {
            Observed::Found(objects) => {
                let selected = objects.iter().filter(|object| selector.matches(object));
                Ok(selected.cloned().collect())
            }
            Observed::Absent => Ok(Vec::new()),
            Observed::Forbidden(read) => Err(Unread(format!(
                "on the workload cluster, {}",
                self.seen.why_unread(&read)
            ))),
        })
    }
}
