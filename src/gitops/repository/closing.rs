//! What is left to do once every root is surveyed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::file::IGNORE_FILE;
use super::relevance::written_name;
use super::sealed::{blind_spot, is_sealed};
use super::surveyor::Surveyor;
use super::unreadable::Use;
use super::{BlindSpot, Notice};
use crate::base::findings::{Code, quoted};
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Path, Span};
use crate::model::request::Role;
use crate::model::vultr::gpu_pools;
use crate::rules::manifest::{Fingerprint, HelmReleaseView, Location, Manifest, RootKind, View};

impl Surveyor<'_> {
    pub(super) fn close(&mut self) {
        self.read_the_rest();
        self.note_ignore_files();
        self.survey.parts.push(std::mem::take(&mut self.part));
        self.note_sealed();
        self.include_what_is_mentioned();
    }

    /// The requests, and the files that Flux does not read.
    fn read_the_rest(&mut self) {
        let (repository, mut roots) = (self.repository, BTreeMap::new());
        // No kustomization can list this entry, so the last part is never dropped.
        self.part.entry = Location::new("/");
        for (number, file) in repository.files.iter().enumerate() {
            if file.is_blank && repository.is_named(number) {
                self.survey
                    .report
                    .parse(&repository.sources()[number], number);
            }
            if (file.requests.is_empty() && !file.has_content()) || !repository.is_given(number) {
                continue;
            }
            let root = self.loose_root(number, &mut roots);
            let requests = file
                .requests
                .iter()
                .map(|request| (request.clone(), root.clone()));
            self.survey.requests.extend(requests);
            if !self.used.contains(&repository.real(&file.location)) {
                for manifest in self.take(number, Use::Unlisted, &root) {
                    self.note_unapplied(&manifest);
                    // A request needs no listing, and this may be one.
                    let may_be_request =
                        manifest.is_wholly_encrypted() && manifest.kind_name().is_none();
                    self.part.objects.extend(may_be_request.then_some(manifest));
                }
            }
        }
    }

    fn note_unapplied(&mut self, manifest: &Manifest) {
        for pool in self.whole_pools_of(manifest) {
            self.survey.unapplied_pools += 1;
            let message = format!(
                "no kustomization leads to pool {}, so it was skipped",
                quoted(&pool)
            );
            let warning = self
                .survey
                .report
                .warning(Code::NotApplied, Path::ROOT, message);
            warning
                .help("list its file or folder in `resources`, or delete it")
                .at(manifest.node.span);
        }
    }

    /// The names of the pools that the object would give by itself, if it were applied.
    fn whole_pools_of(&mut self, manifest: &Manifest) -> Vec<String> {
        if manifest.is(Kind::VultrCluster) {
            return gpu_pools(&manifest.node).map(|it| it.full_name()).collect();
        }
        let is_pool = manifest.resembles(Kind::HelmRelease)
            && !HelmReleaseView::of(manifest.clone()).is_patch()
            && self.relevance().role_of(manifest) == Some(Role::Pool);
        Vec::from_iter(is_pool.then(|| written_name(manifest)))
    }

    fn note_sealed(&mut self) {
        let mut parts = std::mem::take(&mut self.survey.parts);
        let objects = parts.iter().flat_map(|part| &part.objects);
        let providers = objects.filter(|it| it.has_kind(Kind::ResourceSetInputProvider));
        let providers =
            Fingerprint::default().and_all(providers.map(|it| Fingerprint::of_node(&it.node)));
        for part in &mut parts {
            let sealed = part.objects.iter().filter(|it| is_sealed(it));
            part.blind_spots
                .extend(sealed.filter_map(|it| blind_spot(it, providers, self.relevance())));
        }
        self.survey.parts = parts;
    }

    /// Their patterns are not applied here, so a change in them could take any file away.
    fn note_ignore_files(&mut self) {
        for (number, file) in self.repository.files.iter().enumerate() {
            if file.location.name() == IGNORE_FILE && self.relevance().has_any() {
                let root = Arc::new(self.top_root(&file.location.folder(), RootKind::Loose));
                let fingerprint = Fingerprint::of(self.repository.sources()[number].bytes());
                let spot = BlindSpot::new(IGNORE_FILE, &root, Span::of_file(number), fingerprint)
                    .because(
                        "this file hides others from Flux",
                        "make sure that it matches no file of a pool",
                    )
                    .noticed(Notice::IfChanged);
                self.part.blind_spots.push(spot);
            }
        }
    }

    /// A hidden release changes with its source and values, although these lie in plain sight.
    fn include_what_is_mentioned(&mut self) {
        if self
            .survey
            .parts
            .iter()
            .all(|part| part.blind_spots.is_empty())
        {
            return;
        }
        let mut by_name = BTreeMap::<String, Vec<Manifest>>::new();
        for object in self.survey.parts.iter().flat_map(|part| &part.objects) {
            if object.is_flux_source() || object.holds_values() {
                by_name
                    .entry(object.shown_name().into())
                    .or_default()
                    .push(object.clone());
            }
        }
        let names = by_name.keys().map(String::as_str).collect();
        for spot in self
            .survey
            .parts
            .iter_mut()
            .flat_map(|part| &mut part.blind_spots)
        {
            for namesakes in spot
                .mentions
                .among(&names)
                .iter()
                .filter_map(|it| by_name.get(*it))
            {
                let nearness = |it: &Manifest| spot.root.nearness_to(it.root());
                let best = namesakes.iter().map(nearness).max();
                let nearest = namesakes.iter().filter(|it| Some(nearness(it)) == best);
                let contents = nearest.map(|it| Fingerprint::of_node(&it.node));
                spot.fingerprint = spot.fingerprint.and_all(contents);
            }
        }
    }
}
