//! The writes that a decision asks for.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::base::findings::{Code, Draft, Findings, Remedy, Report};
use crate::base::kubernetes::{Kind, flux, labels, resource_of};
use crate::base::yaml::{JsonPaths, Path};
use crate::gitops::plan::{Action, Change, ObjectPlan, Plan, PoolPlan};
use crate::gitops::review::Checked;
use crate::rules::manifest::{Manifest, MetadataMap, updated};

/// A decision: the plan to show, and the writes to make.
#[derive(Default)]
pub(crate) struct Changes {
    /// Its objects start with one for each write.
    pub plan: Plan,
    /// If they are cut off at any point, making the same decision again gives the rest.
    pub writes: Vec<Write>,
}

/// One POST, PUT or DELETE.
///
/// Make it under the field manager [`Write::FIELD_MANAGER`], with strict field validation. Make a
/// deletion on the condition of the object's uid and `resourceVersion`, as far as it has them.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Write {
    /// Whether the object is created, updated or deleted.
    pub action: Action,
    /// The kind's plural, as in the URL.
    pub resource: String,
    /// The whole object. For an update or a deletion, it carries the `resourceVersion` that was
    /// read, unless the write before it changes the same object. That of a Secret holds its
    /// credentials.
    #[schemars(with = "Map<String, Value>")]
    pub object: Value,
    /// Whether it is for the workload cluster. Without a second connection, that is the management
    /// cluster.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub workload: bool,
}

impl Write {
    /// By this name, later decisions tell the labels and annotations that they wrote from those of
    /// others.
    pub const FIELD_MANAGER: &str = labels::FIELD_MANAGER;
}

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.action, Manifest::from_value(&self.object))
    }
}

impl fmt::Debug for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Write({self})")
    }
}

/// [`Changes`] while they are being decided.
#[derive(Default)]
pub(crate) struct Decision {
    pub pools: Vec<PoolPlan>,
    pub left_alone: Vec<String>,
    pub report: Report,
    /// The objects that were put, changed or not, as they will be.
    pub wanted: Vec<Manifest>,
    objects: Vec<ObjectPlan>,
    writes: Vec<Write>,
    /// Says what must happen before any further write.
    next_step: Option<String>,
    pending: Vec<ObjectPlan>,
    /// What a deletion leaves behind if it exists.
    pub unseen: Vec<String>,
}

impl Decision {
    pub fn with_report(report: Report) -> Self {
        Self {
            report,
            ..Self::default()
        }
    }

    /// Makes an object as `wanted`, unless it is so already.
    pub fn put(&mut self, live: Option<&Manifest>, wanted: Value) {
        let object = match live {
            Some(live) => updated(live, &Manifest::from_value(&wanted)),
            None => wanted,
        };
        let wanted = Manifest::from_value(&object);
        let mut plan = ObjectPlan::of(live, Some(&wanted));
        // A comparison leaves this mark out, since no request has it.
        if let Some(live) = live.filter(|it| it.annotation(labels::STANDALONE).is_none())
            && let Some(mark) = wanted.annotation(labels::STANDALONE)
        {
            let path = MetadataMap::Annotations.key(labels::STANDALONE);
            plan = Some(with_addition(plan, live, &path, mark));
        }
        self.add(plan, object);
        self.wanted.push(wanted);
    }

    /// Makes a release as `wanted`, and has Flux render it at once even if it is so already.
    pub fn put_and_render(&mut self, live: &Manifest, wanted: &Manifest, rotation: &str) {
        let mut object = updated(live, wanted);
        let annotations = Path::from(MetadataMap::Annotations.path());
        let request = annotations.key(flux::REQUESTED_AT);
        object.put(&request, rotation.into());
        object.put(&annotations.key(labels::ROTATION), rotation.into());
        let plan = ObjectPlan::of(Some(live), Some(&Manifest::from_value(&object)));
        self.add(Some(with_addition(plan, live, &request, rotation)), object);
        self.wanted.push(wanted.clone());
    }

    /// Has Flux look at an object at once. No earlier request can have had its resource version.
    pub fn ask_flux_to_reconcile(&mut self, live: &Manifest) {
        let request = live.resource_version().map(String::from);
        self.annotate(live, &[(flux::REQUESTED_AT, request)]);
    }

    /// Sets annotations of a live object in one write, or with `None`, removes them.
    pub fn annotate(&mut self, live: &Manifest, entries: &[(&str, Option<String>)]) {
        let entries = entries.iter().map(|(key, text)| {
            let new = text.as_deref().map(Value::from);
            (MetadataMap::Annotations.key(key), new)
        });
        let plan = ObjectPlan::without_changes(Action::Update, live);
        self.edit(plan, live, entries);
    }

    pub fn remove(&mut self, live: &Manifest) {
        if !live.is_being_deleted() {
            self.add(ObjectPlan::of(Some(live), None), live.node.to_value());
        }
    }

    /// Deletes an object of the workload cluster.
    pub fn remove_from_workload(&mut self, live: &Manifest) {
        if !live.is_being_deleted() {
            self.add(
                Some(on_workload(Action::Delete, live)),
                live.node.to_value(),
            );
        }
    }

    /// Sets one field of an object of the workload cluster, or with `None`, removes it.
    pub fn edit_on_workload(&mut self, live: &Manifest, path: &Path, new: Option<Value>) {
        self.edit(
            on_workload(Action::Update, live),
            live,
            [(path.clone(), new)],
        );
    }

    fn edit(
        &mut self,
        mut plan: ObjectPlan,
        live: &Manifest,
        fields: impl IntoIterator<Item = (Path, Option<Value>)>,
    ) {
        let mut object = live.node.to_value();
        for (path, new) in fields {
            let old = object.take_at(&path);
            if let Some(new) = &new {
                object.put(&path, new.clone());
            }
            let path = path.to_string();
            plan.add_change(Change { path, old, new });
        }
        self.add(Some(plan), object);
    }

    /// Puts what happens to committed objects in the place of all writes but the backend's.
    pub fn commit(&mut self, committed: Vec<ObjectPlan>) {
        let backend = Kind::ConfigMap.name();
        self.writes
            .retain(|write| write.resource == resource_of(backend));
        self.objects.retain(|plan| plan.kind == backend);
        self.objects.extend(committed);
        for wanted in &mut self.wanted {
            let mut object = wanted.node.to_value();
            object.take_at(Manifest::OWNERS);
            *wanted = Manifest::from_value(&object);
        }
    }

    /// Refuses a deletion that cannot look at `what`, and so would leave it behind. `why` says what
    /// was not read.
    pub fn leave_unseen(&mut self, what: impl fmt::Display, why: impl fmt::Display) -> &mut Draft {
        self.unseen.push(what.to_string());
        let message = format!("{why}, so {what} may be left behind");
        self.report
            .error(Code::NotSeen, Path::ROOT, message)
            .help("fix that, or allow `not-seen`")
            .remedy(Remedy::AllowNotSeen)
    }

    /// Makes all later writes pending.
    pub fn wait_until(&mut self, event: impl fmt::Display) {
        let next_step = || format!("run it again once {event}");
        self.next_step.get_or_insert_with(next_step);
    }

    pub fn is_waiting(&self) -> bool {
        self.next_step.is_some()
    }

    pub fn writes_nothing(&self) -> bool {
        self.writes.is_empty() && !self.is_waiting()
    }

    /// The changes, unless the report has an error.
    pub fn conclude(self) -> Result<Changes, Findings> {
        let plan = Plan {
            checked: Checked {
                pools: self.pools.len(),
                passed_over: 0,
            },
            needs_review: self
                .report
                .drafts()
                .iter()
                .any(|it| it.code == Code::CannotTell),
            objects: self.objects,
            pools: self.pools,
            left_alone: self.left_alone,
            findings: self.report.conclude(&[])?,
            pending: self.pending,
            next_step: self.next_step,
            unseen: self.unseen,
        };
        Ok(Changes {
            plan,
            writes: self.writes,
        })
    }

    fn add(&mut self, plan: Option<ObjectPlan>, object: Value) {
        match plan {
            Some(plan) if self.is_waiting() => self.pending.push(plan),
            Some(plan) => {
                self.writes.push(Write {
                    action: plan.action,
                    resource: resource_of(&plan.kind),
                    object,
                    workload: plan.workload,
                });
                self.objects.push(plan);
            }
            None => {}
        }
    }
}

fn on_workload(action: Action, object: &Manifest) -> ObjectPlan {
    ObjectPlan {
        workload: true,
        ..ObjectPlan::without_changes(action, object)
    }
}

/// The plan of an update, with an addition that a comparison does not show.
fn with_addition(plan: Option<ObjectPlan>, live: &Manifest, path: &Path, new: &str) -> ObjectPlan {
    let mut plan = plan.unwrap_or_else(|| ObjectPlan::without_changes(Action::Update, live));
    plan.add_change(Change {
        path: path.to_string(),
        old: None,
        new: Some(new.into()),
    });
    plan
}
