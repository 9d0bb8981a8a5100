//! Reads the two states of a plan, makes them comparable, and compares them.

use std::collections::BTreeSet;

use super::objects::{Identity, authors_differences, pair_objects};
use super::{ObjectPlan, Plan, compare_pools};
use crate::check::Documents;
use crate::compose::Composition;
use crate::findings::{Code, Findings, Report, quoted};
use crate::kubernetes::Kind;
use crate::manifest::{Inventory, Manifest};
use crate::vultr::NODE_POOLS;
use crate::yaml::{Path, Source};

/// The kind and name of an object that a release takes values from.
type InputName = (Kind, String);

/// Compares two states, each given as requests, manifests or both.
///
/// Faults in `old` never stand in the way. They come back as warnings.
///
/// # Errors
///
/// Returns what [`check`](crate::check()) finds in `new`, if that includes an error.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::Source;
/// use gpu_pool_composer::plan::{Impact, plan};
///
/// let old = std::fs::read_to_string("fixtures/requests/minimal.yaml")?;
/// let new = format!("{old}    accelerator: nvidia-t4\n");
///
/// let plan = plan(&[Source::new("old.yaml", old)], &[Source::new("new.yaml", new)])?;
/// assert_eq!(plan.impact(), Impact::ReplacesNodes);
/// assert_eq!(plan.objects[0].changes, ["spec.values.pool.accelerator"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn plan(old: &[Source], new: &[Source]) -> Result<Plan, Findings> {
    let (after, new_faults) = read_state(new);
    let warnings = new_faults.conclude(new)?;
    let (before, old_faults) = read_state(old);
    let warnings = warnings.followed_by(as_old_warnings(old_faults).finish(old));

    // A Secret that both sides refer to and only one has, as with a folder and its request, is no
    // change.
    let mut notes = Report::in_order();
    let (unseen_before, unseen_after) = (unseen_inputs(&before), unseen_inputs(&after));
    for (kind, name) in unseen_before.difference(&unseen_after) {
        let message = format!(
            "the old state's {kind} {} was not seen, so a change in it does not show",
            quoted(name)
        );
        notes
            .warning(Code::ValuesNotAtHand, Path::ROOT, message)
            .help("give it as well");
    }
    let seen_by_one_side: BTreeSet<&InputName> =
        unseen_before.symmetric_difference(&unseen_after).collect();
    let before = without(before, &seen_by_one_side, old);
    let after = without(after, &seen_by_one_side, new);

    let mut objects = Vec::new();
    for (old, new) in pair_objects(&before, &after) {
        objects.extend(ObjectPlan::of(old, new));
        if let (Some(old), Some(new)) = (old, new) {
            warn_of_vultr_pools(old, new, &mut notes);
        }
    }
    let pools = compare_pools(before.pools(), after.pools());
    Ok(Plan {
        objects,
        pools,
        findings: warnings.followed_by(notes.finish(&[])),
    })
}

/// The objects of a state. Where a request and a manifest give the same object, the request's is
/// taken.
fn read_state(sources: &[Source]) -> (Inventory, Report) {
    let Documents {
        requests,
        inventory,
        report,
    } = Documents::read_and_check(sources);
    if requests.is_empty() {
        return (inventory, report);
    }
    let composed = Composition::unchecked(requests.iter().map(|(request, _)| request)).manifests();
    let identities: BTreeSet<Identity<'_>> = composed.iter().map(Identity::of).collect();
    let mut others = inventory.manifests;
    others.retain(|manifest| !identities.contains(&Identity::of(manifest)));
    (Inventory::new([composed, others].concat(), sources), report)
}

fn as_old_warnings(mut faults: Report) -> Report {
    faults.retain(|fault| fault.is_error() && fault.code != Code::EmptyInput);
    for fault in faults.drafts_mut() {
        fault.message = format!("in the old state, {}", fault.message);
        fault.warn_only_if(true);
    }
    faults
}

fn unseen_inputs(inventory: &Inventory) -> BTreeSet<InputName> {
    let mut unseen = BTreeSet::new();
    for input in inventory.releases.iter().flat_map(|found| &found.inputs) {
        if input.object.as_ref().is_none_or(Manifest::is_encrypted) {
            unseen.insert((
                input.reference.kind().object_kind(),
                input.reference.name().to_string(),
            ));
        }
    }
    unseen
}

fn without(inventory: Inventory, inputs: &BTreeSet<&InputName>, sources: &[Source]) -> Inventory {
    if inputs.is_empty() {
        return inventory;
    }
    let mut manifests = inventory.manifests;
    manifests.retain(|manifest| {
        let kind = [Kind::Secret, Kind::ConfigMap]
            .into_iter()
            .find(|kind| manifest.has_kind(*kind));
        kind.is_none_or(|kind| !inputs.contains(&(kind, manifest.shown_name().to_owned())))
    });
    Inventory::new(manifests, sources)
}

fn warn_of_vultr_pools(old: &Manifest, new: &Manifest, notes: &mut Report) {
    if new.has_kind(Kind::VultrCluster)
        && authors_differences(old, new)
            .iter()
            .any(|difference| difference.path.is(NODE_POOLS))
    {
        let name = quoted(new.shown_name());
        let message = format!(
            "the Vultr provider is documented to honour node pool changes only at creation, and \
             {name} exists"
        );
        notes
            .warning(Code::CreationOnly, NODE_POOLS, message)
            .help("check the pools at Vultr afterwards");
    }
}
