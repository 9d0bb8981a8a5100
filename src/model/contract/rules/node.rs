//! Whether a node would boot: its image, its driver, and the images that it fetches.

use crate::base::decode::Field;
use crate::base::findings::{Code, Report, list};
use crate::base::yaml::At;
use crate::model::contract::{Accelerator, Contract, DriverSource, Key, NvidiaDriver, PoolValues};
use crate::model::names::{DownloadUrl, MachineImage, Triple};

const FIRST_FLATCAR_WITH_DRIVER: Triple = Triple(4344, 0, 0);
const KNOWN_BRANCHES: [u32; 3] = [535, 550, 570];
/// NVIDIA's branch numbers rise by about 30 a year, so a number outside this range is surely a
/// mistake.
const PLAUSIBLE_BRANCHES: std::ops::Range<u32> = 400..800;

pub(super) fn check(pool: &PoolValues, contract: &Contract, report: &mut Report) {
    if let (Some(image), Some(version)) = (pool.machine_image.get(), pool.kubernetes_version.get())
    {
        let kubelet = image.kubernetes_version();
        if kubelet != *version {
            let message = format!("the image has Kubernetes {kubelet}, not {version}");
            report
                .error(Code::ImageMismatch, Key::KubernetesVersion.path(), message)
                .help_with_image(format!("write {kubelet}, or use an image for {version}"));
        }
    }
    check_driver(pool, contract, report);
    check_prefetch(pool, contract, report);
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
            .help_with_image(format!(
                "use Flatcar {FIRST_FLATCAR_WITH_DRIVER} or later, or set `nvidiaDriver.source: \
                 image-build`"
            ));
    }
    check_driver_url(pool, report);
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

/// The node asks that directory for the extension of its own Flatcar release.
fn check_driver_url(pool: &PoolValues, report: &mut Report) {
    let url = pool.nvidia_driver().and_then(NvidiaDriver::base_url);
    let named = url.map(DownloadUrl::flatcar_versions).unwrap_or_default();
    if let Some(other) = named.first()
        && let Some(flatcar) = pool
            .machine_image
            .get()
            .and_then(MachineImage::flatcar_version)
        && !named.contains(&flatcar)
    {
        let message = format!(
            "the URL names Flatcar {other} and the image has {flatcar}; a driver extension fits \
             only its own release"
        );
        report
            .warning(Code::DriverUnavailable, Key::DriverUrl.path(), message)
            .help(format!("name the directory of {flatcar}"));
    }
}

fn check_prefetch(pool: &PoolValues, contract: &Contract, report: &mut Report) {
    let Some(images) = pool.prefetch_images.get() else {
        return;
    };
    let at = At::Start(Key::PrefetchImages.path());
    images.refuse_repeats(AsRef::as_ref, &at, report);
    for (index, image) in images.indexed() {
        if let Some(part) = image.missing_part() {
            let message =
                format!("the node fetches this name as it is written, and fails without {part}");
            report
                .warning(Code::DoubtfulValue, at.index(index), message)
                .help("write it in full, like `docker.io/vllm/vllm-openai:v0.11.2`");
        }
        if image.is_slim_runtime() && pool.effective_accelerator(contract) == Some(Accelerator::T4)
        {
            let message = "the slim runtime does not work on a T4, so fetching it gains nothing";
            report
                .warning(Code::DoubtfulValue, at.index(index), message)
                .help("fetch the full runtime's image");
        }
    }
}
