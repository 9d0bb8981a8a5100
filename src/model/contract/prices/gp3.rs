//! What a gp3 volume costs a month, by AWS's list prices of 2026-09-17.

use crate::model::names::Region;

/// What every gp3 volume has at no charge.
const FREE_MIB_PER_SECOND: f64 = 125.0;
const FREE_IOPS: f64 = 3000.0;

/// For each region, USD a month for one GiB, one MiB/s and one IOPS.
const RATES: [(&str, [f64; 3]); 7] = [
    ("ap-southeast-1", [0.096, 0.048, 0.006]),
    ("eu-central-1", [0.0952, 0.0476, 0.006]),
    ("eu-north-1", [0.0836, 0.0418, 0.0052]),
    ("eu-west-1", [0.088, 0.044, 0.0055]),
    ("eu-west-2", [0.0928, 0.0464, 0.0058]),
    ("us-east-1", [0.08, 0.04, 0.005]),
    ("us-west-2", [0.08, 0.04, 0.005]),
];

pub(crate) struct Gp3Volume {
    pub gib: f64,
    pub mib_per_second: f64,
    pub iops: f64,
}

impl Gp3Volume {
    /// To the cent. `None` for a region that the table lacks.
    pub fn usd_per_month(&self, region: &Region) -> Option<f64> {
        let (_, [storage, throughput, iops]) = RATES.iter().find(|it| it.0 == region.as_str())?;
        let usd = self.gib * storage
            + (self.mib_per_second - FREE_MIB_PER_SECOND).max(0.0) * throughput
            + (self.iops - FREE_IOPS).max(0.0) * iops;
        Some((usd * 100.0).round() / 100.0)
    }
}
