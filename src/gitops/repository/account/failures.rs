//! Reports what keeps Flux from applying a pool as it is written.

use std::sync::Arc;

use super::ledger::Ledger;
use super::stakes::{Releases, Stake};
use crate::base::findings::{Code, Draft};
use crate::base::yaml::{Path, Span};
use crate::gitops::repository::routes::{Failure, FailureKind};
use crate::gitops::repository::{BlindSpot, Notice};
use crate::rules::manifest::{Fingerprint, Reach};

impl Ledger<'_> {
    pub fn weigh_failure(
        &mut self,
        Failure {
            kind,
            root,
            draft,
            files,
        }: Failure,
    ) {
        let on_route = self
            .route_roots
            .get(&root.name)
            .filter(|_| kind != FailureKind::Link);
        let pools = match kind {
            FailureKind::Entry { .. } => {
                Some(&self.unreached_files).filter(|_| root.reach == Reach::Given)
            }
            _ => Some(&self.files),
        };
        let of_files = files.iter().filter_map(|file| pools?.get(file));
        let mut concerned = on_route.into_iter().chain(of_files).peekable();
        let is_given = root.reach == Reach::Given;
        let matters = concerned.peek().is_some()
            || match kind {
                FailureKind::Entry { speaks_of_gpus, .. } => is_given && speaks_of_gpus,
                _ => kind == FailureKind::Limit,
            };
        if !matters {
            if kind == FailureKind::Misreading && is_given {
                self.report.push(draft).lower();
            }
            return;
        }
        // Once it is fixed, Flux applies all that it has held back.
        let span = draft.span.unwrap_or(Span::NOWHERE);
        let mut spot = BlindSpot::new(&draft.message, &root, span, Fingerprint::of(&draft.message));
        spot.affected = concerned.flatten().cloned().collect::<Releases>();
        self.spots.push(match kind {
            FailureKind::Link => spot.because(
                &draft.message,
                "put the file or folder itself here, or list it where it lies",
            ),
            FailureKind::Entry {
                is_certain: false, ..
            } => spot.because(&draft.message, "give it as well"),
            _ => {
                let cause = "Flux cannot apply these files as they are written";
                self.report.push(draft);
                spot.because(
                    cause,
                    "review all that has changed since they last could be",
                )
                .noticed(Notice::IfChanged)
            }
        });
    }

    /// Flux has no default namespace.
    pub fn check_namespaces(&mut self, stake: &Stake) {
        for object in stake.objects.iter().filter(|it| it.namespace().is_none()) {
            let root = object.root();
            if !root.appliers.is_empty() && root.blind_spot.is_none() {
                let message = format!(
                    "{} has no namespace, so Flux applies nothing from this path",
                    object.kind_and_name()
                );
                let mut draft = Draft::error(Code::BuildFails, Path::ROOT, message);
                draft
                    .help("set it here, in the kustomization, or as `targetNamespace`")
                    .at(object.node.span);
                self.weigh_failure(Failure {
                    kind: FailureKind::Build,
                    root: Arc::new(root.clone()),
                    draft,
                    files: Vec::new(),
                });
            }
        }
    }
}
