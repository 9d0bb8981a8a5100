//! What an edge is asked to render.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::base::yaml::{Node, to_value, to_yaml};
use crate::model::names::{ChartUrl, ChartVersion, Digest, VersionRange};
use crate::rules::manifest::{Fingerprint, FoundRelease, HelmReleaseView};

const PATCH_KEYS: [&str; 2] = ["patch", "target"];

/// One run of `helm template`, as Flux would make it.
///
/// Give a copy of the chart [Flux's version](ChartPin::version_in_flux), since Helm ignores the
/// version that is asked of a local chart. Leave its tests out.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RenderJob {
    /// Jobs with one id have the same output.
    pub id: String,
    /// The chart.
    pub chart: ChartPin,
    /// Whether the pool has had another chart of the same version, so that the version alone does
    /// not tell the two apart.
    pub replaces_same_version: bool,
    /// Helm's name for the release.
    pub release_name: String,
    /// The namespace that it is installed into.
    pub namespace: String,
    /// Whether to render an upgrade, rather than a first install.
    pub is_upgrade: bool,
    /// Whether Flux is told not to check the values against the chart's schema.
    pub skips_schema: bool,
    /// The values as YAML, with their credentials.
    pub values: String,
    /// The `kustomization.yaml` of each post-renderer. Build them in turn, each beside a file
    /// `rendered.yaml` that holds the output so far.
    pub post_renderers: Vec<String>,
}

/// A chart, as a release names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ChartPin {
    /// The repository. A chart that comes from no OCIRepository has none, and must be given as a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<ChartUrl>,
    /// Whether to use plain HTTP.
    pub insecure: bool,
    /// The manifest's digest. Flux goes by it, whatever the version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<Digest>,
    /// The version that is pinned, or that Flux reports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<ChartVersion>,
    /// The range that the chart floats in, if no version is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<VersionRange>,
}

#[derive(Serialize)]
struct PostRenderer {
    resources: Vec<&'static str>,
    patches: Vec<Value>,
    images: Vec<Value>,
}

impl ChartPin {
    /// The chart that a release asks for. `None` if nothing tells which that is.
    pub(super) fn named_by(found: &FoundRelease) -> Option<Self> {
        Self::new(found, found.digest(), found.version())
    }

    /// The chart that a release has, going by Flux's word where the release leaves that open.
    pub(super) fn run_by(found: &FoundRelease) -> Option<Self> {
        let digest = found.digest().or(found.fetched_digest());
        Self::new(found, digest, found.running_version())
    }

    fn new(
        found: &FoundRelease,
        digest: Option<&str>,
        version: Option<ChartVersion>,
    ) -> Option<Self> {
        let source = found.source.as_ref();
        let pin = Self {
            url: source.and_then(|source| source.url().value()),
            insecure: source.is_some_and(|source| source.insecure().is_on()),
            digest: digest.and_then(|digest| digest.parse().ok()),
            range: found.range().filter(|_| version.is_none()),
            version,
        };
        (pin.digest.is_some() || pin.version.is_some() || pin.range.is_some()).then_some(pin)
    }

    /// Whether a chart with this version in its Chart.yaml can be the one that is meant. As for
    /// Flux, a `v` and build metadata do not count.
    ///
    /// # Examples
    ///
    /// [`render_jobs`](crate::plan::render_jobs) has one.
    pub fn admits(&self, declared: &str) -> bool {
        match (&self.version, &self.range) {
            (Some(version), _) => version.is_declared_as(declared),
            (None, Some(range)) => {
                ChartVersion::from_declared(declared).is_some_and(|it| range.matches(&it))
            }
            (None, None) => false,
        }
    }

    /// The version that Flux gives the chart: the start of the digest takes the place of any build
    /// metadata. Where no digest is known, a hash of the pin stands for it.
    ///
    /// # Examples
    ///
    /// [`render_jobs`](crate::plan::render_jobs) has one.
    pub fn version_in_flux(&self, declared: &str, pulled: Option<&Digest>) -> String {
        if self.url.is_none() {
            return declared.into();
        }
        let known = pulled.or(self.digest.as_ref()).cloned();
        let digest = known.unwrap_or_else(|| Digest::of(to_value(self).to_string().as_bytes()));
        let version = declared.trim_start_matches('v');
        let version = version.split('+').next().unwrap_or_default();
        format!("{version}+{}", digest.short())
    }
}

impl RenderJob {
    /// The name of the file that a post-renderer reads.
    pub const POST_RENDERER_INPUT: &str = "rendered.yaml";

    /// The release of `found` on this chart.
    pub(super) fn new(
        found: &FoundRelease,
        chart: ChartPin,
        replaces_same_version: bool,
        namespace: &str,
        is_upgrade: bool,
    ) -> Self {
        let mut job = Self {
            id: String::new(),
            chart,
            replaces_same_version,
            release_name: found.release.helm_name(),
            namespace: namespace.into(),
            is_upgrade,
            skips_schema: found.release.skips_schema(is_upgrade),
            values: to_yaml(&found.values.to_value()),
            post_renderers: post_renderers_of(found),
        };
        job.id = Fingerprint::of(to_value(&job).to_string()).to_string();
        job
    }
}

/// Only the keys that Flux takes are passed on. With others, kustomize would read files.
pub(super) fn post_renderers_of(found: &FoundRelease) -> Vec<String> {
    let kustomization = |block: &Node| {
        let patches = block.items_at("patches").iter();
        let patches = patches.map(|patch| patch.with_keys(|key| PATCH_KEYS.contains(&key)));
        to_yaml(&PostRenderer {
            resources: vec![RenderJob::POST_RENDERER_INPUT],
            patches: patches.map(|patch| patch.to_value()).collect(),
            images: block
                .items_at("images")
                .iter()
                .map(Node::to_value)
                .collect(),
        })
    };
    found.release.post_renderers().map(kustomization).collect()
}

/// Whether a post-renderer has a key that is not passed on. Another Flux may act on it.
pub(super) fn has_unknown_post_rendering(release: &HelmReleaseView) -> bool {
    let has_other_key = |map: &Node, known: &[&str]| {
        !map.with_keys(|key| !known.contains(&key))
            .entries()
            .is_empty()
    };
    let mut renderers = release
        .node
        .items_at(HelmReleaseView::POST_RENDERERS)
        .iter();
    renderers.any(|renderer| has_other_key(renderer, &["kustomize"]))
        || release.post_renderers().any(|block| {
            let mut patches = block.items_at("patches").iter();
            has_other_key(block, &["patches", "images"])
                || patches.any(|patch| has_other_key(patch, &PATCH_KEYS))
        })
}

// The values and the patches may hold credentials.
impl fmt::Debug for RenderJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RenderJob")
            .field("release_name", &self.release_name)
            .field("chart", &self.chart)
            .finish_non_exhaustive()
    }
}
