//! The result of an import or a snapshot.

use crate::base::findings::Findings;
use crate::base::yaml::to_yaml_documents;
use crate::model::request::Request;

/// The requests that give existing releases.
#[derive(Clone, Debug)]
pub struct Imported {
    pub(crate) requests: Vec<Request>,
    pub(crate) warnings: Findings,
}

impl Imported {
    /// One request for each cluster, or several where its pools differ in the cluster's values or
    /// in release settings.
    ///
    /// They hold no credential, and refer to the existing Secrets instead.
    pub fn requests(&self) -> &[Request] {
        &self.requests
    }

    /// Everything that was not carried over, or had to be assumed.
    pub fn warnings(&self) -> &Findings {
        &self.warnings
    }

    /// The requests as YAML documents.
    pub fn to_yaml(&self) -> String {
        to_yaml_documents(&self.requests)
    }
}
