//! Reads the two states of a plan, and makes them comparable.

use std::collections::BTreeSet;

use super::Plan;
use super::objects::identity;
use crate::compose::Composition;
use crate::findings::{Code, Findings, Severity, quoted};
use crate::inspect::{Documents, Inventory, Manifest};
use crate::yaml::Source;

/// Compares two states, each given as requests, manifests or both.
///
/// Faults in `old` never stand in the way: they come back as warnings.
///
/// # Errors
///
/// What [`check`](crate::check) finds in `new`.
pub fn plan(old: &[Source], new: &[Source]) -> Result<Plan, Findings> {
    let ((after, findings), (before, mut old_faults)) = (read_state(new), read_state(old));
    let mut findings = findings.into_result()?;
    old_faults.retain(|fault| {
        let is_shown = fault.is_error() && fault.code != Code::EmptyInput;
        (fault.severity, fault.message) = (Severity::Warning, format!("in the old state, {}", fault.message));
        is_shown
    });
    findings.append(old_faults);

    // A Secret that one side refers to and only the other has, as a folder and its request do, is no change.
    let unseen = |inventory: &Inventory| -> BTreeSet<(String, String)> {
        let inputs = inventory
            .releases
            .iter()
            .flat_map(|found| &found.inputs)
            .filter(|input| input.object.as_ref().is_none_or(Manifest::is_encrypted));
        inputs.map(|input| (input.reference.kind().to_string(), input.reference.name().to_string())).collect()
    };
    let (unseen_before, unseen_after) = (unseen(&before), unseen(&after));
    for (kind, name) in unseen_before.difference(&unseen_after) {
        let message = format!("the old state's {kind} {} was not seen, so a change in it does not show", quoted(name));
        findings.warning(Code::ValuesNotAtHand, "", message).help("give it as well");
    }
    let one_sided: BTreeSet<_> = unseen_before.symmetric_difference(&unseen_after).collect();
    let without = |inventory: Inventory, sources: &[Source]| {
        let is_kept =
            |manifest: &Manifest| !one_sided.contains(&(manifest.kind().to_owned(), manifest.name().to_owned()));
        if one_sided.is_empty() {
            inventory
        } else {
            Inventory::new(inventory.manifests.into_iter().filter(is_kept).collect(), sources)
        }
    };
    let plan = Plan::between(&without(before, old), &without(after, new));
    for cluster in plan.objects.iter().filter(|object| object.changes.iter().any(|path| path == "spec.nodePools")) {
        let message = format!(
            "the Vultr provider is documented to honour node pool changes only at creation, and {} exists",
            quoted(&cluster.name)
        );
        findings.warning(Code::CreationOnly, "spec.nodePools", message).help("check the pools at Vultr afterwards");
    }
    Ok(Plan { findings, ..plan })
}

fn read_state(sources: &[Source]) -> (Inventory, Findings) {
    let mut documents = Documents::read(sources);
    documents.check_manifests();
    let Documents { requests, mut inventory, findings, .. } = documents;
    if !requests.is_empty() {
        let composed = Composition::unchecked(requests.iter().map(|(request, _)| request));
        let composed: Vec<_> =
            composed.objects().iter().map(|object| Manifest::from_value(&object.to_value())).collect();
        // A request counts over the manifests that were once composed from it.
        let superseded: BTreeSet<_> = composed.iter().map(identity).collect();
        inventory.manifests.retain(|manifest| !superseded.contains(&identity(manifest)));
        inventory = Inventory::new(composed.into_iter().chain(inventory.manifests).collect(), sources);
    }
    (inventory, findings.finished(sources))
}
