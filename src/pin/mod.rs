//! Pins the charts of a request file to version and digest. This part decides and edits; it fetches nothing.
//!
//! The `registry` feature does it all in one call. With a client of your own: answer each of [`Pinning::queries`],
//! then [`Pinning::finish`].

mod edit;

use serde::{Deserialize, Serialize};

use crate::findings::{Code, Findings, quoted, suggestion};
use crate::names::{ChartUrl, ChartVersion, Digest, VersionRange};
use crate::record::Slot;
use crate::request::{Request, Role, read_all};
use crate::yaml::{Node, Source, is_within};

/// Which charts move to another version. By default none does, and only digests are filled in.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PinOptions {
    /// Moves charts to the highest version in this range.
    pub to: Option<VersionRange>,
    /// The charts that move: names of pools, `operator` or `serving`. Empty means every pool.
    pub only: Vec<String>,
}

/// One thing to ask a registry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ChartQuery {
    /// The repository.
    pub url: ChartUrl,
    /// Whether to use plain HTTP.
    pub insecure: bool,
    /// The version to try first, under its [tag](ChartVersion::tag).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<ChartVersion>,
    /// Otherwise, the range to [select](VersionRange::select) from the repository's tags by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<VersionRange>,
}

impl ChartQuery {
    /// Asks for the highest version in a range, which may be one exact version.
    pub fn new(url: ChartUrl, range: VersionRange) -> Self {
        Self { url, insecure: false, version: range.as_str().parse().ok(), range: Some(range) }
    }
}

/// A registry's answer to a [`ChartQuery`].
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct ResolvedChart {
    /// The version that the tag stands for.
    pub version: ChartVersion,
    /// The digest of the tag's manifest.
    pub digest: Digest,
    /// The version in the chart's Chart.yaml.
    pub declared_version: String,
}

impl ResolvedChart {
    /// What a tag gave.
    pub fn new(version: ChartVersion, digest: Digest, declared_version: String) -> Self {
        Self { version, digest, declared_version }
    }
}

/// Flux refuses a chart that calls itself otherwise than its tag, `v` and build metadata aside.
pub(crate) fn check_declared(version: &ChartVersion, declared: &str, path: &str, findings: &mut Findings) {
    let declared_version = declared.strip_prefix('v').unwrap_or(declared).parse::<ChartVersion>();
    if !declared_version.is_ok_and(|declared| declared.semver().cmp_precedence(&version.semver()).is_eq()) {
        let message = format!("the chart for version {version} calls itself {} in its Chart.yaml", quoted(declared));
        findings.error(Code::ChartMismatch, path, message).help("use a chart that was packaged as this version");
    }
}

/// One `chart` block of the file.
#[derive(Debug)]
pub(crate) struct Target {
    pub document: usize,
    pub path: String,
    /// Its index in [`Pinning::queries`].
    pub query: usize,
}

/// A request file whose charts are being resolved.
#[derive(Debug)]
pub struct Pinning {
    source: Source,
    pub(crate) documents: Vec<Node>,
    pub(crate) targets: Vec<Target>,
    queries: Vec<ChartQuery>,
}

impl Pinning {
    /// Works out what to ask. Here alone, a chart's `version` may be a range.
    ///
    /// # Errors
    ///
    /// The file's findings, if a chart in it cannot be understood, or a name in [`PinOptions::only`] is not there.
    pub fn new(source: &Source, options: &PinOptions) -> Result<Self, Findings> {
        let sources = std::slice::from_ref(source);
        let (requests, mut findings) = read_all(sources);
        let mut pinning =
            Self { source: source.clone(), documents: Vec::new(), targets: Vec::new(), queries: Vec::new() };
        let (mut names, mut is_understood) = (Vec::new(), !requests.is_empty());
        for (document, (request, node)) in requests.iter().enumerate() {
            for used in request.charts() {
                names.push(used.name);
                let moves = if options.only.is_empty() {
                    used.role == Role::Pool
                } else {
                    options.only.iter().any(|name| name == used.name)
                };
                let version = used.chart.version.get();
                let written = || used.chart.version().as_str().parse().ok().filter(|_| version.is_none());
                let range = options.to.clone().filter(|_| moves).or_else(written);
                let url = used.chart.effective_url(used.role);
                let insecure = used.chart.insecure() == Some(&true);
                let query = match range {
                    Some(range) => ChartQuery { insecure, ..ChartQuery::new(url, range) },
                    None => ChartQuery { url, insecure, version: version.cloned(), range: None },
                };
                is_understood &= (query.version.is_some() || query.range.is_some())
                    && node.at(&format!("{}.version", used.path)).is_some();
                let known = pinning.queries.iter().position(|known| *known == query);
                pinning.targets.push(Target {
                    document,
                    path: used.path,
                    query: known.unwrap_or(pinning.queries.len()),
                });
                pinning.queries.extend(known.is_none().then_some(query));
            }
            pinning.documents.push(node.clone());
        }
        // A fault in a chart's block, such as a misspelt `url`, would send the question to the wrong registry.
        let is_in_chart = |path: &str| path.split_once(".chart").is_some_and(|(_, rest)| !is_within(rest, ".version"));
        is_understood &= !findings
            .iter()
            .any(|finding| finding.is_error() && (finding.path.is_empty() || is_in_chart(&finding.path)));
        for name in options.only.iter().filter(|name| !requests.is_empty() && !names.contains(&name.as_str())) {
            findings
                .error(Code::InvalidValue, "", format!("the file has no {} to move", quoted(name)))
                .help(suggestion(name, &names));
            is_understood = false;
        }
        if is_understood { Ok(pinning) } else { Err(findings.finished(sources)) }
    }

    /// What to ask. Releases that share a chart share a query.
    pub fn queries(&self) -> &[ChartQuery] {
        &self.queries
    }

    /// Writes the answers, which are in the order of the queries, into the file, and checks the result.
    ///
    /// # Errors
    ///
    /// A recorded digest that the tag no longer gives, a chart that disagrees with its tag, and whatever
    /// [`compose`](crate::compose) would refuse in the result.
    pub fn finish(&self, answers: &[ResolvedChart]) -> Result<Pinned, Findings> {
        let mut findings = Findings::default();
        let mut pins = Vec::new();
        for target in &self.targets {
            let mut found = Findings::default();
            let document = &self.documents[target.document];
            let [version_path, digest_path] = ["version", "digest"].map(|key| format!("{}.{key}", target.path));
            let ChartQuery { version, range, .. } = &self.queries[target.query];
            let fits = |answer: &&ResolvedChart| {
                version.as_ref() == Some(&answer.version)
                    || range.as_ref().is_some_and(|range| range.matches(&answer.version))
            };
            if let Some(answer) = answers.get(target.query).filter(fits) {
                check_declared(&answer.version, &answer.declared_version, &version_path, &mut found);
                let stays = document.text_at(&version_path) == Some(answer.version.as_str());
                if stays && document.text_at(&digest_path).is_some_and(|recorded| recorded != answer.digest.as_str()) {
                    let message = format!("version {} now has the digest {}", answer.version, answer.digest);
                    found
                        .error(Code::DigestMoved, digest_path, message)
                        .help("find out why; to accept it, remove `digest` and pin again");
                }
                pins.push((target, answer));
            } else {
                found.error(Code::NoSuchVersion, version_path, "no answer fits this chart's query");
            }
            findings.append(found.located(document));
        }
        let sources = std::slice::from_ref(&self.source);
        findings.finished(sources).into_result()?;
        let text =
            edit::write_pins(&self.source, &self.documents, &pins).map_err(|findings| findings.finished(sources))?;
        let edited = [Source::new(self.source.name(), &text)];
        let (requests, findings) = read_all(&edited);
        // Positions are for the file as the user has it.
        let findings = self.relocated(findings, &requests).finished(sources).into_result()?;
        Ok(Pinned {
            content: self.source.encode(&text),
            text,
            requests: requests.into_iter().map(|(request, _)| request).collect(),
            warnings: findings,
        })
    }

    fn relocated(&self, mut findings: Findings, edited: &[(Request, Node)]) -> Findings {
        for finding in findings.iter_mut() {
            let later = edited.partition_point(|(_, document)| Some(document.span) <= finding.span);
            finding.span = self.documents.get(later.saturating_sub(1)).map(|document| document.locate(&finding.path));
        }
        findings
    }
}

/// A request file with every chart pinned.
pub struct Pinned {
    text: String,
    content: Vec<u8>,
    requests: Vec<Request>,
    pub(crate) warnings: Findings,
}

impl Pinned {
    /// The file's text, in which only versions and digests changed. It holds any credentials that the file held.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The same in the file's own encoding, to write back.
    pub fn content(&self) -> &[u8] {
        &self.content
    }

    /// The pinned requests.
    pub fn requests(&self) -> &[Request] {
        &self.requests
    }

    /// What may not work as meant.
    pub fn warnings(&self) -> &Findings {
        &self.warnings
    }
}

impl std::fmt::Debug for Pinned {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pinned")
            .field("requests", &self.requests)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
