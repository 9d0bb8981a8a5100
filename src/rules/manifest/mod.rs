//! Typed views of the objects that exist already, in files or on a cluster, whoever wrote them.
//!
//! A view borrows from the parsed tree instead of copying it into a struct, because positions,
//! `${VAR}` placeholders and unknown fields must all survive. Each field of a foreign kind is
//! spelt once, in its view. A field that is absent is `None`, never an empty string.

mod chart_source;
mod cluster_api;
mod cluster_values;
mod comparable;
mod conditions;
mod config;
mod diff;
mod fingerprint;
pub(crate) mod flux_fields;
mod flux_kustomization;
mod flux_source;
mod found_release;
mod giant_swarm;
mod gpu_cluster;
mod helm_release;
mod index;
mod inventory;
mod kustomization;
mod location;
mod object;
mod oci_repository;
mod property;
mod rendered;
mod root;
mod update;
mod values_from;

pub(crate) use chart_source::{HelmChartView, SourceReference, chart_in};
pub(crate) use cluster_api::{
    AwsClusterView, ClusterView, ControlPlaneView, MachinePoolView, ObjectReference,
};
pub(crate) use cluster_values::{ClusterChartValues, MirrorView};
pub(crate) use comparable::{comparable, have_same_content, spec_of};
pub(crate) use conditions::{Condition, ConditionType};
pub(crate) use config::{ConfigMapView, SecretView, from_base64};
pub(crate) use diff::{Difference, differences};
pub(crate) use fingerprint::Fingerprint;
pub(crate) use flux_kustomization::{FluxKustomizationView, flux_kustomizations};
pub(crate) use flux_source::{
    ArtifactGeneratorView, CopyOperation, EXTERNAL_ARTIFACT, FluxSourceView, GIT_REPOSITORY,
};
pub(crate) use found_release::{FoundRelease, role_of};
pub(crate) use giant_swarm::{AppView, ReleaseView};
pub(crate) use helm_release::{ChartSource, HelmReleaseView};
pub(crate) use index::Index;
pub(crate) use inventory::Inventory;
pub(crate) use kustomization::{KustomizationView, Listed, Purpose};
pub(crate) use location::Location;
pub(crate) use object::{CIPHERTEXT, Manifest, MetadataMap, SOPS, View, view};
pub(crate) use oci_repository::{OciRepositoryView, Reference};
pub(crate) use property::Property;
pub(crate) use rendered::{BootFile, KarpenterPoolView, KubeadmConfigView, Requirement};
pub(crate) use root::{Applier, Reach, Root, RootKind};
pub(crate) use update::updated;
pub(crate) use values_from::{MergedValues, ValuesInput};
