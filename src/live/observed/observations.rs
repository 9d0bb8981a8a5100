//! The answers to reads, and the reads that a decision has missed.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::Value;

use super::{FoundCluster, Read, Stop};
use crate::base::findings::Code;
use crate::base::kubernetes::Kind;
use crate::rules::manifest::Manifest;

/// Which cluster's [workloads](Read::workload) a caller can read and write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum WorkloadAccess {
    /// Only the management cluster's. That is enough for its own pools.
    #[default]
    ManagementCluster,
    /// Those of the cluster that the call is about, over a second connection.
    Connected,
    /// The same over a connection that is made once the run has
    /// [found the cluster](crate::live::Run::workload_cluster).
    OnDemand,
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
    let is_search = read.namespace.is_empty() && read.name.is_empty() && !read.workload;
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

/// The objects of one answer.
#[derive(Clone)]
pub(super) struct Objects {
    pub all: Vec<Manifest>,
    /// Where each stands among them, by namespace and name.
    positions: BTreeMap<String, usize>,
}

/// The answers so far.
#[derive(Default)]
pub(crate) struct Observations {
    answers: BTreeMap<Read, Observed<Objects>>,
    /// Why reads have failed. Among the answers, those count as forbidden.
    failures: BTreeMap<Read, String>,
    /// The lists that got a 404. Among the answers, those count as forbidden too.
    unserved: BTreeSet<Read>,
    pub access: WorkloadAccess,
    /// When the call began, if the caller has said so.
    pub now: Option<SystemTime>,
    /// The cluster to connect to on demand.
    pub workload_cluster: OnceCell<FoundCluster>,
    /// What the running decision has looked for and not found. It has only a shared reference.
    missed: RefCell<BTreeSet<Read>>,
}

impl Observations {
    pub fn insert(&mut self, read: Read, objects: Vec<Value>) {
        let observed = match objects.is_empty() {
            true => Observed::Absent,
            false => Observed::Found(Objects::new(&read, objects)),
        };
        self.answers.insert(read, observed);
    }

    pub fn insert_not_found(&mut self, read: Read) {
        if read.name.is_empty() {
            self.unserved.insert(read.clone());
            self.insert_forbidden(read);
        } else {
            self.insert(read, Vec::new());
        }
    }

    pub fn insert_forbidden(&mut self, read: Read) {
        self.answers.insert(read.clone(), Observed::Forbidden(read));
    }

    pub fn insert_failure(&mut self, read: Read, why: String) {
        self.failures.insert(read.clone(), why);
        self.insert_forbidden(read);
    }

    /// Forgets the answers, which go out of date with any write.
    pub fn clear(&mut self) {
        *self = Self {
            access: self.access,
            now: self.now,
            workload_cluster: std::mem::take(&mut self.workload_cluster),
            ..Self::default()
        };
    }

    /// All reads that the last decision has looked for. It starts over once they are answered, so
    /// it stops only a few times, however many pools there are.
    pub fn take_missed(&mut self) -> Vec<Read> {
        self.missed.take().into_iter().collect()
    }

    /// Why a read that counts as forbidden has no answer.
    pub(crate) fn why_unread(&self, read: &Read) -> String {
        match self.failures.get(read) {
            Some(why) => format!("{read} cannot be read: {why}"),
            None if self.is_unserved(read) => {
                format!("{read} cannot be listed: the server does not serve that kind")
            }
            None => format!("the account may not read {read}"),
        }
    }

    /// Whether a list has been answered with 404.
    pub(crate) fn is_unserved(&self, read: &Read) -> bool {
        self.unserved.contains(read)
    }

    pub(super) fn answer_to(&self, read: &Read) -> Option<&Observed<Objects>> {
        self.answers.get(read)
    }

    /// Stops for a read, and notes it for the batch even if the caller goes on.
    pub(super) fn ask_for(&self, read: Read) -> Stop {
        self.missed.borrow_mut().insert(read);
        Stop::NeedsReads
    }
}

impl Objects {
    fn new(read: &Read, mut objects: Vec<Value>) -> Self {
        // The items in a list of one of Kubernetes' own kinds have neither of these keys.
        if let Some(kind) = Kind::built_in(&read.resource) {
            for object in objects.iter_mut().filter_map(Value::as_object_mut) {
                object.insert("apiVersion".into(), read.api_version.as_str().into());
                object.insert("kind".into(), kind.name().into());
            }
        }
        let all: Vec<Manifest> = objects.iter().map(Manifest::from_value).collect();
        let key = |object: &Manifest| {
            format!(
                "{}/{}",
                object.namespace().unwrap_or(&read.namespace),
                object.shown_name()
            )
        };
        let positions = all.iter().map(key).zip(0..).collect();
        Self { all, positions }
    }

    /// The namespace of a cluster-scoped object is empty.
    pub fn named(&self, namespace: &str, name: &str) -> Option<&Manifest> {
        self.all
            .get(*self.positions.get(&format!("{namespace}/{name}"))?)
    }
}
