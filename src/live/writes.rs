//! The writes that a decision asks for.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::findings::{Findings, Report};
use crate::kubernetes::{flux, labels, resource_of};
use crate::manifest::{Manifest, MetadataMap, updated};
use crate::plan::{Action, Change, ObjectPlan, Plan, PoolPlan};
use crate::review::Checked;
use crate::yaml::{JsonPaths, Path};

/// A decision: the plan to show, and the writes to make.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Changes {
    /// What the writes do. It holds no credential.
    pub plan: Plan,
    /// The writes, in order. If they are cut off at any point, making the same decision again gives
    /// the rest.
    pub writes: Vec<Write>,
}

/// One POST, PUT or DELETE.
///
/// Make it under the field manager [`Write::FIELD_MANAGER`]. If the server answers with a conflict,
/// decide again.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Write {
    /// Whether the object is created, updated or deleted.
    pub action: Action,
    /// The kind's plural, as in the URL.
    pub resource: String,
    /// The whole object. For an update or a deletion, it carries the `resourceVersion` that was
    /// read. That of a Secret holds its credentials.
    #[schemars(with = "Map<String, Value>")]
    pub object: Value,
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
    objects: Vec<ObjectPlan>,
    writes: Vec<Write>,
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
        self.add(
            ObjectPlan::of(live, Some(&Manifest::from_value(&object))),
            object,
        );
    }

    /// Makes a release as `wanted`, and has Flux render it at once even if it is so already.
    pub fn put_and_render(&mut self, live: &Manifest, wanted: &Manifest, rotation: &str) {
        let mut object = updated(live, wanted);
        let annotations = Path::from(MetadataMap::Annotations.path());
        let request = annotations.key(flux::REQUESTED_AT);
        object.put(&request, rotation.into());
        object.put(&annotations.key(labels::ROTATION), rotation.into());
        let mut plan = ObjectPlan::of(Some(live), Some(&Manifest::from_value(&object)))
            .unwrap_or_else(|| ObjectPlan::without_changes(Action::Update, live));
        plan.add_change(Change {
            path: request.to_string(),
            old: None,
            new: Some(rotation.into()),
        });
        self.add(Some(plan), object);
    }

    pub fn remove(&mut self, live: &Manifest) {
        if !live.is_being_deleted() {
            self.add(ObjectPlan::of(Some(live), None), live.node.to_value());
        }
    }

    pub fn writes_nothing(&self) -> bool {
        self.writes.is_empty()
    }

    /// The changes, unless the report has an error.
    pub fn conclude(self) -> Result<Changes, Findings> {
        let plan = Plan {
            checked: Checked {
                pools: self.pools.len(),
                passed_over: 0,
            },
            needs_review: false,
            objects: self.objects,
            pools: self.pools,
            left_alone: self.left_alone,
            findings: self.report.conclude(&[])?,
        };
        Ok(Changes {
            plan,
            writes: self.writes,
        })
    }

    fn add(&mut self, plan: Option<ObjectPlan>, object: Value) {
        if let Some(plan) = plan {
            self.writes.push(Write {
                action: plan.action,
                resource: resource_of(&plan.kind),
                object,
            });
            self.objects.push(plan);
        }
    }
}
