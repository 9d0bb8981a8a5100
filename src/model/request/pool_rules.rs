//! The rules of one pool in a request.

use super::{Cluster, Pool};
use crate::base::decode::Field;
use crate::base::findings::{Code, Report};
use crate::base::yaml::At;
use crate::model::contract::{Capacity, GPU, Surroundings, rules};
use crate::model::names::KubernetesVersion;

const POOLS: At<'static> = At::Start("pools");

impl Pool {
    /// Checks pool number `index` of a request, and returns its capacity.
    pub(crate) fn check(
        &self,
        index: usize,
        cluster: &Cluster,
        surroundings: &Surroundings,
        is_validated: bool,
        report: &mut Report,
    ) -> Option<Capacity> {
        let at = POOLS.index(index);
        let (values, mut contract) = (self.values(cluster), self.contract());
        contract.is_validated = is_validated;
        let mut in_values = Report::default();
        let capacity = rules::check_pool(&values, &contract, surroundings, &mut in_values);
        if let Some(control_plane) = cluster.control_plane_version.get()
            && !surroundings.is_checked_live
        {
            report.append(self.check_skew(index, control_plane));
        }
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

    /// Holds the pool's Kubernetes version against the control plane's.
    pub(crate) fn check_skew(&self, index: usize, control_plane: &KubernetesVersion) -> Report {
        let mut report = Report::default();
        if let Some(version) = self.effective_kubernetes_version() {
            let written = match self.kubernetes_version() {
                Some(_) => "kubernetesVersion",
                None => "machineImage",
            };
            rules::check_skew(
                &version,
                control_plane,
                &POOLS.index(index).key(written),
                &mut report,
            );
        }
        report
    }
}
