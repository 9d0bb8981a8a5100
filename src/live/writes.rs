//! The writes that a decision asks for.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;
use serde_json::Value;

use super::observe::plural;
use crate::inspect::Manifest;
use crate::plan::{Action, ObjectPlan, Plan};
use crate::yaml::Lookup;

/// A decision: the plan to show, and the writes to make.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Changes {
    /// What the writes do. It holds no credential.
    pub plan: Plan,
    /// The writes, in order. After a cut at any point, the same decision made again gives the rest.
    pub writes: Vec<Write>,
}

/// One POST, PUT or DELETE, to be made under the field manager [`Write::FIELD_MANAGER`].
///
/// An object to update or delete carries the `resourceVersion` that was read. On a conflict, decide again.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct Write {
    /// Which of the three.
    pub action: Action,
    /// The kind's plural, as in the URL.
    pub resource: String,
    /// The whole object. A Secret's holds its credentials.
    pub object: Value,
}

impl Write {
    /// By this name, later decisions tell the labels and annotations that they wrote from those of others.
    pub const FIELD_MANAGER: &str = crate::inspect::FIELD_MANAGER;
}

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |path| self.object.text_at(path).unwrap_or_default();
        write!(f, "{} {} {}/{}", self.action, text("kind"), text("metadata.namespace"), text("metadata.name"))
    }
}

impl fmt::Debug for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Write({self})")
    }
}

impl Changes {
    /// Makes an object as `wanted`, unless it is so already.
    pub(super) fn put(&mut self, live: Option<&Manifest>, wanted: Value) {
        let object = if let Some(live) = live { over(live, wanted) } else { wanted };
        self.add(ObjectPlan::of(live, Some(&Manifest::from_value(&object))), object);
    }

    pub(super) fn remove(&mut self, live: &Manifest) {
        if !live.is_being_deleted() {
            self.add(ObjectPlan::of(Some(live), None), live.node.to_value());
        }
    }

    fn add(&mut self, plan: Option<ObjectPlan>, object: Value) {
        if let Some(plan) = plan {
            self.writes.push(Write { action: plan.action, resource: plural(&plan.kind), object });
            self.plan.objects.push(plan);
        }
    }
}

/// `wanted`, with the live object's finalizers and with others' labels, annotations and owners.
///
/// The rest is replaced whole. A server-side apply would leave another manager's `ref.semver`, which beats a tag.
fn over(live: &Manifest, mut wanted: Value) -> Value {
    let mut metadata = live.node.at("metadata").map(|metadata| metadata.to_value()).unwrap_or_default();
    metadata.take_at("managedFields");
    for map in ["labels", "annotations"] {
        let mut entries = metadata.take_at(map).and_then(|entries| entries.as_object().cloned()).unwrap_or_default();
        live.keys_written_here(map).for_each(|key| _ = entries.remove(key));
        entries.extend(wanted.at("metadata").and_then(|ours| ours.get(map)?.as_object().cloned()).unwrap_or_default());
        metadata.put(map, entries.into());
    }
    let others = metadata.items_at("ownerReferences").iter().filter(|owner| owner.text_at("kind") != Some("Cluster"));
    let owners: Value = others.chain(wanted.items_at("metadata.ownerReferences")).cloned().collect();
    metadata.put("ownerReferences", owners);
    wanted.put("metadata", metadata);
    // `stringData` would be merged into `data`, and keep keys that are no longer wanted.
    if let Some(Value::Object(texts)) = wanted.take_at("stringData") {
        wanted.put(
            "data",
            texts.into_iter().map(|(key, text)| (key, STANDARD.encode(text.as_str().unwrap_or_default()))).collect(),
        );
    }
    wanted
}
