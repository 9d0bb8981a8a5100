//! Names the pools that no route reaches.

use std::collections::BTreeSet;

use super::ledger::Ledger;
use super::stakes::Stake;
use crate::base::yaml::Span;
use crate::gitops::repository::Unreached;
use crate::gitops::repository::routes::Part;
use crate::rules::manifest::Location;

impl Ledger<'_> {
    /// `part` is the one that has it, unless it is left out of all.
    pub fn add_unreached(&mut self, stake: &Stake, part: Option<&Part>) {
        let object = &stake.standing.object;
        let file = self.repository.files.get(object.node.span.file as usize);
        let is_linked = |location: &Location| {
            self.repository
                .links
                .values()
                .any(|target| location.is_within(target))
        };
        let (why, help) =
            match file.map(|file| (self.packed.why_without(&file.location), &file.location)) {
                Some((Some(why), _)) => (why, "put its file where Flux gets it, or delete it"),
                Some((None, location)) if is_linked(location) => (
                    "only a symbolic link leads to it, and Flux packs no links",
                    "put the file itself there, or list it where it lies",
                ),
                _ => (
                    "no kustomization or Flux Kustomization leads to it",
                    "list it in one, give its folder a Flux Kustomization, or delete it",
                ),
            };
        self.unreached_files
            .entry(object.node.span.file as usize)
            .or_default()
            .extend(stake.releases.iter().cloned());
        let ground = self.catalog.ground_of(&stake.standing, |_| true);
        let footings = ground
            .iter()
            .filter_map(|it| Some(&it.found.as_ref()?.object));
        let own = stake
            .objects
            .iter()
            .chain(footings)
            .filter(|it| !it.root().is_reached());
        // A build may copy a value into it from any other object.
        let is_transformed = part.is_some_and(|part| {
            part.inputs.iter().any(|it| {
                self.repository.files[*it]
                    .kustomization
                    .as_ref()
                    .is_none_or(|it| it.transforms())
            })
        });
        let others = part.iter().flat_map(|part| {
            part.inputs
                .iter()
                .chain(part.resources.iter().filter(move |_| is_transformed))
        });
        let files = own
            .map(|it| it.node.span.file as usize)
            .chain(others.copied());
        let names = stake
            .releases
            .iter()
            .map(|(_, name)| name.clone())
            .collect();
        let owners = stake
            .standing
            .owners()
            .into_iter()
            .flat_map(|to| self.catalog.find_anywhere(to));
        let owners = owners
            .filter(|it| it.root().is_reached())
            .cloned()
            .collect();
        self.push_unreached(names, object.node.span, (why, help), files.collect())
            .owners = owners;
    }

    /// A pool in a template or program, which depends on the rest of its chart or folder too.
    pub fn add_unparsed(&mut self, file: usize, names: BTreeSet<String>, why: &'static str) {
        let repository = self.repository;
        let folder = repository.files[file].location.folder();
        let chart = folder
            .ancestors()
            .find(|it| repository.file_at(&it.join("Chart.yaml")).is_some());
        let is_of_program = |other: &usize| {
            let other = &repository.files[*other];
            other.location.folder() == folder
                && (other.is_program() || other.location.name().starts_with("Pulumi."))
        };
        let files = match chart {
            Some(chart) => repository.files_below(&chart).collect(),
            None => repository
                .files_below(&folder)
                .filter(is_of_program)
                .chain([file])
                .collect(),
        };
        self.push_unreached(
            names,
            Span::of_file(file),
            (
                why,
                "plan and check the request or the manifests that it gives",
            ),
            files,
        );
    }

    fn push_unreached(
        &mut self,
        names: BTreeSet<String>,
        span: Span,
        (why, help): (&'static str, &'static str),
        files: BTreeSet<usize>,
    ) -> &mut Unreached {
        let repository = self.repository;
        let files = files.into_iter().filter_map(|number| {
            let location = repository
                .files
                .get(number)?
                .location
                .relative_to(&self.anchor);
            Some((location, repository.content_of(number)))
        });
        let location = repository
            .files
            .get(span.file as usize)
            .map(|it| it.location.clone())
            .unwrap_or_default();
        self.holds_pool = true;
        self.unreached.push_mut(Unreached {
            owners: Vec::new(),
            is_packed: self.packed.why_without(&location).is_none(),
            file: location.relative_to(&self.anchor),
            names,
            span,
            why,
            help,
            files: files.collect(),
        })
    }
}
