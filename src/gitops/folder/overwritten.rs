//! The plan of what an update does to the releases that a folder has.

use super::FolderUpdate;
use crate::base::findings::Code;
use crate::base::yaml::Source;
use crate::compose::Composition;
use crate::gitops::plan::{Plan, plan_repositories};
use crate::gitops::repository::{Repository, manifests_in};
use crate::rules::manifest::KustomizationView;

impl FolderUpdate {
    /// Whether it overwrites or removes this file.
    pub(crate) fn replaces(&self, file: &Source) -> bool {
        self.write.contains_key(file.name()) || self.remove.iter().any(|it| it == file.name())
    }

    /// The files that it writes.
    pub(crate) fn written(&self) -> impl Iterator<Item = Source> {
        let files = self.write.iter();
        files.map(|(name, text)| Source::new(name, text))
    }

    /// `None` if it only adds files.
    pub(super) fn plan_over(&self, existing: &[Source], composed: &Composition) -> Option<Plan> {
        // Without the kustomization, the files count as they are written and need no build.
        let has_objects = |file: &Source| {
            !KustomizationView::FILE_NAMES.contains(&file.name())
                && !manifests_in(std::slice::from_ref(file)).is_empty()
        };
        let mut replaced = existing.iter().filter(|it| self.replaces(it));
        replaced.find(|it| has_objects(it))?;

        let state = |files: Vec<Source>| Repository::new(files.into_iter().filter(has_objects));
        let kept = existing.iter().filter(|it| !self.replaces(it)).cloned();
        let (old, new) = (existing.to_vec(), kept.chain(self.written()).collect());
        // The requests have been checked, and the faults of others' files are not ours to judge.
        let mut plan = plan_repositories(&state(old), &state(new), Code::ALL).ok()?;

        // No manifest holds the region.
        for pool in &mut plan.pools {
            let Some(summary) = composed.pools().iter().find(|it| it.name == pool.name) else {
                continue;
            };
            for cost in [&mut pool.cost, &mut pool.previous_cost]
                .into_iter()
                .flatten()
            {
                cost.region = summary.cost.region.clone();
            }
        }
        let mut plan = plan.with_prices(&composed.prices);

        let findings = plan.findings.into_iter();
        plan.findings = findings
            .filter(|finding| Code::NEED_REVIEW.contains(&finding.code))
            .collect();
        plan.needs_review = !plan.findings.is_empty();
        Some(plan)
    }
}
