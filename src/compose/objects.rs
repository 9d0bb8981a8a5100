//! The Kubernetes objects that are composed, with the fields that this library sets.
//!
//! Each serializes as its manifest. Fields are named as in Flux's and Kubernetes' own references.
//!
//! # Examples
//!
//! ```
//! use gpu_pool_composer::{Source, compose};
//!
//! let source = Source::new("wc1.yaml", std::fs::read("fixtures/requests/minimal.yaml")?);
//! let composition = compose(&[source])?;
//!
//! let pair = composition.pair("wc1-gpu-l4").expect("the request has this pool");
//! assert_eq!(pair.source.spec.reference.tag, "0.8.0");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::base::kubernetes::labels;
use crate::base::yaml::to_value;
use crate::model::contract::Values;
use crate::model::names::{ChartUrl, Credential, Digest, Interval};
use crate::model::request::{
    DriftMode, LocalReference, RegistryProvider, Role, ValuesReference, Verify,
};

/// The objects of one release. Get it from [`Composition::pair`](crate::Composition::pair).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pair<'a> {
    /// The pinned chart.
    pub source: &'a OciRepository,
    /// The release.
    pub release: &'a HelmRelease,
    /// The credentials, if a pool has any.
    pub secret: Option<&'a Secret>,
}

/// A composed object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Object {
    /// The pinned chart.
    OciRepository(Box<OciRepository>),
    /// A pool's credentials.
    Secret(Box<Secret>),
    /// The release.
    HelmRelease(Box<HelmRelease>),
}

impl Object {
    /// `OCIRepository`, `Secret` or `HelmRelease`.
    pub fn kind(&self) -> &str {
        match self {
            Self::OciRepository(object) => object.kind,
            Self::Secret(object) => object.kind,
            Self::HelmRelease(object) => object.kind,
        }
    }

    /// Its name, namespace, labels and owner.
    pub fn metadata(&self) -> &Metadata {
        match self {
            Self::OciRepository(object) => &object.metadata,
            Self::Secret(object) => &object.metadata,
            Self::HelmRelease(object) => &object.metadata,
        }
    }

    /// The manifest as JSON. A Secret's holds its credentials.
    pub fn to_value(&self) -> Value {
        to_value(self)
    }

    pub(crate) fn metadata_mut(&mut self) -> &mut Metadata {
        match self {
            Self::OciRepository(object) => &mut object.metadata,
            Self::Secret(object) => &mut object.metadata,
            Self::HelmRelease(object) => &mut object.metadata,
        }
    }

    /// The object for a tool that merges it into one that exists. That leaves another writer's range
    /// or digest in place, and either would beat the tag. Flux takes empty text for none.
    pub(super) fn for_merging(&self) -> Self {
        let mut object = self.clone();
        if let Self::OciRepository(source) = &mut object {
            let pin = &mut source.spec.reference;
            pin.emptied.insert("semver", "");
            if pin.digest.is_none() {
                pin.emptied.insert("digest", "");
            }
        }
        object
    }

    /// Its cluster's namespace and name.
    pub(crate) fn cluster(&self) -> (&str, Option<&str>) {
        (
            &self.metadata().namespace,
            self.metadata()
                .labels
                .get(labels::CLUSTER)
                .map(String::as_str),
        )
    }

    pub(crate) fn role(&self) -> Role {
        self.metadata()
            .labels
            .get(labels::CHART)
            .and_then(|chart| Role::of_chart(chart))
            .unwrap_or(Role::Pool)
    }
}

/// An object's metadata.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Metadata {
    /// The name.
    pub name: String,
    /// The namespace.
    pub namespace: String,
    /// The labels.
    pub labels: BTreeMap<String, String>,
    /// The annotations.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
    /// The Cluster, if its uid is known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub owner_references: Vec<OwnerReference>,
}

// An annotation may hold anything.
impl fmt::Debug for Metadata {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Metadata")
            .field("name", &self.name)
            .field("namespace", &self.namespace)
            .field("labels", &self.labels)
            .field("annotations", &self.annotations.keys())
            .field("owner_references", &self.owner_references)
            .finish()
    }
}

/// An owner. Kubernetes deletes an object together with its owner.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OwnerReference {
    /// Its group and version.
    pub api_version: String,
    /// Its kind.
    pub kind: &'static str,
    /// Its name.
    pub name: String,
    /// Its uid.
    pub uid: String,
}

/// Flux's source for one exact chart.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OciRepository {
    /// `source.toolkit.fluxcd.io/v1`.
    pub api_version: &'static str,
    /// `OCIRepository`.
    pub kind: &'static str,
    /// The metadata.
    pub metadata: Metadata,
    /// The specification.
    pub spec: OciRepositorySpec,
}

/// Where the chart is, and how to get it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OciRepositorySpec {
    /// How often Flux looks.
    pub interval: Interval,
    /// The repository.
    pub url: ChartUrl,
    /// The pin.
    #[serde(rename = "ref")]
    pub reference: Pin,
    /// The layer that holds the chart.
    pub layer_selector: LayerSelector,
    /// Allows plain HTTP.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub insecure: Option<bool>,
    /// The registry's login.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret_ref: Option<LocalReference>,
    /// The registry's certificates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cert_secret_ref: Option<LocalReference>,
    /// The cloud whose identity logs in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<RegistryProvider>,
    /// Signature verification.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verify: Option<Verify>,
}

/// One exact artifact.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Pin {
    /// The version as an OCI tag.
    pub tag: String,
    /// The manifest's digest, which Flux prefers to the tag.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<Digest>,
    /// The keys that are written as empty text, to end what another writer has put there.
    #[serde(flatten)]
    pub(super) emptied: BTreeMap<&'static str, &'static str>,
}

/// Picks a layer, since a signed chart's first one may be its provenance.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LayerSelector {
    /// The layer's media type.
    pub media_type: &'static str,
    /// `copy`, which leaves the archive as it is.
    pub operation: &'static str,
}

/// A pool's credentials, as Helm values.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Secret {
    /// `v1`.
    pub api_version: &'static str,
    /// `Secret`.
    pub kind: &'static str,
    /// The metadata.
    pub metadata: Metadata,
    /// `Opaque`.
    #[serde(rename = "type")]
    pub secret_type: &'static str,
    /// The values, under the key `values.yaml`.
    pub string_data: BTreeMap<String, Credential>,
}

/// Flux's release of a chart.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HelmRelease {
    /// `helm.toolkit.fluxcd.io/v2`.
    pub api_version: &'static str,
    /// `HelmRelease`.
    pub kind: &'static str,
    /// The metadata.
    pub metadata: Metadata,
    /// The specification.
    pub spec: HelmReleaseSpec,
}

/// What is installed, where and how.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HelmReleaseSpec {
    /// How often Flux reconciles.
    pub interval: Interval,
    /// Helm's name for the release.
    pub release_name: String,
    /// The OCIRepository.
    pub chart_ref: ChartRef,
    /// How to install.
    pub install: HelmAction,
    /// How to upgrade.
    pub upgrade: HelmAction,
    /// The values other than the typed credentials. `extraValues` are among them, in clear.
    pub values: ReleaseValues,
    /// Where more values are.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values_from: Vec<ValuesReference>,
    /// How to uninstall.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uninstall: Option<Uninstall>,
    /// The account that Flux installs as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service_account_name: Option<String>,
    /// The cluster to install into, if not this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kube_config: Option<KubeConfig>,
    /// The namespace to install into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_namespace: Option<String>,
    /// The namespace of Helm's records.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage_namespace: Option<String>,
    /// How long one Helm action may take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Interval>,
    /// Stops reconciling.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspend: Option<bool>,
    /// Looks for edits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift_detection: Option<DriftDetectionSpec>,
    /// The releases that must be ready first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<LocalReference>,
}

/// A reference to a chart's source.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChartRef {
    /// `OCIRepository`.
    pub kind: &'static str,
    /// Its name.
    pub name: String,
}

/// How Helm installs or upgrades.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HelmAction {
    /// What happens to the chart's CRDs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crds: Option<&'static str>,
    /// Does not wait for Jobs, such as the prewarm placeholder.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub disable_wait_for_jobs: bool,
    /// Before Flux 2.7: retries after an uninstall or a rollback.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remediation: Option<Remediation>,
    /// From Flux 2.7 on: retries in place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy: Option<Strategy>,
}

/// Retries after undoing a failure.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Remediation {
    /// How many times.
    pub retries: u32,
}

/// What follows a failure.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Strategy {
    /// `RetryOnFailure`.
    pub name: &'static str,
}

/// How Helm uninstalls.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Uninstall {
    /// Does not wait, since EC2 takes longer to end an instance than Helm allows.
    pub disable_wait: bool,
}

/// Access to another cluster.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KubeConfig {
    /// The Secret with its kubeconfig.
    pub secret_ref: LocalReference,
}

/// Flux's drift detection.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DriftDetectionSpec {
    /// What Flux does about an edit.
    pub mode: DriftMode,
    /// The changes that do not count as drift.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<IgnoreRule>,
}

/// Fields that others may change.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct IgnoreRule {
    /// JSON pointers to them.
    pub paths: Vec<String>,
    /// The objects that it applies to.
    pub target: IgnoreTarget,
}

/// Selects rendered objects.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct IgnoreTarget {
    /// Their kind.
    pub kind: &'static str,
}

/// A release's inline values.
#[derive(Clone, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum ReleaseValues {
    /// A pool's, when all of them have typed keys.
    Pool(Box<Values>),
    /// A companion's, or a pool's with `extraValues`.
    Json(Value),
}

impl fmt::Debug for ReleaseValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pool(values) => values.fmt(f),
            // Extra values may hold anything.
            Self::Json(_) => f.debug_tuple("Json").finish_non_exhaustive(),
        }
    }
}
