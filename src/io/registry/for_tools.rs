//! Pulls a chart for `create_node_pool`, with its schema.

use std::sync::Arc;

use super::Registry;
use super::schema::ChartSchema;
use crate::base::findings::Report;
use crate::base::yaml::{Node, Span, to_value};
use crate::compose::pin::ChartQuery;
use crate::live::{PulledChart, ValuesSchema};
use crate::model::request::Request;
use crate::rules::check::ValuesToValidate;

impl Registry {
    pub(crate) async fn pull_for_tool(&self, query: ChartQuery) -> PulledChart {
        match self.resolve(&query).await {
            Ok((resolved, package)) => PulledChart {
                schema: Some(Arc::new(package.schema.clone())),
                ..PulledChart::new(query.url, resolved, package.files().to_vec())
            },
            Err(why) => PulledChart::failed(query.url, why),
        }
    }
}

impl ValuesSchema for ChartSchema {
    fn check_release(&self, request: &Request, position: usize) -> Report {
        let document = Node::from_value(&to_value(request), Span::NOWHERE);
        let releases = ValuesToValidate::of_request(request, &document);
        releases
            .get(position)
            .map(|values| self.check(values))
            .unwrap_or_default()
    }

    fn is_usable(&self) -> bool {
        ChartSchema::is_usable(self)
    }
}
