//! Whether the API server and EC2 take a node's disks.

use crate::base::decode::Field;
use crate::base::findings::{Code, Report};
use crate::model::contract::{Contract, Key, Volumes};
use crate::model::names::VolumeSize;

/// No Flatcar disk image is smaller, and EC2 refuses a volume smaller than its snapshot.
const SMALLEST_ROOT_GIB: f64 = 8.0;
const TESTED_ROOT_GIB: f64 = 15.0;
/// Every gp3 volume has this many IOPS, however small it is.
const BASELINE_IOPS: u32 = 3000;
const MOST_IOPS_PER_GIB: u32 = 500;

pub(super) fn check(volumes: &Volumes, contract: &Contract, report: &mut Report) {
    check_throughput(volumes, contract, report);
    check_root(volumes, report);
    check_pattern(Key::RootVolume, volumes.root(), report);
    check_pattern(Key::LogVolume, volumes.log(), report);
    if volumes.is_lib_on_ebs(contract) == Some(true) {
        check_pattern(Key::LibVolume, volumes.lib(), report);
        check_iops(volumes, contract, report);
    }
}

fn effective_iops(volumes: &Volumes, contract: &Contract) -> Option<u32> {
    let default = contract.default_number(Key::LibIops);
    volumes.lib_iops.effective(|iops| Some(iops.get()), default)
}

fn check_throughput(volumes: &Volumes, contract: &Contract, report: &mut Report) {
    let throughput = volumes.lib_throughput.effective(
        |n| Some(n.get()),
        contract.default_number(Key::LibThroughput),
    );
    let iops = effective_iops(volumes, contract);
    if let (Some(throughput), Some(iops)) = (throughput, iops)
        && 4 * throughput > iops
    {
        let key = if volumes.lib_throughput.is_given() {
            Key::LibThroughput
        } else {
            Key::LibIops
        };
        let message = format!(
            "{throughput} MiB/s needs {} IOPS, and there are {iops}",
            4 * throughput
        );
        report
            .error(Code::ThroughputExceedsIops, key.path(), message)
            .help("raise `libIops` or lower `libThroughput`");
    }
}

fn check_root(volumes: &Volumes, report: &mut Report) {
    if let Some(root) = volumes.root()
        && root.gib() < TESTED_ROOT_GIB
    {
        let may_suffice = root.gib() >= SMALLEST_ROOT_GIB;
        let verb = if may_suffice { "may not" } else { "cannot" };
        let message = format!("a root volume of {root} {verb} hold the machine image");
        report
            .error(Code::OutOfRange, Key::RootVolume.path(), message)
            .help("use `15Gi` or more")
            .warn_only_if(may_suffice);
    }
}

fn check_pattern(key: Key, size: Option<&VolumeSize>, report: &mut Report) {
    if let Some(size) = size.filter(|size| size.is_refused_by_crd()) {
        let message = format!("the pattern in Karpenter's CRD has a hole at {size}");
        report
            .error(Code::OutOfRange, key.path(), message)
            .help(format!("write the same size as `{}Gi`", size.gib()));
    }
}

fn check_iops(volumes: &Volumes, contract: &Contract, report: &mut Report) {
    let (Some(iops), Some(gib)) = (effective_iops(volumes, contract), volumes.lib_gib(contract))
    else {
        return;
    };
    // Karpenter rounds a size up to whole GiB.
    let most = (gib.ceil() as u32 * MOST_IOPS_PER_GIB).max(BASELINE_IOPS);
    if iops > most {
        let key = if volumes.lib_iops.is_given() {
            Key::LibIops
        } else {
            Key::LibVolume
        };
        let message = format!(
            "EC2 refuses {iops} IOPS on a gp3 volume of this size, which may have {most}, so no \
             node launches"
        );
        let needed = iops.div_ceil(MOST_IOPS_PER_GIB);
        report
            .error(Code::OutOfRange, key.path(), message)
            .help(format!("raise `lib` to `{needed}Gi`, or lower `libIops`"));
    }
}
