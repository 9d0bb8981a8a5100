//! The answers to reads, and the reads that a decision has missed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Mutex, PoisonError};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Read, Stop};
use crate::base::findings::{Code, Findings};
use crate::base::kubernetes::Kind;
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::Manifest;

/// What a [`Read`] gave.
#[derive(Clone)]
#[non_exhaustive]
pub enum Answer {
    /// The object, or the items of the list.
    Objects(Vec<Value>),
    /// The server has answered 404. For a list, that is not the same as no items: the kind is not
    /// served.
    NotFound,
    /// The account may not read it.
    Forbidden,
    /// A read of the [workload](Read::workload) cluster has failed, for this reason. The decision
    /// goes on, and says what it could not see.
    Failed(String),
}

/// Which reads of a [workload](Read::workload) cluster a caller can answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum WorkloadAccess {
    /// None.
    #[default]
    None,
    /// Those for the management cluster's own pools, since there the two clusters are one.
    ManagementCluster,
    /// All: the caller has a connection to the cluster that the decision is about.
    Connected,
}

// The objects may be Secrets.
impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Objects(objects) => write!(f, "{} objects", objects.len()),
            Self::NotFound => f.write_str("NotFound"),
            Self::Forbidden => f.write_str("Forbidden"),
            Self::Failed(_) => f.write_str("Failed"),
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

/// How far a decision has come with the answers so far.
#[derive(Clone, Debug)]
pub enum Step<T> {
    /// It needs the answers to these reads, which may be made in any order or all at once. There is
    /// at least one.
    Needs(Vec<Read>),
    /// It is made.
    Done(T),
}

/// The objects of one answer.
#[derive(Clone)]
pub(super) struct Objects {
    pub all: Vec<Manifest>,
    /// Where each stands among them, by namespace and name.
    positions: BTreeMap<String, usize>,
}

/// The answers so far. They go out of date, so start with new ones for each decision.
#[derive(Default)]
pub struct Observations {
    answers: BTreeMap<Read, Observed<Objects>>,
    /// Why reads have failed. Among the answers, those count as forbidden.
    failures: BTreeMap<Read, String>,
    /// The lists that got a 404. Among the answers, those count as forbidden too.
    unserved: BTreeSet<Read>,
    pub(crate) access: WorkloadAccess,
    /// What the running decision has looked for in vain. It has only a shared reference.
    missed: Mutex<BTreeSet<Read>>,
}

impl Observations {
    /// No answers yet, from a caller that also answers reads of the workload cluster. By default a
    /// decision asks for none of those, and writes nothing there.
    pub fn with_access(access: WorkloadAccess) -> Self {
        Self {
            access,
            ..Self::default()
        }
    }

    /// Records an answer.
    pub fn insert(&mut self, read: Read, answer: Answer) {
        let observed = match answer {
            Answer::Objects(objects) if objects.is_empty() => Observed::Absent,
            Answer::Objects(objects) => Observed::Found(Objects::new(&read, objects)),
            Answer::NotFound if !read.name.is_empty() => Observed::Absent,
            Answer::NotFound => {
                self.unserved.insert(read.clone());
                Observed::Forbidden(read.clone())
            }
            Answer::Forbidden => Observed::Forbidden(read.clone()),
            Answer::Failed(why) => {
                let why = MaskedValues::of_objects([]).removed_from(&why);
                self.failures.insert(read.clone(), why);
                Observed::Forbidden(read.clone())
            }
        };
        self.answers.insert(read, observed);
    }

    /// Runs a decision. Where it stops, this gives all the reads that it is known to need, and not
    /// only the first.
    ///
    /// A decision starts over after each stop. With batches it stops a few times, however many
    /// pools there are, and even for an account that may not list them all.
    ///
    /// # Errors
    ///
    /// It fails if the decision is refused.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::live::{self, Observations, Step, Target};
    ///
    /// let mut target = Target::new("wc1".parse()?);
    /// target.namespace = Some("org-acme".parse()?);
    ///
    /// let step = Observations::default().step(|seen| live::status(&target, seen))?;
    /// let Step::Needs(reads) = step else { unreachable!("nothing has been read") };
    /// let resources: Vec<&str> = reads.iter().map(|read| &*read.resource).collect();
    /// assert_eq!(resources, ["clusters", "helmreleases", "ocirepositories"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn step<T>(
        &mut self,
        decision: impl FnOnce(&Self) -> Result<T, Stop>,
    ) -> Result<Step<T>, Findings> {
        self.missed = Mutex::default();
        match decision(self) {
            Ok(result) => Ok(Step::Done(result)),
            Err(Stop::Refused(findings)) => Err(findings),
            Err(Stop::Needs(first)) => {
                let missed = std::mem::take(&mut self.missed).into_inner();
                let mut reads = missed.unwrap_or_else(PoisonError::into_inner);
                reads.insert(first);
                Ok(Step::Needs(reads.into_iter().collect()))
            }
        }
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
        let mut missed = self.missed.lock().unwrap_or_else(PoisonError::into_inner);
        missed.insert(read.clone());
        Stop::Needs(read)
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

impl Clone for Observations {
    fn clone(&self) -> Self {
        Self {
            answers: self.answers.clone(),
            failures: self.failures.clone(),
            unserved: self.unserved.clone(),
            access: self.access,
            missed: Mutex::default(),
        }
    }
}

impl fmt::Debug for Observations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.answers.keys()).finish()
    }
}
