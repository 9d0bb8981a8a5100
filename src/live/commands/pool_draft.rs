//! Drafts a pool from its cluster's facts, for `create`, the preview, `upgrade` and `init` alike.

use super::charts::moved;
use super::pool_facts::PoolFacts;
use super::pulled::Charts;
use crate::base::findings::Report;
use crate::live::inputs::CreateArguments;
use crate::model::request::{Cluster, Pool, Release, Request, Role};

/// A pool as it is to be.
pub(super) struct PoolDraft {
    pub cluster: Cluster,
    pub pool: Pool,
    pub settings: Release,
    /// Its request as it is now, if the cluster has the pool.
    pub before: Option<Request>,
}

impl PoolDraft {
    pub fn request(&self) -> Request {
        Request::new(self.cluster.clone())
            .with_pool(self.pool.clone())
            .with_release(self.settings.clone())
    }
}

/// A pool that exists keeps whatever the arguments do not mention. A faulty argument goes in too,
/// so that no rule blames the default in its place.
pub(super) fn draft_pool(
    facts: PoolFacts,
    arguments: &CreateArguments,
    charts: &Charts<'_>,
    report: &mut Report,
) -> PoolDraft {
    let mut draft = PoolDraft {
        cluster: facts.cluster,
        pool: Pool::unset(),
        settings: facts.settings,
        before: None,
    };
    let version = arguments.chart_version();
    let chart = if let Some(existing) = facts.existing {
        draft.pool = existing;
        draft.before = Some(draft.request());
        charts.pinned(Role::Pool, moved(draft.pool.chart(), version), report)
    } else {
        draft.pool.name = arguments.name.clone();
        charts.fresh(Role::Pool, version, facts.chart_in_use, report)
    };

    if let Some(image) = facts.image {
        draft.pool = draft.pool.with_machine_image(image);
    }
    let pool = &mut draft.pool;
    pool.chart = chart.into();
    pool.accelerator.take_over(&arguments.accelerator);
    pool.max_gpus.take_over(&arguments.max_gpus);
    pool.sizes.take_over(&arguments.sizes);
    pool.zones.take_over(&arguments.zones);
    // Leaving prewarm off needs no key, and an old chart would refuse one.
    if let Some(&enabled) = arguments.prewarm()
        && (enabled || pool.prewarm().is_some())
    {
        let prewarm = pool.prewarm().cloned().unwrap_or_default();
        pool.prewarm = prewarm.with_enabled(enabled).into();
    }
    draft
        .settings
        .flux_version
        .update(arguments.flux_version().cloned());
    draft
}
