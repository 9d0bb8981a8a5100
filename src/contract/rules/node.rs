//! Whether a node would boot: its image, driver, disks and zone, and the prewarm Job.

use crate::contract::{ClusterValues, Contract, DriverSource, Key, PoolValues, Prewarm, Volumes};
use crate::decode::Field;
use crate::findings::{Code, Report, list};
use crate::names::{MachineImage, Triple};
use crate::yaml::At;

const FIRST_FLATCAR_WITH_DRIVER: Triple = Triple(4344, 0, 0);
const KNOWN_BRANCHES: [u32; 3] = [535, 550, 570];
/// NVIDIA's branch numbers rise by about 30 a year, so a number outside this range is surely a
/// mistake.
const PLAUSIBLE_BRANCHES: std::ops::Range<u32> = 400..800;
/// No Flatcar disk image is smaller, and EC2 refuses a volume smaller than its snapshot.
const SMALLEST_ROOT_GIB: f64 = 8.0;
const TESTED_ROOT_GIB: f64 = 15.0;

pub(super) fn check(
    cluster: &ClusterValues,
    pool: &PoolValues,
    contract: &Contract,
    report: &mut Report,
) {
    if let (Some(image), Some(version)) = (pool.machine_image.get(), pool.kubernetes_version.get())
    {
        let kubelet = image.kubernetes_version();
        if kubelet != *version {
            let message = format!("the image has Kubernetes {kubelet}, not {version}");
            report
                .error(Code::ImageMismatch, Key::KubernetesVersion.path(), message)
                .help(format!("write {kubelet}, or use an image for {version}"));
        }
    }
    check_driver(pool, contract, report);
    check_zones(pool, report);
    if let Some(volumes) = pool.volumes() {
        check_volumes(volumes, contract, report);
    }
    if let Some(prewarm) = pool.prewarm()
        && prewarm.enabled.is_on()
    {
        check_prewarm(cluster, prewarm, contract, report);
    }
    if let Some(images) = pool.prefetch_images.get() {
        images.refuse_repeats(
            AsRef::as_ref,
            &At::Start(Key::PrefetchImages.path()),
            report,
        );
    }
}

fn check_driver(pool: &PoolValues, contract: &Contract, report: &mut Report) {
    let default = contract.default_text(Key::DriverSource);
    let source = pool
        .nvidia_driver
        .effective(|driver| driver.source.text_or(default), default);
    if source != Some(DriverSource::FlatcarSysext.as_str()) {
        return;
    }
    if let Some(flatcar) = pool
        .machine_image
        .get()
        .and_then(MachineImage::flatcar_version)
        && flatcar < FIRST_FLATCAR_WITH_DRIVER
    {
        let message =
            format!("Flatcar {flatcar} has no NVIDIA driver extension, so the node cannot boot");
        report
            .error(Code::DriverUnavailable, Key::MachineImage.path(), message)
            .help(format!(
                "use Flatcar {FIRST_FLATCAR_WITH_DRIVER} or later, or set `nvidiaDriver.source: \
                 image-build`"
            ));
    }
    let branch = pool
        .nvidia_driver()
        .and_then(|driver| driver.branch())
        .map(|branch| branch.number());
    if let Some(branch) = branch
        && !KNOWN_BRANCHES.contains(&branch)
    {
        let message = format!(
            "Flatcar is not known to ship driver branch {branch}; without it the node cannot boot"
        );
        report
            .error(Code::DriverUnavailable, Key::DriverBranch.path(), message)
            .help(format!("the known branches are {}", list(KNOWN_BRANCHES)))
            .warn_only_if(PLAUSIBLE_BRANCHES.contains(&branch));
    }
}

fn check_zones(pool: &PoolValues, report: &mut Report) {
    let Some((zones, first)) = pool.zones.get().zip(pool.zones().first()) else {
        return;
    };
    let at = At::Start(Key::Zones.path());
    zones.refuse_repeats(AsRef::as_ref, &at, report);
    for (index, zone) in zones
        .indexed()
        .filter(|(_, zone)| zone.region() != first.region())
    {
        let message =
            format!("{zone} and {first} lie in different regions, and a cluster lies in one");
        report
            .error(Code::Conflict, At::Index(&at, index), message)
            .help("list zones of the cluster's region only");
    }
}

fn check_volumes(volumes: &Volumes, contract: &Contract, report: &mut Report) {
    let throughput = volumes.lib_throughput.effective(
        |n| Some(n.get()),
        contract.default_number(Key::LibThroughput),
    );
    let iops = volumes
        .lib_iops
        .effective(|n| Some(n.get()), contract.default_number(Key::LibIops));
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

fn check_prewarm(
    cluster: &ClusterValues,
    prewarm: &Prewarm,
    contract: &Contract,
    report: &mut Report,
) {
    if let (Some(name), Some(management)) = (cluster.name.text(), cluster.management_cluster.text())
        && name != management
    {
        let message = "the placeholder Job runs on the management cluster, so it cannot launch a \
                       node of a workload cluster";
        report
            .error(Code::PrewarmUnavailable, Key::Prewarm.path(), message)
            .help("turn prewarm off");
    }
    if prewarm.priority_class_name.text() == Some("") {
        report
            .error(
                Code::PrewarmUnavailable,
                Key::PrewarmPriority.path(),
                "the placeholder needs a PriorityClass",
            )
            .help("name one, or leave the key out");
    }
    if contract.offers(Key::Prewarm) && !contract.offers(Key::PrewarmPriority) {
        let message = "this chart version renders a PriorityClass, which a tenant's service \
                       account cannot install";
        report
            .warning(Code::ChartTooOld, Key::Prewarm.path(), message)
            .help("use chart 0.4.1 or later");
    }
}
