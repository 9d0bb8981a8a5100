//! What the pools' own charts find in the new state.

use std::collections::BTreeSet;

use super::rendering::{Judge, Judgement};
use crate::base::findings::Report;
use crate::base::yaml::Span;
use crate::gitops::review::State;
use crate::rules::manifest::FoundRelease;

pub(super) struct ChartFindings<'a, 'b> {
    pub judge: &'a mut Judge<'b>,
    pub report: Report,
    /// The pools whose values Helm has checked against a schema.
    pub validated_places: BTreeSet<Span>,
}

impl ChartFindings<'_, '_> {
    /// Judges one pool of the state `after`, and takes the findings of that.
    pub fn judge(
        &mut self,
        old: Option<&FoundRelease>,
        new: &FoundRelease,
        after: &State,
    ) -> Judgement {
        let mut judgement = self.judge.judge(old, new);
        if judgement.is_validated {
            self.validated_places.extend(after.places_of(new));
        }
        let found = std::mem::take(&mut judgement.report);
        if !found.is_empty() {
            self.report.append(match after.block_of(new) {
                Some((request, block)) => found.rebased(|_| block.clone()).located(request),
                None => new.release.locate(found),
            });
        }
        judgement
    }
}
