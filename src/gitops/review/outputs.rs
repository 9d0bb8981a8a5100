//! Matches requests with the manifests that were composed from them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::findings::{Code, Remedy, Report, list, quoted};
use crate::base::yaml::{Node, Path};
use crate::compose::Composition;
use crate::gitops::repository::BlindSpot;
use crate::model::contract::Key;
use crate::model::request::{Member, Request};
use crate::rules::disclosure::Screen;
use crate::rules::manifest::{
    FoundRelease, Inventory, Manifest, Root, RootKind, comparable, differences,
};

const MOST_PATHS_NAMED: usize = 5;

/// A request, faulty or not, with its place.
pub(crate) struct Requested {
    pub request: Request,
    pub document: Node,
    pub root: Arc<Root>,
    pub is_sound: bool,
    /// The releases that stand for its own, by their positions in the inventory.
    pub outputs: Vec<usize>,
}

impl Requested {
    /// Whether the user has named its file, rather than a folder that has it.
    pub fn is_named(&self) -> bool {
        self.root.kind == RootKind::Named
    }

    /// The name of each release that it asks for, with the path of its block.
    pub fn release_names(&self) -> Vec<(String, Path)> {
        let cluster = self.request.cluster().name();
        let releases = self.request.releases().into_iter().map(|release| {
            let name = match release.member {
                Member::Pool(_, pool) => pool.name().within(cluster),
                Member::Companion(companion) => companion.release_name(cluster),
            };
            (name.to_string(), release.path())
        });
        releases.collect()
    }

    /// Its document, and the path of the block that asks for this release.
    pub fn block_of(&self, found: &FoundRelease) -> Option<(&Node, Path)> {
        let mut names = self.release_names().into_iter();
        let (_, path) = names.find(|(name, _)| name == found.name())?;
        Some((&self.document, path))
    }

    /// Gives its region and its `allow` to the releases that were composed from it, wherever they
    /// lie.
    pub fn tell_outputs(&self, releases: &mut [FoundRelease]) {
        for output in &self.outputs {
            self.tell(&mut releases[*output]);
        }
    }

    fn tell(&self, found: &mut FoundRelease) {
        if let Some(region) = self.request.cluster().region() {
            found.surroundings.region = Some(region.clone());
        }
        found.allowed.extend(self.request.allow());
    }

    fn may_have_composed(&self, found: &FoundRelease) -> bool {
        let cluster = self.request.cluster();
        let written = found.value_of(Key::ManagementCluster);
        written.is_none_or(|it| it == cluster.management_cluster().as_str())
    }
}

/// Gives each release to the nearest request that asks for it.
pub(super) fn match_outputs(requests: &mut [Requested], inventory: &Inventory) {
    if inventory.releases.is_empty() {
        return;
    }
    // A release without a namespace may be that of any request with its name.
    let mut askers = BTreeMap::<(String, Option<String>), Vec<usize>>::new();
    for (position, requested) in requests.iter().enumerate() {
        let namespace = requested.request.cluster().effective_namespace();
        for (name, _) in requested.release_names() {
            for namespace in [Some(namespace.to_string()), None] {
                askers
                    .entry((name.clone(), namespace))
                    .or_default()
                    .push(position);
            }
        }
    }
    for (position, found) in inventory.releases.iter().enumerate() {
        let key = (
            found.name().into(),
            found.release.namespace().map(String::from),
        );
        let askers = askers.get(&key).into_iter().flatten().copied();
        let nearest = askers
            .filter(|asker| requests[*asker].may_have_composed(found))
            .max_by_key(|asker| found.release.root().nearness_to(&requests[*asker].root));
        if let Some(asker) = nearest {
            requests[asker].outputs.push(position);
        }
    }
}

/// No manifest holds the region or an `allow`, so a release takes them from the requests for its
/// cluster in its root.
pub(super) fn tell_neighbours(requests: &[Requested], releases: &mut [FoundRelease]) {
    let mut by_cluster = BTreeMap::<_, Vec<&Requested>>::new();
    // The first region counts, so it is told last.
    for requested in requests.iter().rev() {
        let (namespace, name, _) = requested.request.cluster().identity();
        let key = [&requested.root.name, namespace.as_str(), name.as_str()];
        let of_cluster = by_cluster.entry(key.map(String::from)).or_default();
        of_cluster.push(requested);
    }
    if by_cluster.is_empty() {
        return;
    }
    for found in releases {
        let key = [
            &found.release.root().name,
            found.release.shown_namespace(),
            found.cluster().unwrap_or_default(),
        ];
        for requested in by_cluster.get(&key.map(String::from)).into_iter().flatten() {
            if requested.may_have_composed(found) {
                requested.tell(found);
            }
        }
    }
}

/// The requests of each root, which are composed together.
pub(super) fn by_root(requests: &[Requested]) -> impl Iterator<Item = Vec<&Requested>> {
    let mut groups = BTreeMap::<&str, Vec<&Requested>>::new();
    for requested in requests {
        groups
            .entry(&requested.root.name)
            .or_default()
            .push(requested);
    }
    groups.into_values()
}

/// The objects of requests that share a root.
pub(super) fn compose(group: &[&Requested]) -> Vec<Manifest> {
    let root = Arc::new(Root {
        kind: RootKind::Requested,
        ..group
            .first()
            .map(|it| Root::clone(&it.root))
            .unwrap_or_default()
    });
    let manifests = Composition::unchecked(group.iter().map(|it| &it.request)).manifests();
    manifests.iter().map(|it| it.within(&root)).collect()
}

/// Warns where the manifests beside a request are not what it composes.
pub(super) fn check_outputs(
    requests: &[Requested],
    inventory: &Inventory,
    hidden: &[BlindSpot],
) -> Report {
    let mut report = Report::default();
    for group in by_root(requests) {
        let has_output = |it: &&&Requested| it.is_sound && !it.outputs.is_empty();
        if !group.iter().any(|it| has_output(&it)) {
            continue;
        }
        let composed = Inventory::new(compose(&group));
        let composed: BTreeMap<_, _> = (composed.releases.iter())
            .map(|it| ((it.release.shown_namespace(), it.name()), it))
            .collect();
        for requested in group.iter().filter(has_output) {
            let namespace = requested.request.cluster().effective_namespace();
            let mut outputs = BTreeMap::<&str, Vec<&FoundRelease>>::new();
            for found in requested.outputs.iter().map(|it| &inventory.releases[*it]) {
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
            .map(|it| it.path)
            .filter(|it| it.starts_with("spec"))
            .collect();
        if let Some(first) = paths.first() {
            let screen = Screen::of_objects([written, wanted]);
            let message = format!(
                "Flux applies this {}, and its request gives another {}",
                written.kind_and_name(),
                list(
                    paths
                        .iter()
                        .take(MOST_PATHS_NAMED)
                        .map(|it| screen.path(it))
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
