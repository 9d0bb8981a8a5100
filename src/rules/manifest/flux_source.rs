//! The objects from which a Flux Kustomization gets its files.

use super::object::view;
use super::{Location, Manifest, SourceReference};
use crate::base::kubernetes::Kind;
use crate::base::yaml::Node;

pub(crate) const GIT_REPOSITORY: &str = "GitRepository";
pub(crate) const EXTERNAL_ARTIFACT: &str = "ExternalArtifact";

/// A GitRepository, OCIRepository or Bucket.
#[derive(Clone, Copy)]
pub(crate) struct FluxSourceView<'a>(pub &'a Manifest);

/// A folder of another GitRepository that a source has among its own files.
pub(crate) struct Include<'a> {
    pub source: SourceReference<'a>,
    pub from: Location,
    pub to: Location,
}

impl<'a> FluxSourceView<'a> {
    fn field(self, path: &'static str) -> Option<&'a str> {
        self.0.node.property::<String>(path).non_empty()
    }

    /// Which repository it is, whatever the protocol, the login and the ending.
    pub fn address(self) -> String {
        let Some(url) = self.field("spec.url") else {
            let parts = ["spec.endpoint", "spec.bucketName", "spec.prefix"];
            return parts
                .map(|part| self.field(part).unwrap_or_default())
                .join("/");
        };
        let place = url.split_once("://").map_or(url, |(_, place)| place);
        let (host, path) = place.split_once('/').unwrap_or((place, ""));
        let host = host.rsplit('@').next().unwrap_or(host);
        let host = host.trim_end_matches(":22").trim_end_matches(":443");
        let path = path.trim_end_matches('/').trim_end_matches(".git");
        format!("{}/{path}", host.to_ascii_lowercase())
    }

    /// Which revision it takes. Of several fields, Flux goes by the first of this order.
    pub fn revision(self) -> String {
        let is_git = self.0.kind_name() == Some(GIT_REPOSITORY);
        let fields = [
            ("spec.ref.commit", "commit "),
            ("spec.ref.digest", "digest "),
            ("spec.ref.name", ""),
            ("spec.ref.semver", "range "),
            ("spec.ref.tag", "refs/tags/"),
            ("spec.ref.branch", "refs/heads/"),
        ];
        let written = |(path, start)| Some(format!("{start}{}", self.field(path)?));
        let revision = fields.into_iter().find_map(written).unwrap_or_else(|| {
            match is_git {
                true => "refs/heads/master",
                false => "refs/tags/latest",
            }
            .into()
        });
        revision + self.field("spec.ref.semverFilter").unwrap_or_default()
    }

    /// More patterns, in the form of a `.sourceignore`.
    pub fn ignore(self) -> &'a str {
        self.field("spec.ignore").unwrap_or_default()
    }

    /// The only folders that it checks out, if it names any.
    pub fn sparse_folders(self) -> impl Iterator<Item = &'a str> {
        self.0
            .node
            .items_at("spec.sparseCheckout")
            .iter()
            .filter_map(Node::text)
    }

    pub fn includes(self) -> impl Iterator<Item = Include<'a>> {
        let entries = self.0.node.items_at("spec.include").iter();
        entries.filter_map(move |entry| {
            let name = entry.text_at("repository.name")?;
            let path = |path: Option<&str>| Location::default().join(path.unwrap_or_default());
            Some(Include {
                source: SourceReference {
                    kind: GIT_REPOSITORY,
                    name,
                    namespace: self.0.namespace(),
                },
                from: path(entry.text_at("fromPath")),
                to: path(entry.text_at("toPath").or(Some(name))),
            })
        })
    }
}

view! {
    /// Copies files of its sources into artifacts.
    pub(crate) struct ArtifactGeneratorView: Kind::ArtifactGenerator;
}

/// One entry of an artifact's `copy`.
pub(crate) struct CopyOperation<'a> {
    /// `None` if its alias is not defined.
    pub source: Option<SourceReference<'a>>,
    /// A path or a glob in that source.
    pub from: &'a str,
    /// A path in the artifact. It ends in `/`, or is empty, for a folder.
    pub to: &'a str,
    pub exclude: Vec<&'a str>,
    /// Whether it takes the files as they are, rather than merging or unpacking them.
    pub is_plain: bool,
}

impl CopyOperation<'_> {
    const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

    pub fn is_glob(&self) -> bool {
        self.from.contains(Self::WILDCARDS)
    }

    /// The file or folder that holds all that it can take.
    pub fn start(&self) -> Location {
        let literal = self
            .from
            .split('/')
            .take_while(|step| !step.contains(Self::WILDCARDS));
        literal.fold(Location::default(), |folder, step| folder.join(step))
    }
}

impl ArtifactGeneratorView {
    pub const ARTIFACTS: &str = "spec.artifacts";
    pub const SOURCES: &str = "spec.sources";

    pub fn artifacts(&self) -> impl Iterator<Item = &Node> {
        self.node.items_at(Self::ARTIFACTS).iter()
    }

    /// The copies of all of its artifacts, in order.
    pub fn copies(&self) -> impl Iterator<Item = CopyOperation<'_>> {
        let entries = self.artifacts().flat_map(|it| it.items_at("copy"));
        entries.filter_map(|entry| {
            let (alias, from) = split_alias(entry.text_at("from")?);
            Some(CopyOperation {
                source: self.source_of(alias),
                from,
                to: split_alias(entry.text_at("to")?).1,
                exclude: entry
                    .items_at("exclude")
                    .iter()
                    .filter_map(Node::text)
                    .collect(),
                is_plain: matches!(entry.text_at("strategy"), None | Some("Overwrite")),
            })
        })
    }

    fn source_of(&self, alias: &str) -> Option<SourceReference<'_>> {
        let mut sources = self.node.items_at(Self::SOURCES).iter();
        let source = sources.find(|it| it.text_at("alias") == Some(alias))?;
        Some(SourceReference {
            kind: source.text_at("kind")?,
            name: source.text_at("name")?,
            namespace: source.text_at("namespace").or(self.namespace()),
        })
    }
}

/// The two parts of `@alias/path`.
fn split_alias(address: &str) -> (&str, &str) {
    let address = address.trim_start_matches('@');
    address.split_once('/').unwrap_or((address, ""))
}
