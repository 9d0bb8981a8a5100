//! The Kubernetes objects that are composed, with the fields that this library sets.
//!
//! Each serializes as its manifest. Fields are named as in Flux's and Kubernetes' own references.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::contract::Values;
use crate::names::{ChartUrl, Digest, Interval};
use crate::request::{
    CHART_LABEL, CLUSTER_LABEL, DriftMode, LocalReference, RegistryProvider, Role, ValuesReference, Verify,
};

/// Declares a part of a manifest. Fields after `@optional` are left out of it when they are `None` or empty.
macro_rules! manifest {
    ($(
        $(#[$attribute:meta])* $name:ident {
            $($(#[$doc:meta])* $field:ident: $type:ty,)*
            $(@optional $($(#[$optional_doc:meta])* $optional:ident: $optional_type:ty,)*)?
        }
    )*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(rename_all = "camelCase")]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
            $($($(#[$optional_doc])* #[serde(skip_serializing_if = "is_absent")] pub $optional: $optional_type,)*)?
        }
    )*};
}

fn is_absent<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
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
        serde_json::to_value(self).unwrap_or_default()
    }

    pub(crate) fn metadata_mut(&mut self) -> &mut Metadata {
        match self {
            Self::OciRepository(object) => &mut object.metadata,
            Self::Secret(object) => &mut object.metadata,
            Self::HelmRelease(object) => &mut object.metadata,
        }
    }

    /// Its cluster's namespace and name.
    pub(crate) fn cluster(&self) -> (&str, &str) {
        (&self.metadata().namespace, self.metadata().labels.get(CLUSTER_LABEL).map_or("", String::as_str))
    }

    pub(crate) fn role(&self) -> Role {
        self.metadata().labels.get(CHART_LABEL).and_then(|chart| Role::of_chart(chart)).unwrap_or(Role::Pool)
    }
}

manifest! {
    /// An object's metadata.
    Metadata {
        /// The name.
        name: String,
        /// The namespace.
        namespace: String,
        /// The labels.
        labels: BTreeMap<String, String>,
        @optional
        /// The annotations.
        annotations: BTreeMap<String, String>,
        /// The Cluster, if its uid is known.
        owner_references: Vec<OwnerReference>,
    }

    /// The object whose deletion takes this one along.
    OwnerReference {
        /// Its group and version.
        api_version: String,
        /// Its kind.
        kind: &'static str,
        /// Its name.
        name: String,
        /// Its uid.
        uid: String,
    }

    /// Flux's source for one exact chart.
    OciRepository {
        /// `source.toolkit.fluxcd.io/v1`.
        api_version: &'static str,
        /// `OCIRepository`.
        kind: &'static str,
        /// The metadata.
        metadata: Metadata,
        /// The specification.
        spec: OciRepositorySpec,
    }

    /// Where the chart is, and how to get it.
    OciRepositorySpec {
        /// How often Flux looks.
        interval: Interval,
        /// The repository.
        url: ChartUrl,
        /// The pin.
        #[serde(rename = "ref")]
        reference: Pin,
        /// The layer that holds the chart.
        layer_selector: LayerSelector,
        @optional
        /// Allows plain HTTP.
        insecure: Option<bool>,
        /// The registry's login.
        secret_ref: Option<LocalReference>,
        /// The registry's certificates.
        cert_secret_ref: Option<LocalReference>,
        /// The cloud whose identity logs in.
        provider: Option<RegistryProvider>,
        /// Signature verification.
        verify: Option<Verify>,
    }

    /// One exact artifact.
    Pin {
        /// The version as an OCI tag.
        tag: String,
        @optional
        /// The manifest's digest, which Flux prefers to the tag.
        digest: Option<Digest>,
    }

    /// Picks a layer, since a signed chart's first one may be its provenance.
    LayerSelector {
        /// The layer's media type.
        media_type: &'static str,
        /// `copy`, which leaves the archive as it is.
        operation: &'static str,
    }

    /// A pool's credentials, as Helm values.
    Secret {
        /// `v1`.
        api_version: &'static str,
        /// `Secret`.
        kind: &'static str,
        /// The metadata.
        metadata: Metadata,
        /// `Opaque`.
        #[serde(rename = "type")]
        secret_type: &'static str,
        /// The values, under the key `values.yaml`.
        string_data: BTreeMap<String, crate::names::Credential>,
    }

    /// Flux's release of a chart.
    HelmRelease {
        /// `helm.toolkit.fluxcd.io/v2`.
        api_version: &'static str,
        /// `HelmRelease`.
        kind: &'static str,
        /// The metadata.
        metadata: Metadata,
        /// The specification.
        spec: HelmReleaseSpec,
    }

    /// What is installed, where and how.
    HelmReleaseSpec {
        /// How often Flux reconciles.
        interval: Interval,
        /// Helm's name for the release.
        release_name: String,
        /// The OCIRepository.
        chart_ref: ChartRef,
        /// How to install.
        install: HelmAction,
        /// How to upgrade.
        upgrade: HelmAction,
        /// The values that hold no credential.
        values: ReleaseValues,
        @optional
        /// Where more values are.
        values_from: Vec<ValuesReference>,
        /// How to uninstall.
        uninstall: Option<Uninstall>,
        /// The account that Flux installs as.
        service_account_name: Option<String>,
        /// The cluster to install into, if not this one.
        kube_config: Option<KubeConfig>,
        /// The namespace to install into.
        target_namespace: Option<String>,
        /// The namespace of Helm's records.
        storage_namespace: Option<String>,
        /// How long one Helm action may take.
        timeout: Option<Interval>,
        /// Stops reconciling.
        suspend: Option<bool>,
        /// Looks for edits.
        drift_detection: Option<DriftDetectionSpec>,
        /// The releases that must be ready first.
        depends_on: Vec<LocalReference>,
    }

    /// A reference to a chart's source.
    ChartRef {
        /// `OCIRepository`.
        kind: &'static str,
        /// Its name.
        name: String,
    }

    /// How Helm installs or upgrades.
    HelmAction {
        @optional
        /// What happens to the chart's CRDs.
        crds: Option<&'static str>,
        /// Does not wait for Jobs, such as the prewarm placeholder.
        disable_wait_for_jobs: bool,
        /// Before Flux 2.7: retries after an uninstall or a rollback.
        remediation: Option<Remediation>,
        /// From Flux 2.7 on: retries in place.
        strategy: Option<Strategy>,
    }

    /// Retries after undoing a failure.
    Remediation {
        /// How many times.
        retries: u32,
    }

    /// What follows a failure.
    Strategy {
        /// `RetryOnFailure`.
        name: &'static str,
    }

    /// How Helm uninstalls.
    Uninstall {
        /// Does not wait, since EC2 takes longer to end an instance than Helm allows.
        disable_wait: bool,
    }

    /// Access to another cluster.
    KubeConfig {
        /// The Secret with its kubeconfig.
        secret_ref: LocalReference,
    }

    /// Flux's drift detection.
    DriftDetectionSpec {
        /// What Flux does about an edit.
        mode: DriftMode,
        @optional
        /// What is no drift.
        ignore: Vec<IgnoreRule>,
    }

    /// Fields that others may change.
    IgnoreRule {
        /// JSON pointers to them.
        paths: Vec<String>,
        /// The objects that it applies to.
        target: IgnoreTarget,
    }

    /// Selects rendered objects.
    IgnoreTarget {
        /// Their kind.
        kind: &'static str,
    }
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
