//! The order in which a delivery tool applies the objects.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::compose::objects::Object;
use crate::model::request::Role;
use crate::rules::manifest::Fingerprint;

/// All sources come first, and then the releases of each role in turn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Sources,
    Releases(Role),
}

impl Stage {
    fn of(object: &Object) -> Self {
        match object {
            Object::HelmRelease(_) => Self::Releases(object.role()),
            Object::OciRepository(_) | Object::Secret(_) => Self::Sources,
        }
    }
}

/// An object, and what must be there before it.
pub(super) struct DeliveryStep<'a> {
    pub object: &'a Object,
    /// A release's own source.
    pub source: Option<&'a Object>,
    /// For a release, its cluster's releases of the nearest earlier role.
    earlier_releases: Vec<&'a Object>,
}

impl<'a> DeliveryStep<'a> {
    pub fn after(&self) -> impl Iterator<Item = &'a Object> {
        self.source.iter().chain(&self.earlier_releases).copied()
    }
}

/// `objects` has no Secret, so each release comes right after its source.
pub(super) fn steps(objects: &[Object]) -> Vec<DeliveryStep<'_>> {
    let mut releases = BTreeMap::<_, BTreeMap<Role, Vec<&Object>>>::new();
    for object in objects {
        if let Stage::Releases(role) = Stage::of(object) {
            releases
                .entry(object.cluster())
                .or_default()
                .entry(role)
                .or_default()
                .push(object);
        }
    }
    let mut steps = Vec::new();
    let mut previous = None;
    for object in objects {
        let mut step = DeliveryStep {
            object,
            source: None,
            earlier_releases: Vec::new(),
        };
        if let (Stage::Releases(role), Some(of_cluster)) =
            (Stage::of(object), releases.get(&object.cluster()))
        {
            step.source = previous;
            if let Some((_, earlier)) = of_cluster.range(..role).next_back() {
                step.earlier_releases.extend(earlier);
            }
        }
        steps.push(step);
        previous = Some(object);
    }
    steps.sort_by_key(|step| Stage::of(step.object));
    steps
}

/// A name that no other object has, as long as `separator` occurs in no kind or namespace.
pub(super) fn unique_name(object: &Object, separator: &str) -> String {
    [
        &object.kind().to_ascii_lowercase(),
        &*object.metadata().namespace,
        &object.metadata().name,
    ]
    .join(separator)
}

/// A name of at most `longest` characters. If `name` has more, its end gives way to a digest of it.
pub(super) fn shortened(name: String, longest: usize) -> String {
    const DIGEST_LENGTH: usize = 16;
    if name.len() <= longest {
        return name;
    }
    let start: String = name.chars().take(longest - DIGEST_LENGTH).collect();
    let digest = Fingerprint::of(&name).to_string();
    format!("{start}{digest:.DIGEST_LENGTH$}")
}

/// Writes pairs as a map, in their own order.
pub(super) fn in_order<S: Serializer>(
    entries: &[(String, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
}
