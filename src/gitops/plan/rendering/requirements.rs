//! Whether the running nodes still match a pool's rendered requirements.

use std::collections::BTreeSet;

use serde_json::Value;

use super::karpenter::consolidation_of;
use crate::gitops::plan::Reason;
use crate::gitops::plan::effects::{UNRECOGNISED, impact_of_requirement};
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::{KarpenterPoolView, Requirement};

/// One reason for each label whose requirements differ. Their order in the list means nothing.
pub(super) fn requirement_reasons(
    old: &KarpenterPoolView,
    new: &KarpenterPoolView,
    unlaunchable_sizes: &[Value],
    masked: &MaskedValues,
) -> Vec<Reason> {
    let all = old.requirements().chain(new.requirements());
    let labels: BTreeSet<&str> = all.map(Requirement::label).collect();
    let mut reasons = Vec::new();
    for label in labels {
        let [before, after] = [old, new].map(|pool| {
            let on_label = pool
                .requirements()
                .filter(|requirement| requirement.label() == label);
            on_label.collect::<Vec<_>>()
        });
        if before != after {
            let unused = match label {
                KarpenterPoolView::SIZE_LABEL => unlaunchable_sizes,
                _ => &[],
            };
            let (impact, why) = match (allowed(&before), allowed(&after)) {
                (Some(before), Some(after)) => {
                    impact_of_requirement([&before, &after], unused, consolidation_of(new))
                }
                _ => UNRECOGNISED,
            };
            let change = format!("{label} changes from {} to {}", text(&before), text(&after));
            let change = masked.removed_from_rendered(&change);
            reasons.push(Reason::new(
                impact,
                format!("the requirement on {change}: {why}"),
            ));
        }
    }
    reasons
}

/// The list of what a node may be. As among the values, an empty one allows everything.
fn allowed(requirements: &[Requirement<'_>]) -> Option<Value> {
    match requirements {
        [] => Some(Value::Array(Vec::new())),
        [only] => Some(only.allowed()?.to_value()),
        _ => None,
    }
}

fn text(requirements: &[Requirement<'_>]) -> String {
    match allowed(requirements) {
        _ if requirements.is_empty() => "anything".into(),
        Some(values) => values.to_string(),
        None => Value::from_iter(
            requirements
                .iter()
                .map(|requirement| requirement.0.to_value()),
        )
        .to_string(),
    }
}
