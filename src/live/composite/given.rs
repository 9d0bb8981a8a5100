//! The sources and releases that Crossplane has read, and those that it gets back.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::ComposedResource;
use super::fate::Fate;
use crate::base::kubernetes::Kind;
use crate::base::yaml::JsonPaths;
use crate::rules::manifest::{Inventory, Manifest, comparable};

pub(super) struct GivenObjects {
    /// Crossplane's name for each object that it has observed.
    names: BTreeMap<String, String>,
    /// The composite's. Crossplane forgets one as soon as it has asked for its deletion.
    pub own: Inventory,
    pub others: Inventory,
}

impl GivenObjects {
    pub fn sort(composite: &Manifest, observed: &Map<String, Value>, found: &[Value]) -> Self {
        // Other steps of the pipeline may compose any kind.
        let read = |object: &Value| {
            Some(Manifest::from_value(object))
                .filter(|it| it.is(Kind::OciRepository) || it.is(Kind::HelmRelease))
        };
        let (mut names, mut own, mut others) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (name, object) in observed {
            if let Some(object) = read(object) {
                names.insert(object.to_string(), name.clone());
                own.push(object);
            }
        }
        let (uid, mut seen) = (composite.uid().text(), BTreeSet::new());
        for object in found.iter().filter_map(read) {
            // An object comes once for each requirement that it meets.
            let identity = object.to_string();
            if names.contains_key(&identity) || !seen.insert(identity) {
                continue;
            }
            let is_own = uid.is_some() && object.owners().any(|owner| owner.uid().text() == uid);
            if is_own { &mut own } else { &mut others }.push(object);
        }
        Self {
            names,
            own: Inventory::new(own),
            others: Inventory::new(others),
        }
    }

    pub fn resources_for(&self, fate: &Fate<'_>, ready: bool) -> Vec<ComposedResource> {
        let resource = |object: &Manifest| {
            Some(ComposedResource {
                object: match fate {
                    Fate::Created(_) | Fate::Applied { .. } => object.node.to_value(),
                    Fate::Held(..) => as_it_is(object),
                    Fate::Deleted(_) => return None,
                },
                name: self.name_of(object),
                ready,
            })
        };
        fate.release().objects().filter_map(resource).collect()
    }

    /// Under a new name, Crossplane would delete an object and make it again.
    fn name_of(&self, object: &Manifest) -> String {
        match self.names.get(&object.to_string()) {
            Some(name) => name.clone(),
            None => object
                .kind_and_name()
                .replace(' ', "-")
                .to_ascii_lowercase(),
        }
    }
}

/// What to apply so that an object stays as it is.
///
/// With the resource version, the server refuses the write if Crossplane's cache was behind. It
/// would otherwise undo a change that has just been made.
fn as_it_is(live: &Manifest) -> Value {
    let mut object = comparable(live);
    object.put(Manifest::NAME, live.shown_name().into());
    object.put(Manifest::NAMESPACE, live.shown_namespace().into());
    if let Some(version) = live.resource_version() {
        object.put(Manifest::RESOURCE_VERSION, version.into());
    }
    object
}
