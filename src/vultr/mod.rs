//! Modelplane's `VultrCluster`: its typed spec and status, its rules, and adding a GPU node pool to one.
//!
//! [`check`](crate::check) and [`plan`](crate::plan::plan) recognise the kind as well.

mod add;
mod plans;
mod rules;
mod spec;

pub use add::{AddedPool, NewVultrPool, add_pool};
pub(crate) use rules::{check_node, fill_defaults};
pub use spec::{
    ClusterSecret, Credentials, CredentialsType, Gpu, NodeCount, NodePool, NodePoolName, NodePoolRole, NonEmptyLabel,
    PlanId, Region, SecretType, ShortText, VkeVersion, VultrClusterSpec, VultrClusterStatus,
};

use crate::findings::{Code, Findings};
use crate::record::Dialect;
use crate::yaml::{Node, Source};

pub(crate) const GROUP: &str = "infrastructure.modelplane.ai";
pub(crate) const KIND: &str = "VultrCluster";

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
    /// Every fault, or that the file has none or several.
    pub fn read(source: &Source) -> Result<Self, Findings> {
        let (documents, index) = find(source)?;
        let (spec, status, findings) = check_node(&documents[index], Dialect::MANIFEST);
        Ok(Self {
            spec,
            status,
            warnings: findings.located(&documents[index]).finished(std::slice::from_ref(source)).into_result()?,
        })
    }
}

/// The file's documents, and which of them is the cluster.
fn find(source: &Source) -> Result<(Vec<Node>, usize), Findings> {
    let mut findings = Findings::default();
    let documents = findings.parse(source, 0);
    let clusters: Vec<usize> =
        (0..documents.len()).filter(|index| documents[*index].text_at("kind") == Some(KIND)).collect();
    if let [only] = clusters[..] {
        return Ok((documents, only));
    }
    if let Some(first) = documents.first() {
        findings
            .error(Code::InvalidValue, "kind", format!("the file has {} VultrClusters", clusters.len()))
            .help("give a file with exactly one")
            .at(first.span);
    }
    Err(findings.finished(std::slice::from_ref(source)))
}
