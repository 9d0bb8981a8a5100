//! Runs kustomize and Flux on copies of the folders that need it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, thread};

use gpu_pool_composer::repository::{Build, Repository};
use tempfile::TempDir;

use crate::files::content_of;

/// The folder that holds the copied files.
const COPY: &str = "copy";

/// How a tool has ended: with its output, or with its message.
type Answer = Result<Vec<u8>, String>;
/// The tool's answer, or why there is none.
type Output = Result<Answer, String>;

pub struct Builder {
    /// `None` if building is turned off.
    timeout: Option<Duration>,
    /// By id, so that what two states have in common is built once.
    outputs: BTreeMap<String, Output>,
}

#[derive(Clone, Copy)]
enum Tool {
    Kustomize,
    Kubectl,
    Flux,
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
        let outputs = in_parallel(open.collect(), |build| match self.timeout {
            Some(timeout) => run(build, timeout),
            None => Err("--no-build is set".into()),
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

fn in_parallel(
    builds: Vec<&Build>,
    run: impl Fn(&Build) -> Output + Sync,
) -> Vec<(String, Output)> {
    let workers = thread::available_parallelism()
        .map_or(1, usize::from)
        .min(builds.len());
    let open = Mutex::new(builds.into_iter());
    let next = || open.lock().ok()?.next();
    let work = || -> Vec<_> {
        std::iter::from_fn(next)
            .map(|it| (it.id.clone(), run(it)))
            .collect()
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .flat_map(|it| it.join().unwrap_or_default())
            .collect()
    })
}

fn run(build: &Build, timeout: Duration) -> Output {
    let (tools, missing): (&[Tool], _) = match build.needs_flux {
        true => (&[Tool::Flux], "flux is not on the PATH"),
        false => (
            &[Tool::Kustomize, Tool::Kubectl, Tool::Flux],
            "none of kustomize, kubectl and flux is on the PATH",
        ),
    };
    let (tool, program) = tools
        .iter()
        .find_map(|tool| Some((*tool, tool.on_path()?)))
        .ok_or(missing)?;
    let attempt = || -> io::Result<Output> {
        let scratch = private_folder()?;
        let scratch = &fs::canonicalize(scratch.path())?;
        let mut command = tool.command(&program, build, scratch)?;
        let (out, err) = (scratch.join("output"), scratch.join("messages"));
        command
            .stdin(Stdio::null())
            .stdout(File::create(&out)?)
            .stderr(File::create(&err)?);
        Ok(match wait(command.spawn()?, timeout)? {
            Some(status) if status.success() => Ok(Ok(content_of(&out)?)),
            Some(status) => Ok(Err(format!(
                "{} fails: {}",
                tool.name(),
                reason(&content_of(&err)?, status, scratch)
            ))),
            None => Err(format!("{} did not end within {timeout:?}", tool.name())),
        })
    };
    attempt().map_err(|error| format!("{} cannot be run: {error}", tool.name()))?
}

impl Tool {
    fn name(self) -> &'static str {
        match self {
            Self::Kustomize => "kustomize",
            Self::Kubectl => "kubectl",
            Self::Flux => "flux",
        }
    }

    /// An empty or relative entry of the PATH could lead to a program from the pull request.
    fn on_path(self) -> Option<PathBuf> {
        let name = format!("{}{}", self.name(), env::consts::EXE_SUFFIX);
        let path = env::var_os("PATH")?;
        let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
        folders
            .map(|folder| folder.join(&name))
            .find(|program| program.is_file())
    }

    /// Writes the copy. Plugins and Helm are off unless a flag turns them on, and none is given.
    fn command(self, program: &Path, build: &Build, scratch: &Path) -> io::Result<Command> {
        let (copy, flux_file) = (scratch.join(COPY), scratch.join("flux.yaml"));
        for (name, content) in &build.files {
            let path = copy.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&copy))?;
            fs::write(path, content)?;
        }
        let mut command = Command::new(program);
        // Like Flux, let a kustomization read files above its own folder.
        let anywhere = ["--load-restrictor", "LoadRestrictionsNone"];
        match self {
            Self::Kustomize => command.arg("build").args(anywhere),
            Self::Kubectl => command.arg("kustomize").args(anywhere),
            Self::Flux => {
                fs::write(&flux_file, &build.flux_kustomization)?;
                command.args([
                    "build",
                    "kustomization",
                    Build::NAME,
                    "--dry-run",
                    "--strict-substitute",
                ]);
                command
                    .arg("--kustomization-file")
                    .arg(flux_file)
                    .arg("--path")
            }
        };
        command.arg(copy.join(&build.folder));
        command
            .env("KUBECONFIG", scratch.join("no-cluster"))
            .env("GIT_ALLOW_PROTOCOL", "none");
        Ok(command)
    }
}

/// The copy may hold Secrets.
fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.tempdir()
}

/// `None` if the time ran out, and the program was ended.
fn wait(mut child: Child, timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < timeout {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        thread::sleep(Duration::from_millis(2));
    }
    child.kill()?;
    child.wait().map(|_| None)
}

/// What the tool has said, without its notes on deprecated keys and the place of the copy.
fn reason(messages: &[u8], status: ExitStatus, scratch: &Path) -> String {
    let copy = format!("{}/", scratch.join(COPY).display());
    let messages = String::from_utf8_lossy(messages).replace(&copy, "");
    let lines: Vec<&str> = messages
        .lines()
        .filter(|line| !line.starts_with("# Warning"))
        .collect();
    if lines.is_empty() {
        status.to_string()
    } else {
        lines.join("\n")
    }
}
