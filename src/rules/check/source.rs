//! What Flux requires of an OCIRepository, beyond what the API server checks.

use super::version::{check_version, report_floating};
use crate::base::decode::{Decoder, Dialect, UnknownKeys};
use crate::base::findings::{Code, Report, quoted};
use crate::base::kubernetes::flux;
use crate::model::contract::Contract;
use crate::model::names::ChartVersion;
use crate::model::request::{Role, Verify};
use crate::rules::manifest::{FoundRelease, OciRepositoryView, Reference};

const SECONDS_IN_AN_HOUR: u64 = 3600;

pub(super) fn check_source(found: &FoundRelease, source: &OciRepositoryView) -> Report {
    // The check of the whole object against Flux's fields reports an unknown key.
    let mut decoder = Decoder::new(Dialect {
        unknown_keys: UnknownKeys::Ignored,
        ..source.dialect()
    });
    source.url().check(&mut decoder);
    source.interval().check(&mut decoder);
    source.digest().check(&mut decoder);
    source.provider().check(&mut decoder);
    // A trusted root, which a request cannot have, takes nothing away from the other rules.
    if let Some(verify) = source.verify_without_trusted_root()
        && let Some(verify) = decoder.decode::<Verify>(&verify, &source.verify().at())
    {
        verify.check(&source.verify().at(), &mut decoder.report);
    }
    check_timeout(source, &mut decoder);
    check_reference(found, source, &mut decoder);
    if !source.selects_chart_layer() {
        let message = "Flux takes the first layer, which may be the chart's provenance";
        let help = format!(
            "select `mediaType: {}` with `operation: {}`",
            flux::CHART_LAYER,
            flux::COPY_LAYER
        );
        decoder
            .report
            .warning(
                Code::MissingSafeguard,
                OciRepositoryView::LAYER_SELECTOR,
                message,
            )
            .help(help);
    }
    decoder.report
}

fn check_timeout(source: &OciRepositoryView, decoder: &mut Decoder) {
    let Some(timeout) = source.timeout().check(decoder) else {
        return;
    };
    if timeout.to_duration().as_secs() >= SECONDS_IN_AN_HOUR || timeout.as_str().contains('h') {
        let message =
            "Flux rewrites an hour or more with `h`, which this field's own pattern then refuses";
        decoder
            .report
            .error(Code::OutOfRange, source.timeout().path(), message)
            .help("keep it under `60m`");
    }
}

fn check_reference(found: &FoundRelease, source: &OciRepositoryView, decoder: &mut Decoder) {
    // Either is `None` here if it is faulty or a variable, and then it cannot be said to float.
    let range = source.range().check(decoder);
    let tag = source.tag().check(decoder);
    let (report, tag_path) = (&mut decoder.report, source.tag().path());
    let is_pinned = found.version().is_some();
    match (source.reference(), tag) {
        (_, Some(tag)) if tag.contains(['@', '+']) => {
            let help = if tag.contains('@') {
                "move the digest to `ref.digest`"
            } else {
                "write `_` for `+`"
            };
            report
                .error(
                    Code::InvalidValue,
                    tag_path,
                    format!("{} is not an OCI tag", quoted(&tag)),
                )
                .help(help);
        }
        (Reference::Range(_), _) if range.is_some() && !is_pinned => {
            report_floating(source.range().path(), report)
        }
        (Reference::Range(_), _) => check_version(found, source.range().path(), report),
        (Reference::Latest, None) => report_floating(OciRepositoryView::REF, report),
        (Reference::Tag | Reference::Latest, Some(_)) if !is_pinned => {
            report_floating(tag_path, report)
        }
        (Reference::Tag | Reference::Latest, Some(tag))
            if let Err(invalid) = ChartVersion::from_tag(&tag) =>
        {
            invalid
                .report(tag_path, report)
                .warn_only_if(found.contract().may_be_fork);
        }
        (Reference::Digest, _) if !is_pinned && found.role == Role::Pool => {
            let message = format!(
                "a digest does not tell the version, so the values were checked as for {}",
                Contract::NEWEST
            );
            report
                .warning(Code::ChartUnknown, OciRepositoryView::REF, message)
                .help("add the version as `ref.tag`");
        }
        _ => check_version(found, tag_path, report),
    }
}
