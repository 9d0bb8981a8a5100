//! Makes the blind spot of a folder that was not built stand for all that it would have led to.

use super::BlindSpot;
use super::job::Job;
use super::surveyor::Surveyor;
use super::unreadable::Use;
use crate::rules::manifest::Fingerprint;

impl Surveyor<'_> {
    pub(super) fn note_unbuilt(&mut self, job: &Job, mut spot: BlindSpot) {
        let repository = self.repository;
        let mut beyond = self.files_beyond(job, &mut spot);
        self.mark_used(beyond.iter().copied());
        let bearing = [self.bearing_files(&job.contents), beyond.clone()].concat();
        if self.may_redirect_flux(job) {
            beyond.extend(
                (0..repository.files.len()).filter(|it| self.relevance().is_relevant(*it, true)),
            );
        }
        let of_file = |file: &usize| {
            let name = self.portable(&repository.files[*file].location);
            Fingerprint::of(name.as_str()).and(repository.sources()[*file].bytes())
        };
        spot.fingerprint = (spot.fingerprint)
            .and_all(beyond.iter().map(of_file))
            .and_all(spot.root.unresolved.values().copied());

        spot.releases
            .extend(self.relevance().releases_in(job.contents.resources()));
        if spot.releases.is_empty() {
            // A kustomization that cannot be read lists nothing, and has its folder as inputs.
            spot.releases = self.relevance().releases_in(job.contents.inputs());
        }
        for file in &bearing {
            spot.mentions.add(repository.sources()[*file].text());
            let generated = repository.files[*file]
                .kustomization
                .iter()
                .flat_map(|it| it.generated_names());
            spot.hidden_names.extend(generated.map(String::from));
        }
        for manifest in bearing
            .iter()
            .flat_map(|it| &repository.files[*it].manifests)
        {
            spot.note_hidden(manifest);
        }
        for file in job
            .tree
            .kustomization
            .into_iter()
            .chain(job.contents.resources())
        {
            let written = self.take(file, Use::Listed, &spot.root);
            self.part.unbuilt.extend(written);
        }
        self.part.blind_spots.push(spot);
    }

    /// The files that its Flux Kustomizations lead to, and that bear on a pool. No survey starts at
    /// them, since that would miss what the build does to these Flux Kustomizations.
    fn files_beyond(&mut self, job: &Job, spot: &mut BlindSpot) -> Vec<usize> {
        let mut files = Vec::new();
        for beyond in &job.beyond {
            let tree = self.walker.tree(&beyond.folder);
            self.note_included(&beyond.kustomization, &beyond.folder, &tree);
            let leads_on = !beyond
                .contents
                .flux_kustomizations(self.repository)
                .is_empty();
            if leads_on || self.leads_to_pool(beyond) {
                spot.releases
                    .extend(self.relevance().releases_in(beyond.contents.resources()));
                files.extend(self.bearing_files(&beyond.contents));
            }
        }
        files
    }
}
