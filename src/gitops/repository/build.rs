//! What the real tool needs in order to build one folder.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};

use super::Repository;
use super::tree::{Contents, Tree};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Editor, JsonPaths, Node, to_json, to_yaml};
use crate::rules::manifest::{Fingerprint, KustomizationView, Location};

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

    /// `flux` is the `spec` of the Flux Kustomization, if one takes part.
    pub(super) fn new(
        repository: &Repository,
        tree: &Tree,
        contents: &Contents,
        flux: Option<Value>,
    ) -> Self {
        let mut files = BTreeMap::new();
        for file in contents.files() {
            let content = repository.sources()[file].bytes().into_owned();
            files.insert(repository.files[file].location.clone(), content);
        }
        for (listed, subtree) in contents.trees.iter().flat_map(|tree| &tree.subtrees) {
            if *listed != subtree.folder {
                files.insert(
                    kustomization_of(listed),
                    link(repository, listed, subtree).into(),
                );
            }
        }
        files.extend(top_kustomization(repository, tree).map(|(at, text)| (at, text.into())));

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

/// The folder's kustomization, asking for origins. It is `None` if the user's own cannot be edited.
fn top_kustomization(repository: &Repository, tree: &Tree) -> Option<(Location, String)> {
    let Some(file) = tree.kustomization else {
        let files = tree
            .resources
            .iter()
            .map(|file| &repository.files[*file].location);
        let found = files.chain(tree.subtrees.iter().map(|(_, subtree)| &subtree.folder));
        let kustomization = PlainKustomization {
            resources: found
                .map(|it| format!("./{}", it.relative_to(&tree.folder)))
                .collect(),
            build_metadata: ORIGIN_ANNOTATIONS.into(),
            ..PlainKustomization::default()
        };
        return Some((kustomization_of(&tree.folder), to_yaml(&kustomization)));
    };
    let document: &Node = &repository.files[file].kustomization.as_ref()?.0;
    let mut expected = document.to_value();
    expected.put(BUILD_METADATA, ORIGIN_ANNOTATIONS.into());
    let mut editor = Editor::new(repository.sources()[file].text());
    editor.rewrite_top_key(document, BUILD_METADATA, &ORIGIN_ANNOTATIONS);
    Some((
        repository.files[file].location.clone(),
        editor.finish(&[expected])?,
    ))
}
