//! Which changes of a composite wait for its consent.

use super::HeldBack;
use crate::base::findings::{Code, Report};
use crate::base::kubernetes::labels;
use crate::base::yaml::Path;
use crate::gitops::plan::compare_pools;
use crate::live::guards::{cache_turned_off, check_is_only_serving, check_reinstall};
use crate::model::request::{Companion, Role};
use crate::rules::manifest::{Fingerprint, FoundRelease, Manifest, spec_of};

/// How many of a fingerprint's hexadecimal digits are shown.
const DIGITS: usize = 20;

/// The change from `old` to `new`, unless it is harmless or has the composite's consent. Without
/// `new`, the release is removed. Either way, the report gets a warning at `place` for each danger.
pub(super) fn held_back(
    composite: &Manifest,
    old: &FoundRelease,
    new: Option<&FoundRelease>,
    place: &Path,
    report: &mut Report,
) -> Option<HeldBack> {
    let mut dangers = match new {
        _ if has_nothing_to_lose(old) => return None,
        Some(new) => dangers_of_change(old, new),
        None => dangers_of_removal(old),
    };
    if dangers.is_empty() {
        return None;
    }
    let fingerprint = fingerprint_of(old, new);
    let consent = composite.annotation(labels::CONSENT).unwrap_or_default();
    let has_consent = consent.split(',').any(|given| given.trim() == fingerprint);
    let mut reasons = Vec::new();
    for danger in dangers.drafts_mut() {
        reasons.push(danger.message.clone());
        danger.remedy = None;
        danger.path = place.clone();
        danger.lower().help(match has_consent {
            true => "the composite consents to it".into(),
            false => format!(
                "it is held back; if it is meant, add {fingerprint} to the composite's \
                 annotation {}",
                labels::CONSENT
            ),
        });
    }
    report.append(dangers);
    (!has_consent).then_some(HeldBack {
        fingerprint,
        reasons,
    })
}

/// Crossplane writes in any order, so a first round that is cut off can leave a release without its
/// source. Flux cannot have installed that.
fn has_nothing_to_lose(old: &FoundRelease) -> bool {
    old.release.is_being_deleted() || (old.has_lost_source() && !old.release.has_history())
}

fn dangers_of_change(old: &FoundRelease, new: &FoundRelease) -> Report {
    let mut dangers = Report::default();
    check_reinstall(old, new, &mut dangers);
    if let Some((_, message)) = cache_turned_off(old, new) {
        dangers.error(Code::CacheInUse, Path::ROOT, message);
    }
    if new.role != Role::Pool {
        return dangers;
    }
    for plan in compare_pools([old], [new]) {
        // Consent is for the whole change, so each of its reasons is told, and not only the gravest.
        for reason in &plan.reasons {
            plan.require_consent_for(reason, false, &mut dangers);
        }
    }
    dangers
}

fn dangers_of_removal(old: &FoundRelease) -> Report {
    let mut dangers = Report::default();
    if old.release.is_suspended() {
        let message = format!(
            "{} is suspended, so Flux would drop it and leave it running; put it back, and resume \
             it first",
            old.name()
        );
        dangers.error(Code::OrphansNodes, Path::ROOT, message);
    }
    if old.role == Role::Companion(Companion::Serving) {
        check_is_only_serving(old, &mut dangers);
    }
    dangers
}

/// It has the generations too, so that an old consent does not hold when the same change recurs.
fn fingerprint_of(old: &FoundRelease, new: Option<&FoundRelease>) -> String {
    let mut fingerprint = Fingerprint::of(old.name());
    for object in old.objects() {
        fingerprint = fingerprint
            .and(object.uid().text().unwrap_or_default())
            .and(object.generation().unwrap_or_default())
            .and(spec_of(object).to_string());
    }
    for object in new.into_iter().flat_map(FoundRelease::objects) {
        fingerprint = fingerprint.and(spec_of(object).to_string());
    }
    format!("{:.DIGITS$}", fingerprint.to_string())
}
