//! What Flux requires of a HelmRelease, beyond what the API server checks.

use super::version::{check_version, report_floating};
use crate::base::decode::Decoder;
use crate::base::findings::{Code, Report, quoted};
use crate::model::request::{Release, Role};
use crate::rules::manifest::{ChartSource, FoundRelease, HelmReleaseView};

const LONGEST_LABEL_VALUE: usize = 63;

pub(super) fn check_helm_release(found: &FoundRelease) -> Report {
    let release = &found.release;
    let mut decoder = Decoder::new(release.dialect());
    check_durations(release, &mut decoder);
    check_names(release, &mut decoder);
    let mut report = decoder.report;
    check_chart_source(found, &mut report);
    if !release.service_account().is_set() && !release.kubeconfig().is_set() {
        let message =
            "without a service account or a kubeconfig, a multi-tenant cluster denies the release";
        let help = format!("add `serviceAccountName: {}`", Release::SERVICE_ACCOUNT);
        report
            .warning(
                Code::MissingSafeguard,
                release.service_account().path(),
                message,
            )
            .help(help);
    }
    if found.role == Role::Pool {
        check_pool_safeguards(release, &mut report);
    }
    report
}

fn check_durations(release: &HelmReleaseView, decoder: &mut Decoder) {
    let interval = release.interval();
    if !interval.is_set() {
        decoder
            .report
            .error(Code::MissingKey, interval.path(), "`interval` is required")
            .help("add `interval: 10m`");
    }
    interval.check(decoder);
    release.timeout().check(decoder);
    for timeout in release.action_timeouts() {
        timeout.check(decoder);
    }
}

fn check_names(release: &HelmReleaseView, decoder: &mut Decoder) {
    let name = release.checked_name();
    if name
        .check(decoder)
        .is_some_and(|name| name.as_str().len() > LONGEST_LABEL_VALUE)
    {
        let message = "the name becomes a label value on everything that is rendered, so it must \
                       fit 63 characters";
        decoder
            .report
            .error(Code::InvalidValue, name.path(), message)
            .help("shorten it");
    }
    let release_name = release.release_name();
    if let Some(name) = release_name.check(decoder)
        && let Err(invalid) = name.check_as_release_name()
    {
        invalid.report(release_name.path(), &mut decoder.report);
    }
}

fn check_chart_source(found: &FoundRelease, report: &mut Report) {
    let release = &found.release;
    match release.chart_source() {
        ChartSource::Both | ChartSource::Neither => {
            let message = "a release needs exactly one of `chartRef` and `chart`";
            report
                .error(Code::Conflict, HelmReleaseView::CHART_REF, message)
                .help("keep `chartRef`");
        }
        ChartSource::OtherReference if found.version().is_some() => {
            check_version(found, HelmReleaseView::CHART_REF, report);
        }
        ChartSource::OtherReference => {
            let message =
                "the chart does not come from an OCIRepository, so its version is not known";
            report
                .warning(Code::ChartUnknown, HelmReleaseView::CHART_REF_KIND, message)
                .help("refer to a pinned OCIRepository");
        }
        ChartSource::OciRepository if found.source.is_none() => {
            let name = release.source_name();
            let message = format!(
                "there is no OCIRepository {}",
                quoted(name.text().unwrap_or_default())
            );
            report
                .error(Code::MissingSource, HelmReleaseView::CHART_REF, message)
                .help("add it, or check its file as well")
                .warn_only_if(name.is_variable(&release.dialect()));
        }
        ChartSource::OciRepository => {}
        ChartSource::Template => {
            let written = release.template_version();
            if found.version().is_none() && !written.is_variable(&release.dialect()) {
                report_floating(written.path(), report);
            }
            check_version(found, written.path(), report);
        }
    }
}

fn check_pool_safeguards(release: &HelmReleaseView, report: &mut Report) {
    for (skips_jobs, skips_all) in release.job_wait_flags() {
        if !skips_jobs.is_on() && !skips_all.is_on() {
            let message = "Helm would wait for the prewarm Job, time out, and undo the release";
            report
                .warning(Code::MissingSafeguard, skips_jobs.path(), message)
                .help("add `disableWaitForJobs: true`");
        }
    }
    let skips_wait = release.uninstall_disable_wait();
    if !skips_wait.is_on() {
        let message = "the uninstall would time out, because EC2 takes longer to end an instance \
                       than Helm waits";
        report
            .warning(Code::MissingSafeguard, skips_wait.path(), message)
            .help("add `disableWait: true`");
    }
    if release.kubeconfig().is_set() {
        let message = "a pool's objects belong on the management cluster, and an unreachable \
                       remote cluster would block their deletion";
        report
            .warning(Code::DoubtfulValue, release.kubeconfig().path(), message)
            .help("use `serviceAccountName` instead");
    }
    if release.suspend().is_on() {
        Release::warn_of_suspension(release.suspend().path(), report);
    }
}
