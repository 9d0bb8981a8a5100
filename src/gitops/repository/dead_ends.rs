//! The blind spots where an entry or a Flux path leads nowhere.

use std::rc::Rc;
use std::sync::Arc;

use super::surveyor::Surveyor;
use super::telltales::hints_at_pool;
use super::tree::{Contents, Gap, GapCause, Tree};
use super::{BlindSpot, Notice};
use crate::base::findings::quoted;
use crate::rules::manifest::{Fingerprint, FluxKustomizationView, Root};

impl Surveyor<'_> {
    /// `top` is the folder that cannot be applied without the entry.
    pub(super) fn note_gap(&mut self, gap: &Gap, top: &Rc<Tree>, root: &Arc<Root>) {
        let fingerprint = match self.repository.sources().get(gap.span.file as usize) {
            Some(source) if gap.cause == GapCause::Unreadable => Fingerprint::of(source.bytes()),
            _ => Fingerprint::of(&gap.entry),
        };
        let (cause, help) = gap.explained();
        let mut spot = BlindSpot::new(&gap.entry, root, gap.span, fingerprint).because(cause, help);
        spot.broken_file = gap.broken_file();
        if matches!(gap.cause, GapCause::Absent | GapCause::Unreadable) {
            spot.affected = self
                .relevance()
                .releases_in(Contents::of([top.clone()]).resources());
        }
        let notice = match gap.cause {
            _ if !spot.affected.is_empty() || hints_at_pool(&gap.entry) => Notice::Always,
            GapCause::Absent => return,
            _ => Notice::IfChanged,
        };
        self.part.blind_spots.push(spot.noticed(notice));
    }

    /// Most likely the path is in another repository.
    pub(super) fn note_lost_path(&mut self, flux: &FluxKustomizationView) {
        let cause = format!(
            "the path {} of Flux Kustomization {} is not among the files",
            quoted(&flux.path().to_string()),
            quoted(&flux.applier().name),
        );
        let help = "give a checkout that has it, or review what its own repository applies";
        let (root, span) = (
            Arc::new(flux.root().clone()),
            flux.node.locate(FluxKustomizationView::PATH),
        );
        let mut spot =
            BlindSpot::new(flux.to_string(), &root, span, flux.fingerprint()).because(cause, help);
        if hints_at_pool(&flux.node.to_value().to_string()) {
            spot.fingerprint = spot.fingerprint.and(self.paths.revision_of(flux));
        } else {
            spot.notice = Notice::UnlessAdded;
        }
        self.part.blind_spots.push(spot);
    }
}
