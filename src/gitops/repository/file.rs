//! One file, sorted into manifests, requests and the rest.

use super::instance::instance_of_values;
use super::telltales::{embeds_pool_kind, mentions_pool, writes_pool};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Node, ParseError, Source, Span};
use crate::model::contract::Key;
use crate::rules::manifest::{HelmReleaseView, KustomizationView, Location, Manifest};

/// Lists what Flux leaves out of a source.
pub(super) const IGNORE_FILE: &str = ".sourceignore";

/// The endings of Terraform's, Pulumi's and Helm's programs, which are searched for a pool and not parsed.
const PROGRAM_ENDINGS: [&str; 10] = [
    "tf", "tofu", "tfvars", "tpl", "ts", "js", "py", "go", "cs", "java",
];

#[derive(Default)]
pub(super) struct File {
    pub location: Location,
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
    /// Why Flux would read other documents from it than we do.
    pub misreading: Option<ParseError>,
    /// The first document that is no object with a kind and a name.
    pub stray: Option<Span>,
    /// Whether it is a program of another tool that installs a pool.
    pub installs_pool: bool,
}

impl File {
    /// Reads source number `number`.
    pub fn read(location: Location, source: &Source, number: usize) -> Self {
        let mut file = Self {
            location,
            ..Self::default()
        };
        if file.location.name() == IGNORE_FILE {
            return file;
        } else if source.is_discovered() && file.is_program() {
            file.installs_pool = source.may_say(writes_pool);
            return file;
        }
        let documents = file.documents(source, number);
        // People do save a Flux Kustomization under this name.
        let is_flux = |it: &Node| Manifest::new(it.clone()).is(Kind::FluxKustomization);
        file.is_kustomization = file.has_name_of_kustomization() && !documents.iter().any(is_flux);
        file.is_blank = documents.is_empty() && file.fault.is_none();
        if file.is_kustomization && file.fault.is_none() && documents.len() <= 1 {
            let empty = || Node::map(Vec::new(), Span::default());
            let document = documents.first().cloned().unwrap_or_else(empty);
            file.kustomization = Some(KustomizationView(document));
        }
        if !file.is_kustomization {
            for document in documents {
                file.add(Manifest::new(document), source);
            }
        }
        file
    }

    fn documents(&mut self, source: &Source, number: usize) -> Vec<Node> {
        let documents = source.documents(number).unwrap_or_else(|fault| {
            self.fault = Some(fault);
            Vec::new()
        });
        let is_applied =
            |it: &Node| is_manifest(&Manifest::new(it.clone())) || self.has_name_of_kustomization();
        if documents.iter().any(is_applied) {
            self.fault = source.control_character(number);
            self.misreading = source.misreading(number, &documents);
        }
        if self.fault.is_some() {
            Vec::new()
        } else {
            documents
        }
    }

    fn add(&mut self, document: Manifest, source: &Source) {
        let node = &document.node;
        self.has_keys_of_request |= node.get("cluster").is_some() && node.get("pools").is_some();
        if document.is_wholly_encrypted() {
            // Only its keys can be read.
            self.has_manifest |= document.kind_name().is_some();
            let keys = [
                HelmReleaseView::CHART_REF,
                HelmReleaseView::CHART_TEMPLATE,
                "pools",
            ];
            let may_be_pool = keys.iter().any(|key| node.at(*key).is_some());
            self.manifests.extend(may_be_pool.then_some(document));
        } else if is_manifest(&document) {
            self.has_manifest = true;
            for object in document.flattened() {
                let is_whole = object.kind_name().is_some() && object.name().is_some();
                self.stray = self.stray.or((!is_whole).then_some(object.node.span));
                self.manifests.push(object);
            }
        } else {
            self.stray = self.stray.or((!node.is_blank()).then_some(node.span));
            if is_request(&document, source) {
                return self.requests.push(document.node);
            }
            self.installs_pool |= mentions_pool(source.text()) && embeds_pool_kind(node);
            self.manifests.extend(instance_of_values(node));
        }
    }

    pub fn is_program(&self) -> bool {
        let ending = self.location.name().rsplit_once('.');
        ending.is_some_and(|(_, ending)| PROGRAM_ENDINGS.contains(&ending))
    }

    pub fn has_name_of_kustomization(&self) -> bool {
        KustomizationView::FILE_NAMES.contains(&self.location.name())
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

    /// Whether it may give an object.
    pub fn has_content(&self) -> bool {
        !self.manifests.is_empty() || self.fault.is_some()
    }
}

/// The manifests that a pool's own checks look at, whether or not anything applies them.
pub(crate) fn manifests_in(sources: &[Source]) -> Vec<Manifest> {
    let files = sources.iter().enumerate();
    files
        .flat_map(|(number, source)| File::read(Location::default(), source, number).manifests)
        .filter(is_checked)
        .collect()
}

fn is_manifest(document: &Manifest) -> bool {
    let has_type = document.kind_name().is_some() || document.resembles(Kind::HelmRelease);
    has_type && document.node.get("pools").is_none()
}

/// Whether it is a release, what a release refers to, or a cluster.
pub(super) fn is_checked(object: &Manifest) -> bool {
    object.holds_values()
        || object.has_kind(Kind::VultrCluster)
        || object.is(Kind::Cluster)
        || object.is(Kind::KubeadmControlPlane)
        || object.resembles(Kind::HelmRelease)
        || object.is_flux_source()
        || object.is_wholly_encrypted()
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
