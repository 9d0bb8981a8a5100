//! Tags, manifests and layers of one repository.

use oci_distribution::manifest::{
    IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE, OciImageManifest,
};
use reqwest::header::{HeaderMap, LINK};
use serde::Deserialize;

use super::Registry;
use super::package::MOST_ARCHIVE_BYTES;
use super::transport::Transport;
use crate::base::findings::{Code, Report, list};
use crate::base::kubernetes::flux;
use crate::compose::pin::ChartQuery;
use crate::model::names::{ChartUrl, ChartVersion, Digest, VersionRange};

const MOST_JSON_BYTES: usize = 4 << 20;
const MOST_PAGES: usize = 1000;
const MOST_TAGS: usize = 500_000;

pub(super) struct Remote<'a> {
    transport: Transport<'a>,
    url: &'a ChartUrl,
}

pub(super) struct OciManifest {
    pub digest: Digest,
    body: Vec<u8>,
}

#[derive(Deserialize)]
struct TagPage {
    tags: Option<Vec<String>>,
}

impl<'a> Remote<'a> {
    pub fn open(settings: &'a Registry, query: &'a ChartQuery) -> Result<Self, Report> {
        Ok(Self {
            transport: Transport::new(settings, query)?,
            url: &query.url,
        })
    }

    pub async fn find(
        &mut self,
        query: &ChartQuery,
    ) -> Result<(ChartVersion, OciManifest), Report> {
        if let Some(version) = &query.version
            && let Some(manifest) = self.manifest(&version.tag()).await?
        {
            return Ok((version.clone(), manifest));
        }
        // A registry may answer alike for a missing tag and a missing repository. The tag list
        // tells them apart.
        let tags = self.tags().await?;
        if let Some(version) = query
            .range
            .as_ref()
            .and_then(|range| range.select(tags.iter().map(String::as_str)))
            && let Some(manifest) = self.manifest(&version.tag()).await?
        {
            return Ok((version, manifest));
        }
        let wanted = query
            .range
            .clone()
            .or_else(|| query.version.clone().map(VersionRange::from));
        let message = format!(
            "{} has no version {}",
            self.url,
            wanted.as_ref().map_or("", VersionRange::as_str)
        );
        Err(Report::refusal(
            Code::NoSuchVersion,
            message,
            nearest(&tags, wanted.and_then(|range| range.anchor())),
        ))
    }

    async fn tags(&mut self) -> Result<Vec<String>, Report> {
        let (mut url, mut tags) = (self.transport.url("tags/list")?, Vec::new());
        for _ in 0..MOST_PAGES {
            let Some(answer) = self
                .transport
                .get(&url, "application/json", MOST_JSON_BYTES)
                .await?
            else {
                let message = format!("there is no repository {}", self.url);
                return Err(Report::refusal(
                    Code::NoSuchRepository,
                    message,
                    "check `chart.url`",
                ));
            };
            let page: TagPage = serde_json::from_slice(&answer.body)
                .map_err(|_| self.transport.unavailable("its tag list is not JSON"))?;
            tags.extend(page.tags.unwrap_or_default());
            let Some(next) = next_page(&answer.headers) else {
                return Ok(tags);
            };
            // The login goes with each request, so it must not follow a link to another host.
            match url.join(next) {
                Ok(next)
                    if next.origin() == url.origin() && next != url && tags.len() < MOST_TAGS =>
                {
                    url = next
                }
                _ => break,
            }
        }
        Err(self
            .transport
            .unavailable("its tag list does not end, or goes on at another host"))
    }

    pub async fn find_digest(&mut self, digest: &Digest) -> Result<OciManifest, Report> {
        match self.manifest(digest.as_str()).await? {
            Some(manifest) if manifest.digest == *digest => Ok(manifest),
            Some(_) => Err(self.corrupt("manifest")),
            None => {
                let message = format!("{} has no chart with the digest {digest}", self.url);
                let help = "check the address, or remove the digest and pin again";
                Err(Report::refusal(Code::NoSuchVersion, message, help))
            }
        }
    }

    /// `reference` is a tag or a digest.
    async fn manifest(&mut self, reference: &str) -> Result<Option<OciManifest>, Report> {
        let url = self.transport.url(&format!("manifests/{reference}"))?;
        // Asking for images too lets the error say that this is no chart, rather than that it is
        // missing.
        let accept = list([
            OCI_IMAGE_MEDIA_TYPE,
            OCI_IMAGE_INDEX_MEDIA_TYPE,
            IMAGE_MANIFEST_MEDIA_TYPE,
        ]);
        let Some(answer) = self.transport.get(&url, &accept, MOST_JSON_BYTES).await? else {
            return Ok(None);
        };
        let digest = Digest::of(&answer.body);
        let announced = answer
            .headers
            .get("docker-content-digest")
            .filter(|digest| digest.as_bytes().starts_with(b"sha256:"));
        if announced.is_some_and(|announced| announced != digest.as_str()) {
            return Err(self.corrupt("manifest"));
        }
        Ok(Some(OciManifest {
            digest,
            body: answer.body,
        }))
    }

    pub async fn chart_layer(&mut self, manifest: &OciManifest) -> Result<Vec<u8>, Report> {
        let parsed = serde_json::from_slice::<OciImageManifest>(&manifest.body);
        let layers = parsed.map(|manifest| manifest.layers).unwrap_or_default();
        let Some(layer) = layers
            .into_iter()
            .find(|layer| layer.media_type == flux::CHART_LAYER)
        else {
            return Err(self.not_a_chart("it has no chart layer"));
        };
        let Ok(size @ ..=MOST_ARCHIVE_BYTES) = usize::try_from(layer.size) else {
            return Err(self.not_a_chart("its layer is over 20 MiB"));
        };
        let digest: Digest = layer.digest.parse().map_err(|_| self.corrupt("manifest"))?;
        let blob = self.transport.blob(&digest, size).await?;
        blob.ok_or_else(|| self.corrupt("chart blob"))
    }

    fn not_a_chart(&self, why: &str) -> Report {
        let message = format!("the artifact in {} is not a Helm chart: {why}", self.url);
        Report::refusal(Code::NotAChart, message, "check `chart.url`")
    }

    fn corrupt(&self, what: &str) -> Report {
        let message = format!(
            "the {what} in {} is corrupt: it is missing or does not match its digest",
            self.url
        );
        Report::refusal(
            Code::CorruptArtifact,
            message,
            "check the registry and any proxy before it",
        )
    }
}

fn next_page(headers: &HeaderMap) -> Option<&str> {
    let values = headers
        .get_all(LINK)
        .into_iter()
        .filter_map(|value| value.to_str().ok());
    let mut links = values
        .flat_map(|value| value.split('<'))
        .filter_map(|link| link.split_once('>'));
    links
        .find(|(_, relation)| relation.contains("next"))
        .map(|(url, _)| url)
}

/// Names the versions on either side of the wanted one.
fn nearest(tags: &[String], wanted: Option<semver::Version>) -> String {
    let mut versions: Vec<_> = tags
        .iter()
        .filter_map(|tag| ChartVersion::from_tag(tag).ok())
        .map(|version| version.semver())
        .collect();
    versions.sort();
    let place =
        versions.partition_point(|version| wanted.as_ref().is_none_or(|wanted| version < wanted));
    match &versions[place.saturating_sub(2)..versions.len().min(place + 2)] {
        [] => "the repository has no tag that is a version".into(),
        near => format!("the nearest are {}", list(near)),
    }
}
