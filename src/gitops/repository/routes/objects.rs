//! Gives the objects of a folder: as they are written, as they were built, or else hidden.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::json;

use super::surveyor::Surveyor;
use super::trail::{DeadEnd, Failure, FailureKind, Overlay, Unseen, Use, stand_in};
use crate::base::findings::quoted;
use crate::base::kubernetes::Kind;
use crate::base::yaml::{Node, Span};
use crate::gitops::repository::artifact::{Contents, Gap, GapCause, Tree};
use crate::gitops::repository::build::{Job, variables_in};
use crate::gitops::repository::files::NoOutput;
use crate::gitops::repository::telltales::{mentions_pool, speaks_of_gpus};
use crate::gitops::repository::{BlindSpot, BrokenFile, Build, Notice};
use crate::rules::manifest::{Fingerprint, Manifest, Root};

const BUILD_HELP: &str = "have it built by kustomize or Flux, or plan and check the built output";
pub(super) const OUTPUT_HELP: &str = "plan and check the built output";

impl Surveyor<'_, '_> {
    pub(super) fn objects_of(&mut self, top: &Rc<Tree>, root: &Arc<Root>) -> Vec<Manifest> {
        let (mut objects, mut seen) = (Vec::new(), BTreeSet::new());
        let mut open = vec![(top.clone(), root.clone())];
        while let Some((tree, root)) = open.pop() {
            let root = self.passing(&root, tree.kustomization);
            if !seen.insert(Rc::as_ptr(&tree)) {
                self.note_taken_twice(&tree, &root);
            } else if tree.transforms {
                let job = Job::new(self.repository, &tree);
                objects.extend(self.objects_of_build(&job, Build::new(&job, None), None, &root));
            } else {
                self.note_tree(&tree, None, &root);
                objects.extend(self.written_in(&tree, &root));
                open.extend(
                    tree.subtrees
                        .iter()
                        .rev()
                        .map(|(_, it)| (it.clone(), root.clone())),
                );
            }
        }
        objects
    }

    fn note_taken_twice(&mut self, tree: &Rc<Tree>, root: &Arc<Root>) {
        if let Some(file) = tree
            .kustomization
            .filter(|_| !tree.resources.is_empty() || tree.transforms)
        {
            let message =
                "this folder is taken twice, and kustomize refuses to have an object twice";
            let help = "list it once, or give the folder above it a kustomization";
            self.fail(
                FailureKind::Build,
                root,
                Span::of_file(file),
                (message.into(), help),
            );
        }
    }

    fn written_in(&mut self, tree: &Tree, root: &Arc<Root>) -> Vec<Manifest> {
        let files = tree.kustomization.iter().chain(&tree.resources);
        files
            .flat_map(|file| self.take(*file, Use::Listed, root))
            .collect()
    }

    /// The objects of a file as they are written.
    pub(super) fn take(&mut self, number: usize, used: Use, root: &Arc<Root>) -> Vec<Manifest> {
        let (file, root) = (&self.repository.files[number], self.passing(root, [number]));
        if file.fault.is_some() {
            self.part.unreadable.push((number, used, root.clone()));
        }
        if let Some(fault) = file
            .misreading
            .clone()
            .filter(|_| !self.repository.is_named(number))
        {
            self.part.failures.push(Failure {
                kind: FailureKind::Misreading,
                root: root.clone(),
                draft: fault.into(),
                files: vec![number],
            });
        }
        if let Some(span) = file.stray.filter(|_| used == Use::Listed) {
            let what = if file.requests.is_empty() {
                "a document without a kind or a name"
            } else {
                "a request"
            };
            let message = format!("{what} is no manifest, so Flux applies nothing from this path");
            let help =
                "move it, leave it out of a kustomization's list, or name it in `.sourceignore`";
            self.fail(FailureKind::Build, &root, span, (message, help));
        }
        let is_dropped = |it: &&Manifest| used == Use::Listed && it.is_local_config();
        file.manifests
            .iter()
            .filter(|it| !is_dropped(it))
            .map(|it| it.within(&root))
            .collect()
    }

    /// Takes note of the tree's own files, links and gaps. `job` is the build that it is a part of.
    fn note_tree(&mut self, tree: &Tree, job: Option<&Job<'_>>, root: &Arc<Root>) {
        self.part.resources.extend(&tree.resources);
        self.part
            .inputs
            .extend(tree.kustomization.iter().chain(&tree.inputs));
        self.note_links(tree.resources.iter().copied(), root);
        for (_, subtree) in tree.subtrees.iter().filter(|(at, it)| *at != it.folder) {
            let span = tree.kustomization.map_or(Span::NOWHERE, Span::of_file);
            self.note_link(
                Contents::of([subtree.clone()]).resources().collect(),
                span,
                root,
            );
        }
        for gap in &tree.gaps {
            let kind = match gap.cause {
                GapCause::RemoteBase => {
                    self.note_remote_base(gap, job, root);
                    continue;
                }
                GapCause::TooDeep => FailureKind::Limit,
                _ if job.is_some() && !gap.fails_build() => continue,
                _ => FailureKind::Entry {
                    is_certain: gap.fails_build(),
                    speaks_of_gpus: gap.is_name && speaks_of_gpus(&gap.entry),
                },
            };
            // A pool that lies unlisted here, or behind the entry, is most likely meant.
            let (repository, entry) = (
                self.repository,
                self.repository.real(&tree.folder.join(&gap.entry)),
            );
            let meant = repository
                .files_below(&tree.folder)
                .chain(repository.files_below(&entry));
            self.fail(kind, root, gap.span, gap.explained()).files =
                meant.chain(repository.file_at(&entry)).collect();
        }
    }

    pub(super) fn note_links(&mut self, files: impl Iterator<Item = usize>, root: &Arc<Root>) {
        let repository = self.repository;
        for file in files.filter(|it| !repository.links.is_empty() && !repository.is_named(*it)) {
            let location = &repository.files[file].location;
            if repository.real(location) != *location {
                self.note_link(vec![file], Span::of_file(file), root);
            }
        }
    }

    fn note_link(&mut self, files: Vec<usize>, span: Span, root: &Arc<Root>) {
        let message = "it is reached through a symbolic link, and Flux packs no links";
        let help = "put the file or folder itself here, or list it where it lies";
        self.fail(FailureKind::Link, root, span, (message.into(), help))
            .files = files;
    }

    fn note_remote_base(&mut self, gap: &Gap, job: Option<&Job<'_>>, root: &Arc<Root>) {
        let patches = job.map(|job| job.instructions().map(Fingerprint::of));
        let is_patched_for_gpus = job.is_some_and(|job| job.instructions().any(speaks_of_gpus));
        let fingerprint = Fingerprint::of(&gap.entry).and_all(patches.into_iter().flatten());
        let (cause, help) = gap.explained();
        let address = gap.entry.split('?').next().unwrap_or_default();
        self.part.dead_ends.push(DeadEnd {
            object: stand_in(&gap.entry, root, gap.span),
            spot: BlindSpot::new(address, root, gap.span, fingerprint).because(cause, help),
            is_patched_for_gpus,
        });
    }

    /// The built objects, or else the written ones in a blind spot. `obstacle` says why it is not
    /// to be built.
    pub(super) fn objects_of_build(
        &mut self,
        job: &Job<'_>,
        build: Build,
        obstacle: Option<&str>,
        root: &Arc<Root>,
    ) -> Vec<Manifest> {
        let (repository, root) = (self.repository, &self.passing(root, job.contents.files()));
        for tree in &job.contents.trees {
            self.note_tree(tree, Some(job), root);
        }
        let gap = job
            .contents
            .gaps()
            .find(|gap| gap.cause != GapCause::RemoteBase);
        let is_unsound = |file: usize| {
            repository.files[file].stray.is_some() || repository.files[file].misreading.is_some()
        };
        let unsound = job
            .contents
            .resources()
            .any(is_unsound)
            .then_some("Flux would not read one of its files as it is written");
        let mut is_open = false;
        let (why, help) = match (gap, obstacle.or(unsound), repository.builds.get(&build.id)) {
            (Some(gap), ..) => gap.explained(),
            (None, Some(obstacle), _) => (obstacle.into(), OUTPUT_HELP),
            (None, None, Some(Ok(objects))) if objects.is_empty() && !job.may_be_empty() => {
                ("its output lacks the listed objects".into(), BUILD_HELP)
            }
            (None, None, Some(Ok(objects))) => {
                return job
                    .traced(objects)
                    .iter()
                    .map(|it| it.within(root))
                    .collect();
            }
            (None, None, Some(Err(NoOutput::Explained(why)))) => (why.clone(), BUILD_HELP),
            (None, None, Some(Err(NoOutput::Failed(message)))) => (
                job.shown_failure(message, &build.flux_kustomization),
                BUILD_HELP,
            ),
            (None, None, Some(Err(NoOutput::Refused(message)))) => {
                let shown = job.shown_failure(message, &build.flux_kustomization);
                if job.is_as_in_flux() && root.unresolved.is_empty() && root.blind_spot.is_none() {
                    let help = "fix it, since Flux applies nothing from this path until then";
                    self.fail(FailureKind::Build, root, job.span, (shown.clone(), help));
                }
                (shown, BUILD_HELP)
            }
            (None, None, None) => {
                is_open = true;
                ("no output was given".into(), BUILD_HELP)
            }
        };
        let folder = self.portable(&job.tree.folder).to_string();
        let cause = format!("{} needs a build, and {why}", quoted(&folder));
        let fingerprint = Fingerprint::of(&build.id).and_all(root.unresolved.values().copied());
        let span = gap.map_or(job.span, |gap| gap.span);
        let mut spot = BlindSpot::new(folder, root, span, fingerprint)
            .because(cause, help)
            .noticed(Notice::Never);
        spot.broken_file = gap
            .filter(|it| it.cause == GapCause::Unreadable || it.fails_build())
            .map(|_| BrokenFile::Kustomization);
        self.hidden_objects(job, spot, is_open.then_some(build))
    }

    fn hidden_objects(
        &mut self,
        job: &Job<'_>,
        spot: BlindSpot,
        build: Option<Build>,
    ) -> Vec<Manifest> {
        let (open_root, files) = (spot.root.clone(), &self.repository.files);
        let mut written = job
            .contents
            .resources()
            .flat_map(|file| &files[file].manifests);
        let has_release = written.any(|it| it.resembles(Kind::HelmRelease) || it.is_flux_source());
        let says = |words: &[&str]| {
            job.instructions()
                .any(|text| words.iter().any(|it| text.contains(it)))
        };
        let mut overlay = Overlay {
            build,
            speaks_of_gpus: job.instructions().any(speaks_of_gpus),
            may_make_pool: (has_release || job.kustomizations().any(|it| it.generates_anything()))
                && job.instructions().any(mentions_pool),
            has_affix: says(&["namePrefix", "nameSuffix"]),
            renames: says(&["metadata/name", "metadata.name"]),
            ..Overlay::default()
        };
        job.instructions()
            .for_each(|text| overlay.instructions.add(text));
        let hidden_root = self.hide(Unseen {
            spot,
            overlay: Some(overlay),
            wrapper: None,
        });
        let mut objects = Vec::new();
        for tree in &job.contents.trees {
            objects.extend(self.written_in(tree, &open_root));
        }
        for (kind, name) in job.kustomizations().flat_map(|it| it.generated()) {
            let generated = json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": {"name": name}});
            objects.push(Manifest::new(Node::from_value(&generated, job.span)));
        }
        // Filling in variables leaves the objects that have none as they are.
        let has_variable = |object: &Manifest| {
            let mut texts = object.node.descendants().into_iter().filter_map(Node::text);
            texts.any(|text| text.contains("$$") || variables_in(text).next().is_some())
        };
        let is_hidden = |object: &Manifest| job.transforms() || has_variable(object);
        objects
            .iter()
            .map(|it| {
                it.within(if is_hidden(it) {
                    &hidden_root
                } else {
                    &open_root
                })
            })
            .collect()
    }
}
