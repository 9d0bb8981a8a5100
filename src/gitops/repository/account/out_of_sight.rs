//! Decides which of the routes that lead out of sight count as a pool's.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ledger::Ledger;
use super::stakes::{Releases, Stake};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Node, Span};
use crate::gitops::repository::ground::{Standing, Tie};
use crate::gitops::repository::routes::DeadEnd;
use crate::gitops::repository::telltales::{may_be_same, speaks_of_gpus};
use crate::gitops::repository::{BlindSpot, Notice};
use crate::model::request::Role;
use crate::rules::manifest::{Fingerprint, Location, Manifest, Reach, comparable};

/// The parts of a Flux Kustomization that say what others it waits for, and not what it applies.
const ABOUT_OTHERS: [&str; 3] = ["dependsOn", "healthCheckExprs", "healthChecks"];
/// The keys under which Flux, Argo CD and others name a folder of a repository.
const PATH_KEYS: [&str; 2] = ["chart", "path"];

impl Ledger<'_> {
    pub fn weigh_dead_ends(&mut self, dead_ends: Vec<DeadEnd>, stakes: &[Stake]) {
        let (mut with_pool, mut lacking_inputs) = (BTreeSet::new(), BTreeSet::new());
        for stake in stakes {
            let root = &stake.standing.object.root().name;
            with_pool.insert(root);
            lacking_inputs.extend(stake.lacks_inputs.then_some(root));
        }
        let folders = self.unreached_folders();
        for end in dead_ends
            .into_iter()
            .filter(|it| it.object.root().reach == Reach::Given)
        {
            let (object, root) = (&end.object, &end.object.root().name);
            let speaks = match object.is(Kind::FluxKustomization) {
                true => self.speaks_of_gpus(object),
                // Beside a pool that is at hand, the patches and variables are taken to be that one's.
                false => {
                    let applier_speaks = || {
                        self.catalog
                            .applier_of(object)
                            .is_some_and(|it| self.speaks_of_gpus(it))
                    };
                    speaks_of_gpus(object.shown_name())
                        || (!with_pool.contains(root)
                            && (end.is_patched_for_gpus || applier_speaks()))
                }
            };
            let may_supply_pool =
                !object.is(Kind::FluxKustomization) && lacking_inputs.contains(root);
            if speaks || may_supply_pool || names_folder(object, &folders) {
                let notice = if speaks {
                    Notice::Always
                } else {
                    Notice::IfChanged
                };
                self.enter_route(&end.object, end.spot.noticed(notice));
            }
        }
        let others = self
            .catalog
            .objects
            .iter()
            .filter(|it| it.root().reach == Reach::Given);
        for object in others.filter(|it| {
            !it.is(Kind::FluxKustomization)
                && !it.has_kind(Kind::ResourceSet)
                && names_folder(it, &folders)
        }) {
            let spot = BlindSpot::new(
                object.to_string(),
                &Arc::new(object.root().clone()),
                object.node.span,
                Fingerprint::default(),
            );
            let cause = format!("{} names a folder that has a pool", object.kind_and_name());
            self.enter_route(
                object,
                spot.because(cause, "review what it applies")
                    .noticed(Notice::IfChanged),
            );
        }
    }

    /// A chart that is kept in the repository changes without any object changing.
    pub fn weigh_local_chart(&mut self, stake: &Stake) {
        let (repository, release) = (self.repository, &stake.standing.object);
        let paths = stake.objects.iter().flat_map(|it| {
            ["spec.chart.spec.chart", "spec.chart"].map(|path| it.node.text_at(path))
        });
        for folder in paths
            .flatten()
            .filter(|path| path.contains('/'))
            .map(|path| repository.top.join(path))
        {
            if let Some(chart) = repository.file_at(&folder.join("Chart.yaml")) {
                let contents = repository
                    .files_below(&folder)
                    .map(|file| repository.content_of(file));
                let root = Arc::new(release.root().clone());
                let spot = BlindSpot::new(
                    format!("chart of {release}"),
                    &root,
                    Span::of_file(chart),
                    Fingerprint::default().and_all(contents),
                );
                let mut spot = spot
                    .because(
                        "its chart lies in this repository",
                        "review the chart's change",
                    )
                    .noticed(Notice::Never);
                spot.concern(Notice::IfChanged, &stake.releases);
                self.spots.push(spot);
            }
        }
    }

    pub fn enter_route(&mut self, object: &Manifest, mut spot: BlindSpot) {
        let standing = Standing::new(object, false);
        let releases: Releases = spot
            .releases
            .iter()
            .filter(|it| it.0 == Role::Pool)
            .cloned()
            .collect();
        self.enter(&standing, &releases);
        spot.add_anchor(standing);
        self.spots.push(spot);
    }

    /// Whether a Flux Kustomization, its source, its variables or the name of its maker do.
    fn speaks_of_gpus(&self, flux: &Manifest) -> bool {
        let spec = flux
            .node
            .at("spec")
            .map(|it| it.with_keys(|key| !ABOUT_OTHERS.contains(&key)));
        let maker = self.catalog.maker_of(flux).map_or("", Manifest::shown_name);
        let own = format!("{flux} {maker} {}", spec.unwrap_or_default().to_value());
        let feeds = |tie: Tie| matches!(tie, Tie::Source | Tie::Variables | Tie::Namer);
        let ground = self.catalog.ground_of(&Standing::new(flux, false), feeds);
        speaks_of_gpus(&own)
            || ground
                .iter()
                .filter_map(|it| it.found.as_ref())
                .any(|found| {
                    let unseen = found
                        .object
                        .root()
                        .blind_spot
                        .and_then(|it| self.unseen.get(it));
                    let overlay = unseen
                        .and_then(|it| it.overlay.as_ref())
                        .filter(|_| found.object.holds_values());
                    overlay.is_some_and(|it| it.speaks_of_gpus)
                        || speaks_of_gpus(&plain_words(&found.object))
                })
    }

    /// The folders of the pools that no route reaches, and of their kustomizations, as a Flux path
    /// would name them.
    pub fn unreached_folders(&self) -> BTreeSet<Location> {
        let files = self.unreached.iter().flat_map(|it| &it.files);
        let folders = files.map(|(file, _)| {
            self.anchor
                .join(file.as_str())
                .folder()
                .relative_to(&self.repository.top)
        });
        folders
            .filter(|folder| *folder != Location::default())
            .collect()
    }
}

/// Its text less whatever is encrypted, since long ciphertext spells any short word by chance.
fn plain_words(object: &Manifest) -> String {
    let text = comparable(object).to_string();
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/' | '='));
    let is_ciphertext = |word: &str| {
        word.len() >= 24 && word.contains(char::is_uppercase) && word.contains(char::is_lowercase)
    };
    words
        .filter(|word| !is_ciphertext(word))
        .collect::<Vec<_>>()
        .join(" ")
}

fn names_folder(object: &Manifest, folders: &BTreeSet<Location>) -> bool {
    if folders.is_empty() {
        return false;
    }
    let entries = object
        .node
        .descendants()
        .into_iter()
        .flat_map(Node::entries);
    let paths = entries
        .filter(|it| PATH_KEYS.contains(&&*it.key))
        .filter_map(|it| it.value.text());
    paths.filter(|path| !path.starts_with('/')).any(|path| {
        let path = Location::default().join(path);
        let is_open = path.as_str().contains("${") && object.is(Kind::FluxKustomization);
        folders.contains(&path)
            || (is_open
                && folders
                    .iter()
                    .flat_map(Location::ancestors)
                    .any(|it| may_be_same(path.as_str(), it.as_str())))
    })
}
