//! `gpu-pool compose`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gpu_pool_composer::{Code, ComposeOptions, Format, PulumiProject, compose_with};

use super::planning;
use super::shared::{Allowances, OwnPrices};
use crate::report::{self, Failure, Outcome};
use crate::writing::LockedFolder;
use crate::{checkout, files};

/// Turn requests into Flux objects, or print every fault and nothing else
#[derive(Args)]
#[command(after_help = "\
Registry logins and proxy passwords go into a Secret, which only the outputs yaml, json and
secrets hold. What looks like a credential in extraValues or in an annotation is refused: keep it
in a Secret of your own, and name that in valuesFrom.

To put a request on a cluster, use `gpu-pool apply`. kubectl would leave the version range of an
existing OCIRepository in place, and that beats the tag.

Examples:
  gpu-pool compose wc1.yaml > wc1-pools.yaml
  gpu-pool compose wc1.yaml wc2.yaml --output terraform > pools.tf.json
  gpu-pool compose wc1.yaml --dir clusters/wc1/cluster-manager")]
pub struct Compose {
    /// Request files in YAML or JSON, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The form of the result
    #[arg(short, long, default_value = "yaml", value_parser = formats())]
    output: Format,
    /// The name of the Pulumi program, in the place of one that is made from its clusters
    #[arg(long, value_name = "NAME", conflicts_with = "dir")]
    project: Option<PulumiProject>,
    /// Write a file for each release, and a kustomization.yaml, into this folder, and show the plan
    /// of what that overwrites
    #[arg(long, conflicts_with = "output")]
    dir: Option<PathBuf>,
    /// Remove the files of releases that these clusters no longer have
    #[arg(long, requires = "dir")]
    prune: bool,
    /// Take over the files that cluster-manager has written, if the requests give the same pools
    #[arg(long, requires = "dir")]
    adopt: bool,
    #[command(flatten)]
    allowances: Allowances,
    #[command(flatten)]
    prices: OwnPrices,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.iter().map(|format| format.as_str()))
        .try_map(|name| name.parse())
}

impl Compose {
    pub fn run(self) -> Outcome {
        if self.project.is_some() && self.output != Format::Pulumi {
            return Err(Failure::about("--project", "it needs `--output pulumi`"));
        }
        files::refuse_stdin_twice(self.prices.path().into_iter().chain(&self.paths))?;
        let mut options = ComposeOptions::default();
        (options.allow, options.prices) = (self.allowances.allow, self.prices.read()?);
        let sources = files::read_each(&checkout::request_files(&self.paths)?)?;
        let composition = compose_with(&sources, &options)
            .map_err(|findings| report::refusal(&findings, &sources))?;
        report::warnings(composition.warnings(), &sources);
        let Some(folder) = &self.dir else {
            let rendered = match &self.project {
                Some(project) => composition.render_pulumi(Some(project)),
                None => composition.render(self.output),
            };
            let rendered = rendered.map_err(|findings| report::refusal(&findings, &[]))?;
            report::warnings(&rendered.warnings, &[]);
            return report::result(rendered.text);
        };
        let mut locked = LockedFolder::open(folder)?;
        let existing = locked.read()?;
        let update = match self.adopt {
            true => composition.adopt_folder(&existing, self.prune),
            false => composition.update_folder(&existing, self.prune),
        };
        let mut update = update.map_err(|findings| report::refusal(&findings, &existing))?;
        let named = composition
            .cluster_names()
            .find(|name| folder.iter().any(|it| it == *name));
        let is_said = update
            .warnings
            .iter()
            .any(|it| it.code == Code::SharedFolder);
        if let Some(cluster) = named.filter(|_| !is_said) {
            update.warnings.extend(composition.check_folder_of(cluster));
        }
        report::warnings(&update.warnings, &[]);
        super::folder::write(locked, folder, &update)?;
        match update.plan {
            Some(plan) => planning::show(&plan, &[]),
            None => Ok(()),
        }
    }
}
