//! The findings about the new state, as the pools' own charts add to them or settle them.

use std::collections::BTreeSet;

use super::rendering::{Judge, Judgement};
use crate::base::findings::{Code, Draft, Report};
use crate::base::yaml::{Node, Span};
use crate::gitops::review::State;
use crate::model::contract::Key;
use crate::rules::manifest::FoundRelease;

pub(super) struct ChartFindings<'a, 'b> {
    pub judge: &'a mut Judge<'b>,
    pub report: Report,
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
            let (places, keys) = (after.places_of_chart(new), validated_keys(new));
            let is_settled = |draft: &Draft, span| match draft.code {
                Code::UnknownKey => !draft.is_error() && keys.contains(&span),
                code => code.is_settled_by_schema() && places.contains(&span),
            };
            self.report
                .retain(|it| !it.span.is_some_and(|span| is_settled(it, span)));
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

/// Where the keys stand that the chart's schema would have refused if it did not know them. It
/// leaves the block `cluster` open.
fn validated_keys(pool: &FoundRelease) -> BTreeSet<Span> {
    let closed = pool.values.with_keys(|key| key != Key::ClusterName.block());
    let entries = closed.descendants().into_iter().flat_map(Node::entries);
    entries.map(|it| it.key_span).collect()
}
