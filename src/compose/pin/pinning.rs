//! From a request file to queries, and from their answers to the pinned file.

use super::chart_block::ChartBlock;
use super::edit::{Setting, write_settings};
use super::options::Selection;
use super::query::check_declared;
use super::{ChartQuery, PinOptions, Pinned, ResolvedChart};
use crate::base::decode::Field;
use crate::base::findings::{Code, Draft, Findings, Report};
use crate::base::yaml::{Node, Source};
use crate::model::names::VersionRange;
use crate::model::request::{Request, RequestedRelease};
use crate::rules::check::{Known, read_requests};

/// A request file whose charts are being resolved. The [module](super) has an example.
#[derive(Debug)]
pub struct Pinning {
    source: Source,
    pub(crate) documents: Vec<Node>,
    /// In the order of the documents, and within each in the order of its releases.
    pub(crate) blocks: Vec<ChartBlock>,
    queries: Vec<ChartQuery>,
}

impl Pinning {
    /// Works out what to ask. Only here may a chart's `version` be a range.
    ///
    /// # Errors
    ///
    /// Returns the file's findings if a chart in it cannot be understood, or if a name in
    /// [`PinOptions::only`] is not there.
    pub fn new(source: &Source, options: &PinOptions) -> Result<Self, Findings> {
        Self::read(source, options, true)
    }

    /// One for each file. A name need be in only one of them.
    #[cfg(feature = "registry")]
    pub(crate) fn of_each(sources: &[Source], options: &PinOptions) -> Result<Vec<Self>, Findings> {
        let (mut all, mut refusals) = (Vec::new(), Findings::default());
        for source in sources {
            match Self::read(source, options, false) {
                Ok(pinning) => all.push(pinning),
                Err(findings) => refusals.extend(findings),
            }
        }
        refusals.into_result()?;
        let (read, _) = read_requests(sources, &Known::default());
        let requests: Vec<&Request> = read.iter().map(|(request, _)| request).collect();
        let mut unknown = Report::default();
        Selection::new(options, &requests).check_names(&mut unknown);
        unknown.conclude(&[]).map(|_| all)
    }

    fn read(source: &Source, options: &PinOptions, has_all_names: bool) -> Result<Self, Findings> {
        let sources = std::slice::from_ref(source);
        let (read, mut report) = read_requests(sources, &Known::default());
        let requests: Vec<&Request> = read.iter().map(|(request, _)| request).collect();
        let selection = Selection::new(options, &requests);
        let documents = read.iter().map(|(_, document)| document.clone()).collect();
        let mut pinning = Self {
            source: source.clone(),
            documents,
            blocks: Vec::new(),
            queries: Vec::new(),
        };
        for (document, request) in requests.iter().enumerate() {
            for release in request.releases() {
                let query =
                    pinning.add_query(query_for(&release, selection.range_for(release.member)));
                pinning.blocks.push(ChartBlock {
                    document,
                    path: release.path().key("chart"),
                    query,
                });
            }
        }
        if !requests.is_empty()
            && (!has_all_names || selection.check_names(&mut report))
            && pinning.is_understood(&report)
        {
            Ok(pinning)
        } else {
            Err(report.finish(sources))
        }
    }

    /// What to ask. Releases that share a chart share a query.
    pub fn queries(&self) -> &[ChartQuery] {
        &self.queries
    }

    /// Writes the answers into the file, and checks the result. The answers are in the order of the
    /// queries.
    ///
    /// # Errors
    ///
    /// It refuses a recorded digest that the tag no longer gives, a chart that disagrees with its
    /// tag, and whatever [`compose`](crate::compose()) would refuse in the result.
    pub fn finish(&self, answers: &[ResolvedChart]) -> Result<Pinned, Findings> {
        let (mut pinned, report) = self.write(answers, &Known::default())?;
        pinned.warnings = report.conclude(std::slice::from_ref(&self.source))?;
        Ok(pinned)
    }

    /// The pinned file without its warnings, and the report of checking it.
    pub(crate) fn write(
        &self,
        answers: &[ResolvedChart],
        known: &Known,
    ) -> Result<(Pinned, Report), Findings> {
        let sources = std::slice::from_ref(&self.source);
        let mut faults = Report::default();
        let settings: Vec<Setting> = self
            .blocks
            .iter()
            .filter_map(|block| self.accept(block, answers, &mut faults))
            .flatten()
            .collect();
        faults.conclude(sources)?;

        let text = write_settings(&self.source, &self.documents, &settings)
            .map_err(|report| report.finish(sources))?;
        let (edited, mut report) = read_requests(&[Source::new(self.source.name(), &text)], known);
        self.move_to_original(&mut report, &edited);
        let requests = edited.into_iter().map(|(request, _)| request).collect();
        Ok((
            Pinned {
                content: self.source.encode(&text),
                text,
                requests,
                warnings: Findings::default(),
            },
            report,
        ))
    }

    /// Returns the query's position, which is that of an equal one if there is any.
    fn add_query(&mut self, query: ChartQuery) -> usize {
        if let Some(position) = self.queries.iter().position(|known| *known == query) {
            return position;
        }
        self.queries.push(query);
        self.queries.len() - 1
    }

    /// Whether the right questions can be asked. Faults elsewhere in the file are reported once it
    /// is pinned.
    fn is_understood(&self, report: &Report) -> bool {
        let has_version = |block: &ChartBlock| {
            self.documents[block.document]
                .at(&block.version_path())
                .is_some()
        };
        self.queries
            .iter()
            .all(|query| query.version.is_some() || query.range.is_some())
            && self.blocks.iter().all(has_version)
            && !report
                .drafts()
                .iter()
                .any(|draft| draft.is_error() && self.would_misdirect(draft))
    }

    /// A fault in a chart's block, such as a misspelt `url`, would send the question to the wrong
    /// registry.
    fn would_misdirect(&self, fault: &Draft) -> bool {
        let is_in = |block: &ChartBlock| {
            fault.path.starts_with(&block.path) && !fault.path.starts_with(&block.version_path())
        };
        fault.path.is_root() || self.blocks.iter().any(is_in)
    }

    fn accept(
        &self,
        block: &ChartBlock,
        answers: &[ResolvedChart],
        report: &mut Report,
    ) -> Option<[Setting; 2]> {
        let document = &self.documents[block.document];
        let answer = answers
            .get(block.query)
            .filter(|answer| self.queries[block.query].is_answered_by(answer));
        let mut faults = Report::default();
        if let Some(answer) = answer {
            check_declared(
                &answer.version,
                &answer.declared_version,
                &block.version_path(),
                &mut faults,
            );
            check_recorded_digest(block, document, answer, &mut faults);
        } else {
            faults.error(
                Code::NoSuchVersion,
                block.version_path(),
                "no answer fits this chart's query",
            );
        }
        report.append(faults.located(document));
        Some(Setting::of_chart(block.document, &block.path, answer?))
    }

    /// The edit moves lines, and the user needs positions in the file as it is on disk.
    fn move_to_original(&self, report: &mut Report, edited: &[(Request, Node)]) {
        for draft in report.drafts_mut() {
            let started = edited.partition_point(|(_, document)| Some(document.span) <= draft.span);
            let original = self.documents.get(started.saturating_sub(1));
            draft.span = original.map(|document| document.locate(&draft.path));
        }
    }
}

fn query_for(release: &RequestedRelease<'_>, move_to: Option<&VersionRange>) -> ChartQuery {
    let chart = release.chart;
    let url = chart.effective_url(release.role());
    let range = match (move_to, chart.version.get()) {
        (Some(range), _) => Some(range.clone()),
        (None, Some(_)) => None,
        // What was refused as a version may be a range.
        (None, None) => chart.version().as_str().parse().ok(),
    };
    let query = match range {
        Some(range) => ChartQuery::new(url, range),
        None => ChartQuery {
            url,
            insecure: false,
            version: chart.version.get().cloned(),
            range: None,
        },
    };
    ChartQuery {
        insecure: chart.insecure.is_on(),
        ..query
    }
}

fn check_recorded_digest(
    block: &ChartBlock,
    document: &Node,
    answer: &ResolvedChart,
    report: &mut Report,
) {
    let version_stays = document.text_at(&block.version_path()) == Some(answer.version.as_str());
    let recorded = document.text_at(&block.digest_path());
    if version_stays && recorded.is_some_and(|recorded| recorded != answer.digest.as_str()) {
        let message = format!(
            "version {} now has the digest {}",
            answer.version, answer.digest
        );
        report
            .error(Code::DigestMoved, block.digest_path(), message)
            .help("find out why; to accept it, remove `digest` and pin again");
    }
}
