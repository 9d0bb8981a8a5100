//! What the cluster's nodes bring themselves, which a new GPU operator must leave alone.

use super::access::Workload;
use crate::base::findings::{Code, Report, quoted};
use crate::live::observed::Stop;
use crate::live::views::NodeView;
use crate::model::request::OperatorShape;

const PATH: &str = "operator.shape";

/// `None` where the default holds, which suits the Flatcar image that every pool boots.
pub(crate) fn shape_of_nodes(
    workload: Workload<'_>,
    report: &mut Report,
) -> Result<Option<OperatorShape>, Stop> {
    let mut nodes = workload.all::<NodeView>()?.unwrap_or_default();
    nodes.retain(|node| !node.is_being_deleted());
    let preinstalled = nodes.iter().find(|node| node.brings_driver());
    let other_system = nodes.iter().find_map(|node| {
        Some((
            node,
            node.operating_system()
                .filter(|it| !it.contains("Flatcar"))?,
        ))
    });
    let (node, message) = match (preinstalled, other_system) {
        (Some(node), _) => (
            node,
            "is labelled as bringing its driver, so the operator adds the container toolkit".into(),
        ),
        (None, Some((node, system))) => (
            node,
            format!(
                "runs {}, and the operator is set up for Flatcar all the same",
                quoted(system)
            ),
        ),
        (None, None) => return Ok(None),
    };
    let name = node.shown_name();
    let warning = report.warning(Code::Assumed, PATH, format!("node {name} {message}"));
    warning
        .help("name the other shape, if that is wrong")
        .about()
        .nodes
        .push(name.into());
    Ok(preinstalled.map(|_| OperatorShape::Preinstalled))
}
