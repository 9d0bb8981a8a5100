//! Applies the rules of a request to the values of a pool that exists.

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
    let check = |contract: &Contract| {
        read_values_in(&found.surroundings, &found.values, contract, dialect).1
    };
    let mut report = if found.may_override_defaults() {
        // Values that were not seen may replace the defaults, so what rests on those is a warning.
        let mut without_defaults = found.contract();
        without_defaults.defaults_unknown = true;
        let mut certain = check(&without_defaults).only_errors();
        certain.append_elsewhere(check(&found.contract()).lowered());
        certain
    } else {
        check(&found.contract())
    };
    check_namespace(found, &mut report);
    report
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
