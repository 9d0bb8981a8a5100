//! A release's values, ready to be validated against its chart's own schema.

use serde_json::Value;

use crate::base::decode::Field;
use crate::base::findings::Report;
use crate::base::yaml::{Node, Path};
use crate::model::names::ChartVersion;
use crate::model::request::{Member, Request, Role};
use crate::rules::manifest::FoundRelease;

pub(crate) struct ValuesToValidate<'a> {
    pub role: Role,
    pub version: Option<ChartVersion>,
    /// All of the values, credentials included.
    pub values: Value,
    /// Whether more values come from an object that was not seen.
    pub is_partial: bool,
    /// The document in which the version is written.
    pub document: &'a Node,
    pub version_path: Path,
    written_in: WrittenIn<'a>,
}

enum WrittenIn<'a> {
    ValuesFile,
    Request(Member<'a>),
    Manifests(&'a FoundRelease),
}

impl<'a> ValuesToValidate<'a> {
    pub fn of_values_file(document: &'a Node) -> Self {
        Self {
            role: Role::Pool,
            version: None,
            values: document.to_value(),
            is_partial: false,
            document,
            version_path: Path::ROOT,
            written_in: WrittenIn::ValuesFile,
        }
    }

    /// One for each of [`Request::releases`], in the same order.
    pub fn of_request(request: &'a Request, document: &'a Node) -> Vec<Self> {
        let releases = request.releases().into_iter().map(|release| {
            let (values, is_partial) = match release.member {
                Member::Pool(_, pool) => (
                    pool.all_values(&pool.values(request.cluster())),
                    !pool.values_from().is_empty(),
                ),
                Member::Companion(companion) => (
                    companion
                        .values(request, &request.pool_names())
                        .unwrap_or_default(),
                    false,
                ),
            };
            Self {
                role: release.role(),
                version: release.chart.version.get().cloned(),
                values,
                is_partial,
                document,
                version_path: release.path().join("chart.version"),
                written_in: WrittenIn::Request(release.member),
            }
        });
        releases.collect()
    }

    pub fn of_release(found: &'a FoundRelease) -> Self {
        let (document, version_path) = match &found.source {
            Some(source) => (&source.node, source.tag().path()),
            None => (&found.release.node, found.release.template_version().path()),
        };
        Self {
            role: found.role,
            version: found.version(),
            values: found.values.to_value(),
            is_partial: found.has_unseen_values(),
            document,
            version_path: version_path.into(),
            written_in: WrittenIn::Manifests(found),
        }
    }

    /// Moves findings whose paths start at the values to the places that the user wrote.
    pub fn locate(&self, report: Report) -> Report {
        match self.written_in {
            WrittenIn::ValuesFile => report.located(self.document),
            WrittenIn::Request(member) => report
                .rebased(|path| self.path_in_request(member, path))
                .located(self.document),
            WrittenIn::Manifests(found) => found.locate_in_values(report),
        }
    }

    fn path_in_request(&self, member: Member<'_>, path: &Path) -> Path {
        match member {
            Member::Pool(index, pool) => pool.path_in_request(index, path),
            Member::Companion(companion) => {
                let block = Path::from(companion.key());
                let among_extra_values = block.key("extraValues").join(path);
                if self.document.at(&among_extra_values).is_some() {
                    among_extra_values
                } else {
                    block
                }
            }
        }
    }
}
