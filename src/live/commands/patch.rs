//! Changes the objects of a release that exists by what is mentioned, and by nothing else.
//!
//! A request cannot hold all that a live release may have. So its request is composed before and
//! after the change, and only the difference between the two is made to the live objects.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::base::kubernetes::Kind;
use crate::base::yaml::{JsonPaths, Path};
use crate::live::commands::charts::floats;
use crate::live::observed::ClusterState;
use crate::model::request::Request;
use crate::rules::manifest::{
    Difference, FoundRelease, HelmReleaseView, Manifest, OciRepositoryView, View, differences,
};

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
) -> Vec<Manifest> {
    let mut objects = Vec::new();
    let mut done = BTreeSet::new();
    for composed in after {
        let name = composed.shown_name();
        match (
            state.release(name),
            BeforeAndAfter::named(name, before),
            BeforeAndAfter::named(name, after),
        ) {
            (Some(live), Some(before), Some(after)) => {
                if done.insert(name) {
                    objects.extend(patch(live, &before, &after, mentioned));
                }
            }
            _ => objects.push(composed.clone()),
        }
    }
    objects
}

/// The two composed objects of one release.
struct BeforeAndAfter {
    source: OciRepositoryView,
    release: Manifest,
}

impl BeforeAndAfter {
    fn named(name: &str, objects: &[Manifest]) -> Option<Self> {
        let of_kind = |kind| {
            let mut objects = objects.iter();
            objects.find(|object| object.has_kind(kind) && object.name() == Some(name))
        };
        Some(Self {
            source: OciRepositoryView::of(of_kind(Kind::OciRepository)?.clone()),
            release: of_kind(Kind::HelmRelease)?.clone(),
        })
    }
}

/// The live source, if it is to be written, and the live release.
fn patch(
    live: &FoundRelease,
    before: &BeforeAndAfter,
    after: &BeforeAndAfter,
    mentioned: &[Path],
) -> Vec<Manifest> {
    let moves_chart = floats(live)
        || after.source.tag().text() != before.source.tag().text()
        || after.source.digest().text() != live.digest();
    let mut unchanged = before.release.node.to_value();
    for path in mentioned.iter().filter(|it| live.values.at(*it).is_none()) {
        unchanged.take_at(&Path::from(HelmReleaseView::VALUES).join(path));
    }
    let mut changes = differences(&unchanged, &after.release.node.to_value());
    // Composing would replace the whole list. The pools in it are kept in step later.
    changes.retain(|change| !change.path.is(HelmReleaseView::DEPENDS_ON));
    let release = release(live, &after.release, &changes, moves_chart);
    let source = source(live, &after.source, moves_chart);
    source.into_iter().chain([release]).collect()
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
    Manifest::from_value(&object)
}

fn copy(path: &'static str, from: &Manifest, to: &mut Value) {
    if let Some(part) = from.node.at(path) {
        to.put(path, part.to_value());
    }
}
