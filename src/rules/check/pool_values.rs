//! Applies the rules of a request to the values of a pool that exists.

use std::collections::BTreeSet;

use crate::base::decode::Dialect;
use crate::base::findings::Report;
use crate::model::contract::{Contract, Key, read_values_in};
use crate::model::names::Organization;
use crate::rules::manifest::FoundRelease;

/// The paths in the report start at the values.
pub(super) fn check_pool_values(found: &FoundRelease) -> Report {
    let dialect = Dialect {
        is_partial: found.has_unseen_values(),
        ..found.release.dialect()
    };
    let contract = found.contract();
    let (_, mut report) = read_values_in(&found.surroundings, &found.values, &contract, dialect);
    if report.has_errors() && found.may_override_defaults() {
        soften_what_rests_on_defaults(found, contract, dialect, &mut report);
    }
    check_namespace(found, &mut report);
    report
}

/// Keeps as errors only those that remain when nothing is assumed about the defaults.
fn soften_what_rests_on_defaults(
    found: &FoundRelease,
    mut contract: Contract,
    dialect: Dialect,
    report: &mut Report,
) {
    contract.defaults_unknown = true;
    let (_, certain) = read_values_in(&found.surroundings, &found.values, &contract, dialect);
    let certain: BTreeSet<_> = certain
        .drafts()
        .iter()
        .map(|draft| (draft.code, &draft.path))
        .collect();
    for draft in report.drafts_mut() {
        let is_certain = certain.contains(&(draft.code, &draft.path));
        draft.warn_only_if(!is_certain);
    }
}

fn check_namespace(found: &FoundRelease, report: &mut Report) {
    if let Some(namespace) = found.release.effective_target_namespace()
        && !namespace.contains(['$', '{'])
        && let Some(Ok(organization)) = found
            .value_of(Key::Organization)
            .map(str::parse::<Organization>)
    {
        organization.check_namespace(namespace, Key::Organization.path(), report);
    }
}
