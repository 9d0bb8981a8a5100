//! Puts together the requests for the pool and for the companions that change with it.

use super::cache::CachePlacement;
use super::call::Call;
use super::companions::{Ownership, look_for, operator_change};
use super::prefetch::prefetch;
use super::slice::slice_change;
use crate::base::findings::Report;
use crate::live::CompanionState;
use crate::live::commands::pool_draft::draft_pool;
use crate::live::commands::pool_facts::PoolFacts;
use crate::live::commands::pulled::ChartFiles;
use crate::live::observed::Stop;
use crate::model::request::{Companion, Request};
use crate::rules::manifest::ClusterView;

pub(super) struct Creation {
    /// One for each release, with the pool's first.
    pub requests: Vec<Request>,
    /// The same for those that exist, as they are installed.
    pub before: Vec<Request>,
    pub operator: CompanionState,
    pub serving: CompanionState,
    /// The chart with our slice's presets, or why there is none.
    pub presets_chart: Result<ChartFiles, String>,
    pub cache: CachePlacement,
    pub prefetch_note: Option<String>,
}

impl Creation {
    /// The pool's request.
    pub fn request(&self) -> &Request {
        &self.requests[0]
    }
}

pub(super) fn draft(
    call: &Call<'_>,
    cluster: &ClusterView,
    report: &mut Report,
) -> Result<Creation, Stop> {
    let facts = PoolFacts::read(call.state, cluster, call.new, call.options, report)?;
    let mut parts = draft_pool(facts, call.new, call.charts, report);
    parts
        .settings
        .managed_by
        .update(call.options.managed_by.clone());
    let before = parts.before.take();
    let operator = look_for(call, Companion::Operator, &parts, report);
    let serving = look_for(call, Companion::Serving, &parts, report);
    let ((operator, operator_ownership), (serving, serving_ownership)) = (operator?, serving?);

    let of_operator = operator_change(call, &operator_ownership, &parts, report);
    let slice = slice_change(call, &serving_ownership, &mut parts, report)?;
    let prefetch_note = match (&before, serving_ownership) {
        (Some(_), _) | (None, Ownership::Declined) => None,
        (None, ownership) => prefetch(call, &ownership, slice.prepulled, &mut parts.pool)?,
    };

    let (mut requests, mut before) = (vec![parts.request()], Vec::from_iter(before));
    for amendment in [of_operator, slice.amendment].into_iter().flatten() {
        before.extend(amendment.before);
        requests.push(amendment.after);
    }
    Ok(Creation {
        requests,
        before,
        operator,
        serving,
        presets_chart: slice.connectivity,
        cache: slice.cache,
        prefetch_note,
    })
}
