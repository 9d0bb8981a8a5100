//! Finds the pools that are applied, and whose content is closed to us.

use std::sync::Arc;

use super::file::embeds_pool_kind;
use super::relevance::{Relevance, written_name};
use super::telltales::{mentions_group_of, mentions_pool};
use super::{BlindSpot, Notice};
use crate::base::kubernetes::Kind;
use crate::model::request::Role;
use crate::rules::manifest::{CIPHERTEXT, Fingerprint, HelmReleaseView, Manifest, View};

/// Whether [`blind_spot`] needs to look at it.
pub(super) fn is_sealed(object: &Manifest) -> bool {
    let is_understood =
        object.is_flux_source() || object.holds_values() || object.is(Kind::FluxKustomization);
    match may_be_pool(object) {
        true => object.is_encrypted(),
        false => {
            object.has_kind(Kind::ResourceSet) || (!is_understood && embeds_pool_kind(&object.node))
        }
    }
}

fn may_be_pool(object: &Manifest) -> bool {
    object.resembles(Kind::HelmRelease)
        || object.has_kind(Kind::VultrCluster)
        || object.is_wholly_encrypted()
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
    if object.is_wholly_encrypted() {
        (spot.name, spot.hides_pool) = ("encrypted".into(), mentions_pool(&text));
        let notice = if spot.hides_pool {
            Notice::Always
        } else {
            Notice::IfChanged
        };
        return Some(
            spot.because("the document is encrypted", BlindSpot::DECRYPT)
                .noticed(notice),
        );
    } else if may_be_pool(object) {
        let role = relevance
            .role_of(object)
            .or(mentions_pool(&text).then_some(Role::Pool));
        spot.releases
            .extend(role.map(|role| (role, written_name(object))));
        let cause = format!("{} is encrypted", object.kind_and_name());
        let spot = spot.because(cause, BlindSpot::DECRYPT);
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
        // A reference to an object has its kind too.
        if inner.node.get("spec").is_some() {
            spot.releases.extend(relevance.releases_of(&inner));
        }
        spot.note_hidden(&inner);
    }
    spot.hides_pool = mentions_pool(&text) && embeds_pool_kind(&object.node);
    let cause = format!(
        "{} makes its objects on the cluster",
        object.kind_and_name()
    );
    let spot = spot.because(cause, "plan and check the objects that it gives");
    if spot.pool_count() > 0 {
        return Some(spot);
    }
    let may_lead_to_pool = !spot.releases.is_empty()
        || !relevance.named_in(&text).is_empty()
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
    let shows_chart = chart.is_some_and(|name| !name.starts_with(CIPHERTEXT));
    !shows_chart
        && !release
            .inline_values()
            .is_some_and(|values| values.is_map())
}
