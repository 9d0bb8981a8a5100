//! The objects other than an OCIRepository from which a release can get its chart.

use super::object::view;
use super::{Manifest, Property};
use crate::base::kubernetes::{Kind, group_of};
use crate::base::yaml::Node;
use crate::model::names::VersionRange;

view! {
    /// Flux's HelmChart: a chart's name and version in a repository.
    pub(crate) struct HelmChartView: Kind::HelmChart;
}

/// A `chartRef` or `sourceRef`.
#[derive(Clone, Copy)]
pub(crate) struct SourceReference<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub namespace: Option<&'a str>,
}

impl Manifest {
    /// The reference at `path`. Unless it names a namespace, it has this object's.
    pub fn source_reference(&self, path: &'static str) -> Option<SourceReference<'_>> {
        let reference: &Node = self.node.at(path)?;
        let named = reference.property::<String>("namespace").non_empty();
        Some(SourceReference {
            kind: reference.text_at("kind")?,
            name: reference.text_at("name")?,
            namespace: named.or(self.namespace()),
        })
    }

    /// Whether it is one of the kinds of Flux's source-controller.
    pub fn is_flux_source(&self) -> bool {
        self.api_version().and_then(group_of) == Kind::OciRepository.group()
            || self.resembles(Kind::OciRepository)
    }
}

impl HelmChartView {
    pub fn chart(&self) -> Property<'_, String> {
        self.node.property("spec.chart")
    }

    pub fn version(&self) -> Property<'_, VersionRange> {
        self.node.property("spec.version")
    }

    pub fn source(&self) -> Option<SourceReference<'_>> {
        self.source_reference("spec.sourceRef")
    }
}

/// The last part of a chart's address, without any tag or digest that was wrongly appended to it.
pub(crate) fn chart_in(address: &str) -> Option<&str> {
    let last_part = address.trim_end_matches('/').rsplit('/').next()?;
    let name = last_part.split([':', '@']).next()?;
    (!name.is_empty()).then_some(name)
}
