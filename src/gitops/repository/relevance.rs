//! Tells which files may bear on a pool, before any of them is built.

use std::collections::{BTreeMap, BTreeSet};

use super::Repository;
use super::file::embeds_pool_kind;
use super::telltales::{hints_at_pool, may_be_same, mentions_pool, words};
use super::tree::{Contents, GapCause};
use crate::base::kubernetes::Kind;
use crate::model::contract::Key;
use crate::model::request::Role;
use crate::model::vultr;
use crate::rules::manifest::{
    HelmChartView, HelmReleaseView, Manifest, OciRepositoryView, View, chart_in, role_of,
};

pub(super) struct Relevance<'a> {
    repository: &'a Repository,
    /// The chart of each source that has one of ours, by the source's name.
    charts: BTreeMap<String, String>,
    /// The names of the objects that pools and companions refer to.
    names: BTreeSet<String>,
    names_with_variables: BTreeSet<String>,
}

impl<'a> Relevance<'a> {
    /// `names` are those of further objects that are known to matter.
    pub fn new(repository: &'a Repository, names: BTreeSet<String>) -> Self {
        let mut relevance = Self {
            repository,
            charts: BTreeMap::new(),
            names,
            names_with_variables: BTreeSet::new(),
        };
        for source in repository.all_manifests().filter(|it| it.is_flux_source()) {
            relevance.note_source(source);
        }
        for manifest in repository.all_manifests() {
            if relevance.role_of(manifest).is_some() {
                let release = HelmReleaseView::of(manifest.clone());
                let holders = release.values_from().filter_map(|entry| entry.name());
                let names = holders.chain(release.source().map(|source| source.name));
                relevance.names.extend(names.map(String::from));
            }
        }
        let with_variables = relevance.names.iter().filter(|name| name.contains("${"));
        relevance.names_with_variables = with_variables.cloned().collect();
        relevance
    }

    fn note_source(&mut self, source: &Manifest) {
        let (oci, chart) = (
            OciRepositoryView::of(source.clone()),
            HelmChartView::of(source.clone()),
        );
        let address = oci.url().text().or(chart.chart().text());
        let (Some(name), Some(chart_name)) = (source.name(), address.and_then(chart_in)) else {
            return;
        };
        match Role::of_chart(chart_name) {
            Some(Role::Pool) => {
                self.charts.insert(name.into(), chart_name.into());
                self.names.insert(name.into());
                self.names.extend(chart.source().map(|it| it.name.into()));
            }
            Some(Role::Companion(_)) => {
                _ = self.charts.entry(name.into()).or_insert(chart_name.into())
            }
            None => {}
        }
    }

    /// What a HelmRelease is for, as far as its source's name and its own words tell.
    pub fn role_of(&self, manifest: &Manifest) -> Option<Role> {
        if !manifest.resembles(Kind::HelmRelease) {
            return None;
        }
        let release = HelmReleaseView::of(manifest.clone());
        let of_source = release.source().and_then(|it| self.charts.get(it.name));
        let of_template = release.template_chart().text().and_then(chart_in);
        role_of(&release, of_template.or(of_source.map(String::as_str)))
    }

    /// The pools and companions that are written in these files, each with its name.
    pub fn releases_in(&self, files: impl Iterator<Item = usize>) -> BTreeSet<(Role, String)> {
        let manifests = files.flat_map(|file| &self.repository.files[file].manifests);
        manifests.flat_map(|it| self.releases_of(it)).collect()
    }

    /// The pool or companion that an object is, or the pools of a VultrCluster.
    pub fn releases_of(&self, object: &Manifest) -> Vec<(Role, String)> {
        if object.has_kind(Kind::VultrCluster) {
            return pools_of_vultr(object).collect();
        }
        let role = self.role_of(object);
        Vec::from_iter(role.map(|role| (role, written_name(object))))
    }

    /// Whether the repository has any pool or companion, or a source for one.
    pub fn has_any(&self) -> bool {
        !self.names.is_empty()
    }

    /// The objects that matter, of those that a text which cannot be understood names.
    pub fn named_in(&self, text: &str) -> BTreeSet<String> {
        words(text)
            .filter_map(|word| self.names.get(word))
            .cloned()
            .collect()
    }

    fn is_referred_to(&self, name: &str, is_renamed: bool) -> bool {
        let may_be =
            |wanted: &String| may_be_same(wanted, name) || (is_renamed && wanted.contains(name));
        let may_be_any = is_renamed || name.contains("${");
        let candidates = if may_be_any {
            &self.names
        } else {
            &self.names_with_variables
        };
        self.names.contains(name) || candidates.iter().any(may_be)
    }

    /// Whether it holds a pool, a companion, or something that one of them refers to.
    pub fn is_relevant(&self, file: usize, is_renamed: bool) -> bool {
        let (source, file) = (
            &self.repository.sources()[file],
            &self.repository.files[file],
        );
        if file.fault.is_some() {
            return source.may_say(mentions_pool);
        }
        let is_closed = |it: &Manifest| it.is_wholly_encrypted() || embeds_pool_kind(&it.node);
        file.manifests.iter().any(|manifest| {
            if manifest.resembles(Kind::HelmRelease) {
                self.role_of(manifest).is_some()
            } else if manifest.is_flux_source() || manifest.holds_values() {
                manifest
                    .name()
                    .is_some_and(|name| self.is_referred_to(name, is_renamed))
            } else {
                manifest.has_kind(Kind::VultrCluster)
                    || (is_closed(manifest) && mentions_pool(source.text()))
            }
        })
    }

    /// Whether building these files may give or change something that matters to a pool.
    ///
    /// `additions` is what a Flux Kustomization adds to the kustomization, as text.
    pub fn reaches_pool(&self, contents: &Contents, additions: &str) -> bool {
        let files = &self.repository.files;
        let kustomizations = || {
            contents
                .inputs()
                .filter_map(|it| files[it].kustomization.as_ref())
        };
        let is_renamed = additions.contains("namePrefix")
            || additions.contains("nameSuffix")
            || kustomizations().any(|it| it.renames());
        let mut generated = kustomizations().flat_map(|it| it.generated_names());
        let any_input = |says: fn(&str) -> bool| {
            says(additions)
                || contents
                    .inputs()
                    .any(|file| self.repository.sources()[file].may_say(says))
        };
        // A patch can make a pool of any release.
        let mut manifests = contents.resources().flat_map(|file| &files[file].manifests);
        let has_release =
            manifests.any(|it| it.resembles(Kind::HelmRelease) || it.is_flux_source());
        // The pools are held to their control plane's version, which a patch may change.
        let patches_control_plane = || {
            let mut manifests = contents.resources().flat_map(|file| &files[file].manifests);
            manifests.any(|it| it.is(Kind::KubeadmControlPlane))
                && any_input(|text| text.contains(Kind::KubeadmControlPlane.name()))
        };
        contents
            .files()
            .any(|file| self.is_relevant(file, is_renamed))
            || (self.has_any() && patches_control_plane())
            || generated.any(|name| self.is_referred_to(name, is_renamed))
            || ((has_release || kustomizations().any(|it| it.generates_anything()))
                && any_input(mentions_pool))
            || (contents.gaps().any(|gap| gap.cause == GapCause::Remote)
                && any_input(hints_at_pool))
    }
}

/// The pools that a VultrCluster may have, in the form in which a blind spot holds them.
pub(crate) fn pools_of_vultr(cluster: &Manifest) -> impl Iterator<Item = (Role, String)> + use<> {
    let names = vultr::possible_pool_names(&cluster.node).into_iter();
    names.map(|name| (Role::Pool, name))
}

/// A pool's name from its inline values, or else the name of the HelmRelease.
pub(super) fn written_name(release: &Manifest) -> String {
    let value = |key: Key| {
        release
            .node
            .at(HelmReleaseView::VALUES)?
            .text_at(key.path())
    };
    match (value(Key::ClusterName), value(Key::PoolName)) {
        (Some(cluster), Some(pool)) if !release.is_encrypted() => format!("{cluster}-{pool}"),
        _ => release.shown_name().into(),
    }
}
