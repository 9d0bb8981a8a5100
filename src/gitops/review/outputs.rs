//! Matches requests with the manifests that were composed from them, and gives those what
//! only a request holds: its region and its `allow`.

use std::collections::BTreeMap;

use crate::model::contract::Key;
use crate::rules::manifest::{FoundRelease, Inventory};

use super::requested::Requested;

impl Requested {
    /// Gives its region and its `allow` to the releases that were composed from it, wherever they
    /// lie.
    pub fn tell_outputs(&self, releases: &mut [FoundRelease]) {
        for output in &self.outputs {
            self.tell(&mut releases[*output]);
        }
    }

    fn tell(&self, found: &mut FoundRelease) {
        if let Some(region) = self.request.cluster().region() {
            found.surroundings.region = Some(region.clone());
        }
        found.allowed.extend(self.request.allow());
    }

    fn may_have_composed(&self, found: &FoundRelease) -> bool {
        let cluster = self.request.cluster();
        let written = found.value_of(Key::ManagementCluster);
        written.is_none_or(|it| it == cluster.management_cluster().as_str())
    }
}

/// Gives each release to the nearest request that asks for it.
pub(super) fn match_outputs(requests: &mut [Requested], inventory: &Inventory) {
    if inventory.releases.is_empty() {
        return;
    }
    // A release without a namespace may be that of any request with its name.
    let mut askers = BTreeMap::<(String, Option<String>), Vec<usize>>::new();
    for (position, requested) in requests.iter().enumerate() {
        let namespace = requested.request.cluster().effective_namespace();
        for (name, _) in requested.release_names() {
            for namespace in [Some(namespace.to_string()), None] {
                askers
                    .entry((name.clone(), namespace))
                    .or_default()
                    .push(position);
            }
        }
    }
    for (position, found) in inventory.releases.iter().enumerate() {
        let key = (
            found.name().into(),
            found.release.namespace().map(String::from),
        );
        let askers = askers.get(&key).into_iter().flatten().copied();
        let nearest = askers
            .filter(|asker| requests[*asker].may_have_composed(found))
            .max_by_key(|asker| found.release.root().nearness_to(&requests[*asker].root));
        if let Some(asker) = nearest {
            requests[asker].outputs.push(position);
        }
    }
}

/// No manifest holds the region or an `allow`, so a release takes them from the requests for its
/// cluster in its root.
pub(super) fn tell_neighbours(requests: &[Requested], releases: &mut [FoundRelease]) {
    let mut by_cluster = BTreeMap::<_, Vec<&Requested>>::new();
    // The first region counts, so it is told last.
    for requested in requests.iter().rev() {
        let (namespace, name, _) = requested.request.cluster().identity();
        let key = [&requested.root.name, namespace.as_str(), name.as_str()];
        let of_cluster = by_cluster.entry(key.map(String::from)).or_default();
        of_cluster.push(requested);
    }
    if by_cluster.is_empty() {
        return;
    }
    for found in releases {
        let key = [
            &found.release.root().name,
            found.release.shown_namespace(),
            found.cluster().unwrap_or_default(),
        ];
        for requested in by_cluster.get(&key.map(String::from)).into_iter().flatten() {
            if requested.may_have_composed(found) {
                requested.tell(found);
            }
        }
    }
}
