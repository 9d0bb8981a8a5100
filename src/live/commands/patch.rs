//! Changes the objects of a release that exists by what is mentioned, and by nothing else.
//!
//! A request cannot hold all that a live release may have. So its request is composed before and
//! after the change, and only the difference between the two is made to the live objects.

use serde_json::Value;

use crate::findings::{Code, Report};
use crate::kubernetes::Kind;
use crate::live::observed::ClusterState;
use crate::manifest::{
    Difference, FoundRelease, HelmReleaseView, Manifest, OciRepositoryView, View, differences,
};
use crate::request::Request;
use crate::yaml::{JsonPaths, Path};

/// The request for one release.
pub(super) struct Amendment {
    /// As it is installed. `None` for a new release.
    pub before: Option<Request>,
    /// With what is mentioned.
    pub after: Request,
}

/// The objects to write for those that are composed `after` the change. One that is not among those
/// composed `before` it is new, and stays as it is composed. The values at the paths in
/// `mentioned` count as a change wherever the live release lacks them.
pub(super) fn patched(
    state: &ClusterState<'_>,
    before: &[Manifest],
    after: &[Manifest],
    mentioned: &[Path],
    report: &mut Report,
) -> Vec<Manifest> {
    let change = |kind: Kind, name: &str| {
        let is_it = |it: &&Manifest| it.has_kind(kind) && it.name() == Some(name);
        let (before, after) = (before.iter().find(is_it)?, after.iter().find(is_it)?);
        let (mut before, values) = (before.node.to_value(), &state.release(name)?.values);
        for path in mentioned.iter().filter(|path| values.at(*path).is_none()) {
            before.take_at(&Path::from(HelmReleaseView::VALUES).join(path));
        }
        Some(differences(&before, &after.node.to_value()))
    };
    let mut objects = Vec::new();
    for composed in after {
        let name = composed.shown_name();
        let (Some(live), Some(of_source), Some(of_release)) = (
            state.release(name),
            change(Kind::OciRepository, name),
            change(Kind::HelmRelease, name),
        ) else {
            objects.push(composed.clone());
            continue;
        };
        let moves_chart = live.version().is_none() || !of_source.is_empty();
        if composed.has_kind(Kind::OciRepository) {
            objects.extend(source(live, composed, moves_chart));
        } else if composed.has_kind(Kind::HelmRelease) {
            objects.push(release(live, composed, &of_release, moves_chart, report));
        }
    }
    objects
}

/// Whether the release refers to the OCIRepository that composing gives it.
fn refers_to_own_source(release: &HelmReleaseView) -> bool {
    release.oci_repository() == Some((release.namespace(), release.shown_name()))
}

/// Only the reference of a source can be mentioned. It is replaced whole, because a range that
/// stayed would beat the tag. Any source but the release's own may be shared, and is left alone.
fn source(live: &FoundRelease, composed: &Manifest, moves_chart: bool) -> Option<Manifest> {
    match (&live.source, refers_to_own_source(&live.release)) {
        (Some(own), true) => {
            let mut object = own.node.to_value();
            if moves_chart {
                copy(OciRepositoryView::REF, composed, &mut object);
            }
            Some(Manifest::from_value(&object))
        }
        (None, true) => Some(composed.clone()),
        (_, false) => moves_chart.then(|| composed.clone()),
    }
}

fn release(
    live: &FoundRelease,
    composed: &Manifest,
    changes: &[Difference],
    moves_chart: bool,
    report: &mut Report,
) -> Manifest {
    let mut object = live.release.node.to_value();
    for Difference { path, new, .. } in changes {
        match new {
            Some(value) => object.put(path, value.clone()),
            None => drop(object.take_at(path)),
        }
    }
    if moves_chart && !refers_to_own_source(&live.release) {
        object.take_at(HelmReleaseView::CHART_TEMPLATE);
        copy(HelmReleaseView::CHART_REF, composed, &mut object);
    }
    let patched = Manifest::from_value(&object);
    let values = live
        .with_release(HelmReleaseView::of(patched.clone()))
        .values;
    check_effect(live, &values.to_value(), changes, report);
    patched
}

fn copy(path: &'static str, from: &Manifest, to: &mut Value) {
    if let Some(part) = from.node.at(path) {
        to.put(path, part.to_value());
    }
}

/// Inline values cannot remove a value of `valuesFrom`, nor beat one with a target path.
fn check_effect(live: &FoundRelease, values: &Value, changes: &[Difference], report: &mut Report) {
    for change in changes {
        if let Some(path) = change.path.strip_prefix(HelmReleaseView::VALUES)
            && values.at(&path) != change.new.as_ref().filter(|it| !it.is_null())
        {
            let message = format!(
                "{} takes {path} from its `valuesFrom`, so the change would have no effect",
                live.name()
            );
            report
                .error(Code::Conflict, Path::ROOT, message)
                .help("change it in that ConfigMap or Secret");
        }
    }
}
