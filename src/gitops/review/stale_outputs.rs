//! Warns where the manifests beside a request are not what it composes.

use std::collections::BTreeMap;

use crate::base::findings::{Code, Remedy, Report, list, quoted};
use crate::base::yaml::{Node, Path};
use crate::gitops::repository::BlindSpot;
use crate::rules::disclosure::Masker;
use crate::rules::manifest::{FoundRelease, Inventory, comparable, differences};

use super::requested::{Requested, by_root, compose};

const MOST_PATHS_NAMED: usize = 5;

pub(super) fn check_outputs(
    requests: &[Requested],
    inventory: &Inventory,
    hidden: &[BlindSpot],
) -> Report {
    let mut report = Report::default();
    for group in by_root(requests) {
        let has_output =
            |requested: &&&Requested| requested.is_sound && !requested.outputs.is_empty();
        if !group.iter().any(|it| has_output(&it)) {
            continue;
        }
        let composed = Inventory::new(compose(&group));
        let composed: BTreeMap<_, _> = (composed.releases.iter())
            .map(|found| ((found.release.shown_namespace(), found.name()), found))
            .collect();
        for requested in group.iter().filter(has_output) {
            let namespace = requested.request.cluster().effective_namespace();
            let mut outputs = BTreeMap::<&str, Vec<&FoundRelease>>::new();
            for found in requested
                .outputs
                .iter()
                .map(|output| &inventory.releases[*output])
            {
                outputs.entry(found.name()).or_default().push(found);
            }
            for (name, path) in requested.release_names() {
                let Some(wanted) = composed.get(&(namespace.as_str(), name.as_str())) else {
                    continue;
                };
                let mut written = outputs.get(name.as_str()).into_iter().flatten().peekable();
                let is_hidden = |it: &BlindSpot| it.releases.iter().any(|(_, it)| *it == name);
                if written.peek().is_none() && !hidden.iter().any(is_hidden) {
                    let message = format!(
                        "the request has output, and none for {}, so Flux does not apply it",
                        quoted(&name)
                    );
                    warn(path, message, &requested.document, &mut report);
                }
                written.for_each(|written| compare_releases(written, wanted, &mut report));
            }
        }
    }
    report
}

fn compare_releases(written: &FoundRelease, wanted: &FoundRelease, report: &mut Report) {
    let sources = written.source.as_deref().zip(wanted.source.as_deref());
    for (written, wanted) in sources
        .into_iter()
        .chain([(&*written.release, &*wanted.release)])
    {
        let paths = differences(&comparable(written), &comparable(wanted)).into_iter();
        // A folder has no owners, and kustomize may add labels.
        let paths: Vec<Path> = paths
            .map(|path| path.path)
            .filter(|it| it.starts_with("spec"))
            .collect();
        if let Some(first) = paths.first() {
            let masker = Masker::of_objects([written, wanted]);
            let message = format!(
                "Flux applies this {}, and its request gives another {}",
                written.kind_and_name(),
                list(
                    paths
                        .iter()
                        .take(MOST_PATHS_NAMED)
                        .map(|path| masker.path(path))
                ),
            );
            warn(first.clone(), message, &written.node, report);
        }
    }
}

fn warn(path: Path, message: String, document: &Node, report: &mut Report) {
    let span = document.locate(&path);
    let warning = report.warning(Code::OutputDiffers, path, message).at(span);
    warning
        .help("make the change in the request, and compose it again")
        .remedy(Remedy::ComposeFolder);
}
