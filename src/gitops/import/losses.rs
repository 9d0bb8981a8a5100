//! Names what an import could not carry over, and what composing adds, by composing its result and
//! comparing that with the original.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use serde_json::Value;

use crate::base::findings::{Code, Remedy, Report, list};
use crate::base::yaml::Path;
use crate::compose::Composition;
use crate::model::contract::Key;
use crate::model::request::{Request, Role};
use crate::rules::disclosure::{Document, Masker};
use crate::rules::manifest::{
    Difference, FoundRelease, HelmReleaseView, Inventory, Manifest, OciRepositoryView, comparable,
    differences,
};

/// The values are compared after they are merged, and the reference is changed on purpose.
const NOT_COMPARED: [&str; 3] = [
    HelmReleaseView::VALUES,
    HelmReleaseView::VALUES_FROM,
    OciRepositoryView::REF,
];

/// Masks the value at a path of a document.
type Show<'a> = &'a dyn Fn(Document, &Path, &Value) -> Value;

pub(crate) fn name_losses(original: &Inventory, requests: &[Request]) -> Report {
    let composed = compose_again(original, requests);
    // A release without a namespace, or in one that composing changes, takes the first of its name.
    let mut by_identity = BTreeMap::new();
    for found in &composed.releases {
        for namespace in [found.release.namespace(), None] {
            by_identity
                .entry((identity(found), namespace))
                .or_insert(found);
        }
    }
    let mut report = Report::default();
    for old in &original.releases {
        let find = |namespace| by_identity.get(&(identity(old), namespace));
        if let Some(new) = find(old.release.namespace()).or_else(|| find(None)) {
            compare_releases(old, new, &mut report);
        }
    }
    report
}

fn compose_again(original: &Inventory, requests: &[Request]) -> Inventory {
    let mut manifests = Composition::unchecked(requests).manifests();
    manifests.extend(
        original
            .manifests
            .iter()
            .filter(|manifest| manifest.holds_values())
            .cloned(),
    );
    Inventory::new(manifests)
}

/// What stays the same even if composing renames the release.
fn identity(found: &FoundRelease) -> (Role, Option<&str>, Option<&str>) {
    (found.role, found.cluster(), found.value_of(Key::PoolName))
}

fn compare_releases(old: &FoundRelease, new: &FoundRelease, report: &mut Report) {
    let in_values = differences(&old.values.to_value(), &new.values.to_value());
    let masker = LazyCell::new(|| Masker::of_releases(&[old, new]));
    let show = |document, path: &Path, value: &Value| masker.value(document, path, value);
    let inline = Path::from(HelmReleaseView::VALUES);
    let added_values = added(&in_values).map(|path| inline.join(&path)).collect();
    report.append(old.locate_in_values(losses(in_values, Document::Values, &show)));
    let mut compare = |old: &Manifest, new: &Manifest, also_added: Vec<Path>| {
        let changed = object_differences(old, new);
        let paths = added(&changed)
            .chain(also_added)
            .map(|path| masker.path(&path));
        report.append(name_additions(old, paths.collect()));
        report.append(old.locate(losses(changed, Document::of(old), &show)));
    };
    compare(&old.release, &new.release, added_values);
    if let (Some(old), Some(new)) = (&old.source, &new.source) {
        compare(old, new, Vec::new());
    }
    if old.name() != new.name()
        || old.release.effective_release_name() != new.release.effective_release_name()
    {
        let message = format!(
            "a request names this release {}, and a rename deletes its nodes",
            new.name()
        );
        let mut renamed = Report::default();
        renamed
            .warning(Code::NotImported, Manifest::NAME, message)
            .help("before you replace the manifests, plan the change")
            .remedy(Remedy::Plan);
        report.append(old.release.locate(renamed));
    }
}

fn object_differences(old: &Manifest, new: &Manifest) -> Vec<Difference> {
    let mut changed = differences(&comparable(old), &comparable(new));
    changed.retain(|difference| {
        !NOT_COMPARED
            .iter()
            .any(|part| difference.path.starts_with(*part))
    });
    changed
}

fn added(differences: &[Difference]) -> impl Iterator<Item = Path> {
    let added = differences
        .iter()
        .filter(|difference| difference.old.is_none());
    added.map(|entry| entry.path.clone())
}

fn name_additions(object: &Manifest, paths: Vec<String>) -> Report {
    let mut report = Report::default();
    if !paths.is_empty() {
        let message = format!(
            "composing adds this to {}: {}",
            object.kind_and_name(),
            list(paths)
        );
        report
            .warning(Code::AddedByComposing, Path::ROOT, message)
            .help("to see the values, plan the manifests against the request")
            .remedy(Remedy::Plan);
    }
    object.locate(report)
}

fn losses(differences: Vec<Difference>, document: Document, show: Show<'_>) -> Report {
    let mut report = Report::default();
    for Difference { path, old, new } in differences {
        let message = match (old, new) {
            // What composing adds is no loss.
            (None, _) => continue,
            (Some(_), Some(new)) => {
                let new = show(document, &path, &new);
                format!("a request cannot keep this value, and gives {new}")
            }
            (Some(_), None) => "a request cannot hold this, so it is left out".into(),
        };
        report
            .warning(Code::NotImported, path, message)
            .help("if it matters, patch it in after composing");
    }
    report
}
