//! The claims of the model cache, with their zones and prices.

use super::access::{Lookup, Selector, Unread, Workload};
use crate::live::CacheClaim;
use crate::live::observed::{Stop, together};
use crate::live::views::{ClaimView, StorageClassView, VolumeTier, VolumeView};
use crate::model::contract::Gp3Volume;
use crate::model::names::{GIB, Quantity, Region};

pub(crate) struct FoundClaim {
    pub claim: CacheClaim,
    /// Why a bound claim's zone is not known.
    pub unread_volume: Option<Unread>,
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
        ..priced_claim(view.shown_name(), view.size(), &tier, region)
    };
    Ok(FoundClaim {
        claim,
        unread_volume,
    })
}

/// A claim that does not exist yet, with what it will cost.
pub(crate) fn priced_claim(
    name: &str,
    size: Option<Quantity>,
    tier: &VolumeTier,
    region: Option<&Region>,
) -> CacheClaim {
    let size_gib = size.map(|size| size.amount() / GIB);
    let price = price(size_gib, tier, region);
    CacheClaim {
        name: name.into(),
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
