//! Whether the companions that a change asks for can work on the cluster.

use crate::base::findings::{Code, Remedy, Report, list};
use crate::base::kubernetes::Kind;
use crate::live::guards::Owner;
use crate::live::observed::{ClusterState, Stop, together};
use crate::live::shared::serving_namespace;
use crate::live::workload::{
    Workload, cache_claims, check_certificate_issuer, check_gateway_api, check_trust, detect,
};
use crate::live::{LiveOptions, Presence};
use crate::model::request::{Cluster, Companion, Request, Serving};
use crate::rules::companion::serving::PlatformValues;
use crate::rules::manifest::FoundRelease;

pub(crate) struct CompanionGuard<'a> {
    pub state: &'a ClusterState<'a>,
    pub workload: Workload<'a>,
    pub options: &'a LiveOptions,
}

impl CompanionGuard<'_> {
    /// Checks the companions that the requests have, and warns of a broken one that they lack.
    pub fn check(&self, requests: &[Request], report: &mut Report) -> Result<(), Stop> {
        let mut outcomes = Vec::new();
        for &companion in Companion::ALL {
            let request = requests.iter().find(|request| request.mentions(companion));
            match (request, self.state.companion(companion)) {
                (Some(request), None) => {
                    outcomes.push(self.check_new(companion, request.cluster(), report));
                }
                (None, Some(installed)) => warn_of_lost_source(companion, installed, report),
                _ => {}
            }
        }
        for request in requests {
            if let Some(serving) = request.serving() {
                outcomes.push(self.check_serving(serving, request.cluster(), report));
            }
        }
        let mut companions = Companion::ALL.iter();
        if companions.any(|companion| requests.iter().any(|request| request.mentions(*companion))) {
            self.warn_without_access(report);
        }
        together(outcomes).map(drop)
    }

    fn warn_without_access(&self, report: &mut Report) {
        if !self.workload.has_access() {
            let message = "the workload cluster was not read, so what is installed there, its \
                           Gateway API, its ClusterIssuer and the zone of its model cache are \
                           unchecked";
            report
                .warning(Code::NotSeen, "cluster", message)
                .help("give access to that cluster")
                .remedy(Remedy::GiveWorkloadAccess);
        }
    }

    /// Two operators, or two controllers of KServe, would fight over the same objects.
    fn check_new(
        &self,
        companion: Companion,
        cluster: &Cluster,
        report: &mut Report,
    ) -> Result<(), Stop> {
        let (state, workload, key) = (self.state, self.workload, companion.key());
        let name = companion.release_name(&state.name);
        // A release of that very name is refused as not ours when it is written.
        if state
            .flux_object(Kind::HelmRelease, name.as_str())
            .is_some()
        {
            return Ok(());
        }
        let owner = Owner::of(state, self.options);
        let found = detect(state, workload, companion, (cluster, owner))?;
        if found.state.status == Presence::Present {
            let others = list(&found.state.evidence);
            let message = format!("{others} provides this already, and a second would clash");
            report
                .error(Code::AlreadyInstalled, key, message)
                .help("do without it, or remove the other first");
        } else if let Some(gap) = &found.state.reason
            && (workload.has_access() || found.misses_releases)
        {
            let message = format!("{gap}, so the cluster may have this already");
            report
                .error(Code::NotSeen, key, message)
                .help("fix that, or allow `not-seen`")
                .remedy(Remedy::AllowNotSeen)
                .warn_only_if(!(found.is_blind && workload.is_connected()));
        }
        Ok(())
    }

    /// What is wrong with a slice that runs already need not hold a change back.
    pub fn check_serving(
        &self,
        serving: &Serving,
        cluster: &Cluster,
        report: &mut Report,
    ) -> Result<(), Stop> {
        let installed = self.installed_slice();
        let identity = installed.and_then(PlatformValues::identity);
        let is_new_issuer =
            identity.is_none_or(|it| it.issuer_url() != serving.identity().issuer_url());
        let mut found = Report::default();
        together([
            match is_new_issuer && !cluster.is_management_cluster() {
                true => check_trust(
                    self.state,
                    serving.identity(),
                    self.options.audience(),
                    &mut found,
                ),
                false => Ok(()),
            },
            check_certificate_issuer(self.workload, serving, cluster, &mut found),
            check_gateway_api(self.workload, serving, installed, report),
        ])?;
        for draft in found.drafts_mut() {
            let is_old = draft.code == Code::NoCertificate && installed.is_some();
            draft.warn_only_if(is_old || !self.workload.has_access());
        }
        report.append(found);
        Ok(())
    }

    fn installed_slice(&self) -> Option<PlatformValues<'_>> {
        let slice = self.state.companion(Companion::Serving)?;
        Some(PlatformValues(&slice.values))
    }

    /// A volume can be mounted only in its own zone. `slice` and `pools` are as they will be.
    pub fn check_cache_zone(
        &self,
        slice: &FoundRelease,
        pools: &[&FoundRelease],
        report: &mut Report,
    ) -> Result<(), Stop> {
        // Where `create` has found no zone for the pool, it has said why.
        let mut errors = report.drafts().iter().filter(|draft| draft.is_error());
        let is_refused = errors.any(|error| error.code == Code::CacheZone);
        let name = PlatformValues(&slice.values).mounted_claim();
        let Some(name) = name.filter(|_| !is_refused) else {
            return Ok(());
        };
        let namespace = serving_namespace(self.state, self.options)?;
        let found = match cache_claims(self.workload, &namespace, name, None)? {
            Ok(claims) => claims.into_iter().find(|claim| claim.claim.name == name),
            Err(unread) => {
                self.workload.warn_of_cache_zone(&unread, report);
                return Ok(());
            }
        };
        if let Some(unread) = found
            .as_ref()
            .and_then(|claim| claim.unread_volume.as_ref())
        {
            self.workload.warn_of_cache_zone(unread, report);
        }
        let Some((claim, zone)) = found.and_then(|it| Some((it.claim.named(), it.claim.zone?)))
        else {
            return Ok(());
        };
        let is_outside = |pool: &FoundRelease| {
            let zones = pool.zones();
            !zones.is_empty() && !zones.contains(&zone.as_str())
        };
        let was_so_before = self
            .installed_slice()
            .and_then(PlatformValues::mounted_claim)
            == Some(name)
            && self.state.pools().next().is_some()
            && self.state.pools().all(is_outside);
        let leaves_a_pool = !pools.iter().all(|pool| is_outside(pool));
        for pool in pools.iter().filter(|pool| is_outside(pool)) {
            let message = format!(
                "{} has no node in {zone}, so its models cannot mount the cache's claim {name}",
                pool.pool_name()
            );
            let about = report
                .error(Code::CacheZone, "serving.cache", message)
                .help("give it that zone")
                .warn_only_if(leaves_a_pool || was_so_before)
                .about();
            about.zones = pool.zones().into_iter().map(String::from).collect();
            about.claims.push(claim.clone());
        }
        Ok(())
    }
}

fn warn_of_lost_source(companion: Companion, installed: &FoundRelease, report: &mut Report) {
    if installed.has_lost_source() && !installed.release.is_being_deleted() {
        let message = format!(
            "{} has lost its source, so Flux cannot reconcile it",
            installed.name()
        );
        report
            .warning(Code::MissingSource, companion.key(), message)
            .help("create a pool with it, which makes the source again");
    }
}
