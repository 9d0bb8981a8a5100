//! The claims of the model cache, with their zones and prices.

use super::access::{Lookup, Selector, Unread, Workload};
use crate::base::findings::{Code, Report};
use crate::live::observed::{Stop, together};
use crate::live::views::{ClaimView, StorageClassView, VolumeTier, VolumeView};
use crate::live::{CacheClaim, LiveOptions};
use crate::model::contract::Gp3Volume;
use crate::model::names::{GIB, ObjectName, Quantity, Region};
use crate::model::request::Serving;

pub(crate) struct FoundClaim {
    pub claim: CacheClaim,
    /// Whether it has a volume, and so is billed.
    pub is_bound: bool,
    /// Why a bound claim's zone is not known.
    pub unread_volume: Option<Unread>,
}

/// How the names of the cache's claims start. A slice keeps to the name of the claim that it
/// mounts.
pub(crate) fn base_name<'a>(mounted: Option<&'a str>, options: &'a LiveOptions) -> &'a str {
    let wanted = options
        .serving_cache_claim
        .as_ref()
        .map_or(Serving::CACHE_CLAIM, ObjectName::as_str);
    let Some(mounted) = mounted else {
        return wanted;
    };
    let mut bases = [wanted, Serving::CACHE_CLAIM].into_iter();
    bases
        .find(|base| mounted.starts_with(base))
        .unwrap_or(mounted)
}

/// Says that the claims were not read, where [`warn_of_unused_claims`] would have named some.
pub(crate) fn warn_of_unread_claims(workload: Workload<'_>, unread: &Unread, report: &mut Report) {
    let consequence = "a cache that nothing mounts may be billed";
    workload.warn(unread, "serving.cache", consequence, report);
}

/// Names each claim that is billed, other than the one that is `mounted`.
pub(crate) fn warn_of_unused_claims(
    claims: &[FoundClaim],
    mounted: Option<&str>,
    report: &mut Report,
) {
    let is_unused = |found: &&FoundClaim| found.is_bound && Some(&*found.claim.name) != mounted;
    for FoundClaim { claim, .. } in claims.iter().filter(is_unused) {
        let price = claim
            .price_per_month_usd
            .map(|usd| format!(" at ${usd:.2} a month"));
        let message = format!(
            "the cache's claim {}/{} is billed{}, and serving does not mount it",
            claim.namespace,
            claim.name,
            price.unwrap_or_default()
        );
        let warning = report.warning(Code::UnusedCache, "serving.cache", message);
        warning
            .help("delete the claim, unless its models are wanted again")
            .about()
            .claims
            .push(claim.named());
    }
}

/// The claims whose names start with `base`.
pub(crate) fn cache_claims(
    workload: Workload<'_>,
    namespace: &str,
    base: &str,
    region: Option<&Region>,
) -> Lookup<Vec<FoundClaim>> {
    let mut claims = match workload.list::<ClaimView>(Some(namespace), Selector::All)? {
        Ok(claims) => claims,
        Err(unread) => return Ok(Err(unread)),
    };
    claims.retain(|claim| claim.shown_name().starts_with(base) && !claim.is_being_deleted());
    together(claims.iter().map(|claim| look_at(claim, workload, region))).map(Ok)
}

fn look_at(
    view: &ClaimView,
    workload: Workload<'_>,
    region: Option<&Region>,
) -> Result<FoundClaim, Stop> {
    let volume = view.volume().map(|name| workload.get::<VolumeView>(name));
    let class = view.storage_class().map(|name| workload.get(name));
    let (volume, class) = (volume.transpose()?, class.transpose()?);
    let class: Option<StorageClassView> = class.and_then(Result::ok).flatten();
    let tier = class.map_or_else(|| view.noted_tier(), |class| class.tier());
    let (zone, unread_volume) = match volume {
        Some(Ok(volume)) => (volume.and_then(|claim| claim.zone()), None),
        Some(Err(unread)) => (None, Some(unread)),
        None => (None, None),
    };
    let claim = CacheClaim {
        exists: true,
        zone,
        ..priced_claim(
            view.shown_namespace(),
            view.shown_name(),
            view.size(),
            &tier,
            region,
        )
    };
    Ok(FoundClaim {
        claim,
        is_bound: view.volume().is_some(),
        unread_volume,
    })
}

/// A claim that does not exist yet, with what it will cost.
pub(crate) fn priced_claim(
    namespace: &str,
    name: &str,
    size: Option<Quantity>,
    tier: &VolumeTier,
    region: Option<&Region>,
) -> CacheClaim {
    let size_gib = size.map(|size| size.amount() / GIB);
    let price = price(size_gib, tier, region);
    CacheClaim {
        name: name.into(),
        namespace: namespace.into(),
        exists: false,
        zone: None,
        size_gib,
        price_per_month_usd: price.as_ref().ok().copied(),
        price_note: price.err().map(String::from),
    }
}

fn price(
    gib: Option<f64>,
    tier: &VolumeTier,
    region: Option<&Region>,
) -> Result<f64, &'static str> {
    let gib = gib.ok_or("the volume's size is not known")?;
    if tier.volume_type.as_deref() != Some("gp3") {
        return Err("the volume is not known to be gp3");
    }
    let provisioned = |text: &Option<String>| {
        let number = text.as_deref().map_or(Ok(0), str::parse::<u32>);
        number
            .map(f64::from)
            .map_err(|_| "the volume's IOPS or throughput is no number")
    };
    let volume = Gp3Volume {
        gib,
        mib_per_second: provisioned(&tier.throughput)?,
        iops: provisioned(&tier.iops)?,
    };
    let region = region.ok_or("the region is not known")?;
    volume
        .usd_per_month(region)
        .ok_or("there is no gp3 price for the region")
}
