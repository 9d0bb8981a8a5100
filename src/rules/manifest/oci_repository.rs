//! Flux's OCIRepository.

use super::helm_release::version_in;
use super::object::view;
use super::{HelmReleaseView, Property};
use crate::base::kubernetes::{Kind, flux};
use crate::base::yaml::Node;
use crate::model::names::{ChartUrl, ChartVersion, Digest, Interval, VersionRange};
use crate::model::request::{LocalReference, RegistryProvider, Verify};

view! {
    /// The source of a chart.
    pub(crate) struct OciRepositoryView: Kind::OciRepository;
}

/// The part of `ref` that Flux goes by. A digest beats a range, and a range beats a tag.
#[derive(Clone, Copy)]
pub(crate) enum Reference<'a> {
    Digest,
    Range(&'a str),
    Tag,
    /// None of them, so Flux takes the tag `latest`.
    Latest,
}

impl OciRepositoryView {
    pub const REF: &str = "spec.ref";
    pub const LAYER_SELECTOR: &str = "spec.layerSelector";

    /// A kustomize patch has no URL.
    pub fn is_patch(&self) -> bool {
        !self.url().is_set()
    }

    pub fn url(&self) -> Property<'_, ChartUrl> {
        self.node.property("spec.url")
    }

    pub fn reference(&self) -> Reference<'_> {
        match (self.digest().text(), self.range().text(), self.tag().text()) {
            (Some(_), _, _) => Reference::Digest,
            (None, Some(range), _) => Reference::Range(range),
            (None, None, Some(_)) => Reference::Tag,
            (None, None, None) => Reference::Latest,
        }
    }

    pub fn digest(&self) -> Property<'_, Digest> {
        self.node.property("spec.ref.digest").unless_empty()
    }

    pub fn range(&self) -> Property<'_, VersionRange> {
        self.node.property("spec.ref.semver").unless_empty()
    }

    pub fn tag(&self) -> Property<'_, String> {
        self.node.property("spec.ref.tag").unless_empty()
    }

    pub fn interval(&self) -> Property<'_, Interval> {
        self.node.property("spec.interval")
    }

    pub fn timeout(&self) -> Property<'_, Interval> {
        self.node.property("spec.timeout")
    }

    pub fn provider(&self) -> Property<'_, RegistryProvider> {
        self.node.property("spec.provider")
    }

    pub fn insecure(&self) -> Property<'_, bool> {
        self.node.property("spec.insecure")
    }

    pub fn secret_ref(&self) -> Property<'_, LocalReference> {
        self.node.property("spec.secretRef")
    }

    pub fn cert_secret_ref(&self) -> Property<'_, LocalReference> {
        self.node.property("spec.certSecretRef")
    }

    pub fn verify(&self) -> Property<'_, Verify> {
        self.node.property("spec.verify")
    }

    /// `verify` without the key that Flux 2.9 has added.
    pub fn verify_without_trusted_root(&self) -> Option<Node> {
        Some(
            self.verify()
                .node()?
                .with_keys(|key| key != "trustedRootSecretRef"),
        )
    }

    pub fn selects_chart_layer(&self) -> bool {
        self.node.text_at("spec.layerSelector.mediaType") == Some(flux::CHART_LAYER)
            && self.node.text_at("spec.layerSelector.operation") == Some(flux::COPY_LAYER)
    }

    /// The digest of the chart that Flux has fetched.
    pub fn fetched_digest(&self) -> Option<&str> {
        // Under a digest pin, the revision has no tag before the digest.
        self.fetched_revision()?.rsplit('@').next()
    }

    fn fetched_revision(&self) -> Option<&str> {
        self.node.text_at("status.artifact.revision")
    }
}

impl HelmReleaseView {
    /// The version that runs, or else the one that Flux has tried or fetched.
    pub fn reported_version(&self, source: Option<&OciRepositoryView>) -> Option<ChartVersion> {
        self.running_version()
            .or_else(|| self.attempted_version())
            .or_else(|| version_in(source?.fetched_revision()?))
    }
}
