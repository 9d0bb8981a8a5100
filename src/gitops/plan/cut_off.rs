//! Finds the releases that a state lacks only because a file on the way to them cannot be read.

use std::collections::BTreeSet;

use super::unseen::Hideable;
use crate::gitops::repository::{BlindSpot, BrokenFile, Notice, Survey};
use crate::gitops::review::State;
use crate::model::request::Role;
use crate::rules::manifest::{Manifest, Root};

/// Adds to the blind spot of each broken file the releases that the file leads to in `other`.
///
/// Flux's build fails at such a file. So these releases are neither deleted when it breaks, nor
/// made when it is fixed.
pub(super) fn hide_what_is_cut_off(state: &mut State, other: &State) {
    let in_other: BTreeSet<_> = other
        .blind_spots
        .iter()
        .map(|spot| spot.fingerprint)
        .collect();
    let is_broken_only_here =
        |spot: &BlindSpot| spot.broken_file.is_some() && !in_other.contains(&spot.fingerprint);
    if !state.blind_spots.iter().any(is_broken_only_here) {
        return;
    }
    let (here, there) = (&state.inventory, &other.inventory);
    let mut lacking = only_in(there.releases.iter(), here.releases.iter());
    lacking.extend(only_in(there.vultr_clusters(), here.vultr_clusters()));
    for spot in state
        .blind_spots
        .iter_mut()
        .filter(|spot| is_broken_only_here(spot))
    {
        for (root, releases) in &lacking {
            if leads_to(spot, root, &state.survey) {
                spot.releases.extend(releases.iter().cloned());
                spot.concern(Notice::IfChanged, &BTreeSet::new());
                let is_it = |name: &String| releases.iter().any(|(_, it)| it == name);
                state.unreached.retain(|pool| !pool.names.iter().any(is_it));
            }
        }
    }
}

/// The root and the releases of each object that has no match by name among `others`, below the same top root.
fn only_in<'a, 'b, T: Hideable + 'a + 'b>(
    objects: impl Iterator<Item = &'a T>,
    others: impl Iterator<Item = &'b T>,
) -> Vec<(&'a Root, Vec<(Role, String)>)> {
    let seen: BTreeSet<_> = others.map(|other| place(other.manifest())).collect();
    objects
        .filter(|object| !seen.contains(&place(object.manifest())))
        .map(|object| (object.manifest().root(), object.releases()))
        .collect()
}

fn place(object: &Manifest) -> (&str, &str) {
    (&object.root().top, object.shown_name())
}

/// Whether the way to `root` ends at the spot. One that ends elsewhere was really taken away.
fn leads_to(spot: &BlindSpot, root: &Root, survey: &Survey) -> bool {
    let mut appliers = root.appliers.iter().map(|applier| applier.name.as_str());
    let mut own_appliers = spot.root.appliers.iter();
    if spot.root.top != root.top
        || !own_appliers.all(|applier| appliers.next() == Some(&applier.name))
    {
        return false;
    }
    match (spot.broken_file, appliers.next()) {
        (_, Some(next)) if survey.has_applier(next) => false,
        (Some(BrokenFile::Kustomization), _) => true,
        (Some(BrokenFile::FluxKustomizations), Some(next)) => {
            let name = next.split_once('/').map_or(next, |(_, name)| name);
            spot.mentions.has(name)
        }
        _ => false,
    }
}
