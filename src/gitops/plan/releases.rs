//! Makes the two sides of a release comparable, and warns of what no impact expresses.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::chart_impact::{has_stale_digest, possible_rename};
use super::impact::have_same_unseen_values;
use super::moves::Moves;
use super::pairing::OldAndNew;
use super::pools::uninstall_cause;
use super::unseen::{ChangedSpots, Notes};
use crate::base::findings::{Code, list, quoted};
use crate::base::yaml::Path;
use crate::gitops::review::{State, blind_spots_of};
use crate::model::request::Role;
use crate::rules::manifest::{
    FoundRelease, HelmReleaseView, Inventory, Manifest, RootKind, ValuesInput,
};

const GIVE_VALUES: &str = "give it unencrypted in both states, or review this change by eye";

pub(super) type ReleasePair<'a> = OldAndNew<Cow<'a, FoundRelease>>;

impl ReleasePair<'_> {
    pub fn as_pair(&self) -> OldAndNew<&FoundRelease> {
        self.with(self.old.as_deref(), self.new.as_deref())
    }
}

/// Deals with the values that only one side shows, since nothing can be said by comparing those.
pub(super) fn aligned<'a>(pair: OldAndNew<&'a FoundRelease>, notes: &mut Notes) -> ReleasePair<'a> {
    let (Some(old), Some(new)) = (pair.old, pair.new) else {
        return pair.with(pair.old.map(Cow::Borrowed), pair.new.map(Cow::Borrowed));
    };
    let (mut aligned_old, mut aligned_new) = (Cow::Borrowed(old), Cow::Borrowed(new));
    for (new_position, after) in new.inputs.iter().enumerate() {
        let mut befores = old.inputs.iter().enumerate();
        let is_same =
            |(_, it): &(_, &ValuesInput)| it.reference.is_to_same_values(&after.reference);
        let Some((old_position, before)) = befores.find(is_same) else {
            continue;
        };
        // Beside manifests, a request that only refers to an object leaves it as it is.
        match (is_requested(old), is_requested(new)) {
            (true, false) if before.object.is_none() => {
                aligned_old.to_mut().replace_input(
                    old_position,
                    after.object.clone(),
                    after.values.clone(),
                );
            }
            (false, true) if after.object.is_none() => {
                aligned_new.to_mut().replace_input(
                    new_position,
                    before.object.clone(),
                    before.values.clone(),
                );
            }
            _ if before.is_merged() != after.is_merged() => {
                aligned_old.to_mut().replace_input(old_position, None, None);
                aligned_new.to_mut().replace_input(new_position, None, None);
                note_one_sided(new, after, notes);
            }
            _ => {}
        }
    }
    pair.with(Some(aligned_old), Some(aligned_new))
}

fn is_requested(found: &FoundRelease) -> bool {
    found.release.root().kind == RootKind::Requested
}

fn note_one_sided(new: &FoundRelease, input: &ValuesInput, notes: &mut Notes) {
    if new.role == Role::Pool {
        let side = if input.is_merged() { "new" } else { "old" };
        let cause = format!(
            "the values of {} were seen only in the {side} state",
            name_of(input)
        );
        let span = new.release.node.locate(HelmReleaseView::VALUES_FROM);
        notes.cannot_tell(new, &cause, GIVE_VALUES, span);
    }
}

fn name_of(input: &ValuesInput) -> String {
    format!(
        "{} {}",
        input.reference.kind(),
        quoted(input.reference.name().as_str())
    )
}

/// Warns of whatever may make a pool's impact more severe than it seems.
pub(super) fn note_uncertainties(
    pair: &ReleasePair<'_>,
    earlier: &EarlierObjects<'_>,
    moves: Moves<'_>,
    notes: &mut Notes,
) {
    let Some(new) = pair.new.as_deref().filter(|found| found.role == Role::Pool) else {
        return;
    };
    let before = pair.old.as_deref().map(blind_spots_of).unwrap_or_default();
    ChangedSpots::between(&before, &blind_spots_of(new), moves).report(notes);
    let Some(old) = pair.old.as_deref() else {
        return;
    };
    let start = new.release.node.span;
    if pair.is_ambiguous {
        let cause = "several pools of this name have moved and changed, so they cannot be matched";
        notes.cannot_tell(new, cause, "move and change them in separate steps", start);
    }
    if !have_same_unseen_values(old, new) {
        let names: BTreeSet<_> = old
            .unseen_inputs()
            .chain(new.unseen_inputs())
            .map(name_of)
            .collect();
        let cause = format!(
            "the values of {} were not seen, and they change, come or go",
            list(names)
        );
        notes.cannot_tell(
            new,
            &cause,
            GIVE_VALUES,
            new.release.node.locate(HelmReleaseView::VALUES_FROM),
        );
    }
    if old.source.is_none()
        && new.source.is_none()
        && old.sources().count() != new.sources().count()
    {
        let cause = "the source of its chart was seen in only one state";
        notes.cannot_tell(new, cause, "give it in both", start);
    }
    if let Some(other) = new
        .objects()
        .find(|object| earlier.is_fallback(object, old, new))
    {
        let cause = format!(
            "its {} is gone, and the nearest other may be for another cluster",
            other.kind_and_name()
        );
        notes.cannot_tell(
            new,
            &cause,
            "list the right one in the pool's kustomization",
            other.node.span,
        );
    }
}

/// Only the two charts themselves tell whether their names differ.
pub(super) fn note_possible_rename(old: &FoundRelease, new: &FoundRelease, notes: &mut Notes) {
    if let Some(cause) = possible_rename(old, new) {
        let help = "keep the digest, or from Flux 2.9 on, set \
                    `upgrade.chartNameChangeStrategy: InPlaceUpdate`";
        let place = new.sources().next().unwrap_or(&new.release);
        notes.cannot_tell(new, &cause, help, place.node.span);
    }
}

/// The sources and values of the old state, each as its root, kind and name.
pub(super) struct EarlierObjects<'a>(BTreeSet<(&'a str, Option<&'a str>, Option<&'a str>)>);

impl<'a> EarlierObjects<'a> {
    pub fn of(inventory: &'a Inventory) -> Self {
        Self(inventory.manifests.iter().map(Self::key).collect())
    }

    fn key(object: &Manifest) -> (&str, Option<&str>, Option<&str>) {
        (&object.root().name, object.kind_name(), object.name())
    }

    /// Whether the pool now falls back on an object of another root that was there all along: in the
    /// place of one of the same name, or from the kustomizations of another top.
    fn is_fallback(&self, object: &Manifest, old: &FoundRelease, new: &FoundRelease) -> bool {
        let (key @ (root, kind, name), own) = (Self::key(object), new.release.root());
        let before = || old.objects().map(Self::key);
        let had_namesake = before().any(|it| (it.1, it.2) == (kind, name) && it.0 != root);
        let is_of_other_top = object.root().top != own.top
            && [object.root(), own]
                .iter()
                .all(|it| it.kind == RootKind::Kustomized);
        root != own.name
            && self.0.contains(&key)
            && (had_namesake || (is_of_other_top && before().all(|it| it != key)))
    }
}

pub(super) fn note_stale_digest(pair: &ReleasePair<'_>, after: &State, notes: &mut Notes) {
    let (Some(old), Some(new)) = (&pair.old, &pair.new) else {
        return;
    };
    if let Some(source) = new.source.as_ref().filter(|_| has_stale_digest(old, new)) {
        let [from, to] = [old, new].map(|it| quoted(&it.range_or_tag().unwrap_or_default()));
        let message = format!(
            "the chart of {} moves from {from} to {to} and its digest does not, so Flux keeps \
             the old chart",
            quoted(new.name())
        );
        let (document, path) = match after.block_of(new) {
            Some((request, block)) => (request, block.join("chart.digest")),
            None => (&source.node, source.digest().path().into()),
        };
        let span = document.locate(&path);
        let warning = notes
            .on_new
            .warning(Code::StaleDigest, path, message)
            .at(span);
        warning.help("write the new version's digest, or remove the digest");
    }
}

/// A companion that goes with the last pool of its cluster needs no word.
pub(super) fn note_removed_companions(pairs: &[ReleasePair<'_>], notes: &mut Notes) {
    let cluster = |found: &FoundRelease| {
        (
            found.release.root().top.clone(),
            found.cluster().map(String::from),
        )
    };
    let pools = || {
        pairs.iter().filter(|change| {
            change
                .old
                .as_ref()
                .or(change.new.as_ref())
                .is_some_and(|found| found.role == Role::Pool)
        })
    };
    let had_pools: BTreeSet<_> = pools()
        .filter_map(|pool| pool.old.as_deref())
        .map(cluster)
        .collect();
    let has_pools: BTreeSet<_> = pools()
        .filter_map(|pool| pool.new.as_deref()?.cluster())
        .collect();
    for pair in pairs {
        let Some(old) = pair.old.as_deref().filter(|found| found.role != Role::Pool) else {
            continue;
        };
        let cause = match &pair.new {
            Some(new) => uninstall_cause(old, new).or_else(|| possible_rename(old, new)),
            None => Some("its HelmRelease is removed, renamed, moved or no longer listed".into()),
        };
        let goes_with_pools = had_pools.contains(&cluster(old))
            && old
                .cluster()
                .is_some_and(|cluster| !has_pools.contains(cluster));
        if let Some(cause) = cause.filter(|_| !goes_with_pools) {
            let message = format!("{} is uninstalled: {cause}", quoted(old.name()));
            let help = "keep it, unless the cluster's workloads can do without it";
            notes
                .on_new
                .warning(Code::CompanionRemoved, Path::ROOT, message)
                .help(help);
        }
    }
}
