//! Decides what it means that a file does not parse or decode.

use std::sync::Arc;

use super::relevance::Relevance;
use super::telltales::{mentions_group_of, mentions_pool, mentions_pool_kind, seems_a_request};
use super::{BlindSpot, BrokenFile, Notice, Repository};
use crate::base::findings::{Draft, Report, quoted};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{ParseError, ParseErrorKind};
use crate::model::names::ObjectName;
use crate::model::request::Role;
use crate::rules::manifest::{Fingerprint, Root};

/// How a file comes to be read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// Flux takes it for a manifest.
    Listed,
    /// Nothing says what it is for.
    Loose,
    /// Flux does not read it.
    Unlisted,
}

/// Reports the file's fault: as an error if it was named or seems to be about pools, and otherwise
/// at most as a warning. The result stands for what the file may hide.
pub(super) fn judge(
    repository: &Repository,
    (file, used): (usize, Use),
    root: &Arc<Root>,
    relevance: &Relevance<'_>,
    report: &mut Report,
) -> Option<BlindSpot> {
    let fault = repository.files[file].fault.as_ref()?;
    let (text, is_named) = (
        repository.sources()[file].searchable_text(),
        repository.is_named(file),
    );
    let is_request = repository.sources()[file].may_say(seems_a_request);
    let is_manifest = text.contains("kind:") || text.contains("\"kind\"");
    let may_be_template = used != Use::Listed && (!is_named || (is_manifest && !is_request));
    let is_template = may_be_template && breaks_at_template(&text, fault);
    let is_other_yaml = fault.kind == ParseErrorKind::Unsupported && !is_manifest && !is_request;
    if is_other_yaml && !is_template && !is_named && used != Use::Listed {
        return None;
    }
    let is_read = used != Use::Unlisted;
    let has_pool = is_request || (is_read && mentions_pool(&text));
    if !is_template {
        report
            .push(Draft::from(fault.clone()))
            .warn_only_if(!has_pool && !is_named);
    }

    let has_release = is_request || mentions_pool_kind(&text);
    let named = relevance.named_in(&text);
    let has_flux = mentions_group_of(Kind::FluxKustomization, &text);
    let leads_to_pool = is_read && is_manifest && (!named.is_empty() || has_flux);
    let (is_related, cause, help) = if is_template {
        (
            has_pool && has_release,
            "is a template",
            "plan and check what it renders",
        )
    } else {
        let is_related = has_pool || leads_to_pool || is_named;
        (
            is_related,
            "cannot be read",
            "fix it, and review this change by eye",
        )
    };
    if !is_related {
        return None;
    }
    let name = repository.files[file].location.name();
    let mut spot = BlindSpot::new(name, root, fault.span, content_of(repository, file));
    spot.hides_pool = has_pool && has_release;
    spot.broken_file = (is_read && has_flux).then_some(BrokenFile::FluxKustomizations);
    spot.mentions.add(&text);
    spot.affected = release_names(&text)
        .map(|name| (Role::Pool, name.into()))
        .collect();
    if !has_release {
        spot.hidden_names = named;
    }
    let cause = format!("{} {cause}", quoted(name));
    Some(spot.because(cause, help).noticed(Notice::IfChanged))
}

/// The names of the releases, if they are written as this library writes them.
fn release_names(text: &str) -> impl Iterator<Item = &str> {
    let names = text
        .lines()
        .filter_map(|line| line.trim().strip_prefix("releaseName: "));
    names.filter(|name| name.parse::<ObjectName>().is_ok())
}

/// Whether the parser gave up at a `{{ }}`, or below a line that starts with one.
fn breaks_at_template(text: &str, fault: &ParseError) -> bool {
    let is_syntax = !matches!(fault.kind, ParseErrorKind::Encoding | ParseErrorKind::Limit);
    let mut lines = (1..=fault.span.line).zip(text.lines());
    is_syntax
        && lines.any(|(number, line)| {
            let code = line.trim_start().split('#').next().unwrap_or_default();
            code.starts_with("{{") || (number == fault.span.line && code.contains("{{"))
        })
}

/// The file's content. A template of a Helm chart also depends on the rest of the chart.
fn content_of(repository: &Repository, file: usize) -> Fingerprint {
    let of_file = |file: usize| Fingerprint::of(repository.sources()[file].bytes());
    let mut folders = repository.files[file].location.ancestors();
    let chart = folders.find(|folder| repository.file_at(&folder.join("Chart.yaml")).is_some());
    let rest = chart.iter().flat_map(|chart| repository.files_below(chart));
    of_file(file).and_all(rest.map(of_file))
}
