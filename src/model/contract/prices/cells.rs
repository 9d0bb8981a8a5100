//! Reads the region and the instance type of a row of prices.

use super::table::LISTINGS;
use crate::base::decode::InvalidValue;
use crate::base::findings::nearest;
use crate::model::contract::{Accelerator, Size};
use crate::model::names::Region;

/// AWS's regions of which the table knows nothing.
const UNLISTED_REGIONS: [&str; 9] = [
    "ap-east-2",
    "ap-southeast-6",
    "ap-southeast-7",
    "cn-north-1",
    "cn-northwest-1",
    "eusc-de-east-1",
    "mx-central-1",
    "us-gov-east-1",
    "us-gov-west-1",
];

fn regions() -> impl Iterator<Item = &'static str> {
    let listed = LISTINGS.iter().map(|entry| entry.region);
    listed.chain(UNLISTED_REGIONS)
}

pub(super) fn is_region(cell: &str) -> bool {
    regions().any(|known| known.eq_ignore_ascii_case(cell))
}

/// A mistyped region still has the form of one, and its prices would never be used.
pub(super) fn region(cell: &str) -> Result<Region, InvalidValue> {
    if is_region(cell) {
        return cell.to_ascii_lowercase().parse();
    }
    let help = match nearest(cell, regions()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "write it like `eu-central-1`, or remove the row".into(),
    };
    Err(InvalidValue::not_a(cell, "a known AWS region", help))
}

/// `None` for a type of a family that no pool runs on.
pub(super) fn instance_type(text: &str) -> Result<Option<(Accelerator, Size)>, InvalidValue> {
    let Some((family, size)) = text.split_once('.') else {
        return Err(InvalidValue::not_a(
            text,
            "an instance type",
            "write it like `g6.xlarge`",
        ));
    };
    let mut accelerators = Accelerator::ALL.iter();
    let Some(&accelerator) =
        accelerators.find(|accelerator| accelerator.family().eq_ignore_ascii_case(family))
    else {
        return Ok(None);
    };
    let size = size.to_ascii_lowercase().parse()?;
    accelerator.require_size(size)?;
    Ok(Some((accelerator, size)))
}
