//! Decides what it means that a file does not parse or decode.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ledger::Ledger;
use crate::base::findings::{Draft, quoted};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{ParseError, ParseErrorKind};
use crate::gitops::repository::routes::{Use, stand_in};
use crate::gitops::repository::telltales::{
    mentions_group_of, mentions_pool, mentions_pool_kind, seems_a_request, words, writes_pool,
};
use crate::gitops::repository::{BlindSpot, BrokenFile, Notice};
use crate::model::names::ObjectName;
use crate::model::request::Role;
use crate::rules::manifest::{Fingerprint, Reach, Root};

impl Ledger<'_> {
    /// Reports the file's fault: as an error if it was named, seems to be about pools or fails a
    /// pool's path, and otherwise at most as a warning. A blind spot stands for what it may hide.
    pub fn weigh_unreadable(&mut self, number: usize, used: Use, root: &Arc<Root>) {
        let repository = self.repository;
        let (file, source) = (&repository.files[number], &repository.sources()[number]);
        let Some(fault) = &file.fault else {
            return;
        };
        let (text, is_named) = (source.searchable_text(), repository.is_named(number));
        let is_asked_about = root.reach == Reach::Given || repository.is_given(number);
        let is_request = is_asked_about && source.may_say(seems_a_request);
        let is_manifest = text.contains("kind:") || text.contains("\"kind\"");
        let may_be_template = used != Use::Listed && (!is_named || (is_manifest && !is_request));
        let names: BTreeSet<String> = release_names(&text).map(String::from).collect();
        if may_be_template && breaks_at_template(&text, fault) {
            if writes_pool(&text) {
                self.add_unparsed(number, names, "it is in a template");
            }
            return;
        }
        let is_other_yaml =
            fault.kind == ParseErrorKind::Unsupported && !is_manifest && !is_request;
        if is_other_yaml && !is_named && used != Use::Listed {
            return;
        }
        // Flux reads some YAML that we do not.
        let fails_in_flux = used == Use::Listed
            && !matches!(
                fault.kind,
                ParseErrorKind::Unsupported | ParseErrorKind::Limit
            );
        let on_route = self
            .route_roots
            .get(&root.name)
            .filter(|_| fails_in_flux)
            .cloned();
        let has_pool =
            is_request || (is_asked_about && used != Use::Unlisted && mentions_pool(&text));
        let has_route = mentions_group_of(Kind::FluxKustomization, &text);
        let leads_to_pool = || {
            self.unreached_folders()
                .iter()
                .any(|it| text.contains(&format!("/{it}")))
        };
        let is_lost_route =
            fails_in_flux && has_route && root.reach == Reach::Given && leads_to_pool();
        let is_error = has_pool || is_named || on_route.is_some() || is_lost_route;
        if is_asked_about || is_error {
            self.report
                .push(Draft::from(fault.clone()))
                .warn_only_if(!is_error);
        }
        self.holds_pool |= writes_pool(&text);
        if !root.is_reached() && !is_request {
            if writes_pool(&text) {
                self.add_unparsed(
                    number,
                    names,
                    "its file cannot be read, and no route leads to it",
                );
            }
            return;
        }

        let named: BTreeSet<String> = words(&text)
            .filter_map(|word| self.names.get(word))
            .cloned()
            .collect();
        let name = file.location.name();
        let mut spot = BlindSpot::new(name, root, fault.span, Fingerprint::of(source.bytes()));
        spot.mentions.add(&text);
        spot.hides_pool = has_pool && (is_request || mentions_pool_kind(&text));
        spot.broken_file = has_route.then_some(BrokenFile::FluxKustomizations);
        spot.affected = names.into_iter().map(|name| (Role::Pool, name)).collect();
        spot.affected.extend(on_route.into_iter().flatten());
        let is_related = is_error || (is_manifest && !named.is_empty());
        spot.notice = if is_related {
            Notice::IfChanged
        } else {
            Notice::Never
        };
        if !mentions_pool_kind(&text) {
            spot.hidden_names = named;
        }
        let spot = spot.because(
            format!("{} cannot be read", quoted(name)),
            "fix it, and review this change by eye",
        );
        match spot.hides_pool {
            true => self.enter_route(&stand_in(name, root, fault.span), spot),
            false => self.spots.push(spot),
        }
    }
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
