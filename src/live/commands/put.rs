//! The writes of the objects of pools and companions.

use std::collections::BTreeMap;

use crate::base::kubernetes::{Kind, labels};
use crate::base::yaml::{JsonPaths, Path};
use crate::live::LiveOptions;
use crate::live::guards::{Owner, check_role};
use crate::live::observed::{ClusterState, Stop};
use crate::live::writes::Decision;
use crate::model::names::values_secret_of;
use crate::model::request::Role;
use crate::rules::manifest::{FoundRelease, Manifest, MetadataMap, have_same_content};

/// A pool's Secret comes before its release among the objects.
///
/// Before 2.7, Flux notices a changed Secret only at the release's next interval, so it is asked to
/// render at once. The Secret is marked with the rotation, and the release when Flux is asked. By
/// that, a run that was cut off between the two is finished by the next.
pub(super) fn put_objects(
    state: &ClusterState<'_>,
    objects: &[Manifest],
    owner: Owner<'_>,
    decision: &mut Decision,
) -> Result<(), Stop> {
    let releases_by_secret: BTreeMap<String, &Manifest> = state
        .pools()
        .map(|pool| (values_secret_of(pool.name()), &*pool.release))
        .collect();
    let mut rotations = BTreeMap::<&str, String>::new();
    for wanted in objects {
        let (name, mut object) = (wanted.shown_name(), wanted.node.to_value());
        let live = live_version(state, wanted)?;
        if let Some(live) = &live {
            check_writable(live, wanted, owner, decision);
        }
        if wanted.has_kind(Kind::Secret)
            && let Some(release) = releases_by_secret.get(name)
            && let Some(rotation) = open_rotation(live.as_ref(), wanted, release)
        {
            let annotations = Path::from(MetadataMap::Annotations.path());
            object.put(&annotations.key(labels::ROTATION), rotation.into());
            rotations.insert(release.shown_name(), rotation.into());
        }
        match (&live, rotations.get(name)) {
            (Some(live), Some(rotation)) if live.has_kind(Kind::HelmRelease) => {
                decision.put_and_render(live, wanted, rotation);
            }
            _ => decision.put(live.as_ref(), object),
        }
    }
    Ok(())
}

fn live_version(state: &ClusterState<'_>, wanted: &Manifest) -> Result<Option<Manifest>, Stop> {
    let kinds = [Kind::HelmRelease, Kind::OciRepository, Kind::Secret];
    let Some(kind) = kinds.into_iter().find(|kind| wanted.has_kind(*kind)) else {
        return Ok(None);
    };
    if let Some(committed) = state.folder_object(kind, wanted.shown_name()) {
        return Ok(Some(committed.clone()));
    }
    let live = state
        .seen
        .get_kind(kind, Some(&state.namespace), wanted.shown_name())?;
    live.or_refuse()
}

fn check_writable(live: &Manifest, wanted: &Manifest, owner: Owner<'_>, decision: &mut Decision) {
    let role = wanted.label(labels::CHART).and_then(Role::of_chart);
    check_role(live, role.unwrap_or(Role::Pool), &mut decision.report);
    // Each request may name a manager of its own. An object that is only patched is the live one,
    // whose label would vouch for itself.
    let requested = wanted
        .label(labels::MANAGED_BY)
        .filter(|_| !wanted.is_live());
    let manager = requested.unwrap_or(owner.manager);
    Owner { manager, ..owner }.check_writable(live, &mut decision.report);
}

/// The mark of a change to the Secret that Flux has not been asked to render. A new one is the
/// release's resource version, which no earlier mark can be and which tells nothing of the content.
fn open_rotation<'a>(
    live: Option<&'a Manifest>,
    wanted: &Manifest,
    release: &'a Manifest,
) -> Option<&'a str> {
    match live.filter(|live| have_same_content(live, wanted)) {
        Some(unchanged) => unchanged
            .annotation(labels::ROTATION)
            .filter(|mark| release.annotation(labels::ROTATION) != Some(mark)),
        None => release.resource_version(),
    }
}

/// This write comes after the HelmRelease's update. A run may be cut off in between, so the
/// decision must not depend on what the live release refers to.
pub(super) fn remove_unused_secret(
    state: &ClusterState<'_>,
    pool: &FoundRelease,
    options: &LiveOptions,
    decision: &mut Decision,
) -> Result<(), Stop> {
    let name = values_secret_of(pool.name());
    let mut inputs = pool.inputs.iter();
    if inputs.all(|input| input.reference.name().as_str() != name)
        && let Some(secret) = Owner::of(state, options).secret_of(state, pool.name())?
    {
        decision.remove(&secret);
    }
    Ok(())
}
