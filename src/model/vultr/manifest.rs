//! Reads the `VultrCluster` of a file.

use serde_json::Value;

use super::{VultrClusterSpec, VultrClusterStatus, check_manifest};
use crate::base::decode::Dialect;
use crate::base::findings::{Code, Findings, Report};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Node, Source};

/// A `VultrCluster` that passed every check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VultrCluster {
    /// What is asked for.
    pub spec: VultrClusterSpec,
    /// What Modelplane reports, if the manifest has it.
    pub status: Option<VultrClusterStatus>,
    /// What may not work as meant.
    pub warnings: Findings,
}

impl VultrCluster {
    /// Reads the only `VultrCluster` of a file.
    ///
    /// # Errors
    ///
    /// Returns every fault of the manifest. A file with no `VultrCluster`, or several, is refused
    /// too.
    ///
    /// # Examples
    ///
    /// ```
    /// use gpu_pool_composer::Source;
    /// use gpu_pool_composer::vultr::VultrCluster;
    ///
    /// let manifest = Source::new("cluster.yaml", std::fs::read("fixtures/vultr-cluster.yaml")?);
    /// let cluster = VultrCluster::read(&manifest)?;
    /// assert_eq!(cluster.spec.node_pools().len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read(source: &Source) -> Result<Self, Findings> {
        let file = ClusterFile::read(source)?;
        let checked = check_manifest(file.cluster(), Dialect::MANIFEST);
        let findings = checked
            .report
            .located(file.cluster())
            .finish(std::slice::from_ref(source));
        match checked.spec {
            Some(spec) if !findings.has_errors() => Ok(Self {
                spec,
                status: checked.status,
                warnings: findings,
            }),
            _ => Err(findings),
        }
    }
}

/// A file with exactly one `VultrCluster` among its documents.
pub(super) struct ClusterFile {
    documents: Vec<Node>,
    position: usize,
}

impl ClusterFile {
    pub fn read(source: &Source) -> Result<Self, Findings> {
        let mut report = Report::default();
        let documents = report.parse(source, 0);
        let is_cluster = |position: &usize| {
            documents[*position].text_at("kind") == Some(Kind::VultrCluster.name())
        };
        let positions: Vec<usize> = (0..documents.len()).filter(is_cluster).collect();
        if let [position] = positions[..] {
            return Ok(Self {
                documents,
                position,
            });
        }
        if let Some(first) = documents.first() {
            report
                .error(
                    Code::InvalidValue,
                    "kind",
                    format!("the file has {} VultrClusters", positions.len()),
                )
                .help("give a file with exactly one")
                .at(first.span);
        }
        Err(report.finish(std::slice::from_ref(source)))
    }

    pub fn cluster(&self) -> &Node {
        &self.documents[self.position]
    }

    /// The file's documents, with another cluster in the place of its own.
    pub fn with_cluster(&self, cluster: Value) -> Vec<Value> {
        let mut documents: Vec<Value> = self.documents.iter().map(Node::to_value).collect();
        documents[self.position] = cluster;
        documents
    }
}
