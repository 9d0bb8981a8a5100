//! Gives the objects of a folder that needs a build, or asks for that build.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use super::files::NoOutput;
use super::job::Job;
use super::origins::Origins;
use super::surveyor::Surveyor;
use super::tree::{Gap, Tree};
use super::variables::{Variables, variables_in};
use super::{BlindSpot, Build, Notice};
use crate::base::findings::{list, quoted};
use crate::base::yaml::{JsonPaths, Source, to_value};
use crate::rules::disclosure::MaskedValues;
use crate::rules::manifest::{Fingerprint, FluxKustomizationView, Location, Manifest, Root};

const BUILD_HELP: &str = "have it built by kustomize or Flux, or plan and check the built output";
const LONGEST_FAILURE: usize = 400;

impl Surveyor<'_> {
    /// `None` if nothing in the folder matters to a pool.
    pub(super) fn build_if_relevant(
        &mut self,
        tree: &Rc<Tree>,
        root: &Arc<Root>,
    ) -> Option<Vec<Manifest>> {
        let job = self.job(tree, None);
        self.reaches_pool(&job).then(|| {
            let build = Build::new(self.repository, tree, &job.contents, None);
            self.objects_of_build(&job, build, None, root)
        })
    }

    /// The objects that a Flux Kustomization applies from this folder.
    pub(super) fn objects_of_flux(
        &mut self,
        flux: &FluxKustomizationView,
        folder: &Location,
        mut root: Root,
    ) -> Vec<Manifest> {
        let tree = self.walker.tree(folder);
        self.note_included(flux, folder, &tree);
        let Some(job) = self.job_if_flux_reaches_pool(flux, &tree) else {
            return self.objects_of(tree, &Arc::new(root));
        };
        let mut spec = flux.transformations().to_value();
        let mut variables = Variables::default();
        if flux.post_build().is_some() {
            variables = self.variables_of(flux, &job);
            spec.put("postBuild.substitute", to_value(&variables.values));
        }
        for (name, hidden) in &variables.unresolved {
            let inherited = root.unresolved.entry(name.clone()).or_default();
            *inherited = inherited.and(hidden);
        }
        let root = Arc::new(root);
        self.note_overriders(&variables, &job, &root);
        let obstacle = match &variables.altered {
            _ if flux.is_encrypted() => Some("its Flux Kustomization is encrypted".into()),
            Some(name) => Some(format!("the variable {} was not seen", quoted(name))),
            None => None,
        };
        let build = Build::new(self.repository, &tree, &job.contents, Some(spec));
        self.objects_of_build(&job, build, obstacle, &root)
    }

    fn job_if_flux_reaches_pool(
        &mut self,
        flux: &FluxKustomizationView,
        tree: &Rc<Tree>,
    ) -> Option<Job> {
        let transforms = !flux.transformations().is_blank();
        if !transforms && flux.post_build().is_none() {
            return None;
        }
        let job = self.job(tree, Some(flux));
        let has_variables = |file: &usize| self.repository.sources()[*file].text().contains('$');
        let changes_something =
            transforms || self.bearing_files(&job.contents).iter().any(has_variables);
        (changes_something && self.reaches_pool(&job)).then_some(job)
    }

    fn variables_of(&mut self, flux: &FluxKustomizationView, job: &Job) -> Variables {
        let uses_in = |files: Vec<usize>| -> BTreeSet<_> {
            let texts = files
                .into_iter()
                .map(|file| self.repository.sources()[file].text());
            texts
                .chain([job.additions.as_str()])
                .flat_map(variables_in)
                .collect()
        };
        let all = uses_in(job.contents.files().collect());
        let bearing = uses_in(self.bearing_files(&job.contents));
        if !bearing.is_empty() {
            self.holder_names
                .extend(flux.variable_holders().map(|(_, name)| name.into()));
        }
        Variables::of(flux, self.holders, &all, &bearing)
    }

    fn note_overriders(&mut self, variables: &Variables, job: &Job, root: &Arc<Root>) {
        if variables.overriders.is_empty() {
            return;
        }
        let names = list(variables.overriders.iter().map(|name| quoted(name)));
        let cause = format!("variables come from {names}, which is not among the files");
        let mut spot = BlindSpot::new("variables", root, job.span, Fingerprint::of(&names))
            .because(
                cause,
                "keep it in the repository, or set the variables in `substitute`",
            )
            .noticed(Notice::IfChanged);
        spot.affected = self.relevance().releases_in(job.contents.resources());
        self.part.blind_spots.push(spot);
    }

    /// The built objects, or else none and a blind spot. `obstacle` says why it is not to be built.
    fn objects_of_build(
        &mut self,
        job: &Job,
        build: Build,
        obstacle: Option<String>,
        root: &Arc<Root>,
    ) -> Vec<Manifest> {
        let repository = self.repository;
        self.mark_used(job.contents.files());
        let (gap, fingerprint) = (job.contents.gaps().next(), Fingerprint::of(&build.id));
        let (why, help) = match (gap, obstacle, repository.builds.get(&build.id)) {
            (Some(gap), ..) => gap.explained(),
            (None, Some(obstacle), _) => (obstacle, "plan and check the built output"),
            (None, None, Some(Ok(objects))) if objects.is_empty() && !self.may_be_empty(job) => {
                ("its output lacks the listed objects".into(), BUILD_HELP)
            }
            (None, None, Some(Ok(objects))) => {
                let origins = Origins { repository, job };
                return objects
                    .iter()
                    .map(|it| origins.trace(it).within(root))
                    .collect();
            }
            (None, None, Some(Err(NoOutput::Explained(why)))) => (why.clone(), BUILD_HELP),
            (None, None, Some(Err(NoOutput::Failed(message)))) => {
                (self.shown_failure(message, job, &build), BUILD_HELP)
            }
            (None, None, None) => {
                self.builds.insert(build.id.clone(), build);
                ("no output was given".into(), BUILD_HELP)
            }
        };
        let folder = self.portable(&job.tree.folder).to_string();
        let cause = format!("{} needs a build, and {why}", quoted(&folder));
        let mut spot = BlindSpot::new(
            folder,
            root,
            gap.map_or(job.span, |gap| gap.span),
            fingerprint,
        );
        spot.broken_file = gap.and_then(Gap::broken_file);
        self.note_unbuilt(job, spot.because(cause, help));
        Vec::new()
    }

    /// The tools quote whatever they stumble over.
    fn shown_failure(&self, message: &str, job: &Job, build: &Build) -> String {
        let flux = Source::new("", &build.flux_kustomization);
        let files = || {
            job.contents
                .files()
                .map(|it| &self.repository.sources()[it])
        };
        // They write such bytes as numbers or escapes, in which no value can be recognised.
        if let Some(file) = files().find(|it| str::from_utf8(&it.bytes()).is_err()) {
            return format!(
                "the build fails, and its message is withheld because it may quote {}, which is \
                 not UTF-8",
                quoted(file.name())
            );
        }
        let shown = MaskedValues::of_files(files().chain([&flux])).removed_from(message);
        shown.chars().take(LONGEST_FAILURE).collect()
    }
}
