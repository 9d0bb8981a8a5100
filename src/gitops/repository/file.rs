//! One file, sorted into what may matter to a pool.

use super::telltales::{POOL_KINDS, mentions_pool_kind};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Node, ParseError, Source};
use crate::model::contract::Key;
use crate::rules::manifest::{HelmReleaseView, KustomizationView, Location, Manifest};

/// Lists what Flux leaves out of a source.
pub(super) const IGNORE_FILE: &str = ".sourceignore";

/// The kinds that are kept, beside releases and Flux's sources.
const KINDS: [Kind; 6] = [
    Kind::ConfigMap,
    Kind::Secret,
    Kind::VultrCluster,
    Kind::ArtifactGenerator,
    Kind::ResourceSet,
    Kind::ResourceSetInputProvider,
];

pub(super) struct File {
    pub location: Location,
    /// Only those that may matter.
    pub manifests: Vec<Manifest>,
    pub requests: Vec<Node>,
    pub is_kustomization: bool,
    /// It is set if that can be read.
    pub kustomization: Option<KustomizationView>,
    pub has_manifest: bool,
    /// Whether a document has `cluster` and `pools`, whatever is in them.
    has_keys_of_request: bool,
    pub is_blank: bool,
    /// Why it has no documents.
    pub fault: Option<ParseError>,
}

impl File {
    /// Reads source number `number`.
    pub fn read(location: Location, source: &Source, number: usize) -> Self {
        let (documents, fault) = match source.documents(number) {
            _ if location.name() == IGNORE_FILE => (Vec::new(), None),
            Ok(documents) if documents.iter().any(|it| is_applied(it, &location)) => {
                match source.control_character(number) {
                    Some(fault) => (Vec::new(), Some(fault)),
                    None => (documents, None),
                }
            }
            Ok(documents) => (documents, None),
            Err(fault) => (Vec::new(), Some(fault)),
        };
        // People do save a Flux Kustomization under this name.
        let is_flux = |it: &Node| Manifest::new(it.clone()).is(Kind::FluxKustomization);
        let mut file = Self {
            is_kustomization: KustomizationView::FILE_NAMES.contains(&location.name())
                && !documents.iter().any(is_flux),
            location,
            manifests: Vec::new(),
            requests: Vec::new(),
            kustomization: None,
            has_manifest: false,
            has_keys_of_request: (documents.iter())
                .any(|it| it.get("cluster").is_some() && it.get("pools").is_some()),
            is_blank: documents.is_empty() && fault.is_none(),
            fault,
        };
        if file.is_kustomization && file.fault.is_none() && documents.len() <= 1 {
            let empty = || Node::map(Vec::new(), Default::default());
            let document = documents.first().cloned().unwrap_or_else(empty);
            file.kustomization = Some(KustomizationView(document));
        }
        let may_embed = mentions_pool_kind(source.text());
        for document in documents.into_iter().map(Manifest::new) {
            if document.is_wholly_encrypted() {
                // Only its keys can be read.
                file.has_manifest |= document.kind_name().is_some();
                let keys = [
                    HelmReleaseView::CHART_REF,
                    HelmReleaseView::CHART_TEMPLATE,
                    "pools",
                ];
                let may_be_pool = keys.iter().any(|key| document.node.at(*key).is_some());
                file.manifests.extend(may_be_pool.then_some(document));
            } else if is_manifest(&document) {
                file.has_manifest = true;
                let objects = document.flattened().into_iter();
                file.manifests.extend(objects.filter(|object| {
                    may_matter(object) || (may_embed && embeds_pool_kind(&object.node))
                }));
            } else if !file.is_kustomization && is_request(&document, source) {
                file.requests.push(document.node);
            }
        }
        file
    }

    /// A request that is broken or encrypted must not be skipped in silence.
    pub fn may_have_request(&self, source: &Source) -> bool {
        let has_pools = |text: &str| {
            let mut starts = text.match_indices("pools").map(|(start, _)| &text[..start]);
            starts.any(|before| before.is_empty() || before.ends_with(['\n', '"']))
        };
        let is_broken = || {
            self.fault.is_some()
                && source.may_say(|text| has_pools(text) && text.contains("cluster"))
        };
        !self.requests.is_empty() || self.has_keys_of_request || is_broken()
    }

    /// Whether it may give an object that matters.
    pub fn has_content(&self) -> bool {
        !self.manifests.is_empty() || self.fault.is_some()
    }
}

/// The manifests that may matter, whether or not anything applies them.
pub(crate) fn manifests_in(sources: &[Source]) -> Vec<Manifest> {
    let files = sources.iter().enumerate();
    files
        .flat_map(|(number, source)| File::read(Location::default(), source, number).manifests)
        .collect()
}

/// Whether kubectl or kustomize is to read the document.
fn is_applied(document: &Node, location: &Location) -> bool {
    is_manifest(&Manifest::new(document.clone()))
        || KustomizationView::FILE_NAMES.contains(&location.name())
}

fn is_manifest(document: &Manifest) -> bool {
    let has_type = document.kind_name().is_some() || document.resembles(Kind::HelmRelease);
    has_type && document.node.get("pools").is_none()
}

fn may_matter(object: &Manifest) -> bool {
    KINDS.iter().any(|kind| object.has_kind(*kind))
        || object.is(Kind::FluxKustomization)
        || object.is(Kind::Cluster)
        || object.is(Kind::KubeadmControlPlane)
        || object.resembles(Kind::HelmRelease)
        || object.is_flux_source()
}

/// Whether a HelmRelease or a VultrCluster lies inside it, as a tree or as text.
pub(super) fn embeds_pool_kind(object: &Node) -> bool {
    let is_one = |node: &&Node| match node.text() {
        Some(text) => {
            mentions_pool_kind(text) && text.contains("apiVersion") && text.contains("spec")
        }
        None => {
            let is_kind = |kind: &Kind| node.text_at("kind") == Some(kind.name());
            POOL_KINDS.iter().any(is_kind) && node.get("spec").is_some()
        }
    };
    object.descendants().iter().skip(1).any(is_one)
}

/// A file that the user named is a request if it is nothing else. In a folder, a document must look
/// like one.
fn is_request(document: &Manifest, source: &Source) -> bool {
    let node = &document.node;
    let has_pool = node
        .items_at("pools")
        .iter()
        .any(|pool| pool.get(Key::MachineImage.name()).is_some());
    let looks_like_one = has_pool || node.at("cluster.controlPlaneVersion").is_some();
    // A kustomization needs no `kind`.
    let is_kustomization = node.get("resources").is_some();
    !document.is_encrypted() && (looks_like_one || !(source.is_discovered() || is_kustomization))
}
