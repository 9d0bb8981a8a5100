//! Sorts the documents of many files into requests, manifests and the unrelated, and checks them.

use super::claims::Claims;
use super::releases::check_inventory;
use super::requests::read_request;
use crate::contract::{Key, POOL_CHART};
use crate::findings::{Code, Findings, Report};
use crate::kubernetes::Kind;
use crate::manifest::{Inventory, Manifest};
use crate::request::Request;
use crate::yaml::{Node, Source};

/// Checks requests and manifests together, and finds names that collide between them.
///
/// Among manifests, and in the lists that `kubectl get` prints, it finds the releases of pools and
/// their companions. It joins each to its OCIRepository, merges `valuesFrom` as Flux does, and
/// applies the rules of a request. It passes over unrelated manifests, SOPS files, Helm templates
/// and values with `${VAR}`.
///
/// # Examples
///
/// ```
/// use gpu_pool_composer::{Code, Source, check};
///
/// let pinned = std::fs::read_to_string("fixtures/expected/minimal.yaml")?;
/// assert!(check(&[Source::new("pool.yaml", &pinned)]).is_empty());
///
/// let floating = pinned.replace("tag: 0.8.0", "semver: 0.x");
/// let findings = check(&[Source::new("pool.yaml", floating)]);
/// assert_eq!(findings[0].code, Code::FloatingVersion);
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn check(sources: &[Source]) -> Findings {
    Documents::read_and_check(sources).report.finish(sources)
}

pub(crate) struct Documents {
    /// Each request, faulty or not, beside its tree.
    pub requests: Vec<(Request, Node)>,
    pub inventory: Inventory,
    pub report: Report,
}

impl Documents {
    /// The report is about the files and the requests. The manifests are not checked.
    pub fn read(sources: &[Source]) -> Self {
        Self::read_claiming(sources, &mut Claims::among(sources))
    }

    pub fn read_and_check(sources: &[Source]) -> Self {
        let mut claims = Claims::among(sources);
        let mut documents = Self::read_claiming(sources, &mut claims);
        documents
            .report
            .append(check_inventory(&documents.inventory, sources, &mut claims));
        documents
    }

    fn read_claiming(sources: &[Source], claims: &mut Claims<'_>) -> Self {
        let mut requests = Vec::new();
        let mut manifests = Vec::new();
        let mut report = Report::default();
        for (file, source) in sources.iter().enumerate() {
            for document in parse(source, file, &mut report) {
                let document = Manifest::new(document);
                if document.kind_name().is_some() && document.node.get("pools").is_none() {
                    manifests.extend(document.flattened().into_iter().filter(is_of_interest));
                } else if is_request(&document, source) {
                    let (request, of_request) = read_request(&document.node, claims);
                    report.append(of_request);
                    requests.extend(request.map(|request| (request, document.node)));
                }
            }
        }
        Self {
            requests,
            inventory: Inventory::new(manifests, sources),
            report,
        }
    }
}

fn is_of_interest(manifest: &Manifest) -> bool {
    Inventory::KINDS.iter().any(|kind| manifest.has_kind(*kind))
}

/// A file that does not parse is an error if it was named or seems related to pools, and otherwise
/// at most a warning.
fn parse(source: &Source, file: usize, report: &mut Report) -> Vec<Node> {
    let mut faults = Report::default();
    let documents = faults.parse(source, file);
    if faults.is_empty() {
        return documents;
    }
    let is_blank = faults
        .drafts()
        .iter()
        .all(|fault| fault.code == Code::EmptyInput);
    if seems_a_template(source) || (is_blank && source.is_discovered()) {
        return documents;
    }
    for fault in faults.drafts_mut() {
        fault.warn_only_if(source.is_discovered() && !seems_related(source.text()));
    }
    report.append(faults);
    documents
}

fn seems_a_request(text: &str) -> bool {
    text.contains("controlPlaneVersion") && text.contains("pools")
}

fn seems_a_template(source: &Source) -> bool {
    let text = source.text();
    text.contains("{{")
        && (source.is_discovered() || (text.contains("kind:") && !seems_a_request(text)))
}

fn seems_related(text: &str) -> bool {
    let telltales = [
        POOL_CHART,
        Key::MachineImage.name(),
        Kind::VultrCluster.name(),
    ];
    seems_a_request(text) || telltales.iter().any(|word| text.contains(word))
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
