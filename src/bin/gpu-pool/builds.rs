//! Runs kustomize and Flux on copies of the folders that need it.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use gpu_pool_composer::repository::{Build, Repository};

use crate::programs::{Exit, Program, in_parallel};
use crate::scratch::Scratch;

/// The folder that holds the copied files.
const COPY: &str = "copy";
const FLUX: &str = "flux";

/// The tool's answer, or why there is none.
type Output = Result<Exit, String>;

pub struct Builder {
    /// `None` if building is turned off.
    timeout: Option<Duration>,
    /// By id, so that what two states have in common is built once.
    outputs: BTreeMap<String, Output>,
}

impl Builder {
    pub fn new(timeout: Option<Duration>) -> Self {
        Self {
            timeout,
            outputs: BTreeMap::new(),
        }
    }

    /// Gives the repository an answer to each build.
    pub fn build(&mut self, builds: &[Build], repository: &mut Repository) {
        let open = builds
            .iter()
            .filter(|build| !self.outputs.contains_key(&build.id));
        let outputs = in_parallel(open.collect(), |build| {
            let timeout = self.timeout.ok_or_else(|| "--no-build is set".into());
            (build.id.clone(), timeout.and_then(|it| run(build, it)))
        });
        self.outputs.extend(outputs);
        for build in builds {
            match self.outputs.get(&build.id) {
                Some(Ok(answer)) => {
                    repository.add_build(&build.id, answer.as_deref().map_err(String::as_str))
                }
                Some(Err(why)) => repository.skip_build(&build.id, why),
                None => repository.skip_build(&build.id, "it could not be started"),
            }
        }
    }
}

fn run(build: &Build, timeout: Duration) -> Output {
    let program = match build.needs_flux {
        true => Program::on_path(FLUX).ok_or("flux is not on the PATH")?,
        false => Program::kustomize()
            .or_else(|| Program::on_path(FLUX))
            .ok_or("none of kustomize, kubectl and flux is on the PATH")?,
    };
    let cannot_run = |error| program.cannot_run(error);
    let scratch = Scratch::new().map_err(cannot_run)?;
    let mut command = command(&program, build, &scratch).map_err(cannot_run)?;
    program.run(&mut command, &scratch, &scratch.path.join(COPY), timeout)
}

/// Writes the copy. Plugins and Helm are off unless a flag turns them on, and none is given.
fn command(program: &Program, build: &Build, scratch: &Scratch) -> io::Result<Command> {
    let (copy, flux_file) = (scratch.path.join(COPY), scratch.path.join("flux.yaml"));
    for (name, content) in &build.files {
        let path = copy.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&copy))?;
        fs::write(path, content)?;
    }
    let mut command = program.command(scratch);
    if program.name == FLUX {
        fs::write(&flux_file, &build.flux_kustomization)?;
        command
            .args(["build", "kustomization", Build::NAME])
            .args(["--dry-run", "--strict-substitute", "--kustomization-file"])
            .arg(flux_file)
            .arg("--path");
    } else {
        // Like Flux, let a kustomization read files above its own folder.
        command.args(["--load-restrictor", "LoadRestrictionsNone"]);
    }
    command.arg(copy.join(&build.folder));
    Ok(command)
}
