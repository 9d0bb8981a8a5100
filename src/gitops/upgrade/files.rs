//! An upgrade of request files.

use super::CurrentImage;
use super::edits::{EditedFile, Move};
use super::options::{Unmatched, UpgradeOptions, chart_query};
use crate::base::findings::{Code, Draft, Findings, Report};
use crate::base::yaml::Source;
use crate::compose::pin::{ChartQuery, ResolvedChart};
use crate::model::request::{Cluster, Request};
use crate::rules::check::{Known, read_requests};

/// The keys that say whom to ask. With a fault there, the answer would be about something else.
const ADDRESS_KEYS: [&str; 4] = [
    "cluster.name",
    "cluster.namespace",
    "cluster.organization",
    "cluster.managementCluster",
];

/// Request files whose pools are being upgraded. The [module](super) has an example.
#[derive(Debug)]
pub struct FileUpgrade {
    options: UpgradeOptions,
    files: Vec<EditedFile>,
    clusters: Vec<Cluster>,
    queries: Vec<ChartQuery>,
}

impl FileUpgrade {
    /// Works out which pools are meant, and what to ask.
    ///
    /// # Errors
    ///
    /// It is refused if a cluster or chart cannot be understood, or if a name in the options means
    /// no pool. Other faults may be fixed by the upgrade, and are left to the plan of its result.
    pub fn new(sources: &[Source], options: &UpgradeOptions) -> Result<Self, Findings> {
        let mut upgrade = Self {
            options: options.clone(),
            files: Vec::new(),
            clusters: Vec::new(),
            queries: Vec::new(),
        };
        let (mut unmatched, mut refusals) = (Unmatched::of(options), Findings::default());
        for source in sources {
            let alone = std::slice::from_ref(source);
            let (read, report) = read_requests(alone, &Known::default());
            if report.drafts().iter().any(would_misdirect) {
                refusals.extend(report.finish(alone));
                continue;
            }
            let (requests, documents): (Vec<_>, _) = read.into_iter().unzip();
            let moves = upgrade.moves_in(&requests, options, &mut unmatched);
            upgrade.files.push(EditedFile {
                source: source.clone(),
                requests,
                documents,
                moves,
            });
        }
        refusals.into_result()?;
        let mut report = Report::in_order();
        unmatched.refuse(&mut report);
        report.conclude(&[]).map(|_| upgrade)
    }

    /// The clusters whose current image is needed, each once.
    pub fn clusters(&self) -> &[Cluster] {
        &self.clusters
    }

    /// What to ask the registries. Pools that share a repository share a query.
    pub fn queries(&self) -> &[ChartQuery] {
        &self.queries
    }

    /// The new content of each file, in its own encoding and with its comments. The answers are in
    /// the order of [`clusters`](Self::clusters) and of [`queries`](Self::queries).
    ///
    /// Plan the result before you write it, since that checks it too.
    ///
    /// # Errors
    ///
    /// It is refused if an answer is missing or does not fit, or if a file cannot be changed in
    /// place.
    pub fn finish(
        &self,
        images: &[CurrentImage],
        charts: &[ResolvedChart],
    ) -> Result<Upgraded, Findings> {
        let fits = |(query, chart): (&ChartQuery, _)| query.is_answered_by(chart);
        if (images.len(), charts.len()) != (self.clusters.len(), self.queries.len())
            || !self.queries.iter().zip(charts).all(fits)
        {
            let (message, help) = (
                "the answers do not fit the questions",
                "answer each, in order",
            );
            return Err(Report::refusal(Code::InvalidValue, message, help).finish(&[]));
        }
        let mut report = Report::in_order();
        charts
            .iter()
            .for_each(|chart| report.append(chart.mismatch()));
        let (mut contents, mut changed) = (Vec::new(), Vec::new());
        for file in &self.files {
            let text = file.edited(&self.options, images, charts, &mut report)?;
            changed.extend((text != file.source.text()).then_some(contents.len()));
            contents.push(file.source.encode(&text));
        }
        Ok(Upgraded {
            contents,
            chosen: (0..self.files.len())
                .filter(|index| !self.files[*index].moves.is_empty())
                .collect(),
            changed,
            warnings: report.conclude(&[])?,
        })
    }

    fn moves_in(
        &mut self,
        requests: &[Request],
        options: &UpgradeOptions,
        unmatched: &mut Unmatched<'_>,
    ) -> Vec<Move> {
        let mut moves = Vec::new();
        for (document, request) in requests.iter().enumerate() {
            let cluster = request.cluster();
            let (namespace, name, _) = cluster.identity();
            if !options.takes_cluster(namespace.as_str(), name.as_str()) {
                continue;
            }
            for (index, pool) in request.pools.indexed() {
                if unmatched.takes(name.as_str(), pool.name().within(&name).as_str()) {
                    let is_same =
                        |it: &Cluster| it.name() == &name && it.identity() == cluster.identity();
                    let query = options
                        .to
                        .as_ref()
                        .map(|range| chart_query(pool.chart(), range));
                    moves.push(Move {
                        document,
                        pool: index,
                        cluster: options
                            .image
                            .then(|| position_in(&mut self.clusters, cluster, is_same)),
                        query: query
                            .map(|query| position_in(&mut self.queries, &query, |it| *it == query)),
                    });
                }
            }
        }
        moves
    }
}

/// Request files after an upgrade.
#[non_exhaustive]
pub struct Upgraded {
    /// The content of each file, in the order in which they were given. It holds any credentials
    /// that the file held.
    pub contents: Vec<Vec<u8>>,
    /// The positions of the files that have a pool which was meant.
    pub chosen: Vec<usize>,
    /// The positions of those whose content has changed.
    pub changed: Vec<usize>,
    /// The pools that stay as they are, although they were meant.
    pub warnings: Findings,
}

impl std::fmt::Debug for Upgraded {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Upgraded")
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}

/// The position of an item that is the same, after adding this one if there is none.
fn position_in<T: Clone>(items: &mut Vec<T>, item: &T, is_same: impl Fn(&T) -> bool) -> usize {
    items.iter().position(is_same).unwrap_or_else(|| {
        items.push(item.clone());
        items.len() - 1
    })
}

fn would_misdirect(fault: &Draft) -> bool {
    let keys = fault.path.keys();
    let is_in_address = ADDRESS_KEYS.iter().any(|key| fault.path.is(*key));
    let is_in_structure = matches!(
        keys[..],
        [] | ["cluster" | "pools"] | ["pools", "name"] | ["pools", "chart", ..]
    );
    // A misspelt `namespace` counts too.
    let is_unknown_fact = fault.code == Code::UnknownKey && keys.len() == 2 && keys[0] == "cluster";
    fault.is_error()
        && fault.code != Code::ChartTooOld
        && (is_in_address || is_in_structure || is_unknown_fact)
}
