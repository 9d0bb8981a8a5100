//! The `release` block of an existing release.

use crate::base::decode::{Decode, Keyed, Optional, Table, sound_value};
use crate::base::kubernetes::{flux, labels};
use crate::model::names::{FluxVersion, Interval, LabelKey, OptionalName};
use crate::model::request::{DriftDetection, Release};
use crate::rules::manifest::{FoundRelease, HelmReleaseView, Manifest, MetadataMap};

/// The settings that differ from the defaults. A field that is not sound is left out, and is named
/// later as a loss.
pub(crate) fn settings_of(found: &FoundRelease) -> Release {
    let release = &found.release;
    let manager = release
        .entry(MetadataMap::Labels, labels::MANAGED_BY)
        .and_then(sound_value);
    let keeps_substitute =
        chose_substitute(release) || found.source.as_deref().is_some_and(chose_substitute);
    Release {
        interval: interval(release).into(),
        service_account_name: service_account(found),
        managed_by: Optional::unless_default(manager, Release::MANAGED_BY),
        flux_version: release
            .retries_in_place()
            .then(|| FluxVersion::constant("2.7"))
            .into(),
        labels: users_entries(release, MetadataMap::Labels, |key| {
            !labels::OWN.contains(&key)
        }),
        annotations: users_entries(release, MetadataMap::Annotations, |key| {
            key != flux::SUBSTITUTE_ANNOTATION || keeps_substitute
        }),
        timeout: release.timeout().value().into(),
        drift_detection: release.drift_mode().value().map(DriftDetection::new).into(),
        suspend: release.is_suspended().then_some(true).into(),
        // Only a companion shows this one.
        depends_on: Optional::Unset,
    }
}

impl Release {
    /// The block for a request, which leaves it out if it sets nothing.
    pub(crate) fn if_any(self) -> Optional<Self> {
        (self != Self::default()).then_some(self).into()
    }
}

fn interval(release: &HelmReleaseView) -> Option<Interval> {
    let default = Interval::constant(Release::INTERVAL).to_duration();
    release
        .interval()
        .value()
        .filter(|interval| interval.to_duration() != default)
}

fn service_account(found: &FoundRelease) -> Optional<OptionalName> {
    let account = found.release.service_account();
    if !account.is_set() && found.role.uses_service_account() {
        OptionalName::constant("").into()
    } else {
        account.unless_default(Release::SERVICE_ACCOUNT)
    }
}

/// Whether the annotation was the user's choice. Where it is needed, composing adds it anyway.
fn chose_substitute(object: &Manifest) -> bool {
    object.annotation(flux::SUBSTITUTE_ANNOTATION).is_some()
        && !flux::has_substitution(&object.node.to_value())
}

fn users_entries<V: Decode>(
    object: &Manifest,
    map: MetadataMap,
    is_wanted: impl Fn(&str) -> bool,
) -> Keyed<LabelKey, V> {
    let mut table = Table::default();
    for entry in object.entries(map) {
        if is_wanted(&entry.key)
            && !labels::is_set_by_tool(&entry.key)
            && let (Ok(key), Some(value)) = (entry.key.parse(), sound_value(&entry.value))
        {
            table.set(key, Some(value));
        }
    }
    table.if_any().into()
}
