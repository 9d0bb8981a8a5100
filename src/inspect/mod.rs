//! Finds the releases in what exists already, whoever wrote it, and checks them.

mod diff;
mod documents;
mod flux_rules;
mod manifest;
mod releases;
mod rules;
#[cfg(feature = "registry")]
mod subject;
mod value_rules;
mod values_from;

pub use diff::Change;
pub(crate) use diff::{changes, comparable, is_theirs, shown};
pub(crate) use documents::Documents;
pub(crate) use manifest::{FIELD_MANAGER, Manifest};
pub(crate) use releases::{FoundRelease, Inventory, merged_values, reported_version};
pub(crate) use rules::check_release;
#[cfg(feature = "registry")]
pub(crate) use subject::{Subject, check_with_subjects};
pub(crate) use values_from::decode;

use crate::findings::Findings;
use crate::yaml::Source;

/// Checks requests and manifests together, and finds names that collide between them.
///
/// Among manifests, and in `kubectl get -o yaml` lists, it finds the releases of pools and their companions, joins each
/// to its OCIRepository, merges `valuesFrom` as Flux does, and applies the rules of a request. Unrelated manifests,
/// SOPS files, Helm templates and `${VAR}` placeholders are passed over.
pub fn check(sources: &[Source]) -> Findings {
    let mut documents = Documents::read(sources);
    documents.check_manifests();
    documents.findings.finished(sources)
}
