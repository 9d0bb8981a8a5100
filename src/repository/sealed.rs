//! Finds the pools that are applied, and whose content is closed to us.

use std::sync::Arc;

use super::file::embeds_release;
use super::relevance::{Relevance, written_name};
use super::telltales::{mentions_group_of, mentions_pool};
use super::{BlindSpot, Notice};
use crate::kubernetes::Kind;
use crate::manifest::{Fingerprint, HelmReleaseView, Manifest, View};
use crate::request::Role;

/// Whether [`blind_spot`] needs to look at it.
pub(super) fn is_sealed(object: &Manifest) -> bool {
    let is_release = object.stands_for(Kind::HelmRelease);
    if is_release || object.has_kind(Kind::VultrCluster) {
        return object.is_encrypted();
    }
    object.has_kind(Kind::ResourceSet)
        || !(object.is_flux_source() || object.holds_values() || object.is(Kind::FluxKustomization))
            && embeds_release(&object.node)
}

/// `providers` stands for the objects from which a ResourceSet takes its inputs.
pub(super) fn blind_spot(
    object: &Manifest,
    providers: Fingerprint,
    relevance: &Relevance<'_>,
) -> Option<BlindSpot> {
    let text = object.node.to_value().to_string();
    let root = Arc::new(object.root().clone());
    let mut spot = BlindSpot::new(
        object.to_string(),
        &root,
        object.node.span,
        Fingerprint::of(&text),
    );
    spot.mentions.add(&text);
    if object.stands_for(Kind::HelmRelease) || object.has_kind(Kind::VultrCluster) {
        let role = relevance
            .role_of(object)
            .or(mentions_pool(&text).then_some(Role::Pool));
        spot.releases
            .extend(role.map(|role| (role, written_name(object))));
        let cause = format!("{} is encrypted", object.kind_and_name());
        let spot = spot.because(cause, "keep only the credentials encrypted, in a Secret");
        return match role {
            Some(_) => Some(spot),
            None => tells_nothing(object).then(|| spot.noticed(Notice::IfChanged)),
        };
    }

    if object.has_kind(Kind::ResourceSet) {
        spot.fingerprint = spot.fingerprint.and(providers);
    }
    for inner in object
        .node
        .descendants()
        .into_iter()
        .cloned()
        .map(Manifest::new)
    {
        spot.releases.extend(
            relevance
                .role_of(&inner)
                .map(|role| (role, written_name(&inner))),
        );
        if inner.is_flux_source() {
            spot.mentions.forget(inner.shown_name());
        }
    }
    spot.hides_pool = mentions_pool(&text) && embeds_release(&object.node);
    let cause = format!(
        "{} makes its objects on the cluster",
        object.kind_and_name()
    );
    let spot = spot.because(cause, "plan and check the objects that it gives");
    if spot.pool_count() > 0 {
        return Some(spot);
    }
    let may_lead_to_pool = !spot.releases.is_empty()
        || relevance.is_named_in(&text)
        || mentions_group_of(Kind::FluxKustomization, &text);
    may_lead_to_pool.then(|| spot.noticed(Notice::IfChanged))
}

/// Whether an encrypted release shows neither its chart nor the keys of its values.
fn tells_nothing(object: &Manifest) -> bool {
    let release = HelmReleaseView::of(object.clone());
    let chart = release
        .source_name()
        .text()
        .or(release.template_chart().text());
    let shows_chart = chart.is_some_and(|name| !name.starts_with("ENC["));
    !shows_chart
        && !release
            .inline_values()
            .is_some_and(|values| values.is_map())
}
