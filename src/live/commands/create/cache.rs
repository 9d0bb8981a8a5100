//! Keeps a pool in the zone of the model cache, since a volume can be mounted nowhere else.

use super::call::Call;
use crate::base::decode::{Field, InvalidValue, List, Optional};
use crate::base::findings::{Code, Report, list};
use crate::live::CacheClaim;
use crate::live::commands::pulled::ChartFiles;
use crate::live::observed::Stop;
use crate::live::shared::serving_namespace;
use crate::live::workload::{FoundClaim, cache_claims, priced_claim};
use crate::model::names::{ObjectName, Zone};
use crate::model::request::{Pool, Serving};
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

pub(super) fn place_cache(
    call: &Call<'_>,
    serving: &mut Serving,
    pool: &mut Pool,
    connectivity: Option<&ChartFiles>,
    report: &mut Report,
) -> Result<CachePlacement, Stop> {
    if !serving.cache.is_on() {
        return Ok(CachePlacement::default());
    }
    let mut mounted = String::from(serving.cache_claim.text().unwrap_or(Serving::CACHE_CLAIM));
    // Someone who has named a claim of their own keeps to that name.
    let base = if mounted.starts_with(Serving::CACHE_CLAIM) {
        Serving::CACHE_CLAIM.into()
    } else {
        mounted.clone()
    };
    let (namespace, region) = (
        serving_namespace(call.state, call.options)?,
        call.state.region()?,
    );
    let found = cache_claims(call.workload, &namespace, &base, region.as_ref())?;
    let unread = match &found {
        Ok(found) => found.iter().find_map(|claim| claim.unread_volume.clone()),
        Err(unread) => Some(unread.clone()),
    };
    let claims = found.into_iter().flatten();
    let claims: Vec<CacheClaim> = claims.map(|FoundClaim { claim, .. }| claim).collect();

    let mut zones_note = None;
    let are_zones_sound = pool
        .zones
        .effective(|zone| Some(zone.is_whole()), Some(true))
        == Some(true);
    if let Some(unread) = unread {
        zones_note = Some(call.workload.warn_of_cache_zone(&unread, report));
    } else if are_zones_sound {
        match place(pool.zones(), &claims, &base) {
            Ok(placement) => {
                zones_note = Some(placement.note());
                placement.apply(serving, pool, report);
                let is_bound =
                    |claim: &CacheClaim| claim.name == placement.claim && claim.zone.is_some();
                if !claims.iter().any(is_bound) {
                    warn_of_other_pools(call, pool, &placement, report);
                }
                mounted = placement.claim;
            }
            Err(invalid) => drop(invalid.report(ZONES, report)),
        }
    }
    let to_be_made = || {
        let (size, tier) = connectivity.map(ChartFiles::cache).unwrap_or_default();
        priced_claim(&mounted, size, &tier, region.as_ref())
    };
    let existing = claims.iter().find(|claim| claim.name == mounted);
    Ok(CachePlacement {
        mounted: Some(existing.cloned().unwrap_or_else(to_be_made)),
        claims,
        zones_note,
    })
}

/// cluster-manager's table, which `docs/serving.md` has.
fn place(zones: &[Zone], claims: &[CacheClaim], base: &str) -> Result<ZoneChoice, InvalidValue> {
    let refusal = |message: String, help: &str| InvalidValue::new(Code::CacheZone, message, help);
    let is_inside = |claim: &&CacheClaim| claim.zone.as_ref().is_some_and(|it| zones.contains(it));
    let inside: Vec<&CacheClaim> = claims.iter().filter(is_inside).collect();
    match (zones, claims, &inside[..]) {
        ([], [only], _) => Ok(ZoneChoice::at(only)),
        ([], [_, _, ..], _) => Err(refusal(
            format!("the cache has several claims: {}", described(claims)),
            "name one zone",
        )),
        (_, _, [first, others @ ..]) if others.iter().all(|other| other.zone == first.zone) => {
            Ok(ZoneChoice::at(first))
        }
        (_, _, [_, ..]) => Err(refusal(
            format!(
                "the cache has claims in several of these zones: {}",
                described(inside)
            ),
            "name one of those zones",
        )),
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
                Some(elsewhere) => Err(refusal(
                    format!(
                        "the cache lies outside these zones: {}",
                        described([elsewhere])
                    ),
                    "name its zone, or just one other zone for a new cache there",
                )),
                None => Ok(ZoneChoice { claim, zone }),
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

    fn apply(&self, serving: &mut Serving, pool: &mut Pool, report: &mut Report) {
        match self.claim.parse::<ObjectName>() {
            Ok(name) => {
                serving.cache_claim = Optional::unless_default(Some(name), Serving::CACHE_CLAIM)
            }
            Err(invalid) => drop(invalid.report("serving.cacheClaim", report)),
        }
        if let Some(zone) = &self.zone {
            pool.zones = List::from_iter([zone.clone()]).into();
        }
    }
}

/// The slice mounts one claim for all pools. The guard that every change passes knows the zone only
/// of a claim that is bound.
fn warn_of_other_pools(call: &Call<'_>, pool: &Pool, placement: &ZoneChoice, report: &mut Report) {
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
        report.warning(Code::CacheZone, ZONES, message);
    }
}
