//! What Flux's word on a source and on its release comes to.
//!
//! Neither object can be judged alone. A new tag does not move the release's generation, so the
//! release stays ready, or stalled, on the old chart until the source has fetched the new one.

use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::{ConditionType, FoundRelease, HelmReleaseView, OciRepositoryView};

const NOT_REPORTED: &str = "Flux has not reported yet";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Progress {
    Ready,
    /// Flux has given up until something changes.
    Stalled,
    Pending,
}

pub(crate) struct Readiness {
    pub progress: Progress,
    pub message: String,
}

impl Readiness {
    pub fn of(found: &FoundRelease) -> Self {
        let Self { progress, message } = Self::unmasked(found);
        // Helm's errors quote values.
        let message = MaskedValues::of_objects(found.objects()).removed_from(&message);
        Self { progress, message }
    }

    pub fn progress_of(found: &FoundRelease) -> Progress {
        Self::unmasked(found).progress
    }

    fn unmasked(found: &FoundRelease) -> Self {
        let release = &found.release;
        if let Some(failure) = release.uninstall_failure() {
            return pending(format!(
                "being deleted, and the uninstall is stuck: {failure}"
            ));
        }
        if release.is_being_deleted() {
            return pending("being deleted");
        }
        if release.is_suspended() {
            return pending("suspended");
        }
        match (&found.source, release.oci_repository()) {
            (Some(source), _) => {
                held_back_by(source, release).unwrap_or_else(|| of_release(release, Some(source)))
            }
            (None, Some((_, name))) => {
                pending(format!("its OCIRepository {name} is missing or forbidden"))
            }
            (None, None) => of_release(release, None),
        }
    }
}

fn pending(message: impl Into<String>) -> Readiness {
    Readiness {
        progress: Progress::Pending,
        message: message.into(),
    }
}

/// `None` if the source has the chart that it is asked for.
fn held_back_by(source: &OciRepositoryView, release: &HelmReleaseView) -> Option<Readiness> {
    let ready = source.current(ConditionType::Ready);
    if source.is_being_deleted() {
        return Some(pending("its OCIRepository is being deleted"));
    }
    if let Some(failure) = ready.filter(|condition| condition.is_false()) {
        let cause = failure.message().unwrap_or("Flux gives no cause");
        let mut held_back = pending(format!("the chart cannot be fetched: {cause}"));
        if source.holds(ConditionType::Stalled) {
            held_back.progress = Progress::Stalled;
        }
        return Some(held_back);
    }
    let has_chart = source.holds(ConditionType::Ready)
        && source.is_observed()
        && source.fetched_digest().is_some();
    if has_chart {
        return None;
    }
    Some(if source.is_suspended() {
        pending("its OCIRepository is suspended, so Flux does not fetch the chart")
    } else if source.condition(ConditionType::Ready).is_some() {
        pending("Flux has not fetched the chart yet")
    } else {
        // A new source has nothing to say, and its release may.
        pending(trouble_of(release).unwrap_or_else(|| NOT_REPORTED.into()))
    })
}

fn of_release(release: &HelmReleaseView, source: Option<&OciRepositoryView>) -> Readiness {
    let fetched = source.and_then(OciRepositoryView::fetched_digest);
    let has_tried_chart = fetched.is_none() || release.attempted_digest() == fetched;
    let is_ready = release.holds(ConditionType::Ready);
    let is_stalled = release.holds(ConditionType::Stalled);
    let at_work = release.condition(ConditionType::Reconciling);
    let at_work = at_work.filter(|condition| condition.is_true());

    // Flux can stall before it has tried any chart.
    let is_behind = !has_tried_chart && (is_ready || release.attempted_digest().is_some());
    if (is_ready || is_stalled) && is_behind {
        return pending("Flux has fetched the chart, and not released it yet");
    }
    if (is_ready || is_stalled) && release.has_open_request() {
        return pending("Flux is asked to look at it again, and has not yet");
    }
    if is_stalled {
        return Readiness {
            progress: Progress::Stalled,
            message: trouble_of(release).unwrap_or_else(|| "Flux has given up".into()),
        };
    }
    let ready = release.condition(ConditionType::Ready);
    if is_ready && at_work.is_none() {
        return Readiness {
            progress: Progress::Ready,
            message: ready
                .and_then(|condition| condition.message())
                .unwrap_or("ready")
                .into(),
        };
    }
    let work = at_work
        .and_then(|condition| condition.message())
        .map(String::from);
    match (trouble_of(release).or(work), ready) {
        (Some(message), _) => pending(message),
        (None, Some(_)) => pending("Flux has not seen the latest change yet"),
        (None, None) => pending(NOT_REPORTED),
    }
}

/// The cause of a failure, and then what became of it. After a rollback only `Released` has the
/// cause, and `Ready` says that the rollback succeeded.
fn trouble_of(release: &HelmReleaseView) -> Option<String> {
    let current = |wanted| release.current(wanted);
    let conditions = [
        current(ConditionType::Released).filter(|condition| condition.is_false()),
        current(ConditionType::Ready).filter(|condition| !condition.is_true()),
        current(ConditionType::Stalled).filter(|condition| condition.is_true()),
    ];
    let conditions = conditions.into_iter().flatten();
    let mut messages: Vec<&str> = conditions
        .filter_map(|condition| condition.message())
        .collect();
    messages.dedup();
    (!messages.is_empty()).then(|| messages.join("; "))
}
