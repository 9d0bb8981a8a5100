//! Flux's Kustomization, and the ArtifactGenerator that may rearrange the files which it reads.

use super::object::view;
use super::{Applier, Fingerprint, Listed, Location, Manifest, Purpose, SourceReference, View};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Entry, Node};

/// The keys of `spec` that change the objects, beside `postBuild`.
const TRANSFORMING_KEYS: [&str; 10] = [
    "commonMetadata",
    "components",
    "ignoreMissingComponents",
    "images",
    "namePrefix",
    "nameSuffix",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "targetNamespace",
];

view! {
    /// Has Flux apply one path of a source.
    pub(crate) struct FluxKustomizationView: Kind::FluxKustomization;
}

view! {
    /// Copies folders of a repository into artifacts.
    pub(crate) struct ArtifactGeneratorView: Kind::ArtifactGenerator;
}

pub(crate) fn flux_kustomizations<'a>(
    manifests: impl IntoIterator<Item = &'a Manifest>,
) -> impl Iterator<Item = FluxKustomizationView> {
    let manifests = manifests
        .into_iter()
        .filter(|manifest| manifest.is(Kind::FluxKustomization));
    manifests.cloned().map(FluxKustomizationView::of)
}

impl FluxKustomizationView {
    pub const PATH: &str = "spec.path";

    /// Its path, which is empty for the top of its source.
    pub fn path(&self) -> Location {
        Location::default().join(self.node.text_at(Self::PATH).unwrap_or_default())
    }

    pub fn source(&self) -> Option<SourceReference<'_>> {
        self.source_reference("spec.sourceRef")
    }

    /// The part of `spec` that changes the objects, without `postBuild`.
    pub fn transformations(&self) -> Node {
        let spec = self.node.at("spec").cloned().unwrap_or_default();
        let is_set = |key: &str| spec.get(key).is_some_and(|value| !value.is_blank());
        let kept = spec
            .entries()
            .iter()
            .filter(|entry| TRANSFORMING_KEYS.contains(&&*entry.key) && is_set(&entry.key));
        Node::map(kept.cloned().collect(), spec.span)
    }

    pub fn components(&self) -> impl Iterator<Item = Listed> {
        let entries = self.node.items_at("spec.components").iter();
        entries.filter_map(|entry| Listed::new(entry, Purpose::Resource))
    }

    pub fn ignores_missing_components(&self) -> bool {
        self.node.property("spec.ignoreMissingComponents").is_on()
    }

    pub fn post_build(&self) -> Option<&Node> {
        self.node.at("spec.postBuild")
    }

    /// The variables that it sets itself. They beat all others.
    pub fn variables(&self) -> &[Entry] {
        let variables = self.node.at("spec.postBuild.substitute");
        variables.map_or(&[], Node::entries)
    }

    /// The kind and name of each object that holds more variables. A later one wins.
    pub fn variable_holders(&self) -> impl Iterator<Item = (&str, &str)> {
        let entries = self.node.items_at("spec.postBuild.substituteFrom").iter();
        entries.filter_map(|entry| entry.text_at("kind").zip(entry.text_at("name")))
    }

    pub fn applier(&self) -> Applier {
        let prunes = self.node.property("spec.prune").is_on();
        let source = self
            .source()
            .map(|source| (source.kind, source.namespace, source.name));
        let cluster = self.node.at("spec.kubeConfig").cloned().unwrap_or_default();
        Applier {
            name: format!("{}/{}", self.shown_namespace(), self.shown_name()),
            prunes,
            deletes_on_removal: match self.node.text_at("spec.deletionPolicy") {
                Some("Delete" | "WaitForTermination") => true,
                Some("Orphan") => false,
                _ => prunes,
            },
            route: Fingerprint::of(format!("{source:?}")).and_node(&cluster),
        }
    }

    /// All that decides which objects it applies, and where.
    pub fn fingerprint(&self) -> Fingerprint {
        let applier = self.applier();
        Fingerprint::of(applier.name)
            .and(applier.route)
            .and(self.path().as_str())
            .and_node(&self.transformations())
            .and_node(&self.post_build().cloned().unwrap_or_default())
    }
}

impl ArtifactGeneratorView {
    /// The folder of the repository that becomes `path` in the artifact of this name.
    pub fn origin_of(&self, artifact: &str, path: &Location) -> Option<Location> {
        let mut artifacts = self.node.items_at("spec.artifacts").iter();
        let artifact = artifacts.find(|it| it.text_at("name") == Some(artifact))?;
        // A later copy overwrites an earlier one.
        artifact.items_at("copy").iter().rev().find_map(|copy| {
            let from = without_alias(copy.text_at("from")?.strip_suffix("**")?);
            let to = without_alias(copy.text_at("to")?);
            let rest = path.is_within(&to).then(|| path.relative_to(&to))?;
            Some(from.join(rest.as_str()))
        })
    }
}

/// The path in `@alias/path`.
fn without_alias(address: &str) -> Location {
    Location::default().join(address.split_once('/').map_or("", |(_, path)| path))
}
