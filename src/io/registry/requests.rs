//! Checks typed requests against the charts that were pulled for them.

use super::ChartPackage;
use super::schema::check_against_schemas;
use crate::base::findings::{Findings, Report};
use crate::base::yaml::{Node, Span, to_value};
use crate::model::names::ChartUrl;
use crate::model::request::Request;
use crate::rules::check::ValuesToValidate;

/// The verdicts of the charts' own schemas, and whether every release got one.
pub(crate) fn check_requests(
    requests: &[Request],
    packages: &[(ChartUrl, ChartPackage)],
) -> (Findings, bool) {
    let (mut verdicts, mut are_all_checked) = (Findings::default(), true);
    for request in requests {
        let document = Node::from_value(&to_value(request), Span::NOWHERE);
        let values = ValuesToValidate::of_request(request, &document);
        for (release, values) in request.releases().iter().zip(values) {
            let url = release.chart.effective_url(release.role());
            let package = packages.iter().rfind(|(of, _)| *of == url);
            let schema = package.map(|(_, package)| &package.schema);
            are_all_checked &= schema.is_some_and(Result::is_ok);
            let with_schema = schema.map(|schema| (values, schema));
            verdicts.extend(check_against_schemas(with_schema, Report::default(), &[]));
        }
    }
    (verdicts, are_all_checked)
}
