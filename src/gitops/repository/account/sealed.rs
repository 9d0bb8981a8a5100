//! Finds the pools whose content is closed to us: encrypted, or in a template that does not parse.

use std::sync::Arc;

use super::ledger::Ledger;
use crate::base::kubernetes::Kind;
use crate::gitops::repository::routes::stand_in;
use crate::gitops::repository::telltales::{
    embeds_pool_kind, mentions_group_of, mentions_pool, speaks_of_gpus,
};
use crate::gitops::repository::{BlindSpot, Notice};
use crate::model::request::Role;
use crate::rules::manifest::{
    CIPHERTEXT, Fingerprint, FluxSourceView, HelmReleaseView, Manifest, Reach, View, chart_in,
    role_of,
};

impl Ledger<'_> {
    pub fn weigh_encrypted(&mut self, object: &Manifest) {
        let may_be_pool = object.resembles(Kind::HelmRelease)
            || object.has_kind(Kind::VultrCluster)
            || object.is_gpu_cluster()
            || object.is_wholly_encrypted();
        if !may_be_pool {
            return;
        }
        let text = object.node.to_value().to_string();
        let role = self
            .role_of(object)
            .or(mentions_pool(&text).then_some(Role::Pool));
        let file = object.node.span.file as usize;
        // A request needs no route, and this may be one.
        let may_be_request = object.kind_name().is_none()
            && file < self.repository.files.len()
            && self.repository.is_given(file);
        self.holds_pool |= role == Some(Role::Pool);
        if object.root().reach != Reach::Given && !may_be_request {
            if role == Some(Role::Pool) {
                self.add_if_unreached(object, "it is encrypted, and no route leads to it");
            }
            return;
        }
        let root = Arc::new(object.root().clone());
        let mut spot = BlindSpot::new(
            object.to_string(),
            &root,
            object.node.span,
            Fingerprint::of(&text),
        );
        spot.mentions.add(&text);
        spot.notice = if role.is_some() {
            Notice::Always
        } else {
            Notice::IfChanged
        };
        if object.is_wholly_encrypted() {
            (spot.name, spot.hides_pool) = ("encrypted".into(), role.is_some());
            let stand_in = stand_in(&spot.name, &root, object.node.span);
            self.enter_route(
                &stand_in,
                spot.because("the document is encrypted", BlindSpot::DECRYPT),
            );
        } else if role.is_some() || tells_nothing(object) {
            spot.releases
                .extend(role.map(|role| (role, object.shown_name().into())));
            let cause = format!("{} is encrypted", object.kind_and_name());
            self.enter_route(object, spot.because(cause, BlindSpot::DECRYPT));
        }
    }

    fn role_of(&self, object: &Manifest) -> Option<Role> {
        let release = HelmReleaseView::of(object.clone());
        let sources = release
            .source()
            .map(|to| self.catalog.find(to, object.root()));
        let address = sources
            .iter()
            .flatten()
            .next()
            .map(|it| FluxSourceView(it).address());
        let chart = release
            .template_chart()
            .text()
            .or(address.as_deref())
            .and_then(chart_in);
        role_of(&release, chart)
    }

    /// A wrapper may hold more than could be read from it.
    pub fn weigh_wrapper(&mut self, wrapper: &Manifest, has_pool_inside: bool, has_objects: bool) {
        let text = wrapper.node.to_value().to_string();
        let may_hold_pool = wrapper.is_gpu_cluster() || embeds_pool_kind(&wrapper.node);
        let hides_pool = !has_pool_inside && mentions_pool(&text) && may_hold_pool;
        let hides_route = !has_objects
            && speaks_of_gpus(&text)
            && mentions_group_of(Kind::FluxKustomization, &text);
        self.holds_pool |= hides_pool;
        if (hides_pool || hides_route) && wrapper.root().reach == Reach::Given {
            let root = Arc::new(wrapper.root().clone());
            let mut spot = BlindSpot::new(
                format!("template of {wrapper}"),
                &root,
                wrapper.node.span,
                Fingerprint::default(),
            );
            spot.hides_pool = hides_pool;
            spot.mentions.add(&text);
            let cause = format!(
                "{} makes its objects on the cluster",
                wrapper.kind_and_name()
            );
            self.enter_route(
                wrapper,
                spot.because(cause, "plan and check the objects that it gives"),
            );
        } else if hides_pool {
            self.add_if_unreached(
                wrapper,
                "it is made on the cluster, and no route leads to it",
            );
        }
    }

    fn add_if_unreached(&mut self, holder: &Manifest, why: &'static str) {
        let file = holder.node.span.file as usize;
        if !holder.root().is_reached() && file < self.repository.files.len() {
            self.add_unparsed(file, [].into(), why);
        }
    }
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
