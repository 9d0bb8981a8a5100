//! The rules of one pool in a request.

use super::{Cluster, Pool};
use crate::base::decode::Field;
use crate::base::findings::{Code, Report};
use crate::base::yaml::At;
use crate::model::contract::{Capacity, GPU, Key, Surroundings, Values, rules};

const POOLS: At<'static> = At::Start("pools");

impl Pool {
    /// Checks pool number `index` of a request, and returns its capacity.
    pub(crate) fn check(
        &self,
        index: usize,
        cluster: &Cluster,
        surroundings: &Surroundings,
        report: &mut Report,
    ) -> Option<Capacity> {
        let at = POOLS.index(index);
        let (values, contract) = (self.values(cluster), self.contract());
        let mut in_values = Report::default();
        let capacity = rules::check_pool(&values, &contract, surroundings, &mut in_values);
        self.check_skew(&values, cluster, &mut in_values);
        report.append(in_values.rebased(|path| self.path_in_request(index, path)));

        let chart = at.key("chart");
        rules::check_chart_version(
            &contract,
            self.consolidate_after.text(),
            &chart.key("version"),
            report,
        );
        self.chart().check(&chart, report);
        if self.limits.get().is_some_and(|limits| limits.has(GPU)) {
            report
                .error(
                    Code::Conflict,
                    at.key("limits").key(GPU),
                    "the GPU limit has a key of its own",
                )
                .help("use `maxGpus`");
        }
        if let Some(extra) = self.extra_values() {
            extra.check_for_pool(&contract, &at.key("extraValues"), report);
        }
        for (position, reference) in self.values_from.indexed() {
            if reference.target_path().is_some() {
                reference.check_target(
                    &self.all_values(&values),
                    &at.key("valuesFrom").index(position),
                    report,
                );
            }
        }
        capacity
    }

    /// Runs only the rules that rest on the surroundings.
    pub(crate) fn check_surroundings(
        &self,
        index: usize,
        cluster: &Cluster,
        surroundings: &Surroundings,
    ) -> Report {
        let mut report = Report::default();
        let values = self.values(cluster);
        let capacity = Capacity::of(&values, &self.contract());
        rules::check_surroundings(values.pool(), capacity.as_ref(), surroundings, &mut report);
        report.rebased(|path| self.path_in_request(index, path))
    }

    /// The paths in the report start at the chart's values.
    fn check_skew(&self, values: &Values, cluster: &Cluster, report: &mut Report) {
        if let Some(version) = values.pool().kubernetes_version.get()
            && let Some(control_plane) = cluster.control_plane_version.get()
        {
            let written = if self.kubernetes_version().is_some() {
                Key::KubernetesVersion
            } else {
                Key::MachineImage
            };
            rules::check_skew(version, control_plane, &At::Start(written.path()), report);
        }
    }
}
