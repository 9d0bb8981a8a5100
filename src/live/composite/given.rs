//! The sources and releases that Crossplane has read, and those that it gets back.

use serde_json::{Map, Value};

use super::ComposedResource;
use super::fate::Fate;
use crate::base::kubernetes::Kind;
use crate::base::yaml::JsonPaths;
use crate::rules::manifest::{Inventory, Manifest, comparable};

pub(super) struct GivenObjects<'a> {
    /// Those that Crossplane has observed, each with its name for it.
    observed: Vec<(&'a str, Manifest)>,
    /// The composite's. Crossplane forgets one as soon as it has asked for its deletion.
    pub own: Inventory,
    pub others: Inventory,
}

impl<'a> GivenObjects<'a> {
    pub fn sort(composite: &Manifest, given: &'a Map<String, Value>, found: &[Value]) -> Self {
        // Other steps of the pipeline may compose any kind.
        let read = |object: &Value| {
            Some(Manifest::from_value(object))
                .filter(|it| it.is(Kind::OciRepository) || it.is(Kind::HelmRelease))
        };
        let (mut observed, mut own, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for (name, object) in given {
            if let Some(object) = read(object) {
                own.push(object.clone());
                observed.push((name.as_str(), object));
            }
        }
        let uid = composite.uid().text();
        for object in found.iter().filter_map(read) {
            if own
                .iter()
                .chain(&others)
                .any(|it| object.is_same_object(it))
            {
                continue;
            }
            let is_own = uid.is_some() && object.owners().any(|owner| owner.uid().text() == uid);
            if is_own { &mut own } else { &mut others }.push(object);
        }
        Self {
            observed,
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
        let mut observed = self.observed.iter();
        match observed.find(|(_, it)| it.is_same_object(object)) {
            Some((name, _)) => (*name).into(),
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
