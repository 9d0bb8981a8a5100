//! What the real tool needs in order to build one folder.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use serde::Serialize;
use serde_json::{Map, Value};

use super::job::Job;
use super::variables::Variables;
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Editor, JsonPaths, Node, to_json, to_value, to_yaml};
use crate::gitops::repository::Repository;
use crate::gitops::repository::artifact::{GapCause, Tree};
use crate::rules::manifest::{Fingerprint, FluxKustomizationView, KustomizationView, Location};

const BUILD_METADATA: &str = "buildMetadata";
/// Has kustomize name the file of each object.
const ORIGIN_ANNOTATIONS: &[&str] = &["originAnnotations"];

/// A folder whose objects only kustomize or Flux can tell.
///
/// Write its files into an empty folder, run one of the two there, and give the output to
/// [`Repository::add_build`]. `docs/repositories.md` has the command lines. The files name no
/// remote base.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Build {
    /// Builds with one id have the same output, in whichever repository.
    pub id: String,
    /// The folder to build, among the files.
    pub folder: String,
    /// The content of each file by its path, which is relative and has no `..`.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The Flux Kustomization to give to Flux, as JSON. Its name is [`Build::NAME`].
    pub flux_kustomization: String,
    /// Whether only Flux can build it. Otherwise kustomize gives the same objects.
    pub needs_flux: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FluxKustomization {
    api_version: &'static str,
    kind: &'static str,
    metadata: BTreeMap<&'static str, &'static str>,
    spec: Value,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct PlainKustomization {
    #[serde(skip_serializing_if = "Option::is_none")]
    api_version: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resources: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    components: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    build_metadata: Vec<&'static str>,
}

impl Build {
    /// The name of the [Flux Kustomization](Self::flux_kustomization).
    pub const NAME: &str = "build";

    /// `flux` is the Flux Kustomization that takes part, with its variables.
    pub(in crate::gitops::repository) fn new(
        job: &Job<'_>,
        flux: Option<(&FluxKustomizationView, &Variables)>,
    ) -> Self {
        let (repository, tree) = (job.repository, &job.tree);
        let mut files = BTreeMap::new();
        for (location, file) in job.contents.places() {
            files.insert(
                location.clone(),
                repository.sources()[*file].bytes().into_owned(),
            );
        }
        for inner in &job.contents.trees {
            for (listed, subtree) in inner.subtrees.iter().filter(|(at, it)| *at != it.folder) {
                files.insert(
                    kustomization_of(listed),
                    link(repository, listed, subtree).into(),
                );
            }
            let rewritten = rewritten(repository, inner, Rc::ptr_eq(inner, tree));
            files.extend(rewritten.map(|(at, text)| (at, text.into())));
        }
        let flux = flux.map(|(flux, variables)| {
            files
                .values_mut()
                .for_each(|content| variables.protect(content));
            let mut spec = flux.transformations().to_value();
            if flux.post_build().is_some() {
                spec.put("postBuild.substitute", to_value(&variables.values));
            }
            spec
        });

        let needs_flux = flux.is_some();
        let flux_kustomization = to_json(&FluxKustomization {
            api_version: Kind::FluxKustomization.api_version(),
            kind: Kind::FluxKustomization.name(),
            metadata: [("name", Self::NAME)].into(),
            spec: flux.unwrap_or_else(|| Map::new().into()),
        });
        let parts = files.iter().map(|(location, content)| {
            Fingerprint::of(location.relative_to(&tree.folder).as_str()).and(content)
        });
        Self {
            id: Fingerprint::of(&flux_kustomization)
                .and_all(parts)
                .to_string(),
            folder: in_copy(&tree.folder),
            files: files
                .into_iter()
                .map(|(at, content)| (in_copy(&at), content))
                .collect(),
            flux_kustomization,
            needs_flux,
        }
    }
}

// The files may hold credentials.
impl fmt::Debug for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Build")
            .field("folder", &self.folder)
            .finish_non_exhaustive()
    }
}

/// A path that stays inside the folder of the copy.
fn in_copy(location: &Location) -> String {
    let steps = location
        .steps()
        .map(|step| if step == ".." { "_" } else { step });
    let path = steps.collect::<Vec<_>>().join("/");
    if path.is_empty() { ".".into() } else { path }
}

fn kustomization_of(folder: &Location) -> Location {
    folder.join(KustomizationView::FILE_NAMES[0])
}

/// A kustomization that does what a symbolic link to the tree's folder does.
fn link(repository: &Repository, from: &Location, to: &Tree) -> String {
    let target = vec![to.folder.relative_to(from).to_string()];
    let kustomization = to
        .kustomization
        .and_then(|it| repository.files[it].kustomization.as_ref());
    to_yaml(
        &if kustomization.is_some_and(KustomizationView::is_component) {
            PlainKustomization {
                api_version: Some("kustomize.config.k8s.io/v1alpha1"),
                kind: Some("Component"),
                components: target,
                ..PlainKustomization::default()
            }
        } else {
            PlainKustomization {
                resources: target,
                ..PlainKustomization::default()
            }
        },
    )
}

/// The kustomization that the copy has in the place of the user's, if it needs one: the top one asks
/// for origins, and none lists a remote base.
fn rewritten(repository: &Repository, tree: &Tree, is_top: bool) -> Option<(Location, String)> {
    let Some(file) = tree.kustomization else {
        let files = tree.places.iter().map(|(location, _)| location);
        let found = files.chain(tree.subtrees.iter().map(|(_, subtree)| &subtree.folder));
        let kustomization = PlainKustomization {
            resources: found
                .map(|it| format!("./{}", it.relative_to(&tree.folder)))
                .collect(),
            build_metadata: ORIGIN_ANNOTATIONS.into(),
            ..PlainKustomization::default()
        };
        return is_top.then(|| (kustomization_of(&tree.folder), to_yaml(&kustomization)));
    };
    let document: &Node = &repository.files[file].kustomization.as_ref()?.0;
    let remote = tree
        .gaps
        .iter()
        .filter(|gap| gap.cause == GapCause::RemoteBase);
    let remote: Vec<&str> = remote.map(|gap| gap.entry.as_str()).collect();
    let mut changes: Vec<(&str, Vec<&str>)> = Vec::new();
    for entry in document.entries() {
        let items = entry.value.items().iter().filter_map(Node::text);
        let (gone, kept): (Vec<&str>, _) = items.partition(|item| remote.contains(item));
        changes.extend((!gone.is_empty()).then_some((&*entry.key, kept)));
    }
    changes.extend(is_top.then(|| (BUILD_METADATA, ORIGIN_ANNOTATIONS.into())));
    changes.first()?;
    let (mut expected, mut editor) = (
        document.to_value(),
        Editor::new(repository.sources()[file].text()),
    );
    for (key, items) in changes {
        editor.rewrite_top_key(document, key, &items);
        expected.as_object_mut()?.insert(key.into(), items.into());
    }
    // A file in flow style cannot be edited by lines.
    let text = editor.finish(std::slice::from_ref(&expected));
    let text = text.or_else(|| (!remote.is_empty()).then(|| to_json(&expected)))?;
    Some((tree.places.first()?.0.clone(), text))
}
