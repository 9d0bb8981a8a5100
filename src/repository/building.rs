//! Decides whether a folder needs a build, and what stands in its place if there is none.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use super::flux_paths::flux_kustomizations;
use super::origins::Origins;
use super::surveyor::Surveyor;
use super::telltales::mentions_group_of;
use super::tree::{Contents, Tree};
use super::unreadable::Use;
use super::variables::{Variables, variables_in};
use super::{BlindSpot, Build, Notice};
use crate::findings::{list, quoted, redact};
use crate::kubernetes::Kind;
use crate::manifest::{Fingerprint, FluxKustomizationView, Location, Manifest, Root};
use crate::yaml::{JsonPaths, Span, to_value};

const BUILD_HELP: &str = "have it built by kustomize or Flux, or plan and check the built output";

/// A build that reaches a pool.
struct Job {
    tree: Rc<Tree>,
    contents: Contents,
    /// What its Flux Kustomizations lead to, as they are written.
    beyond: Vec<(FluxKustomizationView, Location, Contents)>,
    /// The kustomization or Flux Kustomization that asks for it.
    span: Span,
}

impl Surveyor<'_> {
    /// `None` if nothing in the folder matters to a pool.
    pub(super) fn build_if_relevant(
        &mut self,
        tree: &Rc<Tree>,
        root: &Arc<Root>,
    ) -> Option<Vec<Manifest>> {
        let span = Span::of_file(tree.kustomization?);
        let job = self.job(tree, Contents::of([tree.clone()]), span);
        if !self.reaches_pool(&job, None) {
            return None;
        }
        let build = Build::new(self.repository, tree, &job.contents, None);
        Some(self.run(&job, build, None, root))
    }

    /// The objects that a Flux Kustomization applies from this folder.
    pub(super) fn objects_of_flux(
        &mut self,
        kustomization: &FluxKustomizationView,
        folder: &Location,
        mut root: Root,
    ) -> Vec<Manifest> {
        let tree = self.walker.tree(folder);
        self.note_included(kustomization, folder, &tree);
        let transformations = kustomization.transformations();
        if transformations.is_blank() && kustomization.post_build().is_none() {
            return self.objects_of(tree, &Arc::new(root));
        }
        let contents = self.contents_with_components(kustomization, &tree);
        let job = self.job(&tree, contents, kustomization.node.locate("spec"));
        let own_text = transformations.to_value().to_string();
        let bearing = self.bearing_files(&job.contents);
        let sources = self.repository.sources();
        let has_variables = bearing
            .iter()
            .any(|file| sources[*file].text().contains('$'));
        if (transformations.is_blank() && !has_variables)
            || !self.reaches_pool(&job, Some(&own_text))
        {
            return self.objects_of(tree, &Arc::new(root));
        }

        let uses_in = |files: &mut dyn Iterator<Item = usize>| {
            let texts = files
                .map(|file| sources[file].text())
                .chain([own_text.as_str()]);
            texts.flat_map(variables_in).collect::<BTreeSet<_>>()
        };
        let mut spec = transformations.to_value();
        let mut variables = Variables::default();
        if kustomization.post_build().is_some() {
            let (all, bearing) = (
                uses_in(&mut job.contents.files()),
                uses_in(&mut bearing.into_iter()),
            );
            variables = Variables::of(kustomization, &self.holders, &all, &bearing);
            spec.put("postBuild.substitute", to_value(&variables.values));
            let holders = kustomization
                .variable_holders()
                .filter(|_| !bearing.is_empty());
            self.holder_names
                .extend(holders.map(|(_, name)| name.into()));
        }
        for (name, hidden) in &variables.unresolved {
            let inherited = root.unresolved.entry(name.clone()).or_default();
            *inherited = inherited.and(hidden);
        }
        let root = Arc::new(root);
        self.note_overriders(&variables, &job, &root);
        let obstacle = match &variables.altered {
            _ if kustomization.is_encrypted() => Some("its Flux Kustomization is encrypted".into()),
            Some(name) => Some(format!("the variable {} was not seen", quoted(name))),
            None => None,
        };
        let build = Build::new(self.repository, &tree, &job.contents, Some(spec));
        self.run(&job, build, obstacle, &root)
    }

    fn contents_with_components(
        &mut self,
        kustomization: &FluxKustomizationView,
        tree: &Rc<Tree>,
    ) -> Contents {
        let mut components = Tree {
            folder: tree.folder.clone(),
            ..Tree::default()
        };
        for component in kustomization.components() {
            self.walker.follow(component, &mut components);
        }
        if kustomization.ignores_missing_components() {
            components.gaps.clear();
        }
        Contents::of([Rc::new(components), tree.clone()])
    }

    fn job(&mut self, tree: &Rc<Tree>, contents: Contents, span: Span) -> Job {
        let files = &self.repository.files;
        let written_in = |contents: &Contents| -> Vec<FluxKustomizationView> {
            flux_kustomizations(contents.resources().flat_map(|it| &files[it].manifests)).collect()
        };
        let mut seen = BTreeSet::from_iter(self.open.iter().cloned());
        let (mut open, mut beyond) = (written_in(&contents), Vec::new());
        while let Some(kustomization) = open.pop() {
            if let Some(folder) = self.paths.resolve(&kustomization, &mut self.walker)
                && seen.insert(folder.clone())
            {
                let tree = self.walker.tree(&folder);
                let contents = self.contents_with_components(&kustomization, &tree);
                open.extend(written_in(&contents));
                beyond.push((kustomization, folder, contents));
            }
        }
        Job {
            tree: tree.clone(),
            contents,
            beyond,
            span,
        }
    }

    /// `flux` is what a Flux Kustomization adds to the kustomization, as text.
    fn reaches_pool(&self, job: &Job, flux: Option<&str>) -> bool {
        let is_renamed =
            flux.is_some_and(|text| text.contains("namePrefix") || text.contains("nameSuffix"));
        let relevance = self.relevance();
        relevance.reaches_pool(&job.contents, is_renamed)
            || job
                .beyond
                .iter()
                .any(|(.., contents)| relevance.reaches_pool(contents, true))
            || self.may_redirect_flux(job, flux)
    }

    /// Whether the build may send one of its Flux Kustomizations to a pool, or change what the one
    /// that applies it does.
    fn may_redirect_flux(&self, job: &Job, flux: Option<&str>) -> bool {
        let manifests = job
            .contents
            .resources()
            .flat_map(|it| &self.repository.files[it].manifests);
        let paths: Vec<Location> = flux_kustomizations(manifests).map(|it| it.path()).collect();
        let redirects = |text: &str| {
            let words = ["spec/path", "spec.path", "postBuild", "targetNamespace"];
            words.iter().any(|word| text.contains(word))
                || (mentions_group_of(Kind::FluxKustomization, text) && text.contains("path"))
        };
        let inputs = job
            .contents
            .inputs()
            .map(|file| self.repository.sources()[file].text());
        let has_variable = paths.iter().any(|path| path.as_str().contains("${"));
        !paths.is_empty()
            && (has_variable || inputs.chain(flux).any(redirects))
            && self.relevance().has_any()
    }

    /// All but the resources that have nothing to do with pools.
    fn bearing_files(&self, contents: &Contents) -> Vec<usize> {
        let bears = |file: &usize| {
            let manifests = &self.repository.files[*file].manifests;
            self.relevance().is_relevant(*file, true)
                || flux_kustomizations(manifests).next().is_some()
        };
        contents
            .resources()
            .filter(bears)
            .chain(contents.inputs())
            .collect()
    }

    /// The built objects, or else none and a blind spot.
    fn run(
        &mut self,
        job: &Job,
        build: Build,
        obstacle: Option<String>,
        root: &Arc<Root>,
    ) -> Vec<Manifest> {
        let repository = self.repository;
        let files = job
            .contents
            .files()
            .map(|file| &repository.files[file].location);
        self.used
            .extend(files.map(|location| repository.real(location)));
        let gap = job.contents.gaps().next();
        let (why, help) = match (gap, obstacle, repository.builds.get(&build.id)) {
            (Some(gap), ..) => gap.explained(),
            (None, Some(obstacle), _) => (obstacle, "plan and check the built output"),
            (None, None, Some(Ok(objects))) => {
                let origins = Origins {
                    repository,
                    contents: &job.contents,
                    folder: &job.tree.folder,
                    top: job.span,
                };
                return objects
                    .iter()
                    .map(|it| origins.trace(it).within(root))
                    .collect();
            }
            (None, None, Some(Err(why))) => (redact::foreign_message(why), BUILD_HELP),
            (None, None, None) => {
                self.builds.insert(build.id.clone(), build.clone());
                ("no output was given".into(), BUILD_HELP)
            }
        };
        let folder = self.portable(&job.tree.folder).to_string();
        let span = gap.map_or(job.span, |gap| gap.span);
        let cause = format!("{} needs a build, and {why}", quoted(&folder));
        let spot = BlindSpot::new(folder, root, span, Fingerprint::of(&build.id));
        self.note_unbuilt(job, spot.because(cause, help), root);
        Vec::new()
    }

    /// Makes the blind spot stand for all that the build would have led to.
    fn note_unbuilt(&mut self, job: &Job, mut spot: BlindSpot, root: &Arc<Root>) {
        let repository = self.repository;
        let mut bearing = self.bearing_files(&job.contents);
        for (kustomization, folder, contents) in &job.beyond {
            let tree = self.walker.tree(folder);
            self.survey
                .includer_names
                .insert(kustomization.applier().name);
            self.note_included(kustomization, folder, &tree);
            if self.relevance().reaches_pool(contents, true) || self.has_flux(contents) {
                let files = self.bearing_files(contents);
                spot.releases
                    .extend(self.relevance().releases_in(contents.resources()));
                spot.fingerprint = spot.fingerprint.and(self.fingerprint_of(&files));
                bearing.extend(files);
            }
        }
        if self.may_redirect_flux(job, None) {
            let all =
                (0..repository.files.len()).filter(|it| self.relevance().is_relevant(*it, true));
            spot.fingerprint = spot
                .fingerprint
                .and(self.fingerprint_of(&all.collect::<Vec<_>>()));
        }
        let appliers = root
            .appliers
            .iter()
            .map(|it| Fingerprint::of(&it.name).and(it.route));
        spot.fingerprint = spot
            .fingerprint
            .and_all(appliers)
            .and_all(root.unresolved.values().copied());

        let is_listed = job.tree.resources.len() + job.tree.subtrees.len() > 0;
        let own = if is_listed {
            job.contents.resources().collect()
        } else {
            bearing.clone()
        };
        spot.releases
            .extend(self.relevance().releases_in(own.into_iter()));
        for file in &bearing {
            spot.mentions.add(repository.sources()[*file].text());
            self.used
                .insert(repository.real(&repository.files[*file].location));
        }
        for manifest in bearing
            .iter()
            .flat_map(|it| &repository.files[*it].manifests)
        {
            if manifest.is_flux_source() || manifest.holds_values() {
                spot.mentions.forget(manifest.shown_name());
            }
        }
        for file in job
            .tree
            .kustomization
            .into_iter()
            .chain(job.contents.resources())
        {
            let written = self.take(file, Use::Listed, root);
            self.part.unbuilt.extend(written);
        }
        self.part.blind_spots.push(spot);
    }

    fn has_flux(&self, contents: &Contents) -> bool {
        let manifests = contents
            .resources()
            .flat_map(|it| &self.repository.files[it].manifests);
        flux_kustomizations(manifests).next().is_some()
    }

    fn fingerprint_of(&self, files: &[usize]) -> Fingerprint {
        let of_file = |file: &usize| {
            let name = self.portable(&self.repository.files[*file].location);
            Fingerprint::of(name.as_str()).and(self.repository.sources()[*file].bytes())
        };
        Fingerprint::default().and_all(files.iter().map(of_file))
    }

    fn note_overriders(&mut self, variables: &Variables, job: &Job, root: &Arc<Root>) {
        if variables.overriders.is_empty() {
            return;
        }
        let names = list(variables.overriders.iter().map(|name| quoted(name)));
        let mut spot = BlindSpot::new("variables", root, job.span, Fingerprint::of(&names))
            .because(
                format!("variables come from {names}, which is not among the files"),
                "keep it in the repository, or set the variables in `substitute`",
            )
            .noticed(Notice::IfChanged);
        spot.affected = self.relevance().releases_in(job.contents.resources());
        self.part.blind_spots.push(spot);
    }
}
