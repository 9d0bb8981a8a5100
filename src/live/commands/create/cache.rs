//! Keeps a pool in the zone of the model cache, since a volume can be mounted nowhere else.

use super::call::Call;
use crate::base::decode::{List, Optional};
use crate::base::findings::{Code, NamedClaim, Report, list};
use crate::live::CacheClaim;
use crate::live::commands::pulled::ChartFiles;
use crate::live::observed::Stop;
use crate::live::shared::serving_namespace;
use crate::live::workload::{
    base_name, cache_claims, priced_claim, warn_of_unread_claims, warn_of_unused_claims,
};
use crate::model::names::{ObjectName, Zone};
use crate::model::request::{Companion, Pool, Serving};
use crate::rules::companion::serving::PlatformValues;
use crate::rules::manifest::FoundRelease;

const ZONES: &str = "pools[0].zones";

#[derive(Default)]
pub(super) struct CachePlacement {
    pub mounted: Option<CacheClaim>,
    pub claims: Vec<CacheClaim>,
    pub zones_note: Option<String>,
}

/// The claim that the slice mounts, and the one zone that the pool gets, if it gets one.
struct ZoneChoice {
    claim: String,
    zone: Option<Zone>,
}

/// Without a pool, the slice keeps the claim that it mounts.
pub(super) fn place_cache(
    call: &Call<'_>,
    serving: &mut Serving,
    pool: Option<&mut Pool>,
    connectivity: Option<&ChartFiles>,
    report: &mut Report,
) -> Result<CachePlacement, Stop> {
    let installed = call.state.companion(Companion::Serving);
    let installed = installed.and_then(|slice| PlatformValues(&slice.values).mounted_claim());
    let base = base_name(installed, call.options);
    let (namespace, region) = (
        serving_namespace(call.state, call.options)?,
        call.state.region()?,
    );
    let found = cache_claims(call.workload, &namespace, base, region.as_ref())?;
    let unread = match &found {
        Ok(found) => found.iter().find_map(|claim| claim.unread_volume.clone()),
        Err(unread) => Some(unread.clone()),
    };
    // With the cache on, the warning about its zone says so.
    if let Err(unread) = &found
        && !serving.cache.is_on()
    {
        warn_of_unread_claims(call.workload, unread, report);
    }
    let found = found.unwrap_or_default();
    let claims: Vec<CacheClaim> = found.iter().map(|it| it.claim.clone()).collect();
    if !serving.cache.is_on() {
        warn_of_unused_claims(&found, installed.filter(|_| !call.options.force), report);
        return Ok(CachePlacement {
            claims,
            ..CachePlacement::default()
        });
    }

    let mut choice = ZoneChoice {
        claim: installed.unwrap_or(base).into(),
        zone: None,
    };
    let mut zones_note = None;
    let has_sound_zones = |pool: &&mut Pool| {
        pool.zones
            .effective(|zone| Some(zone.is_whole()), Some(true))
            == Some(true)
    };
    if let Some(unread) = unread {
        zones_note = Some(call.workload.warn_of_cache_zone(&unread, report));
    } else if let Some(pool) = pool.filter(has_sound_zones)
        && let Some(placed) = place(pool.zones(), &claims, base, report)
    {
        choice = placed;
        zones_note = Some(choice.note());
        if let Some(zone) = &choice.zone {
            pool.zones = List::from_iter([zone.clone()]).into();
        }
        if !claims
            .iter()
            .any(|claim| claim.name == choice.claim && claim.zone.is_some())
        {
            warn_of_other_pools(call, pool, &choice, &namespace, report);
        }
    }
    match choice.claim.parse::<ObjectName>() {
        Ok(name) => {
            serving.cache_claim = Optional::unless_default(Some(name), Serving::CACHE_CLAIM)
        }
        Err(invalid) => drop(invalid.report("serving.cacheClaim", report)),
    }
    warn_of_unused_claims(&found, Some(&choice.claim), report);

    let to_be_made = || {
        let (size, tier) = connectivity.map(ChartFiles::cache).unwrap_or_default();
        priced_claim(&namespace, &choice.claim, size, &tier, region.as_ref())
    };
    let existing = claims.iter().find(|claim| claim.name == choice.claim);
    Ok(CachePlacement {
        mounted: Some(existing.cloned().unwrap_or_else(to_be_made)),
        claims,
        zones_note,
    })
}

/// cluster-manager's table, which `docs/serving.md` has. `None` after an error.
fn place(
    zones: &[Zone],
    claims: &[CacheClaim],
    base: &str,
    report: &mut Report,
) -> Option<ZoneChoice> {
    let mut refuse = |fault: &str, claims: &[&CacheClaim], help: &str| {
        let message = format!("the cache {fault}: {}", described(claims.iter().copied()));
        let about = report
            .error(Code::CacheZone, ZONES, message)
            .help(help)
            .about();
        about.zones = zones.iter().map(Zone::to_string).collect();
        about.claims = claims.iter().map(|claim| claim.named()).collect();
        None
    };
    let is_inside = |claim: &&CacheClaim| claim.zone.as_ref().is_some_and(|it| zones.contains(it));
    let inside: Vec<&CacheClaim> = claims.iter().filter(is_inside).collect();
    match (zones, claims, &inside[..]) {
        ([], [only], _) => Some(ZoneChoice::at(only)),
        ([], [_, _, ..], _) => refuse(
            "has several claims",
            &Vec::from_iter(claims),
            "name one zone",
        ),
        (_, _, [first, others @ ..]) if others.iter().all(|other| other.zone == first.zone) => {
            Some(ZoneChoice::at(first))
        }
        (_, _, [_, ..]) => refuse(
            "has claims in several of these zones",
            &inside,
            "name one of those zones",
        ),
        // None is bound in these zones, so the claim is one that has no zone yet.
        _ => {
            let (claim, zone) = match zones {
                [only] => (format!("{base}-{only}"), Some(only.clone())),
                _ => (base.into(), None),
            };
            match claims
                .iter()
                .find(|it| it.name == claim && it.zone.is_some())
            {
                Some(elsewhere) => refuse(
                    "lies outside these zones",
                    &[elsewhere],
                    "name its zone, or just one other zone for a new cache there",
                ),
                None => Some(ZoneChoice { claim, zone }),
            }
        }
    }
}

fn described<'a>(claims: impl IntoIterator<Item = &'a CacheClaim>) -> String {
    list(claims.into_iter().map(|claim| match &claim.zone {
        Some(zone) => format!("{} in {zone}", claim.name),
        None => format!("{} without a zone", claim.name),
    }))
}

impl ZoneChoice {
    fn at(claim: &CacheClaim) -> Self {
        Self {
            claim: claim.name.clone(),
            zone: claim.zone.clone(),
        }
    }

    fn note(&self) -> String {
        let claim = &self.claim;
        match &self.zone {
            Some(zone) => format!("the pool stays in {zone}, with the cache's claim {claim}"),
            None => format!(
                "the cache's claim {claim} has no zone yet; once it has, the same call pins the \
                 pool to that"
            ),
        }
    }
}

/// The slice mounts one claim for all pools. The guard that every change passes knows the zone only
/// of a claim that is bound.
fn warn_of_other_pools(
    call: &Call<'_>,
    pool: &Pool,
    placement: &ZoneChoice,
    namespace: &str,
    report: &mut Report,
) {
    let Some(zone) = &placement.zone else { return };
    let name = pool.name().within(&call.state.name);
    let lies_elsewhere = |other: &&FoundRelease| {
        let zones = other.zones();
        other.name() != name.as_str() && !zones.is_empty() && !zones.contains(&zone.as_str())
    };
    for other in call.state.pools().filter(lies_elsewhere) {
        let message = format!(
            "{} has no node in {zone}, so its models cannot mount the cache's claim {}",
            other.pool_name(),
            placement.claim
        );
        let about = report.warning(Code::CacheZone, ZONES, message).about();
        about.zones = other.zones().into_iter().map(String::from).collect();
        about.claims.push(NamedClaim {
            namespace: namespace.into(),
            name: placement.claim.clone(),
            zone: Some(zone.to_string()),
        });
    }
}
