//! Sorts the documents of many files into requests, manifests and the unrelated.

use super::{Inventory, Manifest, rules};
use crate::contract::POOL_CHART;
use crate::findings::{Finding, Findings};
use crate::request::{Claims, Request};
use crate::vultr;
use crate::yaml::{Node, Source};

/// The kinds that a release is made of, and those that are checked beside releases.
const KINDS: [&str; 5] = ["HelmRelease", "OCIRepository", "Secret", "ConfigMap", vultr::KIND];

pub(crate) struct Documents<'a> {
    pub requests: Vec<(Request, Node)>,
    pub inventory: Inventory,
    /// Those of the files and the requests; of the manifests too after [`Self::check_manifests`].
    pub findings: Findings,
    sources: &'a [Source],
    claims: Claims<'a>,
}

impl<'a> Documents<'a> {
    pub fn read(sources: &'a [Source]) -> Self {
        let (mut requests, mut manifests, mut findings, mut claims) =
            (Vec::new(), Vec::new(), Findings::default(), Claims::among(sources));
        for (file, source) in sources.iter().enumerate() {
            for document in parse(source, file, &mut findings) {
                if document.text_at("kind").is_some() && document.get("pools").is_none() {
                    collect(document, String::new(), &mut manifests);
                } else if is_request(&document, source) {
                    let (request, found) = Request::from_node(&document, &mut claims);
                    findings.append(found);
                    requests.extend(request.map(|request| (request, document)));
                }
            }
        }
        Self { requests, inventory: Inventory::new(manifests, sources), findings, sources, claims }
    }

    pub fn check_manifests(&mut self) {
        self.findings.append(rules::check_all(&self.inventory, self.sources, &mut self.claims));
    }
}

fn parse(source: &Source, file: usize, findings: &mut Findings) -> Vec<Node> {
    let mut found = Findings::default();
    let documents = found.parse(source, file);
    if found.is_empty() {
        return documents;
    }
    let text = source.text();
    let is_request = text.contains("controlPlaneVersion") && text.contains("pools");
    let is_template = text.contains("{{") && (source.is_discovered() || (text.contains("kind:") && !is_request));
    let is_related = is_request || [POOL_CHART, "machineImage", vultr::KIND].iter().any(|word| text.contains(word));
    let is_blank = found.iter().all(|finding| finding.code == crate::findings::Code::EmptyInput);
    let is_passed_over = is_template || (is_blank && source.is_discovered());
    for mut finding in found.into_iter().filter(|_| !is_passed_over) {
        Finding::soften_if(&mut finding, source.is_discovered() && !is_related);
        findings.push(finding);
    }
    documents
}

/// A file that the user named is a request if it is nothing else. In a folder, a document must look like one.
fn is_request(document: &Node, source: &Source) -> bool {
    let has_pool = document.items_at("pools").iter().any(|pool| pool.get("machineImage").is_some());
    let looks_like_one = has_pool || document.at("cluster.controlPlaneVersion").is_some();
    // A kustomization needs no `kind`.
    let is_named = !source.is_discovered() && document.get("resources").is_none();
    document.get("sops").is_none() && (looks_like_one || is_named)
}

fn collect(node: Node, prefix: String, manifests: &mut Vec<Manifest>) {
    match node.text_at("kind") {
        Some(kind) if kind.ends_with("List") => {
            for (index, item) in node.items_at("items").iter().enumerate() {
                collect(item.clone(), format!("{prefix}items[{index}]."), manifests);
            }
        }
        Some(kind) if KINDS.contains(&kind) => manifests.push(Manifest { node, prefix }),
        _ => {}
    }
}
