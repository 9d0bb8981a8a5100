//! A release's values, ready for a check against the chart's own schema.

use serde_json::Value;

use super::{Documents, FoundRelease};
use crate::compose::companion_values;
use crate::findings::Findings;
use crate::names::ChartVersion;
use crate::record::Slot;
use crate::request::{Request, Role};
use crate::yaml::{Node, Source};

pub(crate) struct Subject {
    pub role: Role,
    pub version: Option<ChartVersion>,
    /// Where the version is written in `document`.
    pub version_path: String,
    pub document: Node,
    /// Credentials included.
    pub values: Value,
    /// More values come from elsewhere.
    pub is_partial: bool,
    place: Box<dyn Fn(Findings) -> Findings + Send>,
}

impl Subject {
    /// Places findings whose paths start at the values in what the user wrote.
    pub fn locate(&self, findings: Findings) -> Findings {
        (self.place)(findings)
    }

    pub fn bare(document: Node) -> Self {
        let (values, root) = (document.to_value(), document.clone());
        let place = Box::new(move |findings: Findings| findings.located(&root));
        Self {
            role: Role::Pool,
            version: None,
            version_path: String::new(),
            document,
            values,
            is_partial: false,
            place,
        }
    }

    /// In the order of [`Request::charts`].
    pub fn of_request(request: &Request, document: &Node) -> Vec<Self> {
        let mut pools = request.indexed_pools();
        let subjects = request.charts().filter_map(|used| {
            let (role, root) = (used.role, document.clone());
            let pool = pools.next().map(|(index, pool)| (index, pool.clone()));
            let values = match &pool {
                Some((_, pool)) => pool.all_values(&pool.values(request.cluster())),
                None => companion_values(request, role, &request.pool_names().collect::<Vec<_>>())?,
            };
            let is_partial = pool.as_ref().is_some_and(|(_, pool)| !pool.values_from().is_empty());
            let place = Box::new(move |findings: Findings| {
                let of_companion = |path: &str| {
                    Some(format!("{}.extraValues.{path}", role.key())).filter(|extra| root.at(extra).is_some())
                };
                let path_of = |path: &str| match &pool {
                    Some((index, pool)) => pool.path_of(*index, path),
                    None => of_companion(path).unwrap_or_else(|| role.key().into()),
                };
                findings.rebased(path_of).located(&root)
            });
            let version = used.chart.version.get().cloned();
            Some(Self {
                role,
                version,
                version_path: used.path + ".version",
                document: document.clone(),
                values,
                is_partial,
                place,
            })
        });
        subjects.collect()
    }

    fn of_release(found: FoundRelease) -> Self {
        let (document, path) = found
            .source
            .as_ref()
            .map_or((&found.release, "spec.chart.spec.version"), |source| (source, "spec.ref.tag"));
        Self {
            role: found.role,
            version: found.version(),
            version_path: path.into(),
            document: document.node.clone(),
            values: found.values.to_value(),
            is_partial: found.is_partial(),
            place: Box::new(move |findings| found.place_values(findings)),
        }
    }
}

/// What [`check`](super::check) finds, and the values of every release.
pub(crate) fn check_with_subjects(sources: &[Source]) -> (Vec<Subject>, Findings) {
    let mut documents = Documents::read(sources);
    documents.check_manifests();
    let of_requests = documents.requests.iter().flat_map(|(request, document)| Subject::of_request(request, document));
    let subjects = of_requests.chain(documents.inventory.releases.into_iter().map(Subject::of_release)).collect();
    (subjects, documents.findings.finished(sources))
}
