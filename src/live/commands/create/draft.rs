//! Puts together the requests for the pool and for the companions that change with it.

use super::cache::CachePlacement;
use super::call::Call;
use super::companions::{Basis, Ownership, look_for, operator_change};
use super::follow::follow_cluster;
use super::prefetch::prefetch;
use super::slice::slice_change;
use crate::base::findings::Report;
use crate::live::CompanionState;
use crate::live::commands::pool_draft::draft_pool;
use crate::live::commands::pool_facts::PoolFacts;
use crate::live::commands::pulled::ChartFiles;
use crate::live::observed::Stop;
use crate::model::request::{Companion, Request};

pub(super) struct Creation {
    /// One for each release, with the pool's first.
    pub requests: Vec<Request>,
    /// The same for those that exist, as they are installed.
    pub before: Vec<Request>,
    /// False if the cluster lacks something without which no pool can be composed.
    pub has_sound_facts: bool,
    /// Whether the pool's Secret is made anew from the cluster's credentials.
    pub rewrites_secret: bool,
    pub serves_through_others: bool,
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

pub(super) fn draft(call: &Call<'_>, report: &mut Report) -> Result<Creation, Stop> {
    let mut of_facts = Report::default();
    let facts = PoolFacts::read(
        call.state,
        call.cluster,
        call.new,
        call.options,
        &mut of_facts,
    )?;
    let has_sound_facts = facts.existing.is_some() || !of_facts.has_errors();
    report.append(of_facts);
    let mut parts = draft_pool(facts, call.new, call.charts, report);
    call.options.impose_on(&mut parts.settings);
    let before = parts.before.take();
    let rewrites_secret = before.is_some() && follow_cluster(call, &mut parts, report)?;

    let basis = Basis::new(&parts.cluster, &parts.settings);
    let operator = look_for(call, Companion::Operator, &basis, report);
    let serving = look_for(call, Companion::Serving, &basis, report);
    let ((operator, operator_ownership), (serving, serving_ownership)) = (operator?, serving?);
    let of_operator = operator_change(call, &operator_ownership, &basis, report)?;
    let slice = slice_change(
        call,
        &serving_ownership,
        &basis,
        Some(&mut parts.pool),
        report,
    )?;
    let serves_through_others = matches!(serving_ownership, Ownership::Theirs);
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
        has_sound_facts,
        rewrites_secret,
        serves_through_others,
        operator,
        serving,
        presets_chart: slice.connectivity,
        cache: slice.cache,
        prefetch_note,
    })
}
